// Scrolls the tracks. The canvas stays in place, over a spacer that is as high as all of them.
import { h } from '../dom.js';
import { redraw, scene, trackAt } from './scene.js';
import { ROW, stack } from './tracks.js';

const spacer = h('div');
export const scroller = h('div', { className: 'scroller', tabIndex: 0, role: 'group', 'aria-label': 'Tracks', onscroll: redraw }, spacer);

/** @param {number} pixels */
export function scroll(pixels) {
  scroller.scrollTop += pixels;
  redraw();
}

/**
 * Scrolls as little as it takes to show this part.
 * @param {number} top
 * @param {number} height
 */
export function reveal(top, height) {
  const above = top - scroller.scrollTop, below = above + Math.min(height, scene.height / 2) - scene.height;
  if (above < 0) scroll(above);
  else if (below > 0) scroll(below + ROW);
}

/**
 * When tracks change in height, the one under the pointer or at the top stays where it is.
 * @param {{width: number, height: number}} size
 */
export function layOut({ width, height }) {
  const still = trackAt(scene.pointer?.y ?? 0), before = still?.top ?? 0, top = scroller.scrollTop;
  spacer.style.height = `${Math.max(0, stack(scene.tracks) - height)}px`;
  if (still && still.top !== before) scroller.scrollTop = top + still.top - before;
  scene.top = scroller.scrollTop;
  scene.height = height;
  scene.view.width = width;
}
