// The call trees that flamegraph.c writes, in flat arrays. They are merged only as far as is drawn.
'use strict';

const DIGITS = 'abcdefghijklmnopqrstuvwxyz6789+-ABCDEFGHIJKLMNOPQRSTUVWXYZ012345';
const HAS_SECOND = 1, HAS_CALLS = 2, HAS_INFERRED = 4, FLAG_BITS = 3;
const LUMP = 0;

/**
 * @typedef {{name: string, kind: string, hue?: number}} Binary
 * @typedef {{name: string, binary: Binary, isInlined?: boolean}} Named A function.
 * @typedef {{command: string, name: string, root: number}} Thread
 * @typedef {{frame: Frame, x: number, width: number, hidden?: Frame[], rest?: {x: number, width: number}}} Box
 *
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

/** @param {Data} data @returns {Named[]} */
function readFunctions(data) {
  const none = { name: '', kind: 'none' };
  const binaries = [none, ...data.binaries.map(([name, kind]) => ({ name, kind }))];
  /** @type {Named[]} */
  const functions = [{ name: '[smaller calls]', binary: none }];
  for (let i = 0; i < data.names.length; i += 2)
    functions.push({ name: data.names[i], binary: binaries[data.names[i + 1]] });
  for (const id of data.inlined ?? []) functions[id].isInlined = true;
  return functions;
}

// Nodes are in preorder: a node's descendants follow it, up to `end`. Costs come in two weights.
class Tree {
  /** @param {TreeSource} source @param {(id: number) => boolean} isShown Or else it counts as its caller. */
  constructor(source, isShown) {
    const text = source.nodes, room = Math.floor(text.length / 3);
    this.source = source;
    this.event = source.event;
    this.weights = source.second ? [source.first, source.second] : [source.first];
    this.name = new Uint32Array(room);
    this.end = new Uint32Array(room);
    this.calls = new Float64Array(room);
    this.inferred = new Float64Array(room);
    this.self = [new Float64Array(room), new Float64Array(room)];
    this.total = [new Float64Array(room), new Float64Array(room)];
    this.read(text, isShown);
    let root = 0;
    this.threads = source.threads.map(([command, name]) => {
      const thread = { command, name, root };
      root = this.end[root];
      return thread;
    });
  }

  /** @param {string} text @param {(id: number) => boolean} isShown */
  read(text, isShown) {
    const values = new Uint8Array(128);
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
        const closed = open.pop();
        if (closed === open[open.length - 1]) continue;
        this.end[closed] = node;
        for (let weight = 0; weight < 2; weight++) {
          const total = this.total[weight];
          total[closed] += this.self[weight][closed];
          if (open.length) total[open[open.length - 1]] += total[closed];
        }
      }
    };
    while (at < text.length) {
      const head = number(), name = number(), shows = isShown(name);
      closeDownTo(head >> FLAG_BITS);
      const own = shows ? node++ : open[open.length - 1];
      open.push(own);
      this.self[0][own] += number();
      if (head & HAS_SECOND) this.self[1][own] += number();
      const calls = head & HAS_CALLS && number(), inferred = head & HAS_INFERRED && number();
      if (!shows) continue;
      this.name[own] = name;
      this.calls[own] = calls;
      this.inferred[own] = inferred;
    }
    closeDownTo(0);
  }
}

// What one box shows: the nodes of any threads that are reached through the same functions.
class Frame {
  /**
   * @param {Tree} tree @param {Frame?} parent @param {number[]} nodes
   * @param {string?} title Of a root or a thread. @param {number} [id] Or else of its function.
   */
  constructor(tree, parent, nodes, title, id) {
    this.tree = tree;
    this.parent = parent;
    this.nodes = nodes;
    this.title = title;
    this.id = id;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {Frame[]?} Its children, once they have been asked for. */
    this.known = null;
  }

  /**
   * A root over `threads`, with a child for each different `thread[key]`.
   * @param {Tree} tree @param {Thread[]} threads @param {'command' | 'name'} key
   */
  static over(tree, threads, key) {
    const root = new Frame(tree, null, threads.map(thread => thread.root), 'all');
    const groups = new Map();
    for (const thread of threads) {
      if (!groups.has(thread[key])) groups.set(thread[key], new Frame(tree, root, [], thread[key]));
      groups.get(thread[key]).nodes.push(thread.root);
    }
    root.known = [...groups.values()];
    if (root.known.length > 1) return root;
    return new Frame(tree, null, root.nodes, root.known[0].title);
  }

  /** @param {Float64Array} column */
  sum(column) {
    return this.nodes.reduce((sum, node) => sum + column[node], 0);
  }

  /** @returns {Frame[]} */
  children() {
    if (this.known) return this.known;
    const { name, end } = this.tree, groups = new Map();
    for (const node of this.nodes) {
      for (let child = node + 1; child < end[node]; child = end[child]) {
        const id = name[child];
        if (!groups.has(id)) groups.set(id, new Frame(this.tree, this, [], null, id));
        groups.get(id).nodes.push(child);
      }
    }
    return this.known = [...groups.values()];
  }

  /**
   * The frame at or under this one that comes nearest to one in another view of the same tree.
   * @param {Frame} other @returns {Frame}
   */
  nearestTo(other) {
    if (!other.parent) return this;
    const caller = this.nearestTo(other.parent);
    return caller.children().find(({ id, title }) => id === other.id && title === other.title) ?? caller;
  }

  /**
   * The cost under the functions that `matches` marks, counted once where they call each other.
   * @param {Uint8Array} matches @param {number} weight
   */
  matched(matches, weight) {
    const { name, end } = this.tree, total = this.tree.total[weight];
    let sum = 0;
    for (const top of this.nodes) {
      for (let node = top; node < end[top];) {
        if (matches[name[node]]) sum += total[node];
        node = matches[name[node]] ? end[node] : node + 1;
      }
    }
    return sum;
  }

  /**
   * [function, cost] of those that cost the most by themselves.
   * @param {number} functionCount @param {number} weight @param {number} most
   */
  hottest(functionCount, weight, most) {
    const { name, end } = this.tree, self = this.tree.self[weight];
    const sums = new Float64Array(functionCount);
    for (const top of this.nodes)
      for (let node = top; node < end[top]; node++) sums[name[node]] += self[node];
    return [...sums.entries()].filter(([id, sum]) => sum && id !== LUMP)
      .sort((a, b) => b[1] - a[1]).slice(0, most);
  }
}

/**
 * The boxes under `top` that are at least `least` wide, if `top` is `width` wide.
 * @param {Frame} top @param {number} weight @param {number} width @param {number} least
 */
function layOut(top, weight, width, least) {
  const total = top.tree.total[weight], scale = width / (top.sum(total) || 1);
  /** @type {Box[]} */
  const boxes = [{ frame: top, x: 0, width }];
  for (const box of boxes) {
    let x = box.x;
    const children = box.frame.children().map(frame => ({ frame, x, width: frame.sum(total) * scale }));
    box.hidden = children.filter(child => child.width < least).map(child => child.frame);
    for (const child of children.sort((a, b) => b.width - a.width)) {
      if (child.width < least) break;
      child.x = x;
      x += child.width;
      boxes.push(child);
    }
    box.rest = { x, width: box.hidden.reduce((sum, frame) => sum + frame.sum(total), 0) * scale };
  }
  return boxes;
}
