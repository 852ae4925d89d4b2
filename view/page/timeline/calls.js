// What the boxes in sight do not tell of one call.
import { ask } from '../api.js';
import { state } from '../state.js';
import { END_UNSEEN, START_UNSEEN, readBoxes } from './boxes.js';
import { covers } from './viewport.js';

/** A window begins at a branch, so it lacks the start of a call unless it has the timing packet before. */
const LEAD_NS = 2000;

/**
 * @typedef {import('./boxes.js').Box} Box
 * @typedef {import('../state.js').Call} Call
 * @typedef {import('./viewport.js').Span} Span
 */

/** These requests are quick, and none makes another needless. */
let asked = 0;

/**
 * The single calls of a function by a thread, callers first. A failure gives none: the tracks show why.
 * @param {number} thread @param {number} id @param {import('../api.js').Parameters} parameters
 * @returns {Promise<{calls: Box[], instructions: number}>}
 */
async function callsOf(thread, id, parameters) {
  const answer = await ask(`timeline call ${asked++}`, 'tracks', { threads: [thread], ...parameters }).catch(() => null);
  const track = answer?.tracks[0], { rows } = readBoxes(track?.boxes ?? [], answer ?? {});
  return { calls: rows.flat().filter(box => box.id === id && box.count === 1), instructions: track?.instructions ?? 0 };
}

/**
 * A box is cut where a run on a CPU ends, and with inlined frames where the answer does.
 * @param {number} thread @param {Box} box @param {number} callers How many of those are the same function.
 */
export async function wholeCall(thread, box, callers) {
  const middle = Math.round((box.from + box.to) / 2), resolution = Math.ceil((box.to - box.from) / 2);
  const { calls } = await callsOf(thread, box.id, { from: middle, to: middle, resolution });
  return calls.filter(call => covers(call, box))[callers] ?? box;
}

/**
 * The time in which the instructions of a call are numbered.
 * @param {Call} call
 * @returns {Span}
 */
export const stretchOf = ({ start, end, entry }) => ({ from: entry === null ? Math.max(0, start - LEAD_NS) : start, to: end });

/**
 * The numbers of its instructions. They have no known end if it goes on after the time of its start.
 * @param {Call} call @returns {Promise<Span | undefined>}
 */
export function locate(call) {
  if (last?.call !== call) last = { call, span: search(call) };
  return last.span;
}

/** @type {{call: Call, span: Promise<Span | undefined>} | undefined} */
let last;

/** @param {Call} call */
async function search(call) {
  const { thread, function: id, start, end, earlier, entry } = call, goesOn = end > start;
  if (entry !== null) return { from: entry, to: entry + call.instructions };
  const instant = { from: start, to: start, resolution: 1 }, counting = { ...instant, axis: 'instructions', inline: state.inline };
  // With CYC packets, its first instructions can have a later time than its start.
  const within = start + Math.min(Math.floor((end - start) / 2), LEAD_NS);
  const [narrow, wide] = await Promise.all([goesOn ? instant : counting, { ...counting, from: stretchOf(call).from, to: within }]
    .map(parameters => callsOf(thread, id, parameters)));
  if (goesOn) {
    const callers = narrow.calls.filter(box => box.to >= end && box.to - box.from > end - start).length;
    const open = wide.calls.filter(box => box.flags & END_UNSEEN)[callers + earlier];
    return open && { from: open.from, to: Infinity };
  }
  const rest = narrow.calls.filter(box => !(box.flags & (START_UNSEEN | END_UNSEEN))).sort((a, b) => a.from - b.from)[earlier];
  const whole = rest && wide.calls.find(box => box.depth === rest.depth && wide.instructions - box.to === narrow.instructions - rest.to);
  return whole && { from: whole.from, to: whole.to };
}
