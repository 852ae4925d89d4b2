// What the panes have in common: following the state, their controls, and how they show a function.
import { brief } from '../../../decoder/format/export/stacks/flamegraph/graph.js';
import { Failure, ask, info, names, selection } from '../api.js';
import { capitalised, h, notice } from '../dom.js';
import { count, counted, duration, percent } from '../format.js';
import { SELECTION, state, subscribe, update } from '../state.js';
import { colourOf } from './colours.js';

/**
 * @typedef {import('../api.js').Parameters} Parameters
 * @typedef {import('../api.js').FunctionName} FunctionName
 * @typedef {keyof import('../state.js').State} Key
 * @typedef {{gaps: number, warnings: {message: string, hint: string}[]}} Warned
 * @typedef {Warned & {events: {id: number, name: string}[], event: number, unit: string, total: number}} Costs
 *   What view/requests/costs.h adds to an answer.
 */

/** @type {Key[]} */
export const COSTS = [...SELECTION, 'weight', 'event', 'inline'];

// Only the trace tells one call from its neighbours.
export const chosenEvent = () => ('call' in selection() ? null : state.event);

/** @returns {Parameters} */
export const costParameters = () => ({
  ...selection(), weight: state.weight === 'count' ? null : state.weight, inline: state.inline,
  event: state.weight === 'elapsed' ? null : chosenEvent(),
});

/**
 * Calls `listener` now, and after each change of the keys while the tab is shown or once it is again.
 * @param {string} tab @param {Key[]} keys @param {() => void} listener
 */
export function whileShown(tab, keys, listener) {
  subscribe(['tab', ...keys], () => state.tab === tab && listener());
  listener();
}

// A part of a pane that shows the answer to one request, or else why there is none.
export class Part {
  /**
   * @param {string} pane As for ask(). @param {string} request
   * @param {string} className @param {HTMLElement[]} children
   */
  constructor(pane, request, className, ...children) {
    this.pane = pane;
    this.request = request;
    this.content = h('div', { className: 'content', hidden: true }, ...children);
    this.instead = h('div', { className: 'instead' });
    this.element = h('div', { className: `part ${className}` }, this.content, this.instead);
    this.asked = '';
    /** For the pane's toolbar. */
    this.remarks = new Remarks();
  }

  /**
   * The answer; or null if it is shown already, has been overtaken, or there is none.
   * @param {Parameters} parameters @returns {Promise<any>}
   */
  async load(parameters) {
    const asked = JSON.stringify(parameters);
    if (asked === this.asked) return null;
    this.asked = asked;
    this.element.ariaBusy = 'true';
    try {
      const answer = await ask(this.pane, this.request, parameters);
      if (!answer || asked !== this.asked) return null;
      this.remarks.show(answer);
      this.show(null);
      return answer;
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (asked === this.asked) this.show({ message: withoutFile(failure.message), hint: failure.hint });
      if (failure.code !== 'no-data') this.asked = '';
      return null;
    }
  }

  /** @param {{message: string, hint?: string}?} why Or null for the content. */
  show(why) {
    this.element.ariaBusy = 'false';
    this.content.hidden = this.remarks.warning.hidden = Boolean(why);
    this.instead.replaceChildren(...why ? [notice(why)] : []);
  }

  /** @param {string} message Why nothing is asked. @param {string} [hint] */
  rest(message, hint) {
    this.asked = '';
    this.show({ message, hint });
  }
}

export const NOTHING_RAN = { message: 'Nothing ran in what is selected', hint: 'Select more time or other threads, or press Escape' };

/** @param {string} message */
export const withoutFile = message =>
  capitalised(message.startsWith(`${info.name}: `) ? message.slice(info.name.length + 2) : message);

/**
 * Buttons that choose among the values of one key of the state.
 * @template {Key} Chosen
 * @param {Chosen} key @param {string} label
 * @param {[import('../state.js').State[Chosen], string, string][]} choices A value, its text and its tip.
 * @param {Partial<import('../state.js').State>} also Is set with any of them.
 */
export function segments(key, label, choices, also = {}) {
  const buttons = choices.map(([value, text, title]) =>
    h('button', { title, onclick: () => state[key] === value || update({ [key]: value, ...also }) }, text));
  const mark = () => buttons.forEach((button, i) => { button.ariaPressed = String(choices[i][0] === state[key]); });
  subscribe([key], mark);
  mark();
  return h('span', { className: 'segments', role: 'group', 'aria-label': label }, ...buttons);
}

export const weightControl = () => segments('weight', 'Weight', [
  info.hasTrace ? ['count', 'Instructions', 'Weigh by the instructions that ran']
    : ['count', 'Events', 'Weigh by the events that the samples stand for'],
  ['time', 'Time', 'Weigh by the time on a CPU'],
  ['elapsed', 'Elapsed', 'Weigh by all the time that passed, with the waits'],
]);

export function inlineControl() {
  const button = h('button', {
    className: 'control', title: 'Show inlined functions as functions of their own',
    onclick: () => update({ inline: !state.inline }),
  }, 'Inlined');
  const mark = () => { button.ariaPressed = String(state.inline); };
  subscribe(['inline'], mark);
  mark();
  return button;
}

/** @type {Map<number, string>} All that any answer has had. */
const eventNames = new Map();

// The end of a toolbar: what an answer lacks, and the choice of its event.
class Remarks {
  constructor() {
    this.warning = h('span', { className: 'warning' });
    this.events = h('select', {
      className: 'control', hidden: true, 'aria-label': 'Event', onchange: () => update({ event: Number(this.events.value) }),
    });
    this.element = h('span', { className: 'remarks' }, this.warning, this.events);
  }

  /** @param {Warned & Partial<Costs>} answer */
  show({ gaps, warnings, events = [], event = -1 }) {
    const lines = warnings.map(({ message, hint }) => withoutFile(hint ? `${message}; ${hint}` : message));
    if (gaps) lines.unshift(`${counted(gaps, 'gap')} in this part of the trace`);
    this.warning.textContent = lines.join(' · ');
    this.warning.title = lines.join('\n');
    for (const { id, name } of events) eventNames.set(id, name);
    this.events.replaceChildren(...[...eventNames].map(([id, name]) => new Option(name, String(id), false, id === event)));
    const hasOneEvent = (state.weight === 'elapsed' && state.tab !== 'source') || 'call' in selection();
    this.events.hidden = eventNames.size < 2 || event < 0 || hasOneEvent;
  }
}

/** @param {string} unit @returns {(value: number) => string} */
export const figureIn = unit => (unit === 'ns' ? duration : count);

/** @param {number} value @param {string} unit */
export const amount = (value, unit) => (unit === 'ns' ? duration(value) : `${count(value)} ${unit}`);

/** @param {number} id @returns {FunctionName} */
export const functionOf = id => names.functions[id] ?? { name: '[unknown]', dso: null };

/** @param {FunctionName} named */
export function nameCell(named) {
  const swatch = h('i', { className: 'swatch' });
  swatch.style.background = colourOf(named);
  return h('span', { className: 'name', title: named.name }, swatch, h('span', {}, brief(named.name, 50)),
    named.inlined && h('small', {}, 'inlined'));
}

/**
 * A share as a percentage over a bar.
 * @param {number} part @param {number} whole @param {number} [longest] The part that fills the cell.
 */
export function shareCell(part, whole, longest = whole) {
  const cell = h('span', { className: 'share number' }, part ? percent(part, whole) : '');
  cell.style.setProperty('--share', `${longest ? Math.min(100, 100 * part / longest) : 0}%`);
  return cell;
}

/** @param {string} text @param {string} [className] */
export const numberCell = (text, className = '') => h('span', { className: `number ${className}` }, text);

/**
 * The rows of a flat array.
 * @param {number[]} numbers @param {number} width
 */
export const rowsOf = (numbers, width) =>
  Array.from({ length: numbers.length / width }, (_, row) => numbers.slice(row * width, (row + 1) * width));
