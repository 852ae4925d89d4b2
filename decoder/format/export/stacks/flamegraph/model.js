// Call trees in flat arrays, which are merged only as far as is drawn.
//
// An exported page is the modules of this folder one after another, without their imports. So an
// import takes one line, and no two modules may declare the same name.

/** The function that stands for calls which were summed up. */
export const LUMP = 0;

/**
 * @typedef {{name: string, kind: string}} Binary
 * @typedef {{name: string, binary: Binary, isInlined?: boolean}} Named A function.
 * @typedef {{command: string, name: string, root: number}} Thread
 * @typedef {{frame: Frame, x: number, width: number, hidden: Frame[], rest: {x: number, width: number}}} Box
 */

// Nodes are in preorder: a node's descendants follow it, up to `end`. Costs come in two weights.
export class Tree {
  /** @param {number} room For how many nodes. */
  constructor(room) {
    this.name = new Uint32Array(room);
    this.end = new Uint32Array(room);
    this.calls = new Float64Array(room);
    this.inferred = new Float64Array(room);
    this.self = [new Float64Array(room), new Float64Array(room)];
    this.total = [new Float64Array(room), new Float64Array(room)];
  }
}

// What one box shows: the nodes of any threads that are reached through the same functions.
export class Frame {
  /**
   * @param {Tree} tree @param {Frame?} parent @param {number[]} nodes
   * @param {string?} title Of a root or a thread. @param {number} id Or else of its function.
   */
  constructor(tree, parent, nodes, title, id = -1) {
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

/** @param {Frame} frame @param {number} x @param {number} width @returns {Box} */
export const boxAt = (frame, x, width) => ({ frame, x, width, hidden: [], rest: { x, width: 0 } });

/**
 * The boxes under `top` that are at least `least` wide, if `top` is `width` wide.
 * @param {Frame} top @param {number} weight @param {number} width @param {number} least
 */
export function layOut(top, weight, width, least) {
  const total = top.tree.total[weight], scale = width / (top.sum(total) || 1);
  /** @type {Box[]} */
  const boxes = [boxAt(top, 0, width)];
  for (const box of boxes) {
    let x = box.x;
    const children = box.frame.children().map(frame => boxAt(frame, x, frame.sum(total) * scale));
    box.hidden = children.filter(child => child.width < least).map(child => child.frame);
    const rankOf = (/** @type {Box} */ child) => (child.frame.id === LUMP ? 0 : child.width);
    for (const child of children.filter(each => each.width >= least).sort((a, b) => rankOf(b) - rankOf(a))) {
      child.x = x;
      x += child.width;
      boxes.push(child);
    }
    box.rest = { x, width: box.hidden.reduce((sum, frame) => sum + frame.sum(total), 0) * scale };
  }
  return boxes;
}
