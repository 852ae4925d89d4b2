// The flame graph of the selection. The server sends what can be seen, and more on a zoom.
import { ROW, drawGraph, frameAt, nameTest, showTip } from '../../../decoder/format/export/stacks/flamegraph/graph.js';
import { Frame, LUMP, Tree } from '../../../decoder/format/export/stacks/flamegraph/model.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { counted, percent } from '../format.js';
import { bindKeys } from '../keys.js';
import { state, update } from '../state.js';
import { binaryOf } from './colours.js';
import {
  COSTS, NOTHING_RAN, Part, amount, costParameters, functionOf, inlineControl, rowsOf, segments,
  weightControl, whileShown,
} from './pane.js';

const PARTS_PER_PIXEL = 2, CALLERS_IN_SIGHT = 2;

// An answer of api/flame, as the model has trees. Its functions are numbered anew, after LUMP.
class Profile {
  /** @param {import('./pane.js').Costs & {boxes: number[]}} answer @param {number[]} path That it is for. */
  constructor({ boxes, total, unit }, path) {
    const rows = rowsOf(boxes, 6), tree = new Tree(rows.length + 1), open = [0];
    const numbers = new Map([[-1, LUMP]]);
    tree.total[0][0] = total;
    rows.forEach(([depth, id, cost, self, calls, inferred], row) => {
      const node = row + 1;
      for (const closed of open.splice(depth)) tree.end[closed] = node;
      open.push(node);
      if (!numbers.has(id)) numbers.set(id, numbers.size);
      tree.name[node] = numbers.get(id) ?? LUMP;
      tree.total[0][node] = cost;
      tree.self[0][node] = self;
      tree.calls[node] = calls;
      tree.inferred[node] = cost * inferred / 1000;
    });
    for (const closed of open) tree.end[closed] = rows.length + 1;
    this.path = path;
    this.unit = unit;
    this.total = total;
    this.root = new Frame(tree, null, [0], 'all');
    this.ids = [...numbers.keys()];
    this.functions = this.ids.map(id => {
      const named = id < 0 ? { name: '[smaller ones]', dso: null } : functionOf(id);
      return { name: named.name, binary: binaryOf(named), isInlined: named.inlined };
    });
  }

  /**
   * The frame that lies furthest along a path.
   * @param {number[]} path
   */
  follow(path) {
    let frame = this.root;
    for (const id of path) {
      const next = frame.children().find(child => this.ids[child.id] === id);
      if (!next) break;
      frame = next;
    }
    return frame;
  }

  /** @param {Frame} frame @returns {number[]} */
  pathTo(frame) {
    return frame.parent ? [...this.pathTo(frame.parent), ...frame.id === LUMP ? [] : [this.ids[frame.id]]] : [];
  }

  /** @param {Frame} frame */
  describe(frame) {
    const { tree } = frame, named = this.functions[frame.id], total = frame.sum(tree.total[0]);
    const calls = frame.sum(tree.calls), inferred = frame.sum(tree.inferred);
    const cost = `${amount(total, this.unit)}, ${percent(total, this.total)}`;
    if (!frame.parent) return ['All that is selected', cost];
    if (frame.id === LUMP) return [`${counted(calls, 'function')} too narrow to show`, cost];
    const first = functionOf(this.pathTo(frame)[0]).name;
    return [
      named.name,
      named.isInlined ? `${named.binary.name}, inlined` : named.binary.name,
      !state.inverted ? cost : frame.depth > 1 ? `${cost}, in ${first} when it was reached this way` : `${cost}, in itself`,
      !state.inverted && `${amount(frame.sum(tree.self[0]), this.unit)} in itself`,
      calls && counted(calls, 'call'),
      inferred && `Inferred, not seen, for ${percent(inferred, total)}`,
    ];
  }
}

/** @param {number[]} path @param {number[]} start */
const beginsWith = (path, start) => start.every((id, i) => id === path[i]);

class FlamePane {
  constructor() {
    this.graph = h('div', { className: 'graph' });
    this.legend = h('div', { className: 'graph-legend' });
    this.tip = h('div', { className: 'tip lines', hidden: true });
    this.scroller = h('div', { className: 'scroller' }, this.graph);
    this.part = new Part('flame', 'flame', 'column', this.scroller, this.legend);
    this.reset = h('button', { className: 'control', onclick: () => update({ path: [] }) }, 'Reset zoom');
    /** @type {{whole?: Profile, finer?: Profile, shown?: Profile}} */
    this.profiles = {};
    this.scrolledFor = this.refinedFor = '';

    this.graph.onclick = event => this.zoomTo(frameAt(event));
    this.graph.ondblclick = () => state.function && update({ tab: 'source' });
    this.graph.onmousemove = event => showTip(this.tip, event, frame => this.profiles.shown?.describe(frame) ?? []);
    this.graph.onmouseleave = this.scroller.onscroll = () => { this.tip.hidden = true; };
  }

  parameters() {
    return { ...costParameters(), inverted: state.inverted, parts: PARTS_PER_PIXEL * screen.width };
  }

  /** @param {Frame | null | undefined} frame */
  zoomTo(frame) {
    const path = frame && this.profiles.shown?.pathTo(frame);
    if (path) update({ path, function: path.at(-1) || state.function });
  }

  async load() {
    const answer = await this.part.load(this.parameters());
    if (answer) {
      this.profiles = { whole: new Profile(answer, []) };
      this.scrolledFor = this.refinedFor = '';
      if (!answer.total) this.part.show(NOTHING_RAN);
    }
    this.draw();
  }

  async refine() {
    const { path } = state, { whole } = this.profiles;
    this.refinedFor = String(path);
    // If this fails, the coarser graph stays.
    const answer = await ask('flame finer', 'flame', { ...this.parameters(), path }).catch(() => null);
    const finer = answer && new Profile(answer, path);
    if (whole !== this.profiles.whole || finer?.follow(path).depth !== path.length) return;
    this.profiles.finer = finer;
    this.draw();
  }

  draw() {
    const { whole, finer } = this.profiles, { path, search } = state;
    if (!whole || !this.graph.clientWidth || this.part.element.ariaBusy === 'true') return;
    const shown = this.profiles.shown = finer && beginsWith(path, finer.path) ? finer : whole;
    const zoom = shown.follow(path), fits = nameTest(search), { functions, unit } = shown;
    const matches = search ? Uint8Array.from(functions, ({ name }, id) => Number(id !== LUMP && fits(name))) : null;
    const boxes = drawGraph(this.graph, this.legend, { functions, zoom, weight: 0, matches, amount: value => amount(value, unit) });
    this.tip.hidden = true;
    this.reset.hidden = !zoom.parent;
    if (this.scrolledFor !== `/${path}`) {
      const isCall = (/** @type {Frame} */ frame) => shown.ids[frame.id] === state.call?.function && frame.sum(frame.tree.calls);
      const top = !zoom.parent && !state.inverted && boxes.find(box => isCall(box.frame))?.frame || zoom;
      this.scroller.scrollTop = (top.depth - CALLERS_IN_SIGHT) * ROW;
      this.scrolledFor = `/${path}`;
    }
    const hasSums = zoom.depth < path.length || boxes.some(box => box.frame.id === LUMP);
    if (hasSums && path.length > shown.path.length && this.refinedFor !== String(path)) this.refine();
  }
}

bindKeys('Panes', [
  { keys: ['click'], does: 'Zoom in on a box of the flame graph' },
  { keys: ['double-click'], does: "Show a function's source" },
  { keys: ['b'], does: 'Flame graph top-down or bottom-up', run: () => update({ tab: 'flame', inverted: !state.inverted, path: [] }) },
]);

/** @param {HTMLElement} element */
export function mount(element) {
  const pane = new FlamePane();
  const direction = segments('inverted', 'Direction', [
    [false, 'Top-down', 'Under each function, what it called'],
    [true, 'Bottom-up', 'Under each function, who called it'],
  ], { path: [] });
  element.append(
    h('div', { className: 'toolbar' }, direction, weightControl(), inlineControl(), pane.reset, pane.part.remarks.element),
    pane.part.element, pane.tip);
  pane.reset.hidden = true;
  new ResizeObserver(() => pane.draw()).observe(pane.scroller);
  whileShown('flame', [...COSTS, 'inverted', 'path', 'search'], () => pane.load());
}
