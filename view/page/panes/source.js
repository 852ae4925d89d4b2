// A function's source beside its instructions, with their counts in the selection.
import { brief } from '../../../decoder/format/export/stacks/flamegraph/graph.js';
import { selection } from '../api.js';
import { h } from '../dom.js';
import { baseName, count, counted, percent } from '../format.js';
import { SELECTION, state, update } from '../state.js';
import { List } from './list.js';
import { NOTHING_RAN, Part, chosenEvent, functionOf, nameCell, numberCell, shareCell, whileShown } from './pane.js';

const CONDITIONAL = 2, INDIRECT = 4;
const TOKENS = new RegExp(String.raw`(//.*|/\*.*?(?:\*/|$)|^\s*\*(?: .*|/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|` +
  String.raw`\b(if|else|for|while|do|loop|switch|match|case|default|break|continue|return|goto|throw|try|catch)\b`, 'g');

/**
 * @typedef {{file: string?, line: number, text: string, cost: number?, isHeading?: boolean}} Line
 * @typedef {{offset: string, address: string, text: string?, line: Line, cost: number, count: number,
 *   flags: number, inlined: number, targets: [number, string, number][]}} Instruction
 */

/**
 * Marks comments, strings and the words that branch, as far as one line tells.
 * @param {string} text
 */
const highlighted = text => text.split(TOKENS).map((piece, i) =>
  (i % 4 && piece ? h('span', { className: ['comment', 'string', 'keyword'][i % 4 - 1] }, piece) : piece));

/** @template {{cost: number?}} Item @param {Item[]} items */
const hottest = items => items.reduce((best, item) => ((item.cost ?? -1) > (best.cost ?? -1) ? item : best), items[0]);

/**
 * Puts a heading wherever the lines jump.
 * @param {Line[]} lines
 */
const withHeadings = lines => lines.flatMap((line, i) => {
  const before = lines[i - 1], isSameFile = line.file === before?.file;
  if (!before || !line.file || (isSameFile && line.line === before.line + 1)) return [line];
  return [{ ...line, cost: null, isHeading: true, text: isSameFile ? '⋯' : line.file }, line];
});

class SourcePane {
  constructor() {
    this.answer = { function: 0, cost: 0, counts: '', hasSamples: false, mostOfLine: 0, mostOfInstruction: 0 };
    /** @type {Line | undefined} */
    this.line = undefined;
    /** @type {Map<string, Instruction>} */
    this.byOffset = new Map();
    /** @type {List<Line>} */
    this.lines = new List('Source', {
      cells: line => this.cellsOfLine(line), choose: line => this.chooseLine(line),
      look: ({ cost, isHeading }) => (isHeading ? 'heading' : cost === 0 && !this.answer.hasSamples ? 'idle' : ''),
    });
    /** @type {List<Instruction>} */
    this.instructions = new List('Instructions', {
      cells: each => this.cellsOfInstruction(each), choose: each => this.chooseInstruction(each),
      open: ({ targets }) => targets.length && this.goTo(targets[0]),
      look: ({ line, cost, count: runs }) =>
        `${line === this.line && line.file ? 'related' : ''} ${cost || runs || !this.answer.counts ? '' : 'idle'}`,
    });
    this.part = new Part('source', 'source', 'code', this.lines.element, this.instructions.element);
    this.title = h('span', { className: 'title' });
  }

  /** @param {Line} line */
  cellsOfLine({ file, line, text, cost, isHeading }) {
    return [
      shareCell(cost ?? 0, this.answer.cost, this.answer.mostOfLine),
      numberCell(cost === null || (!cost && this.answer.hasSamples) ? '' : count(cost)),
      numberCell(file && !isHeading ? String(line) : '', 'faint'),
      h('span', { className: 'text', title: text.length > 50 ? text.trim() : '' },
        ...!file ? ['[code without a line]'] : isHeading ? [text] : highlighted(text)),
    ];
  }

  /** @param {Instruction} from @param {[number, string, number]} target */
  linkTo(from, target) {
    const [id, offset, times] = target, to = this.within(target);
    const share = from.flags & (CONDITIONAL | INDIRECT) && from.count ? ` ${percent(times, from.count).replace(/\.00%/, '%')}` : '';
    const onclick = (/** @type {Event} */ event) => {
      event.stopPropagation();
      this.goTo(target);
    };
    const name = to ? `${BigInt(offset) > BigInt(from.offset) ? '↓' : '↑'} ${to.address.slice(2)}` : brief(functionOf(id).name, 40);
    return h('span', {}, h('button', { className: 'link', onclick, tabIndex: -1, disabled: !to && !id }, name),
      h('small', { title: 'How often it went there' }, share), ' ');
  }

  /** @param {Instruction} each */
  cellsOfInstruction(each) {
    const { cost, mostOfInstruction, counts, hasSamples } = this.answer;
    const [mnemonic, ...operands] = (each.text ?? '[bytes not at hand]').split(' ');
    const isDirect = each.targets.length > 0 && !(each.flags & INDIRECT);
    return [
      shareCell(each.cost, cost, mostOfInstruction), numberCell(each.cost ? count(each.cost) : ''),
      hasSamples && counts && numberCell(each.count ? count(each.count) : '', 'faint'),
      numberCell(each.address.slice(2), 'faint'),
      h('span', { className: 'text' }, h('b', {}, `${mnemonic} `.padEnd(8)),
        `${(isDirect ? operands.slice(0, -1) : operands).join(' ')}${operands.length > Number(isDirect) ? ' ' : ''}`,
        ...each.targets.map(target => this.linkTo(each, target))),
      h('span', { className: 'faint', title: each.inlined ? `Inlined from ${functionOf(each.inlined).name}` : '' },
        `${each.line.line || ''} `, each.inlined > 0 && h('i', {}, brief(functionOf(each.inlined).name, 0).split('::').at(-1))),
    ];
  }

  /** @param {[number, string, number]} target */
  within([id, offset]) {
    const own = this.answer.function;
    return id === own || (functionOf(own).inlined && functionOf(id).dso === functionOf(own).dso) ? this.byOffset.get(offset) : undefined;
  }

  /** @param {[number, string, number]} target */
  goTo(target) {
    const to = this.within(target);
    if (to) this.chooseInstruction(to);
    else if (target[0]) update({ function: target[0] });
  }

  /** @param {Instruction} instruction */
  chooseInstruction(instruction) {
    this.line = instruction.line;
    this.lines.mark(this.lines.items.indexOf(this.line));
    this.instructions.mark(this.instructions.items.indexOf(instruction));
  }

  /** @param {Line} line */
  chooseLine(line) {
    const { instructions } = this;
    this.line = line;
    this.lines.mark(this.lines.items.indexOf(line));
    instructions.mark(instructions.items.indexOf(hottest(instructions.items.filter(each => each.line === line))));
  }

  /** @param {any} answer Of api/source. */
  take(answer) {
    /** @type {Line[]} */
    const lines = answer.lines.map((/** @type {any[]} */ [file, line, text, cost]) =>
      ({ file: answer.files[file] ?? null, line, text, cost }));
    /** @type {any[][]} */
    const rows = answer.instructions;
    /** @type {Instruction[]} */
    const instructions = rows.map(([offset, address, text, line, cost, runs, flags, inlined, targets]) =>
      ({ offset, address, text, line: lines[line], cost, count: runs, flags, inlined, targets }));
    const named = functionOf(answer.function), { hasSamples } = answer;
    const hasText = lines.some(line => line.text), heading = hasSamples ? 'Samples' : 'Ran';
    const stays = answer.function === this.answer.function && this.line, top = hottest(lines);
    this.answer = { ...answer, mostOfLine: top.cost ?? 0, mostOfInstruction: hottest(instructions).cost };
    this.byOffset = new Map(instructions.map(each => [each.offset, each]));
    this.title.replaceChildren(nameCell(named), h('span', { className: 'faint' }, [
      baseName(named.dso ?? ''), counted(answer.cost, hasSamples ? 'sample' : 'instruction'),
      answer.counts === 'trace' && answer.calls && counted(answer.calls, 'call'), !answer.files.length && 'no source lines',
    ].filter(Boolean).join(' · ')));
    this.lines.element.hidden = !answer.files.length;
    this.lines.element.classList.toggle('bare', !hasText);
    // Where spaces indent too, as in the style of GNU, tabs must have their true width.
    this.lines.element.style.tabSize = lines.some(line => line.text.startsWith('    ')) ? '8' : '4';
    this.lines.setColumns([
      ['Share', '60px'], [hasSamples ? 'Samples' : 'Instructions', '96px'], ['Line', '44px'],
      [h('span', { title: answer.files[0] ?? '' }, baseName(answer.files[0] ?? '')), '1fr'],
    ]);
    /** @type {[string, string][]} */
    const runs = hasSamples && answer.counts ? [[answer.counts === 'lbr' ? 'In LBR' : 'Ran', '80px']] : [];
    const digits = instructions[instructions.length - 1].address.length - 2;
    this.instructions.setColumns([
      ['Share', '60px'], [heading, '88px'], ...runs, ['Address', `${Math.max(56, 7.5 * digits)}px`], ['Instruction', '5fr'],
      [answer.files.length ? 'Line' : '', '2fr'],
    ]);
    this.lines.setItems(withHeadings(lines));
    this.instructions.setItems(instructions);
    if (!stays) this.lines.element.scrollTop = this.instructions.element.scrollTop = 0;
    this.chooseLine(top);
  }

  async load() {
    const id = state.function || state.call?.function || null;
    const answer = await this.part.load({ ...selection(), event: chosenEvent(), function: id });
    const lacking = id ? { message: 'No instruction of this function was seen in what is selected' } : NOTHING_RAN;
    if (answer?.instructions?.length) this.take(answer);
    else if (answer) this.part.show(lacking);
    if (this.part.content.hidden) this.title.replaceChildren(...id ? [nameCell(functionOf(id))] : []);
  }
}

/** @param {HTMLElement} element */
export function mount(element) {
  const pane = new SourcePane();
  const toHottest = h('button', {
    className: 'control', title: 'Go to the hottest line',
    onclick: () => pane.lines.items.length && pane.chooseLine(hottest(pane.lines.items)),
  }, 'Hottest line');
  element.append(h('div', { className: 'toolbar' }, toHottest, pane.title, pane.part.remarks.element), pane.part.element);
  whileShown('source', [...SELECTION, 'event', 'function'], () => pane.load());
}
