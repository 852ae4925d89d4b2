// Between what lies on the tracks and the selection in the state, in both directions.
import { state, update } from '../state.js';
import { CALL, END_UNSEEN, PTWRITE, RUN, SAMPLE, START_UNSEEN, isFrame } from './boxes.js';
import { wholeCall } from './calls.js';
import { piecesOf, redraw, scene, stripTop, trackAt } from './scene.js';
import { STRIP } from './tracks.js';
import { covers } from './viewport.js';

const REACH_PIXELS = 3;

/**
 * @typedef {import('./boxes.js').Box} Box
 * @typedef {import('./scene.js').Place} Place
 * @typedef {import('./tracks.js').Track} Track
 * @typedef {import('./viewport.js').Span} Span
 */

/**
 * Those in sight in one row, or else the marks.
 * @param {Track} track
 * @param {number | null} depth
 */
export function boxesOf(track, depth) {
  return piecesOf(track).flatMap(({ from, to, layer }) =>
    (depth === null ? layer?.marks : layer?.rows[depth])?.filter(box => box.from <= to && box.to >= from) ?? []);
}

/**
 * The nearest within reach; of equals, the last.
 * @param {Box[]} boxes
 * @param {number} place
 */
function nearest(boxes, place) {
  let best, least = REACH_PIXELS * scene.view.scale;
  for (const box of boxes) {
    const isPoint = box.kind === PTWRITE || box.kind === SAMPLE || (!isFrame(box) && box.from === box.to);
    const distance = Math.max(box.from - place, place - box.to, 0) - (isPoint ? 4 * scene.view.scale : 0);
    if (distance <= least) [best, least] = [box, distance];
  }
  return best;
}

/** @param {{x: number, y: number}} point In the canvas. @returns {Place | undefined} */
export function placeAt({ x, y }) {
  const track = trackAt(y), place = scene.view.placeOf(x);
  if (!track || y < 0) return undefined;
  const depth = y < stripTop(track) + STRIP ? null : track.depthAt(scene.top + y), isRow = depth !== null;
  const box = (isRow && nearest(boxesOf(track, depth), place))
    || nearest(boxesOf(track, null).filter(mark => !isRow || mark.kind !== RUN), place);
  return box && { track, box };
}

/**
 * The waits and gaps that a call is shown through at `x`.
 * @param {Track} track
 * @param {number} x
 */
export function markOver(track, x) {
  const place = scene.view.placeOf(x);
  return boxesOf(track, null).filter(box => box.kind !== RUN && box.count === 1 && box.from < place && place < box.to).at(-1);
}

/**
 * Undefined on a CPU where threads change too fast to tell.
 * @param {Place} place
 */
function threadOf({ track, box }) {
  if (track.kind === 'threads') return track.id;
  const middle = (box.from + box.to) / 2;
  return boxesOf(track, null).find(run => run.kind === RUN && run.count === 1 && run.from <= middle && middle <= run.to)?.id;
}

/** @type {WeakMap<Box, Promise<Box>>} */
const wholes = new WeakMap();

/**
 * The box, with the true ends of its call.
 * @param {Place} place
 */
export function wholeOf(place) {
  const { track, box } = place, isCut = box.kind === CALL && box.count === 1 && box.flags & (START_UNSEEN | END_UNSEEN);
  const thread = isCut && !scene.unrolled ? threadOf(place) : undefined;
  if (thread !== undefined && !wholes.has(box)) {
    const above = Array.from({ length: box.depth }, (_, depth) => boxesOf(track, depth).find(each => covers(each, box)));
    wholes.set(box, wholeCall(thread, box, above.filter(caller => caller?.id === box.id).length).then(whole => {
      box.whole = whole;
      redraw();
      return whole;
    }));
  }
  return wholes.get(box) ?? box;
}

/** @type {import('../state.js').Call | undefined} */
let chosen;
export const isChosenHere = () => state.call === chosen;

/** @param {Span} span */
export const timesOf = span => ({ from: Math.round(span.from), to: Math.round(span.to), call: null });

/**
 * Selects one call, or else the time of the box on its track.
 * @param {Place} place
 * @param {{replace?: boolean}} [how]
 */
export async function selectBox(place, how) {
  const { track } = place, box = await wholeOf(place), { unrolled } = scene, thread = threadOf(place);
  scene.current = track;
  if (scene.isTimeless && isFrame(box)) {
    update({ threads: [track.id], function: box.id }, how);
  } else if (box.kind === CALL && box.count === 1 && thread !== undefined) {
    const { from: start, to: end } = unrolled ?? box;
    const [entry, instructions] = unrolled ? [box.from, box.to - box.from] : [null, 0];
    chosen = { thread, function: box.id, start, end, instructions, earlier: 0, entry };
    update({ call: chosen, function: box.id }, how);
  } else if (box.step) {
    update({ function: box.id, tab: 'source' }, how);
  } else if (!unrolled) {
    update({ ...timesOf(box), threads: [], cpus: [], [track.kind]: [track.id], ...isFrame(box) && { function: box.id } }, how);
  }
}

/** @param {Track[]} tracks */
export function selectTracks(tracks) {
  update({ threads: [], cpus: [], call: null, ...tracks.length && { [tracks[0].kind]: tracks.map(track => track.id) } });
}

/** @param {Track} track */
export const isSelected = track => state[track.kind].includes(track.id);

/**
 * Adds it to those that are selected, or takes it away.
 * @param {Track} track
 */
export function toggleTrack(track) {
  selectTracks(scene.tracks.filter(each => isSelected(each) !== (each === track)));
}

/**
 * Where the selected call or time is on the axis, if that is known.
 * @returns {Span | null}
 */
export function selectedSpan() {
  const { call, from, to } = state, { unrolled, located } = scene;
  if (!unrolled) return call ? { from: call.start, to: call.end } : from !== null && to !== null ? { from, to } : null;
  const track = scene.tracks.find(each => each.id === call?.thread);
  return (track && selectedBox(track)) ?? (located ? { from: located.from, to: Math.min(located.to, scene.view.end) } : null);
}

/**
 * How far the ends of a box are from those of a span. One that is cut short may lie inside.
 * @param {Box} box
 * @param {Span} span
 */
function misfit(box, span) {
  const start = box.from - span.from, end = span.to === Infinity ? 0 : span.to - box.to;
  return (box.flags & START_UNSEEN && start > 0 ? 0.25 : Math.abs(start)) + (box.flags & END_UNSEEN && end > 0 ? 0.25 : Math.abs(end));
}

/**
 * The box of the selected call or frame, if it has one of its own in sight.
 * @param {Track} track
 * @returns {Box | undefined}
 */
export function selectedBox(track) {
  const span = scene.unrolled ? scene.located : selectedSpan(), { call } = state, id = call ? call.function : state.function;
  if (!span || (call ? track.kind === 'threads' && track.id !== call.thread : !isSelected(track))) return undefined;
  let best, least = 1;
  for (let depth = 0; depth < track.shownRows; depth++) {
    for (const box of boxesOf(track, depth)) {
      if (box.id !== id || !isFrame(box) || (box.kind === CALL && call && box.count > 1)) continue;
      const distance = box.from > span.to || box.to < span.from ? 1 : misfit(box.whole ?? box, span);
      if (distance < least && (!call || threadOf({ track, box }) === call.thread)) [best, least] = [box, distance];
    }
  }
  return best;
}
