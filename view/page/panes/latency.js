// How long the calls of a function took, and why some were slow. Without one, all functions.
import { info, names } from '../api.js';
import { h } from '../dom.js';
import { count, counted, duration, percent, threadLabel } from '../format.js';
import { SELECTION, state, update } from '../state.js';
import { inTimeline, indexOfCall } from './call.js';
import { Comparison, measureOf } from './comparison.js';
import { histogram } from './histogram.js';
import { List, Sorter } from './list.js';
import { Part, functionOf, nameCell, numberCell, rowsOf, segments, whileShown } from './pane.js';

/**
 * @typedef {{start: number, ns: number, offCpu: number, instructions: number, thread: number, cause: number}} Call
 * @typedef {{text: string, calls: number, excess: number, example: Call}} Cause
 * @typedef {{function: number, calls: number, total: number, p50: number, p90: number, p99: number, max: number}} Figures
 * @typedef {Figures & {acrossGaps: number, unfinished: number, buckets: number[], slowest: Call[], causes: Cause[],
 *   causesByInstructions: boolean}} Details
 */

/** @type {['p50' | 'p90' | 'p99' | 'max' | 'total', string][]} */
const FIGURES = [['p50', 'Median'], ['p90', 'p90'], ['p99', 'p99'], ['max', 'Slowest'], ['total', 'In all']];

const measure = () => (info.hasTimes ? state.by : 'instructions');
const figure = (/** @type {number} */ value) => (measure() === 'instructions' ? count(value) : duration(value));

// One call is shown among the others, so only a selection beyond that narrows the pane.
function parameters() {
  const { from, to, threads, cpus } = state;
  return { from: from === null ? null : Math.round(from), to: to === null ? null : Math.round(to), threads, cpus, by: measure() };
}

// Beside the tabs, a call hides that selection.
const hiddenScope = () =>
  (state.call && (state.from !== null || state.threads.length || state.cpus.length) ? ' (in what was selected before this call)' : '');

/** @param {Call} call */
async function goTo({ thread, start, ns, instructions }) {
  const call = await inTimeline({ thread, function: state.function ?? 0, start, end: start + ns, instructions, earlier: 0, entry: null });
  if (call) update({ call });
}

/** @param {Call[]} calls Of the chosen function. */
function indexOfSelected(calls) {
  const { call } = state;
  return call?.function !== state.function ? -1 : indexOfCall(call, calls.map(({ thread, start, ns, instructions }) =>
    thread === call.thread && (call.instructions || instructions) === instructions && { start, end: start + ns }));
}

class AllFunctions {
  constructor() {
    /** @type {(Figures & {name: string})[]} */
    this.rows = [];
    /** @type {Sorter<'name' | 'calls' | 'p50' | 'p90' | 'p99' | 'max' | 'total'>} */
    this.sorter = new Sorter('total', () => this.arrange());
    /** @type {List<Figures & {name: string}>} */
    this.list = new List('Functions', {
      cells: row => [
        numberCell(count(row.calls), 'faint'), ...FIGURES.map(([key]) => numberCell(figure(row[key]))),
        nameCell(functionOf(row.function)),
      ],
      choose: row => update({ function: row.function }),
    });
    this.part = new Part('latency', 'latency', 'table', this.list.element);
  }

  arrange() {
    const { sorter } = this;
    /** @type {[HTMLElement, string][]} */
    const figures = FIGURES.map(([key, text]) => [sorter.head(key, text), '96px']);
    this.list.setColumns([[sorter.head('calls', 'Calls'), '96px'], ...figures, [sorter.head('name', 'Function'), '1fr']]);
    this.list.setItems(sorter.sorted(this.rows));
  }

  /** @param {Figures[]} rows */
  take(rows) {
    this.rows = rows.filter(row => row.calls).map(row => ({ ...row, name: functionOf(row.function).name }));
    this.arrange();
  }
}

class OneFunction {
  constructor() {
    /** @type {Details?} */
    this.details = null;
    this.spread = h('div', { className: 'spread' });
    this.causes = h('div', { className: 'causes' });
    /** @type {List<Call>} */
    this.slowest = new List('The slowest calls', { cells: call => this.cellsOf(call), choose: goTo });
    this.comparison = new Comparison();
    this.part = new Part('latency', 'latency', 'details', this.spread,
      h('div', { className: 'why' }, this.causes, this.slowest.element), this.comparison.part.element);
  }

  /** @param {Call} call */
  cellsOf(call) {
    return [
      numberCell(figure(measureOf(call, measure()))), numberCell(info.hasTimes ? duration(call.start) : '', 'faint'),
      h('span', { className: 'faint' }, threadLabel(names.threads[call.thread])),
      h('span', { className: 'number' }, call.cause > 0 && h('span', { className: 'badge' }, String(call.cause))),
    ];
  }

  /** @param {Details} details */
  drawSpread(details) {
    const { slowest, p50, p99 } = details;
    const actionFor = (/** @type {import('./histogram.js').Bar} */ { least, most }) => {
      const call = slowest.find(each => measureOf(each, measure()) <= most);
      return call && measureOf(call, measure()) >= least ? () => goTo(call) : undefined;
    };
    this.spread.replaceChildren(
      h('dl', {}, ...FIGURES.map(([key, text]) => h('div', {}, h('dt', {}, text), h('dd', {}, figure(details[key]))))),
      histogram(rowsOf(details.buckets, 2), { figure, marks: [['median', p50], ['p99', p99]], actionFor }));
  }

  /** @param {Details} details */
  drawCauses({ causes, calls, causesByInstructions }) {
    const excess = (/** @type {number} */ value) => (causesByInstructions ? counted(value, 'instruction') : duration(value));
    this.causes.replaceChildren(h('h3', {}, 'Why calls were slow'), ...causes.map((cause, i) =>
      h('button', { className: 'cause', title: 'Go to the slowest call with this cause', onclick: () => goTo(cause.example) },
        h('span', { className: 'badge' }, String(i + 1)),
        h('span', {}, cause.text, h('small', {},
          `${counted(cause.calls, 'call')} (${percent(cause.calls, calls)}), ${excess(cause.excess)} more than typical ones in all`)))));
    if (!causes.length) this.causes.append(h('p', { className: 'faint' }, 'No call stands out from the others.'));
  }

  /** @param {Details} details */
  take(details) {
    this.details = details;
    this.drawSpread(details);
    this.drawCauses(details);
    this.slowest.setColumns([['Slowest', '64px'], [info.hasTimes ? 'At' : '', '64px'], ['Thread', '1fr'], ['Cause', '44px']]);
    this.slowest.element.scrollTop = 0;
    this.slowest.setItems(details.slowest);
  }

  compare() {
    const { details, comparison } = this, rank = indexOfSelected(details?.slowest ?? []);
    this.slowest.mark(rank);
    if (rank >= 0)
      comparison.load({ ...parameters(), function: state.function, explain: rank + 1 }, measure(), figure, goTo);
    else if (state.call?.function === state.function)
      comparison.part.rest('', `The selected call is not among the ${count(details?.slowest.length ?? 0)} slowest`);
    else
      comparison.part.rest('', 'Click a slow call, a cause or a bar, to see that call in the timeline and here beside a typical one');
  }
}

/** @param {Details} details */
const describe = ({ calls, acrossGaps, unfinished }) => [
  counted(calls, 'call'), acrossGaps && `${count(acrossGaps)} more across gaps`, unfinished && `${count(unfinished)} more not seen whole`,
].filter(Boolean).join(' · ');

/** @param {number} shown @param {number} all */
const describeAll = (shown, all) =>
  `${all > shown ? `The first ${count(shown)} of ` : ''}${counted(all, 'function')}. Click one for its histogram and its causes.`;

/** @param {HTMLElement} element */
export function mount(element) {
  const all = new AllFunctions(), one = new OneFunction(), title = h('span', { className: 'title' });
  const back = h('button', { className: 'control', onclick: () => update({ function: null }) }, '‹ All functions');
  const by = segments('by', 'Measure', [
    ['elapsed', 'Elapsed', 'From entry to exit'], ['cpu', 'On CPU', 'Without the time off the CPU'],
    ['instructions', 'Instructions', 'With all that it called'],
  ]);
  one.part.remarks = all.part.remarks;
  const titles = new Map([[all.part, ''], [one.part, '']]);

  async function load() {
    const id = state.function || null, { part } = id ? one : all;
    // The two share a job, so the request of one cancels the other's.
    for (const other of titles.keys()) if (other !== part && other.element.ariaBusy === 'true') other.rest('');
    all.part.element.hidden = Boolean(id);
    back.hidden = one.part.element.hidden = !id;
    const answer = await part.load({ ...parameters(), function: id });
    if (answer) {
      const [first] = answer.rows, hasCalls = answer.rows.some((/** @type {Figures} */ row) => row.calls);
      titles.set(part, !first ? '' : id ? describe(first) : describeAll(answer.rows.length, answer.count));
      if (!hasCalls) part.show({ message: 'No call was seen from its entry to its exit in what is selected' });
      else if (id) one.take(first);
      else all.take(answer.rows);
    }
    if (part.element.ariaBusy === 'true') return;
    title.replaceChildren(...id ? [nameCell(functionOf(id))] : [], h('span', { className: 'faint' }, titles.get(part), hiddenScope()));
    if (id && !part.content.hidden) one.compare();
  }

  by.hidden = !info.hasTimes || !info.hasTrace;
  element.append(h('div', { className: 'toolbar' }, by, back, title, all.part.remarks.element), all.part.element, one.part.element);
  whileShown('latency', [...SELECTION, 'by', 'function'], load);
}
