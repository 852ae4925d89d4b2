// Brings a call that another pane has selected into view: its time, then its track, then its row.
import { info } from '../api.js';
import { state, subscribe, update } from '../state.js';
import { locate, stretchOf } from './calls.js';
import { redraw, scene, show, surroundings, unroll } from './scene.js';
import { reveal, scroll, scroller } from './scroller.js';
import { isChosenHere, selectedBox } from './selection.js';
import { ROW } from './tracks.js';

/**
 * What is to be done next. An address has its own time in sight.
 * @type {'time' | 'wait' | 'track' | 'row' | 'done'}
 */
let next = 'track';
subscribe(['call'], () => { next = isChosenHere() ? 'done' : 'time'; });
addEventListener('popstate', () => { if (next === 'time') next = 'track'; });

let locating = 0;

/** Finds the selected call on the axis of instructions. */
async function relocate() {
  const { call } = state, { unrolled } = scene;
  scene.located = undefined;
  locating++;
  const located = call && unrolled?.from === stretchOf(call).from ? await locate(call) : undefined;
  locating--;
  if (call === state.call && unrolled === scene.unrolled) scene.located = located;
  redraw();
}
subscribe(['call', 'unrolled'], relocate);
relocate();

/** @param {import('../state.js').Call} call */
async function showTime(call) {
  // Between two timing packets it has a width only among instructions.
  const located = (call.start === call.end || call.entry !== null) && info.hasTrace ? await locate(call) : undefined;
  const how = { replace: true };
  if (call !== state.call) return;
  if (located) {
    const { from: left, to: right } = surroundings(surroundings(located));
    unroll(stretchOf(call), how);
    update({ left, right }, how);
  } else {
    update({ unrolled: [], tracks: 'threads' }, how);
    show(surroundings({ from: call.start, to: call.end }), how);
  }
  next = 'track';
  redraw();
}

/**
 * Is called for each frame.
 * @param {boolean} isBusy Whether the view has yet to be complete.
 * @returns {boolean} Whether there is more to do.
 */
export function followCall(isBusy) {
  const { call } = state, track = scene.tracks.find(each => each.kind === 'threads' && each.id === call?.thread);
  if (call && next === 'time') {
    next = 'wait';
    showTime(call);
  } else if (locating || next === 'wait' || (next === 'row' && isBusy)) {
    return true;
  } else if (!track || next === 'done') {
    next = 'done';
    return false;
  } else if (next === 'track') {
    const above = track.top - scroller.scrollTop;
    if (above > scene.height / 2 || above + track.height < scene.height / 2) scroll(above);
    scene.current = track;
    track.isOpen = true;
    next = 'row';
  } else {
    const box = selectedBox(track);
    if (box) reveal(track.topOf(box.depth) - ROW, 6 * ROW);
    if (!box && track.hiddenRows) track.deepen();
    else next = 'done';
  }
  redraw();
  return true;
}
