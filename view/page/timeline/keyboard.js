// The keys of the timeline.
import { bindKeys, isForPage } from '../keys.js';
import { state, update } from '../state.js';
import { zoomTo } from './pointer.js';
import { onFrame, redraw, scene, show, switchAxis } from './scene.js';
import { reveal, scroller } from './scroller.js';
import { boxesOf, selectBox, selectedBox, selectedSpan, timesOf, toggleTrack } from './selection.js';
import { ROW } from './tracks.js';

/** For each millisecond that a key is held. A tap counts as TAP_MS more. */
const ZOOM_RATE = 0.005, PAN_PIXELS = 1.1, TAP_MS = 50;

/**
 * By the place of the key, so that they lie together on any keyboard.
 * @type {Record<string, (ms: number) => import('./viewport.js').Span>}
 */
const MOVES = {
  KeyW: ms => scene.view.zoomed(Math.exp(-ZOOM_RATE * ms), anchor()),
  KeyS: ms => scene.view.zoomed(Math.exp(ZOOM_RATE * ms), anchor()),
  KeyA: ms => scene.view.panned(-PAN_PIXELS * ms),
  KeyD: ms => scene.view.panned(PAN_PIXELS * ms),
};

/** What a zoom keeps in place: the pointer, or else the selection, or else the middle. */
function anchor() {
  const { view, pointer } = scene, span = selectedSpan(), x = span ? view.xOf((span.from + span.to) / 2) : -1;
  return pointer?.x ?? (x >= 0 && x <= view.width ? x : view.width / 2);
}

function followHeldKeys() {
  /** @type {Set<string>} */
  const held = new Set();
  addEventListener('keydown', event => {
    if (!(event.code in MOVES) || !isForPage(event) || held.has(event.code)) return;
    held.add(event.code);
    show(MOVES[event.code](TAP_MS));
  });
  addEventListener('keyup', event => held.delete(event.code));
  addEventListener('blur', () => held.clear());
  onFrame(ms => held.forEach(code => show(MOVES[code](ms))));
}

/**
 * To the caller, the longest callee, or a neighbour.
 * @param {string} key
 */
function walk(key) {
  const track = scene.current, { view } = scene;
  if (!track) return;
  const at = selectedBox(track), row = boxesOf(track, (at?.depth ?? 0) + (!at ? 0 : key === 'ArrowUp' ? -1 : Number(key === 'ArrowDown')));
  const overlap = (/** @type {import('./viewport.js').Span} */ { from, to }) =>
    Math.min(to, (at ?? view).to) - Math.max(from, (at ?? view).from);
  row.sort((a, b) => a.from - b.from);
  const box = at && key === 'ArrowLeft' ? row.filter(each => each.from < at.from).at(-1)
    : at && key === 'ArrowRight' ? row.find(each => each.from > at.from)
      : row.filter(each => overlap(each) >= 0 && !each.step).sort((a, b) => overlap(b) - overlap(a))[0];
  if (box && !box.step) {
    selectBox({ track, box }, { replace: Boolean(at) });
    reveal(track.topOf(box.depth) - ROW, 2 * ROW);
  } else if (at && (key === 'ArrowLeft' || key === 'ArrowRight')) {
    const shift = Math.min(view.width / 2, Math.abs(key === 'ArrowLeft' ? view.width - view.xOf(at.from) : view.xOf(at.to)) - ROW);
    show(view.panned(key === 'ArrowLeft' ? -shift : shift));
  }
}

/** @param {number} by */
function stepTrack(by) {
  const track = scene.tracks[scene.tracks.findIndex(each => each === scene.current) + by];
  if (!track) return;
  scene.current = track;
  reveal(track.top, track.height);
  redraw();
}

/** @param {import('./tracks.js').Track[]} tracks */
export function toggleOpen(tracks) {
  const isOpen = !tracks.some(track => track.isOpen);
  for (const track of tracks) track.isOpen = isOpen;
  redraw();
}

export function bindTimelineKeys() {
  const all = () => ({ from: 0, to: scene.view.end });
  followHeldKeys();
  scroller.addEventListener('keydown', event => {
    if (!event.key.startsWith('Arrow') || !isForPage(event)) return;
    event.preventDefault();
    walk(event.key);
  });
  bindKeys('Timeline', [
    { keys: ['w', 's', 'wheel', 'or pinch'], does: 'Zoom in and out' },
    { keys: ['a', 'd', 'drag', 'or two fingers'], does: 'Pan' },
    { keys: ['f', 'or double-click'], does: 'Zoom to the selection', run: () => zoomTo(selectedSpan() ?? all()) },
    { keys: ['0'], does: 'Show all', run: () => zoomTo(all()) },
    { keys: ['i'], does: 'Instructions or time as the axis', run: switchAxis },
    { keys: ['l'], does: 'List the instructions of the selected call', run: () => update({ steps: !state.steps }) },
    { keys: ['j', 'k'], does: 'Go to the next or previous track', run: key => stepTrack(key === 'j' ? 1 : -1) },
    { keys: ['c', 'C'], does: 'Collapse that track, or all',
      run: key => toggleOpen(scene.tracks.filter(each => key === 'C' || each === scene.current)) },
  ]);
  bindKeys('Selecting', [
    { keys: ['click'], does: 'A call, or a thread by its name' },
    { keys: ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'], does: 'The calls around it' },
    { keys: ['drag on the ruler'], does: 'A stretch of time' },
    { keys: ['Shift', 'drag'], does: 'Time on some tracks' },
    { keys: ['m'], does: 'The time in sight', run: () => scene.isTimeless || update(timesOf(scene.unrolled ?? scene.view.goal)) },
    { keys: ['x', 'or Ctrl and click'], does: 'Add or drop a track', run: () => scene.current && toggleTrack(scene.current) },
  ]);
}
