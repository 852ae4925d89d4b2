// Says what the panes are about. A click drops a part of the selection.
import { get, info, names } from '../api.js';
import { h } from '../dom.js';
import { counted, duration, threadLabel } from '../format.js';
import { bindKeys } from '../keys.js';
import { SELECTION, state, subscribe, update } from '../state.js';

/** @param {string} text @param {Partial<import('../state.js').State>} without */
const chip = (text, without) =>
  h('button', { className: 'chip', title: `${text}: click to drop it`, onclick: () => update(without) }, h('span', {}, text));

/** @param {number[]} ids */
const threadsText = ids =>
  (ids.length === 1 && names.threads[ids[0]] ? threadLabel(names.threads[ids[0]]) : counted(ids.length, 'thread'));

function chips() {
  const { call, from, to, threads, cpus } = state;
  if (call) {
    const name = names.functions[call.function]?.name ?? 'a function';
    const length = call.entry === null ? duration(call.end - call.start) : counted(call.instructions, 'instruction');
    return [chip(`${info.hasTrace ? 'One call' : 'A run of samples'} of ${name}, ${length}`, { call: null })];
  }
  return [
    from !== null && to !== null && chip(`${duration(to - from)} from ${duration(from)}`, { from: null, to: null }),
    threads.length > 0 && chip(threadsText(threads), { threads: [] }),
    cpus.length > 0 && chip(cpus.length > 4 ? counted(cpus.length, 'CPU') : `CPU ${cpus.join(', ')}`, { cpus: [] }),
  ].flatMap(each => each || []);
}

/** After a reload, no answer may have named them yet. */
async function fetchNames() {
  const functions = state.call && !names.functions[state.call.function] ? [state.call.function] : [];
  const threads = state.threads.length === 1 && !names.threads[state.threads[0]] ? state.threads : [];
  return functions.length + threads.length > 0 && get('names', { functions, threads }).catch(() => null);
}

/** @param {HTMLElement} element */
export function mountSelection(element) {
  function draw() {
    const parts = chips();
    element.replaceChildren(h('span', { className: 'faint' }, parts.length ? 'Selected' : 'Whole recording'), ...parts);
  }

  async function show() {
    draw();
    if (await fetchNames()) draw();
  }

  bindKeys('Page', [{
    keys: ['Escape'], does: 'Drop the selection',
    run: () => update(state.call ? { call: null } : { from: null, to: null, threads: [], cpus: [] }),
  }]);
  subscribe(SELECTION, show);
  show();
}
