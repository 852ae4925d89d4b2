// How many calls took how long. Both scales are logarithmic, so that one slow call can be seen.
import { h } from '../dom.js';
import { counted } from '../format.js';

const BARS = 48;

/** @typedef {{least: number, most: number, calls: number}} Bar */

/**
 * @param {number[][]} buckets The longest call of each and how many it has, the shortest first.
 * @param {object} how
 * @param {(value: number) => string} how.figure
 * @param {[string, number][]} how.marks A name and a value for each line to draw.
 * @param {(bar: Bar) => (() => void) | undefined} how.actionFor What a click on a bar does.
 */
export function histogram(buckets, { figure, marks, actionFor }) {
  const least = buckets[0][0], most = buckets[buckets.length - 1][0];
  // Calls that took no time have a bar of their own, just before the shortest of the others.
  const floor = Math.max(1, least || (buckets[1]?.[0] ?? 1) / 2), span = Math.log(Math.max(most / floor, 1.5));
  const barOf = (/** @type {number} */ value) =>
    (least === most ? BARS / 2 : Math.round((BARS - 1) * Math.log(Math.max(value, floor) / floor) / span));
  /** @type {Map<number, Bar>} */
  const bars = new Map();
  for (const [longest, calls] of buckets) {
    const bar = bars.get(barOf(longest)) ?? { least: longest, most: 0, calls: 0 };
    bars.set(barOf(longest), { ...bar, most: longest, calls: bar.calls + calls });
  }
  const tallest = Math.max(...[...bars.values()].map(bar => bar.calls));

  /** @param {HTMLElement} element @param {number} place */
  const at = (element, place) => {
    element.style.left = `${100 * place / BARS}%`;
    return element;
  };
  const drawn = [...bars].map(([place, bar]) => {
    const onclick = actionFor(bar), fill = h('i');
    const range = figure(bar.least) === figure(bar.most) ? figure(bar.most) : `${figure(bar.least)} to ${figure(bar.most)}`;
    fill.style.height = `${100 * Math.log1p(bar.calls) / Math.log1p(tallest)}%`;
    return at(h('button', {
      className: 'bar', onclick, disabled: !onclick, tabIndex: -1,
      title: `${counted(bar.calls, 'call')} of ${range}${onclick ? '. Click to go to the slowest.' : ''}`,
    }, fill), place);
  });
  const lines = marks.map(([name, value], i) => ({ name, place: barOf(value), isBefore: barOf(value) > (i ? BARS - 5 : 6) }))
    .filter((mark, i, all) => !i || mark.place - all[i - 1].place > (mark.isBefore === all[i - 1].isBefore ? 6 : 0))
    .map(({ name, place, isBefore }) => at(h('span', { className: isBefore ? 'mark before' : 'mark' }, name), place + 0.5));
  const ticks = least === most ? [most] : [least, ...[1, 2].map(third => floor * Math.exp(span * third / 3)), floor * Math.exp(span)];
  return h('div', { className: 'histogram', role: 'img', 'aria-label': `Calls from ${figure(least)} to ${figure(most)}` },
    h('div', { className: 'plot', title: 'Both scales are logarithmic' }, ...lines, ...drawn),
    h('div', { className: 'ticks' }, ...ticks.map(value => h('span', {}, figure(value)))));
}
