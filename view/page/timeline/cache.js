// The answers at hand for each track, so that any view can be drawn at once from the nearest of them.
import { covers } from './viewport.js';

const MOST_LAYERS = 6, MOST_BOXES = 150000;

/** @typedef {import('./viewport.js').Span} Span */

/** @typedef {Span & {resolution: number, depth: number}} Wish The least length of a box, and how many rows. */

/** @template Data @typedef {Wish & Data} Layer What one answer says of one track. */

/** @param {Wish} answer @param {Wish} wish */
export const fulfils = (answer, wish) =>
  answer.resolution === wish.resolution && answer.depth >= wish.depth && covers(answer, wish);

/** @template {{size: number}} Data Its size is in boxes. */
export class Cache {
  constructor() {
    /** @type {Map<string, Layer<Data>[]>} By track. Both are in the order in which they came, the latest last. */
    this.tracks = new Map();
  }

  /** @param {string} key @param {Layer<Data>} layer */
  add(key, layer) {
    const layers = [...this.tracks.get(key)?.filter(old => !fulfils(layer, old)) ?? [], layer];
    // The first is kept: it is mostly the widest, which saves a zoom outwards from being blank.
    if (layers.length > MOST_LAYERS) layers.splice(1, 1);
    this.tracks.delete(key);
    this.tracks.set(key, layers);
  }

  /**
   * Bounds the memory. The tracks in sight are the last to lose any, and keep their latest.
   * @param {string[]} inSight
   */
  trim(inSight) {
    let size = [...this.tracks.values()].flat().reduce((sum, layer) => sum + layer.size, 0);
    for (const key of [...[...this.tracks.keys()].filter(each => !inSight.includes(each)), ...inSight]) {
      const layers = this.tracks.get(key) ?? [];
      const kept = Number(inSight.includes(key));
      while (size > MOST_BOXES && layers.length > kept) size -= layers.splice(layers.length > 2 ? 1 : 0, 1)[0].size;
    }
  }

  /** All is to be asked for again, and is drawn until then. */
  outdate() {
    for (const layers of this.tracks.values()) for (const layer of layers) layer.depth = -1;
  }

  /** @param {string} key @param {Wish} wish */
  has(key, wish) {
    return this.tracks.get(key)?.some(layer => fulfils(layer, wish));
  }

  /**
   * Divides a span among the layers that suit best. A piece without a layer is not known yet.
   * @param {string} key @param {Wish} wish
   * @returns {(Span & {layer?: Layer<Data>})[]}
   */
  pieces(key, { resolution, depth, ...span }) {
    const misfit = (/** @type {Layer<Data>} */ layer) =>
      Math.abs(Math.log2(layer.resolution / resolution)) + (layer.depth < depth ? 64 : 0);
    const pieces = [];
    let open = [{ from: span.from, to: span.to }];
    for (const layer of [...this.tracks.get(key) ?? []].reverse().sort((a, b) => misfit(a) - misfit(b))) {
      const rest = [];
      for (const part of open) {
        const from = Math.max(part.from, layer.from), to = Math.min(part.to, layer.to);
        if (from < to) {
          pieces.push({ from, to, layer });
          rest.push({ from: part.from, to: from }, { from: to, to: part.to });
        } else {
          rest.push(part);
        }
      }
      open = rest.filter(part => part.from < part.to);
    }
    return [...pieces, ...open];
  }
}
