// The timeline: puts its parts together, and draws them.
import { info } from '../api.js';
import { capitalised, h, notice } from '../dom.js';
import { counted, duration } from '../format.js';
import { withoutFile } from '../panes/pane.js';
import { isFrame } from './boxes.js';
import { describe, labelsOf } from './describe.js';
import { followCall } from './follow.js';
import { makeFooter } from './footer.js';
import { bindTimelineKeys, toggleOpen } from './keyboard.js';
import { load, loadTracks } from './loader.js';
import { mountNames } from './names.js';
import { paintRuler, paintTracks } from './paint.js';
import { listenToRuler, listenToTracks } from './pointer.js';
import { exactTime, ticksOf } from './ruler.js';
import { onFrame, scene } from './scene.js';
import { layOut, scroller } from './scroller.js';
import { markOver, wholeOf } from './selection.js';
import { makeStepList } from './steps.js';
import { Surface } from './surface.js';

const ruler = new Surface('ruler'), surface = new Surface('calls');
const column = h('div', { className: 'names' }), message = h('div', { className: 'message' });
const foldAll = h('button', { className: 'fold', title: 'Collapse or expand all (C)', onclick: () => toggleOpen(scene.tracks) });
const heading = h('span'), base = h('small'), tip = h('div', { className: 'tip', role: 'tooltip', hidden: true });

/**
 * Does nothing if it is so already, as this is done for each frame.
 * @param {HTMLElement} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {import('./scene.js').Place | undefined} place */
function showTip(place) {
  const { pointer, unrolled } = scene;
  tip.hidden = !place;
  if (!place || !pointer) return;
  const mark = isFrame(place.box) && markOver(place.track, pointer.x), { left, top } = surface.canvas.getBoundingClientRect();
  const [title, ...lines] = describe(place.box.whole ?? place.box, !unrolled), x = left + pointer.x, y = top + pointer.y;
  if (!scene.view.isMoving) wholeOf(place);
  if (mark) lines.push(`Here: ${labelsOf(mark)[0]}, for ${duration(mark.to - mark.from)}`);
  tip.replaceChildren(h('b', {}, title), ...lines.map(line => h('div', { className: 'faint' }, line)));
  tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 12))}px`;
  tip.style.top = `${y + 18 + tip.offsetHeight < innerHeight ? y + 18 : y - tip.offsetHeight - 8}px`;
}

/** @type {typeof scene.failure} */
let shownFailure = null;

function drawWords() {
  const { tracks, unrolled, view, failure } = scene, ticks = ticksOf(view, !unrolled);
  setText(heading, tracks.length ? counted(tracks.length, tracks[0].kind === 'cpus' ? 'CPU' : 'thread') : '');
  if (unrolled) setText(base, scene.isTimeless ? 'no times' : `in ${duration(unrolled.to - unrolled.from)}`);
  else setText(base, ticks.base ? exactTime(ticks.base) : '');
  foldAll.ariaExpanded = String(tracks.some(track => track.isOpen));
  if (failure !== shownFailure) {
    const why = failure && { message: capitalised(withoutFile(failure.message)), hint: failure.hint };
    message.replaceChildren(...why ? [notice(why)] : []);
  }
  shownFailure = failure;
}

/** @param {HTMLElement} element */
export async function mount(element) {
  if (!info.hasTimes && !info.hasTrace) {
    element.append(notice({ message: 'This recording has no times, so it has no timeline.', hint: 'the panes below are about all of it' }));
    return;
  }
  const footer = makeFooter(), drawNames = mountNames(column);
  const head = h('header', {}, h('div', { className: 'gutter' }, foldAll, heading, base), ruler.canvas);
  element.append(h('div', { className: 'upper' }, h('div', { className: 'tracks' }, head, scroller), makeStepList()), footer.element, tip);
  scroller.prepend(h('div', { className: 'sight' }, column, surface.canvas, message));
  element.ariaBusy = 'true';
  column.addEventListener('click', () => scroller.focus({ preventScroll: true }));
  listenToRuler(ruler.canvas);
  listenToTracks(surface.canvas);
  bindTimelineKeys();
  await loadTracks();
  onFrame(() => {
    if (!surface.width || !surface.height) return;
    layOut(surface);
    const isBusy = (load() && !scene.failure) || scene.view.isMoving;
    showTip(paintTracks(surface));
    paintRuler(ruler);
    drawNames();
    drawWords();
    footer.draw();
    element.ariaBusy = String(followCall(isBusy) || isBusy);
  });
}
