// The functions of the selection, beside the callers and the callees of one.
import { nameTest } from '../../../decoder/format/export/stacks/flamegraph/graph.js';
import { h } from '../dom.js';
import { baseName, count, counted } from '../format.js';
import { state, update } from '../state.js';
import { List, Sorter } from './list.js';
import {
  COSTS, NOTHING_RAN, Part, amount, costParameters, figureIn, functionOf, inlineControl, nameCell, numberCell,
  rowsOf, shareCell, weightControl, whileShown,
} from './pane.js';

/**
 * @typedef {{id: number, name: string, dso: string?, inlined?: boolean, binary: string, self: number, total: number, times: number}} Row
 *   Its `times` are its calls, or else its samples.
 */

/** @param {Row} row */
const showSource = ({ id }) => id > 0 && update({ function: id, tab: 'source' });

// The callers or the callees of one function.
class Relatives {
  /** @param {'Callers' | 'Callees'} title */
  constructor(title) {
    this.title = title;
    this.whole = 0;
    this.figure = count;
    /** @type {List<{id: number, total: number, calls: number}>} */
    this.list = new List(title, {
      cells: ({ id, total, calls }) => [
        id < 0 ? h('span', { className: 'faint' }, 'smaller ones') : nameCell(functionOf(id)),
        numberCell(calls ? count(calls) : '', 'faint'), numberCell(this.figure(total)), shareCell(total, this.whole),
      ],
      choose: ({ id }) => id > 0 && update({ function: id }),
    });
    this.part = new Part(`functions ${title}`, 'relatives', title.toLowerCase(), this.list.element);
  }

  /** @param {number} id */
  async load(id) {
    const answer = await this.part.load({ ...costParameters(), function: id, callers: this.title === 'Callers' });
    if (!answer) return;
    const [itself, ...rows] = rowsOf(answer.rows, 4).map(([id, total, calls]) => ({ id, total, calls }));
    const { name } = functionOf(id);
    this.whole = itself?.total ?? 0;
    this.figure = figureIn(answer.unit);
    this.list.setColumns([
      [`${this.title} of ${name}`, '1fr'], rows.some(row => row.calls) ? ['Calls', '72px'] : ['', '0px'],
      ['Total', '96px'], ['Share', '56px'],
    ]);
    this.list.setItems(rows);
    if (!rows.length) this.part.show({ message: '', hint: `No ${this.title.toLowerCase()} of ${name} were seen` });
  }
}

class FunctionsPane {
  constructor() {
    /** @type {Row[]} */
    this.rows = [];
    this.answer = { total: 0, unit: '', hasCalls: true, mostSelf: 0 };
    /** @type {Sorter<'self' | 'total' | 'times' | 'name' | 'binary'>} */
    this.sorter = new Sorter('self', () => this.arrange());
    /** @type {List<Row>} */
    this.list = new List('Functions', { cells: row => this.cellsOf(row), choose: row => this.choose(row), open: showSource });
    this.part = new Part('functions', 'functions', 'table', this.list.element);
    this.relatives = [new Relatives('Callers'), new Relatives('Callees')];
    this.summary = h('span', { className: 'faint summary' });
    this.filter = h('input', {
      className: 'control filter', type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the functions',
      oninput: () => this.arrange(),
    });
  }

  /** @param {Row} row */
  cellsOf(row) {
    const { total, unit, mostSelf } = this.answer, figure = figureIn(unit);
    return [
      numberCell(figure(row.self)), shareCell(row.self, total, mostSelf),
      numberCell(figure(row.total)), shareCell(row.total, total),
      numberCell(row.times ? count(row.times) : '', 'faint'), nameCell(row),
      h('span', { className: 'faint', title: row.dso ?? '' }, row.binary),
    ];
  }

  /** @param {Row} row */
  choose(row) {
    this.list.mark(this.list.items.indexOf(row));
    update({ function: row.id }, { replace: state.function !== null });
  }

  arrange() {
    const { sorter, rows, answer, list } = this, fits = nameTest(this.filter.value);
    const kept = this.filter.value ? rows.filter(row => fits(row.name) || fits(row.binary)) : rows;
    const width = `${Math.max(64, 7.5 * figureIn(answer.unit)(answer.total).length)}px`;
    list.setColumns([
      [sorter.head('self', 'Self'), width], ['Share', '56px'], [sorter.head('total', 'Total'), width], ['Share', '56px'],
      [sorter.head('times', answer.hasCalls ? 'Calls' : 'Samples'), '80px'],
      [sorter.head('name', 'Function'), '5fr'], [sorter.head('binary', 'Binary'), '2fr'],
    ]);
    list.element.scrollTop = 0;
    list.setItems(sorter.sorted(kept));
    list.chosen = list.items.findIndex(row => row.id === this.chosenId());
    list.fill();
    this.summary.textContent =
      `${kept === rows ? '' : `${count(kept.length)} of `}${counted(rows.length, 'function')}, ${amount(answer.total, answer.unit)}`;
  }

  chosenId() {
    return state.function ?? this.rows.find(row => row.id)?.id ?? 0;
  }

  /** @param {import('./pane.js').Costs & {rows: number[], unknown: (string | null)[]}} answer */
  take(answer) {
    const rows = rowsOf(answer.rows, 5), hasCalls = !rows.some(row => row[4]);
    let unknown = 0, mostSelf = 0;
    this.rows = rows.map(([id, self, total, calls, samples]) => {
      const { name, inlined, dso: known } = functionOf(id), dso = id ? known : answer.unknown[unknown++];
      mostSelf = Math.max(mostSelf, self);
      return { id, name, dso, inlined, binary: baseName(dso ?? ''), self, total, times: calls || samples };
    }).sort((a, b) => b.self - a.self);
    this.answer = { total: answer.total, unit: answer.unit, hasCalls, mostSelf };
    this.arrange();
    if (!rows.length) this.part.show(NOTHING_RAN);
  }

  async load() {
    const answer = await this.part.load(costParameters());
    if (answer) this.take(answer);
    if (this.part.element.ariaBusy === 'true') return;
    this.summary.hidden = this.part.content.hidden;
    const id = this.chosenId(), { list } = this, hasRun = this.rows.some(row => row.id === id);
    if (answer || list.items[list.chosen]?.id !== id) list.mark(list.items.findIndex(row => row.id === id));
    for (const side of this.relatives) {
      if (this.part.content.hidden) side.part.rest('');
      else if (!id) side.part.rest('', `Code in no known function has no ${side.title.toLowerCase()} of its own`);
      else if (!hasRun) side.part.rest('', `Choose a function to see its ${side.title.toLowerCase()}`);
      else side.load(id);
    }
  }
}

/** @param {HTMLElement} element */
export function mount(element) {
  const pane = new FunctionsPane();
  element.append(
    h('div', { className: 'toolbar' }, weightControl(), inlineControl(), pane.filter, pane.summary, pane.part.remarks.element),
    h('div', { className: 'sides' }, pane.part.element,
      h('div', { className: 'relatives' }, ...pane.relatives.map(side => side.part.element))));
  whileShown('functions', [...COSTS, 'function'], () => pane.load());
}
