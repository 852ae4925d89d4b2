// The tracks, the busiest first, and where each lies.
import { threadLabel } from '../format.js';

/** In CSS pixels: a row of calls, the strip above those, and all of a collapsed track. */
export const ROW = 17, STRIP = 16, COLLAPSED = 26;
const THIN_ROW = 3, FIRST_ROWS = 64, OPEN_AT_FIRST = 16;

/** @typedef {{id: number, pid: number, tid: number, comm: string | null, cpu?: number, busy: number}} Thread */

export class Track {
  /** @param {'threads' | 'cpus'} kind @param {number} id @param {string} name @param {number} busy */
  constructor(kind, id, name, busy) {
    this.kind = kind;
    this.id = id;
    this.key = `${kind} ${id}`;
    this.name = name;
    this.busy = busy;
    this.isOpen = false;
    /** The most that any answer had. It never shrinks, so that tracks keep still during a zoom. */
    this.rows = 2;
    /** Down to the callees of the deepest call that has had room for its name. The rest are thin. */
    this.fullRows = 2;
    this.mostRows = FIRST_ROWS;
    this.top = 0;
  }

  get shownRows() {
    return this.isOpen ? Math.min(this.rows, this.mostRows) : 0;
  }

  get hiddenRows() {
    return this.isOpen ? this.rows - this.shownRows : 0;
  }

  get height() {
    return this.isOpen ? this.topOf(this.shownRows) - this.top + (this.hiddenRows ? ROW : 0) + 6 : COLLAPSED;
  }

  deepen() {
    this.mostRows *= 4;
  }

  /**
   * Where a row begins, counted from the top of all tracks.
   * @param {number} depth
   */
  topOf(depth) {
    return this.top + STRIP + depth * ROW - Math.max(0, depth - this.fullRows) * (ROW - THIN_ROW);
  }

  /** @param {number} depth */
  heightOf(depth) {
    return depth < this.fullRows ? ROW : THIN_ROW;
  }

  /**
   * Null above and below the rows.
   * @param {number} y
   */
  depthAt(y) {
    for (let depth = 0; depth < this.shownRows; depth++) if (y >= this.topOf(depth) && y < this.topOf(depth + 1)) return depth;
    return null;
  }
}

/** @param {Track[]} found @param {Track[]} known These are kept as the user has left them. */
function merged(found, known) {
  const byId = new Map(known.map(track => [track.id, track]));
  found.sort((a, b) => b.busy - a.busy);
  return found.map((track, i) => {
    track.isOpen = found.length <= OPEN_AT_FIRST || i === 0;
    return Object.assign(byId.get(track.id) ?? track, { busy: track.busy });
  });
}

/**
 * Each CPU has an idle task of its own.
 * @param {Thread} thread
 */
const nameOf = thread => ((thread.cpu ?? -1) < 0 ? threadLabel(thread) : `${thread.comm ?? '[unknown]'} on CPU ${thread.cpu}`);

/** @typedef {{threads: Track[], cpus: Track[]}} Tracks */

/** @param {{threads: Thread[], cpus: {cpu: number, busy: number}[]}} answer @param {Tracks} known @returns {Tracks} */
export function readTracks({ threads, cpus }, known) {
  return {
    threads: merged(threads.map(it => new Track('threads', it.id, nameOf(it), it.busy)), known.threads),
    cpus: merged(cpus.map(it => new Track('cpus', it.cpu, `CPU ${it.cpu}`, it.busy)), known.cpus),
  };
}

/**
 * Sets the top of each.
 * @param {Track[]} tracks
 * @returns {number} The height of all.
 */
export function stack(tracks) {
  let top = 0;
  for (const track of tracks) {
    track.top = top;
    top += track.height;
  }
  return top;
}
