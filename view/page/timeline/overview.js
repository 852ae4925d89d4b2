// The activity of the whole recording, with the part that is in sight on it.
import { get, info } from '../api.js';
import { h } from '../dom.js';
import { state, update } from '../state.js';
import { colour } from '../theme.js';
import { onDrag, onWheel, pointIn } from './pointer.js';
import { ticksOf } from './ruler.js';
import { onFrame, redraw, scene, show } from './scene.js';
import { Surface } from './surface.js';
import { Viewport, clamp, lengthOf } from './viewport.js';

const BUCKETS = 1000, GRIP_PIXELS = 6, LABELS = 15;

const whole = new Viewport(info.duration, 1);
const inSight = () => scene.unrolled ?? scene.view;

/** @param {import('./viewport.js').Span} span */
function showTime(span) {
  if (scene.unrolled) update({ unrolled: [] });
  show(span, { jump: true });
}

/**
 * What a press would take hold of.
 * @param {number} x
 */
function gripAt(x) {
  const { from, to } = inSight(), left = whole.xOf(from), right = whole.xOf(to);
  if (lengthOf(inSight()) >= whole.end || x < left - GRIP_PIXELS || x > right + GRIP_PIXELS) return 'crosshair';
  return right - left > 3 * GRIP_PIXELS && Math.min(x - left, right - x) <= GRIP_PIXELS ? 'ew-resize' : 'grab';
}

/**
 * A drag moves the window or one of its edges, or marks out a new one.
 * @param {{x: number}} start
 * @returns {import('./pointer.js').Drag}
 */
function beginDrag({ x }) {
  const { from, to } = inSight(), pressed = whole.placeOf(x), grip = gripAt(x);
  const anchor = grip === 'crosshair' ? pressed : pressed - from < to - pressed ? to : from;
  return {
    move(now) {
      const place = clamp(whole.placeOf(now.x), 0, whole.end);
      if (grip === 'grab') showTime({ from: from + place - pressed, to: to + place - pressed });
      else showTime({ from: Math.min(anchor, place), to: Math.max(anchor, place) });
    },
    click: () => showTime({ from: pressed - (to - from) / 2, to: pressed + (to - from) / 2 }),
  };
}

/** @param {Surface} surface @param {number[]} levels */
function paint(surface, levels) {
  const { width, height } = surface, { call } = state, left = whole.xOf(inSight().from), right = whole.xOf(inSight().to);
  const { from, to } = call ? { from: call.start, to: call.end } : state;
  surface.clear('--paper');
  for (const { x, label } of ticksOf(whole, true).ticks) {
    surface.use(colour('--grid')).rect(x, 0, 1, height);
    surface.use(colour('--faint')).text(label, x + 5, LABELS / 2 + 1);
  }
  surface.use(colour('--activity'), 0.8).bars(levels, i => i * width / levels.length, height, height - LABELS - 2);
  if (from !== null && to !== null) {
    surface.use(colour('--select'), 0.2).rect(whole.xOf(from), LABELS, (to - from) / whole.scale, height);
    surface.use(colour('--select')).rect(whole.xOf(from) - 1, height - 3, (to - from) / whole.scale + 2, 3);
  }
  if (lengthOf(inSight()) >= whole.end) return;
  surface.use(colour('--dimmed'), 0.5).rect(-1, 0, left + 1, height).rect(right, 0, width, height);
  surface.use(colour('--faint')).outline(left - 1, 0, right - left + 2, height, 1);
  surface.rect(left - 3, height / 2 - 8, 3, 16).rect(right, height / 2 - 8, 3, 16);
}

/** @param {HTMLElement} element */
export async function mount(element) {
  element.hidden = !info.hasTimes;
  if (!info.hasTimes) return;
  const surface = new Surface('activity'), { canvas } = surface, peak = h('small');
  /** @type {number[]} */
  let levels = [];
  element.append(h('div', { className: 'gutter' }, 'CPUs busy', peak), canvas);
  onDrag(canvas, beginDrag);
  onWheel(canvas, x => (scene.unrolled ? scene.view.width / 2 : clamp(scene.view.xOf(whole.placeOf(x)), 0, scene.view.width)));
  canvas.addEventListener('dblclick', () => showTime(whole));
  canvas.addEventListener('pointermove', event => {
    if (!event.buttons) canvas.style.cursor = gripAt(pointIn(canvas, event).x);
  });
  onFrame(() => {
    whole.width = surface.width;
    if (surface.width) paint(surface, levels);
  });
  /**
   * The timeline says why, if this fails.
   * @type {{total: number[]}}
   */
  const { total } = await get('activity', { buckets: BUCKETS }).catch(() => ({ total: [] }));
  const most = Math.max(0, ...total);
  levels = total.map(level => level && level / most);
  peak.textContent = most ? `up to ${Number(most.toPrecision(2))}` : '';
  element.ariaBusy = 'false';
  redraw();
}
