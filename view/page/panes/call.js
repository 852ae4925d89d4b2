// With CYC packets, the timeline dates a call to the cycle, and latency and the search a little more coarsely.
import { Failure, ask } from '../api.js';
import { readBoxes } from '../timeline/boxes.js';
import { functionOf } from './pane.js';

const MOST_MISFIT_NS = 200;

/** @typedef {{start: number, end: number}} Times */

/**
 * Which of some calls of one function and thread is that call, by either's times; or -1.
 * @param {Times} call @param {(Times | false)[]} others
 */
export function indexOfCall({ start, end }, others) {
  const misfits = others.map(other => (other ? Math.abs(other.start - start) + Math.abs(other.end - end) : Infinity));
  const least = Math.min(...misfits);
  return least <= Math.min((end - start) / 2, MOST_MISFIT_NS) ? misfits.indexOf(least) : -1;
}

/**
 * The call with the times that it has in the timeline, or null if another was asked for meanwhile.
 * @param {import('../state.js').Call} call
 */
export async function inTimeline(call) {
  const { thread, function: id, start, end } = call;
  const answer = await ask('timeline dates', 'tracks', {
    threads: [thread], from: Math.max(0, start - MOST_MISFIT_NS), to: end + MOST_MISFIT_NS,
    resolution: Math.ceil((end - start + 1) / 8), inline: functionOf(id).inlined,
  }).catch(failure => (failure instanceof Failure ? { tracks: [] } : Promise.reject(failure)));
  if (!answer) return null;
  const calls = readBoxes(answer.tracks[0]?.boxes ?? [], answer).rows.flat()
    .filter(box => box.id === id && box.count === 1).map(box => ({ start: box.from, end: box.to }));
  return { ...call, ...calls[indexOfCall(call, calls)] };
}
