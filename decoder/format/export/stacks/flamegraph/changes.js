// The look of a comparison: red has grown, blue has shrunk. Each frame has one node.
import { element, percent } from './graph.js';
import { LUMP } from './model.js';
import { $, ASIDE_ROWS, amount, start, state, titleOf, zoomTo } from './view.js';

const NEW = 0, OLD = 1, GREW = 4, SHRANK = 212, LEAST_SHARE = 0.005;

/**
 * @typedef {object} Comparison What diff adds to a tree's source.
 * @property {number[]} oldCalls By node.
 * @property {number[]} significant By node: 1 if it differs by more than noise.
 * @property {{text: string, amount: number, node: number}[]} changes
 */

const comparison = () => /** @type {import('./data.js').TreeSource & Comparison} */ (state.source);

/** @param {number} hue @param {number} share How much of the box has changed, from 0 to 1. */
const tint = (hue, share) => `hsl(${hue} 85% ${93 - 31 * Math.sqrt(share)}%)`;

/** @param {number} growth */
const signed = growth => `${growth < 0 ? '−' : '+'}${amount(Math.abs(growth))}`;

/** @param {import('./model.js').Frame} frame @param {Float64Array[]} costs @returns {number[]} The old and the new. */
const pairOf = (frame, costs) => [frame.sum(costs[OLD]), frame.sum(costs[NEW])];

/** @param {number[]} pair */
function describeGrowth([before, after]) {
  if (before === after) return `${amount(after)} in both`;
  const share = `${after < before ? '−' : '+'}${percent(Math.abs(after - before), before)}`;
  return `${amount(before)} → ${amount(after)} (${!before ? 'new' : !after ? 'gone' : share})`;
}

/** @param {number} node */
function zoomToNode(node) {
  const { end } = state.tree;
  let frame = state.root;
  while (frame.nodes[0] !== node)
    [frame] = frame.children().filter(({ nodes: [child] }) => child <= node && node < end[child]);
  zoomTo(frame);
}

start({
  fill(frame) {
    const [before, after] = pairOf(frame, state.tree.total);
    const share = Math.abs(after - before) / Math.max(before, after);
    if (!comparison().significant[frame.nodes[0]] || share < LEAST_SHARE) return '';
    return tint(after > before ? GREW : SHRANK, share);
  },

  legend: [
    ['new', tint(GREW, 1)], ['grew', tint(GREW, 0.2)], ['about the same, or within noise', 'var(--plain)'],
    ['shrank', tint(SHRANK, 0.2)], ['gone, and only among the old', tint(SHRANK, 1)],
  ],

  describe(frame) {
    const { total, self, calls } = state.tree, { oldCalls, significant } = comparison();
    const [node] = frame.nodes, costs = pairOf(frame, total), counts = [oldCalls[node], calls[node]];
    const each = costs.map((cost, side) => Math.round(10 * cost / counts[side]) / 10);
    return [
      titleOf(frame),
      describeGrowth(costs),
      frame.id > LUMP && costs[0] !== costs[1] && !significant[node] && 'That is within noise',
      frame.id > LUMP && `In itself: ${describeGrowth(pairOf(frame, self))}`,
      counts.some(Boolean) && `Calls: ${counts.map(count => count.toLocaleString('en')).join(' → ')}`,
      counts.every(Boolean) && `Each call: ${describeGrowth(each)}`,
    ];
  },

  asideTitle: 'Where the change enters',

  aside() {
    const { changes } = comparison(), most = Math.max(...changes.map(change => Math.abs(change.amount)));
    return changes.slice(0, ASIDE_ROWS).map(({ text, amount: growth, node }) => {
      const row = element('button', '', 'change');
      row.append(element('small', growth ? signed(growth) : ''), element('span', text));
      row.style.cssText =
        `--fill:${tint(growth > 0 ? GREW : SHRANK, 1)};--share:${100 * Math.abs(growth) / (most || 1)}%`;
      row.onclick = () => {
        state.weight = growth < 0 ? OLD : NEW;
        zoomToNode(node);
      };
      return row;
    });
  },
});
$('thread').hidden = true;
