// Below the tracks: a legend of what is in sight, and the choices of tracks and axis.
import { info } from '../api.js';
import { h } from '../dom.js';
import { state, update } from '../state.js';
import { drawn } from './paint.js';
import { scene, switchAxis } from './scene.js';

/** By the class of the swatch. */
const LEGEND = {
  sum: 'Many calls, summed',
  kernel: 'Kernel code',
  match: 'The selected function',
  inferred: 'Inferred',
  'off-cpu': 'Off CPU',
  untraced: 'Not traced',
  interrupt: 'Interrupt',
  gap: 'Gap',
  ptwrite: 'PTWRITE',
  sample: 'Sample',
  run: 'Thread',
  line: 'Source line',
  instruction: 'Instruction',
  pending: 'Still decoding',
  'not-inlined': 'Zoom in for inlined calls',
};

/** @param {string} text @param {string} title @param {() => void} onclick */
const button = (text, title, onclick) => h('button', { title, onclick }, text);

export function makeFooter() {
  const entries = Object.entries(LEGEND).map(([name, text]) =>
    ({ name, entry: h('span', { hidden: true }, h('i', { className: name }), text) }));
  const list = button('List instructions', 'What the selected call ran, in order (l)', () => update({ steps: !state.steps }));
  list.className = 'control';
  const threads = button('Threads', 'A track for each thread', () => update({ tracks: 'threads' }));
  const cpus = button('CPUs', 'A track for each CPU', () => update({ tracks: 'cpus' }));
  const time = button('Time', 'Time is the axis (i)', () => scene.unrolled && switchAxis());
  const instructions = button('Instructions', 'Gives every call a width (i)', () => scene.unrolled || switchAxis());
  const element = h('footer', {}, h('div', { className: 'legend' }, ...entries.map(({ entry }) => entry)), list,
    h('div', { className: 'segments' }, threads, cpus), info.hasTrace && h('div', { className: 'segments' }, time, instructions));

  function draw() {
    const isUnrolled = Boolean(scene.unrolled), isByCpu = scene.tracks === scene.all.cpus;
    const pressed = new Map([[threads, !isByCpu], [cpus, isByCpu], [time, !isUnrolled], [instructions, isUnrolled], [list, state.steps]]);
    for (const [control, is] of pressed) if (control.ariaPressed !== String(is)) control.ariaPressed = String(is);
    for (const { name, entry } of entries) entry.toggleAttribute('hidden', !drawn.has(name));
    cpus.toggleAttribute('disabled', isUnrolled || !scene.all.cpus.length);
    time.toggleAttribute('disabled', scene.isTimeless);
    list.toggleAttribute('hidden', !state.call || !info.hasTrace);
  }
  return { element, draw };
}
