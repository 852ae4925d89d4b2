// Reads the data of an exported page, as flamegraph.c writes it.
import { Tree } from './model.js';

const DIGITS = 'abcdefghijklmnopqrstuvwxyz6789+-ABCDEFGHIJKLMNOPQRSTUVWXYZ012345';
const HAS_SECOND = 1, HAS_CALLS = 2, HAS_INFERRED = 4, FLAG_BITS = 3;

/**
 * @typedef {object} TreeSource
 * @property {string} event
 * @property {string} first The name of a weight.
 * @property {string} [second]
 * @property {string} [unit] Of both weights, if that is not their name.
 * @property {[string, string][]} threads The command and the name of each root.
 * @property {string} nodes
 *
 * @typedef {object} Data All that a page holds.
 * @property {TreeSource[]} trees
 * @property {any[]} names For each function, its name and then the number of its binary.
 * @property {[string, string][]} binaries The name and the kind of each.
 * @property {number[]} [inlined] Those of the functions that are.
 * @property {string} weight The one to show first.
 * @property {string[]} notes
 * @property {boolean} complete
 * @property {number} lumped
 */

/** @param {Data} data @returns {import('./model.js').Named[]} */
export function readFunctions(data) {
  const none = { name: '', kind: 'none' };
  const binaries = [none, ...data.binaries.map(([name, kind]) => ({ name, kind }))];
  /** @type {import('./model.js').Named[]} */
  const functions = [{ name: '[smaller calls]', binary: none }];
  for (let i = 0; i < data.names.length; i += 2)
    functions.push({ name: data.names[i], binary: binaries[data.names[i + 1]] });
  for (const id of data.inlined ?? []) functions[id].isInlined = true;
  return functions;
}

/**
 * @param {TreeSource} source
 * @param {(id: number) => boolean} isShown Or else it counts as its caller.
 */
export function readTree(source, isShown) {
  const text = source.nodes, tree = new Tree(Math.floor(text.length / 3)), values = new Uint8Array(128);
  /** @type {number[]} By depth. One that is not shown has its caller's node. */
  const open = [];
  [...DIGITS].forEach((digit, value) => { values[digit.charCodeAt(0)] = value; });
  let at = 0, node = 0;
  const number = () => {
    for (let sum = 0, scale = 1; ; scale *= 32) {
      const digit = values[text.charCodeAt(at++)];
      sum += (digit & 31) * scale;
      if (digit < 32) return sum;
    }
  };
  const closeDownTo = (/** @type {number} */ depth) => {
    while (open.length > depth) {
      const closed = /** @type {number} */ (open.pop());
      if (closed === open[open.length - 1]) continue;
      tree.end[closed] = node;
      for (let weight = 0; weight < 2; weight++) {
        const total = tree.total[weight];
        total[closed] += tree.self[weight][closed];
        if (open.length) total[open[open.length - 1]] += total[closed];
      }
    }
  };
  while (at < text.length) {
    const head = number(), name = number(), shows = isShown(name);
    closeDownTo(head >> FLAG_BITS);
    const own = shows ? node++ : open[open.length - 1];
    open.push(own);
    tree.self[0][own] += number();
    if (head & HAS_SECOND) tree.self[1][own] += number();
    const calls = head & HAS_CALLS && number(), inferred = head & HAS_INFERRED && number();
    if (!shows) continue;
    tree.name[own] = name;
    tree.calls[own] = calls;
    tree.inferred[own] = inferred;
  }
  closeDownTo(0);
  let root = 0;
  const threads = source.threads.map(([command, name]) => {
    const thread = { command, name, root };
    root = tree.end[root];
    return thread;
  });
  return { tree, threads };
}
