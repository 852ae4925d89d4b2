// The names beside the tracks. Only those in sight are in the page.
import { h } from '../dom.js';
import { counted, duration } from '../format.js';
import { toggleOpen } from './keyboard.js';
import { redraw, scene, tracksInSight } from './scene.js';
import { isSelected, selectTracks, toggleTrack } from './selection.js';
import { COLLAPSED } from './tracks.js';

/** @typedef {import('./tracks.js').Track} Track */

/** @param {Track} track @param {MouseEvent} event */
function choose(track, { ctrlKey, metaKey, shiftKey }) {
  const [first, last] = [track, scene.current ?? track].map(each => scene.tracks.indexOf(each)).sort((a, b) => a - b);
  if (shiftKey) selectTracks(scene.tracks.slice(first, last + 1));
  else if (ctrlKey || metaKey) toggleTrack(track);
  else selectTracks(isSelected(track) && scene.tracks.filter(isSelected).length === 1 ? [] : [track]);
  scene.current = track;
}

/** @param {Track} track */
function makeName(track) {
  const fold = h('button', { className: 'fold', tabIndex: -1, 'aria-label': 'Show calls', onclick: () => toggleOpen([track]) });
  const name = h('button', { className: 'label', tabIndex: -1, title: track.name },
    h('span', {}, track.name), h('small', { title: 'Time on a CPU' }, track.busy > 0 && duration(track.busy)));
  name.onclick = event => choose(track, event);
  const more = h('button', { className: 'more', onclick() {
    track.deepen();
    redraw();
  } });
  const head = h('div', {}, fold, name), element = h('div', { className: 'track' }, head, more);

  function draw() {
    const y = track.top - scene.top;
    Object.assign(element.style, { top: `${y}px`, height: `${track.height}px` });
    head.style.marginTop = `${Math.max(0, Math.min(-y, track.height - COLLAPSED))}px`;
    element.classList.toggle('current', track === scene.current);
    fold.setAttribute('aria-expanded', String(track.isOpen));
    name.setAttribute('aria-pressed', String(isSelected(track)));
    more.hidden = !track.hiddenRows;
    if (track.hiddenRows) more.textContent = `Show ${counted(track.hiddenRows, 'deeper row')}`;
  }
  return { element, draw };
}

/** @param {HTMLElement} column @returns {() => void} What draws them. */
export function mountNames(column) {
  /** @type {Map<Track, ReturnType<typeof makeName>>} */
  let shown = new Map();
  return () => {
    const before = [...shown.keys()];
    shown = new Map(tracksInSight().map(track => [track, shown.get(track) ?? makeName(track)]));
    if (before.length !== shown.size || [...shown.keys()].some((track, i) => track !== before[i])) {
      column.replaceChildren(...[...shown.values()].map(name => name.element));
    }
    for (const name of shown.values()) name.draw();
  };
}
