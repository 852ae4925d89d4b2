// The mouse, the touchpad and touch.
import { state, update } from '../state.js';
import { CALL } from './boxes.js';
import { redraw, scene, show, trackAt, unroll } from './scene.js';
import { scroll } from './scroller.js';
import { placeAt, selectBox, selectedSpan, timesOf } from './selection.js';
import { clamp, widen } from './viewport.js';

const DRAG_PIXELS = 4, GRIP_PIXELS = 5, GESTURE_MS = 200, LEAST_NOTCH = 50;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{move: (now: Point, before: Point) => void, end?: (last: Point) => void, click?: () => void}} Drag */

/** @param {HTMLElement} element @param {MouseEvent} event @returns {Point} */
export function pointIn(element, event) {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/**
 * A press becomes a drag or a click. A second finger pinches.
 * @param {HTMLElement} element
 * @param {(start: Point, event: PointerEvent) => Drag} begin
 */
export function onDrag(element, begin) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {Drag | null} */
  let drag = null, isMoved = false;
  element.addEventListener('pointerdown', event => {
    if (event.button > 1) return;
    element.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointIn(element, event));
    isMoved = pressed.size > 1;
    drag ??= begin(pointIn(element, event), event);
  });
  element.addEventListener('pointermove', event => {
    const before = pressed.get(event.pointerId), now = pointIn(element, event);
    if (!before || !(isMoved ||= Math.hypot(now.x - before.x, now.y - before.y) >= DRAG_PIXELS)) return;
    const [other] = [...pressed.values()].filter(point => point !== before);
    pressed.set(event.pointerId, now);
    if (other) show(scene.view.zoomed((Math.abs(before.x - other.x) + 1) / (Math.abs(now.x - other.x) + 1), other.x), { jump: true });
    else drag?.move(now, before);
  });
  element.addEventListener('lostpointercapture', event => {
    const last = pressed.get(event.pointerId);
    if (!last || (pressed.delete(event.pointerId) && pressed.size)) return;
    if (isMoved) drag?.end?.(last);
    else drag?.click?.();
    drag = null;
  });
}

/**
 * A wheel and a pinch zoom, and two fingers pan. Browsers tell of all three alike, but a pinch
 * comes with Ctrl, and two fingers begin with a smaller step than a notch of a wheel.
 * @param {HTMLElement} element @param {(x: number) => number} [anchorOf]
 */
export function onWheel(element, anchorOf = x => x) {
  let isWheel = false, last = -Infinity;
  element.addEventListener('wheel', event => {
    const unit = event.deltaMode ? 40 : 1, dx = event.deltaX * unit, dy = event.deltaY * unit, { view } = scene;
    if (event.timeStamp - last > GESTURE_MS) isWheel = event.deltaMode !== 0 || (Math.abs(dy) >= LEAST_NOTCH && !dx);
    last = event.timeStamp;
    event.preventDefault();
    if (event.shiftKey) {
      show(view.panned(dx + dy));
    } else if (isWheel || event.ctrlKey || event.metaKey) {
      show(view.zoomed(Math.exp(clamp(dy * (isWheel ? 0.004 : 0.012), -1, 1)), anchorOf(pointIn(element, event).x)));
    } else if (Math.abs(dx) > Math.abs(dy)) {
      show(view.panned(dx), { jump: true });
    } else {
      scroll(dy);
    }
  }, { passive: false });
}

/**
 * Selects time. Instructions have no exact times, so among them it zooms.
 * @param {number} anchor
 * @param {(last: Point) => object} [more]
 * @returns {Drag}
 */
function markOut(anchor, more) {
  return {
    move({ x }) {
      const place = clamp(scene.view.placeOf(x), 0, scene.view.end);
      scene.marked = { from: Math.min(anchor, place), to: Math.max(anchor, place) };
      redraw();
    },
    end(last) {
      const { marked, unrolled } = scene;
      scene.marked = null;
      if (marked && unrolled) show(marked, { replace: false });
      else if (marked) update({ ...timesOf(marked), ...more?.(last) });
      redraw();
    },
  };
}

/**
 * If `x` is at an edge of the selected time, the other edge.
 * @param {number} x
 */
function oppositeEdge(x) {
  const span = state.call ? null : selectedSpan();
  const isAt = (/** @type {number} */ place) => Math.abs(scene.view.xOf(place) - x) <= GRIP_PIXELS;
  return span && (isAt(span.to) ? span.from : isAt(span.from) ? span.to : null);
}

/** @param {import('./viewport.js').Span} span */
export const zoomTo = span => show(widen(span, 0.08), { replace: false });

/** @param {HTMLElement} ruler */
export function listenToRuler(ruler) {
  onWheel(ruler);
  onDrag(ruler, ({ x }) => markOut(oppositeEdge(x) ?? scene.view.placeOf(x)));
  ruler.addEventListener('pointermove', event => {
    ruler.style.cursor = oppositeEdge(pointIn(ruler, event).x) === null ? '' : 'ew-resize';
  });
  ruler.addEventListener('dblclick', () => zoomTo(selectedSpan() ?? { from: 0, to: scene.view.end }));
}

/**
 * The tracks that a drag has crossed.
 * @param {Point} start
 * @param {Point} last
 */
function crossed(start, last) {
  const [low, high] = [Math.min(start.y, last.y), Math.max(start.y, last.y)].map(y => y + scene.top);
  const tracks = scene.tracks.filter(track => track.top <= high && track.top + track.height > low);
  return { threads: [], cpus: [], ...tracks.length && { [tracks[0].kind]: tracks.map(track => track.id) } };
}

/** @param {HTMLElement} canvas */
export function listenToTracks(canvas) {
  onWheel(canvas);
  onDrag(canvas, (start, event) => (event.shiftKey ? markOut(scene.view.placeOf(start.x), last => crossed(start, last)) : {
    move(now, before) {
      show(scene.view.panned(before.x - now.x), { jump: true });
      scroll(before.y - now.y);
    },
    click() {
      const place = placeAt(start);
      scene.current = trackAt(start.y) ?? scene.current;
      if (place) selectBox(place);
      else update({ call: null });
      redraw();
    },
  }));
  canvas.addEventListener('dblclick', event => {
    const point = pointIn(canvas, event), box = placeAt(point)?.box;
    if (box?.kind === CALL && box.from === box.to && !scene.unrolled) unroll(box);
    else if (box && (box.count === 1 || box.to - box.from < scene.view.scale * scene.view.width / 4)) zoomTo(box.whole ?? box);
    else show(scene.view.zoomed(0.25, point.x));
  });
  for (const type of /** @type {const} */ (['pointermove', 'pointerleave', 'pointerup', 'wheel'])) {
    canvas.addEventListener(type, event => {
      scene.pointer = type === 'pointerleave' || event.buttons ? null : pointIn(canvas, event);
      redraw();
    });
  }
}
