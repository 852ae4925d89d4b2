// The list of the source lines and instructions that the selected call ran, in order.
import { Failure, ask } from '../api.js';
import { h, notice } from '../dom.js';
import { count, counted } from '../format.js';
import { functionOf } from '../panes/pane.js';
import { state, subscribe, update } from '../state.js';
import { isSameLine, lineOf } from './boxes.js';
import { locate, stretchOf } from './calls.js';

const PAGE = 500, MOST_INDENT = 8;

/** @typedef {import('./boxes.js').Step} Step */

/** @param {Step[]} steps @param {Step} first Of the call. */
function rowsOf(steps, first) {
  return steps.flatMap((step, i) => {
    const isEntered = steps[i - 1]?.function !== step.function || steps[i - 1].depth !== step.depth;
    const line = isEntered || !isSameLine(steps[i - 1], step);
    const rows = [
      line && h('div', { className: 'line', title: step.file ?? '' },
        isEntered && h('b', {}, functionOf(step.function).name), h('code', {}, step.source.trim()),
        h('span', {}, step.file && lineOf(step))),
      h('div', { className: 'step', title: `Instruction ${count(step.n - first.n + 1)} of the call` },
        h('span', {}, step.address), step.text),
    ].flatMap(row => row || []);
    for (const row of rows) row.style.setProperty('--depth', String(Math.min(step.depth - first.depth, MOST_INDENT)));
    return rows;
  });
}

export function makeStepList() {
  const title = h('h2'), list = h('div', { className: 'ran', tabIndex: 0 }), range = h('span', { className: 'faint' });
  const turn = (/** @type {string} */ text, /** @type {string} */ label, /** @type {number} */ by) =>
    h('button', { className: 'icon', title: label, 'aria-label': label, onclick: () => load(page + by) }, text);
  const earlier = turn('‹', 'Earlier instructions', -1), later = turn('›', 'Later instructions', 1);
  const close = h('button', { className: 'icon', 'aria-label': 'Close', onclick: () => update({ steps: false }) }, '×');
  const element = h('aside', { id: 'steps', 'aria-label': 'Instructions in order' },
    h('header', {}, title, range, earlier, later, close), list);
  /** @type {Step | undefined} */
  let first;
  /** @type {import('./viewport.js').Span | undefined} */
  let located;
  let page = 0;

  /** @param {number} wanted */
  async function load(wanted) {
    const { call, steps: isShown } = state;
    element.hidden = !isShown || !call;
    if (!isShown || !call) return;
    if (!wanted) located = await locate(call);
    if (call !== state.call) return;
    const start = wanted && first ? { first: first.n + wanted * PAGE } : located ? { first: located.from } : { function: call.function };
    const stretch = located ? stretchOf(call) : { from: call.start, to: call.end };
    const answer = await ask('steps', 'steps', { thread: call.thread, ...stretch, ...start, count: PAGE + 1 })
      .catch(failure => (failure instanceof Failure ? failure : Promise.reject(failure)));
    if (!answer) return;
    /** @type {Step[]} */
    const steps = answer.steps ?? [];
    page = wanted;
    if (!page) [first] = steps;
    const end = steps.findIndex(step => first && (step.depth < first.depth || step.n >= (located?.to ?? Infinity)));
    const own = steps.slice(0, end < 0 ? PAGE : end);
    earlier.disabled = !page;
    later.disabled = end >= 0 || steps.length <= PAGE;
    earlier.hidden = later.hidden = earlier.disabled && later.disabled;
    title.textContent = functionOf(call.function).name;
    range.textContent = later.hidden ? counted(own.length, 'instruction')
      : `${count(page * PAGE + 1)} to ${count(page * PAGE + own.length)}`;
    list.replaceChildren(...first && own.length ? rowsOf(own, first)
      : [notice(answer instanceof Failure ? answer : { message: 'No instruction of this call is in the trace' })]);
    if (!located && own.length) list.prepend(h('p', { className: 'faint' }, 'Its entry was not found, so this may be only a part of it.'));
    list.scrollTop = 0;
  }

  subscribe(['call', 'steps'], () => load(0));
  load(0);
  return element;
}
