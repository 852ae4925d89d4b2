// The tree of a slow call beside that of a typical one.
import { h } from '../dom.js';
import { count, counted } from '../format.js';
import { state } from '../state.js';
import { List } from './list.js';
import { Part, functionOf, nameCell, numberCell } from './pane.js';

/** @type {Record<number, string>} By enum ptd_slice_kind. */
const WAITS = { 3: '[not traced]', 4: '[off CPU]' };
const MOST_INDENTS = 12, NOTABLE_SHARE = 0.25;

/**
 * @typedef {{depth: number, kind: number, function: number, calls: number[], ns: number[], offCpu: number[],
 *   instructions: number[], isOpen?: boolean}} Node Each pair has the slow call's first.
 */

/**
 * Of a call or of one side of a node, in the measure that is chosen.
 * @param {{ns: number, offCpu: number, instructions: number}} call
 */
export const measureOf = ({ ns, offCpu, instructions }, by = state.by) =>
  (by === 'instructions' ? instructions : by === 'cpu' ? ns - offCpu : ns);

export class Comparison {
  constructor() {
    /** @type {(node: Node) => number[]} */
    this.pairOf = () => [];
    this.figure = count;
    this.longest = 0;
    /** @type {Node[]} In preorder. Only those with callees say whether they are open. */
    this.nodes = [];
    /** @type {List<Node>} */
    this.list = new List('A slow call beside a typical one', {
      cells: node => this.cellsOf(node), choose: node => this.list.mark(this.list.items.indexOf(node)),
      open: node => this.toggle(node),
    });
    this.foot = h('div', { className: 'foot faint' });
    this.part = new Part('latency comparison', 'latency', 'comparison column', this.list.element, this.foot);
  }

  /** @param {Node} node */
  cellsOf(node) {
    const [slow, typical] = this.pairOf(node), more = slow - typical, { figure } = this;
    const name = nameCell(node.kind ? { name: WAITS[node.kind], dso: '[no code]' } : functionOf(node.function));
    const excess = numberCell(more ? `${more > 0 ? '+' : '−'}${figure(Math.abs(more))}` : '', more > 0 ? 'share more' : 'faint');
    name.prepend(h('button', {
      className: 'twisty', tabIndex: -1, disabled: node.isOpen === undefined, onclick: () => this.toggle(node),
      ariaExpanded: String(Boolean(node.isOpen)), ariaLabel: 'Its callees',
    }));
    name.style.paddingLeft = `${10 * Math.min(node.depth, MOST_INDENTS)}px`;
    excess.style.setProperty('--share', `${100 * more / this.longest}%`);
    const [calls, usualCalls] = node.calls.map(count);
    return [
      name, numberCell(node.kind || !node.depth ? '' : calls === usualCalls ? calls : `${calls} / ${usualCalls}`, 'faint'),
      numberCell(slow ? figure(slow) : '-'), numberCell(typical ? figure(typical) : '-'), excess,
    ];
  }

  /** @param {Node} node */
  excessOf(node) {
    const [slow, typical] = this.pairOf(node);
    return slow - typical;
  }

  /** @param {Node} marked */
  draw(marked) {
    let deepest = Infinity;
    this.list.setItems(this.nodes.filter(node => {
      if (node.depth > deepest) return false;
      deepest = node.isOpen ? Infinity : node.depth;
      return true;
    }));
    this.list.mark(this.list.items.indexOf(marked));
  }

  /** @param {Node} node */
  toggle(node) {
    if (node.isOpen !== undefined) node.isOpen = !node.isOpen;
    this.draw(node);
  }

  /**
   * Opens the nodes that hold much of the excess, and marks the last that holds most of it.
   * @param {Node[]} nodes
   */
  unfold(nodes) {
    let marked = nodes[0];
    this.nodes = nodes;
    this.longest = Math.max(1, ...nodes.map(node => this.excessOf(node)));
    nodes.forEach((node, i) => {
      const share = this.excessOf(node) / this.longest;
      if (nodes[i + 1]?.depth > node.depth) node.isOpen = !i || share >= NOTABLE_SHARE;
      if (share > 0.5 && node.depth === marked.depth + 1 && marked.calls[1]) marked = node;
    });
    this.draw(marked);
  }

  /**
   * @param {import('../api.js').Parameters} parameters With the rank to explain.
   * @param {string} by @param {(value: number) => string} figure
   * @param {(call: any) => void} goTo
   */
  async load(parameters, by, figure, goTo) {
    const answer = await this.part.load(parameters);
    if (!answer) return;
    const [{ nodes, typical, leftOut }] = answer.rows;
    this.pairOf = node => [0, 1].map(side =>
      measureOf({ ns: node.ns[side], offCpu: node.offCpu[side], instructions: node.instructions[side] }, by));
    this.figure = figure;
    this.list.setColumns([
      [`Slow call ${count(Number(parameters.explain))}`, '1fr'], ['Calls', '76px'], ['Slow', '62px'], ['Typical', '62px'], ['More', '72px'],
    ]);
    this.unfold(nodes);
    this.foot.replaceChildren(h('button', { className: 'link', onclick: () => goTo(typical) }, 'Go to the typical call'),
      leftOut ? ` · ${counted(leftOut, 'small callee')} counted with their callers` : '');
  }
}
