// A table of any length: only the rows in sight are in the page.
import { h } from '../dom.js';

const ROW = 22, SPARE_ROWS = 8;

/** @template Item */
export class List {
  /**
   * @param {string} label
   * @param {object} how
   * @param {(item: Item) => import('../dom.js').Child[]} how.cells
   * @param {(item: Item) => void} how.choose On a click or an arrow key.
   * @param {(item: Item) => void} [how.open] On a double click or Enter.
   * @param {(item: Item) => string} [how.look] The classes of its row.
   */
  constructor(label, how) {
    this.how = how;
    /** @type {Item[]} */
    this.items = [];
    this.chosen = -1;
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
    this.head = h('div', { className: 'row head', role: 'row' });
    this.body = h('div', { className: 'rows', role: 'rowgroup' });
    this.element = h('div', {
      className: 'list', role: 'grid', tabIndex: 0, 'aria-label': label,
      onscroll: () => this.fill(), onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event),
    }, this.head, this.body);
    new ResizeObserver(() => this.fill()).observe(this.element);
  }

  /** @param {[string | HTMLElement, string][]} columns The head and the width of each. One in pixels is of numbers. */
  setColumns(columns) {
    this.head.replaceChildren(...columns.map(([head, width]) =>
      h('span', { role: 'columnheader', className: width.endsWith('px') ? 'number' : '' }, head)));
    this.element.style.setProperty('--columns',
      columns.map(([, width]) => (width.endsWith('fr') ? `minmax(0, ${width})` : width)).join(' '));
  }

  /** @param {Item[]} items */
  setItems(items) {
    this.items = items;
    this.chosen = -1;
    this.body.style.height = `${items.length * ROW}px`;
    this.element.ariaRowCount = String(items.length);
    this.rows.clear();
    this.body.replaceChildren();
    this.fill();
  }

  /** @param {number} index */
  makeRow(index) {
    const item = this.items[index], row = h('div', {
      role: 'row', onclick: () => this.how.choose(item), ondblclick: () => this.how.open?.(item),
    }, ...this.how.cells(item));
    row.style.top = `${index * ROW}px`;
    return row;
  }

  // Rows that stay in sight are kept, so that a double click or a selection of text survives.
  fill() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW) - SPARE_ROWS);
    const end = Math.min(this.items.length, Math.ceil((scrollTop + clientHeight) / ROW) + SPARE_ROWS);
    for (const [index, row] of this.rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.rows.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      const row = this.rows.get(index) ?? this.body.insertBefore(this.makeRow(index), this.rows.get(index + 1) ?? null);
      this.rows.set(index, row);
      row.className = `row ${this.how.look?.(this.items[index]) ?? ''}`;
      row.ariaSelected = String(index === this.chosen);
    }
  }

  /** @param {number} index Or -1. It is brought into sight: to the middle, if it lies far off. */
  mark(index) {
    const { element } = this, top = index * ROW, room = element.clientHeight - 2 * ROW;
    const beyond = Math.max(element.scrollTop - top, top - room - element.scrollTop);
    this.chosen = index;
    if (index >= 0 && beyond > 0)
      element.scrollTop = top - (beyond > ROW ? room / 2 : top < element.scrollTop ? 0 : room);
    this.fill();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const page = Math.floor(this.element.clientHeight / ROW) - 2;
    const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (event.target !== this.element || !this.items.length) return;
    if (move) this.how.choose(this.items[Math.max(0, Math.min(this.chosen + move, this.items.length - 1))]);
    else if (event.key === 'Enter' && this.chosen >= 0) this.how.open?.(this.items[this.chosen]);
    else return;
    event.preventDefault();
  }
}

/**
 * Heads that sort a list when they are clicked.
 * @template {string} Column
 */
export class Sorter {
  /** @param {Column} column The first to sort by. @param {() => void} changed */
  constructor(column, changed) {
    this.column = column;
    this.isReversed = false;
    this.changed = changed;
  }

  /** @param {Column} column @param {string} text */
  head(column, text) {
    const onclick = () => {
      this.isReversed = column === this.column && !this.isReversed;
      this.column = column;
      this.changed();
    };
    return h('button', { onclick, className: column !== this.column ? '' : this.isReversed ? 'sorts reversed' : 'sorts' }, text);
  }

  /**
   * The largest number or the first text comes first.
   * @template {Record<Column, number | string>} Item
   * @param {Item[]} items
   */
  sorted(items) {
    const { column } = this, sign = (typeof items[0]?.[column] === 'string') === this.isReversed ? -1 : 1;
    return [...items].sort((a, b) => (a[column] < b[column] ? -sign : a[column] > b[column] ? sign : 0));
  }
}
