// Finds a function as its name is typed, and then steps through its calls.
import { Failure, ask, info } from '../api.js';
import { h } from '../dom.js';
import { baseName, count, percent } from '../format.js';
import { bindKeys } from '../keys.js';
import { state, subscribe, update } from '../state.js';
import { inTimeline } from './call.js';
import { functionOf, nameCell, rowsOf, withoutFile } from './pane.js';

const MOST_SHOWN = 12, PAUSE_MS = 300, SHARE = info.hasTrace ? 'self' : 'total';

/** @typedef {{id: number, key: string, share: string, calls: number}} Entry */

/** @param {string} name */
const keyOf = name => name.toLowerCase().replace(/\s*([(),<>&])\s*/g, '$1');

/** @param {{rows: number[], total: number}} answer Of api/functions. @returns {Entry[]} */
const entriesOf = ({ rows, total }) => rowsOf(rows, 5).filter(([id]) => id).map(([id, self, inclusive, calls]) =>
  ({ id, key: keyOf(functionOf(id).name), share: total ? `${percent(inclusive || self, total)} ${SHARE}` : '', calls }));

/**
 * Those whose names have all the words: first the name itself, then one that has it as a word or
 * begins a word with it. They stay in their order, the hottest first, within each kind.
 * @param {Entry[]} entries @param {string} text
 */
function matching(entries, text) {
  const typed = keyOf(text.trim()), words = typed.split(/[\s*]+/);
  const escaped = typed.replace(/\W/g, '\\$&');
  const fits = [`^${escaped}$`, `(^|::|\\.)${escaped}($|[(<])`, `(^|\\W)${escaped}`, `_${escaped}`, ''].map(each => new RegExp(each));
  /** @type {Entry[][]} */
  const kinds = fits.map(() => []);
  for (const entry of entries)
    if (words.every(word => entry.key.includes(word))) kinds[fits.findIndex(fit => fit.test(entry.key))].push(entry);
  return kinds.flat();
}

// The calls of the chosen function, one after another.
class Stepper {
  constructor() {
    /** @type {Entry?} */
    this.entry = null;
    /** @type {{start: number, rank: number}?} */
    this.last = null;
    /** @type {import('../state.js').Call?} The call at `last`. */
    this.selected = null;
    this.number = 0;
    this.queue = Promise.resolve();
    this.counter = h('output', { className: 'faint' });
    this.element = h('span', { className: 'stepper', hidden: true }, this.counter,
      h('button', { className: 'icon', title: 'The call before (N)', onclick: () => this.step(true) }, '‹'),
      h('button', { className: 'icon', title: 'The next call (n)', onclick: () => this.step(false) }, '›'));
  }

  /** @param {Entry?} entry */
  start(entry) {
    this.entry = entry;
    this.last = this.selected = null;
    this.element.hidden = !entry || !info.hasTimes;
    this.counter.value = entry?.calls ? `${count(entry.calls)} call${entry.calls === 1 ? '' : 's'}` : '';
  }

  /** @param {boolean} back A key that is pressed meanwhile has its turn after this. */
  step(back) {
    this.queue = this.queue.then(() => this.go(back)).catch(failure => {
      if (!(failure instanceof Failure)) throw failure;
      this.counter.value = 'Cannot step';
      this.counter.title = failure.message;
    });
  }

  /** @param {boolean} back @param {boolean} isRetry It has only found the selected call. @returns {Promise<void>} */
  async go(back, isRetry = false) {
    const id = this.entry?.id ?? state.function;
    if (!id || !info.hasTimes) return;
    if (!this.entry) this.start({ id, key: '', share: '', calls: 0 });
    // A call that was selected in another way is where it goes on, but its number is not known.
    const other = state.call?.function === id && state.call !== this.selected ? state.call : null;
    if (other) Object.assign(this, { selected: other, last: { start: other.start, rank: other.earlier }, number: NaN });
    const { entry, last } = this, answer = await ask('search step', 'next_call', { function: id, back, ...last });
    if (!answer || !entry || entry !== this.entry) return;
    this.last = answer.call ? { start: answer.call.start, rank: answer.call.rank } : null;
    if (!answer.call && last) return this.go(back);
    if (!answer.call) {
      this.counter.value = 'No calls';
      return;
    }
    const { thread, start, end, earlier } = answer.call;
    const call = await inTimeline({ thread, function: id, start, end, instructions: 0, earlier, entry: null });
    if (!call) return;
    if (other && other.thread === thread && other.start === call.start && other.end === call.end && other.earlier === earlier)
      return this.go(back, true);
    this.number = (last ? this.number : back ? entry.calls + 1 : 0) + (back ? -1 : 1);
    this.counter.value = this.number >= 1 ? `${count(this.number)}${this.number > entry.calls ? '' : ` of ${count(entry.calls)}`}` : '';
    update({ function: id, call }, { replace: Boolean(last) && !other && !isRetry });
    this.selected = state.call;
  }
}

class Search {
  constructor() {
    /** @type {Promise<Entry[]>?} */
    this.all = null;
    /** @type {Entry[]} */
    this.found = [];
    this.marked = 0;
    this.finding = Promise.resolve();
    this.stepper = new Stepper();
    this.menu = h('div', { className: 'menu', id: 'found', role: 'listbox', hidden: true });
    this.input = h('input', {
      className: 'control', type: 'search', placeholder: 'Find a function   /', value: state.search, spellcheck: false,
      role: 'combobox', 'aria-label': 'Find a function', 'aria-controls': 'found',
      oninput: () => this.onInput(), onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event),
      onblur: () => { this.menu.hidden = true; },
    });
    this.menu.onmousedown = event => event.preventDefault(); // which would take the focus away
  }

  /** @param {string} note What stands below them. */
  draw(note = '') {
    const shown = this.found.slice(0, MOST_SHOWN), more = this.found.length - shown.length;
    this.menu.hidden = document.activeElement !== this.input;
    this.menu.replaceChildren(...shown.map((entry, i) => {
      const named = functionOf(entry.id);
      return h('div', { role: 'option', 'aria-selected': i === this.marked, onclick: () => this.choose(entry) }, nameCell(named),
        h('span', { className: 'faint' }, baseName(named.dso ?? '')), h('span', { className: 'number faint' }, entry.share));
    }), ...note || more ? [h('p', { className: 'faint' }, note || `and ${count(more)} more`)] : []);
  }

  /** @param {string} text */
  async find(text) {
    const isCurrent = () => this.input.value === text;
    this.found = [];
    this.marked = 0;
    this.draw('Listing the functions…');
    // Only stacks show the callers of samples, but a trace has all that ran in its flat profile.
    this.all ??= ask('search list', 'functions', { flat: info.hasTrace, inline: state.inline })
      .then(answer => (answer ? entriesOf(answer) : []));
    const all = await this.all;
    if (!isCurrent()) return;
    this.found = matching(all, text);
    this.draw(this.found.length ? '' : 'Looking among other names…');
    if (this.found.length) return;
    // The library also knows aliases, mangled names and near misses, but has to decode again.
    await new Promise(resolve => { setTimeout(resolve, PAUSE_MS); });
    const answer = isCurrent() && await ask('search', 'functions', { flat: info.hasTrace, inline: true, symbols: text.trim() });
    if (!answer || !isCurrent()) return;
    this.found = entriesOf({ ...answer, total: 0 });
    const hints = /** @type {{message: string}[]} */ (answer.warnings).flatMap(each => each.message.match(/did you mean.*/) ?? []);
    this.draw(this.found.length ? '' : ['No function that ran has this name', ...hints].join('; '));
  }

  onInput() {
    const text = this.input.value;
    update({ search: text.trim() }, { replace: true });
    this.stepper.start(null);
    this.menu.hidden = true;
    this.found = [];
    if (!text.trim()) return;
    this.finding = this.find(text).catch(failure => {
      if (!(failure instanceof Failure)) throw failure;
      if (failure.code !== 'argument') this.all = null;
      this.draw(withoutFile(failure.message));
    });
  }

  /** @param {Entry} entry */
  choose(entry) {
    this.menu.hidden = true;
    this.input.value = functionOf(entry.id).name;
    update({ function: entry.id, search: this.input.value });
    this.stepper.start(entry);
  }

  /** @param {boolean} back */
  async onEnter(back) {
    if (!this.stepper.entry && this.menu.hidden) this.onInput();
    await this.finding;
    if (this.stepper.entry) this.stepper.step(back);
    else if (this.found.length) this.choose(this.found[this.marked]);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key], shown = Math.min(this.found.length, MOST_SHOWN);
    if (move && shown && !this.menu.hidden) {
      this.marked = (this.marked + move + shown) % shown;
      this.draw();
    } else if (event.key === 'Enter') {
      this.onEnter(event.shiftKey);
    } else if (event.key === 'Escape') {
      this.input.value = '';
      this.onInput();
      this.input.blur();
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** @param {HTMLElement} element */
export function mount(element) {
  const search = new Search(), { input, stepper } = search;
  element.append(stepper.element, input, search.menu);
  subscribe(['search'], () => { if (!stepper.entry && input.value.trim() !== state.search) input.value = state.search; });
  // Marking what matches dims all else, and so the inside of a call too.
  subscribe(['call'], () => state.call && stepper.entry && update({ search: '' }, { replace: true }));
  subscribe(['function'], () => {
    if (!stepper.entry || stepper.entry.id === state.function) return;
    stepper.start(null);
    input.value = state.search;
  });
  subscribe(['inline'], () => { search.all = null; });
  bindKeys('Panes', [
    { keys: ['/'], does: 'Find a function', run: () => { input.focus(); input.select(); } },
    { keys: ['n', 'N'], does: "The function's next call, or the one before", run: key => stepper.step(key === 'N') },
  ]);
}
