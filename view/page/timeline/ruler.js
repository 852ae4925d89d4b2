// The numbers along the axis.
import { count, duration } from '../format.js';
import { clamp, lengthOf } from './viewport.js';

const UNITS = ['ns', 'µs', 'ms', 's'], TICK_PIXELS = 80, DIGIT_PIXELS = 6;

/** @typedef {import('./viewport.js').Viewport} Viewport */

/**
 * "1.204 310 007 s": no digit is dropped.
 * @param {number} ns
 */
export function exactTime(ns) {
  const groups = count(ns).split(','), unit = Math.min(groups.length, UNITS.length) - 1;
  const whole = groups.splice(0, groups.length - unit).join(',');
  while (groups.at(-1) === '000') groups.pop();
  return `${whole}${groups.length ? '.' : ''}${groups.join('\u202f')} ${UNITS[unit]}`;
}

/** @param {number} length @param {boolean} isTime */
export const lengthText = (length, isTime) =>
  (isTime ? duration(length) : `${count(length)} instruction${Math.round(length) === 1 ? '' : 's'}`);

/**
 * The largest that it is as long as.
 * @param {number} ns
 */
const unitOf = ns => clamp(Math.floor(Math.log10(ns) / 3), 0, UNITS.length - 1);

/**
 * Round places, with labels. Those of times stay short, as they count from `base`.
 * @param {Viewport} view @param {boolean} isTime
 */
export function ticksOf(view, isTime) {
  const least = Math.max(view.scale * TICK_PIXELS, 1), power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
  const isShort = !isTime || 1000 * step >= 1000 ** unitOf(view.to), unit = unitOf(isShort ? view.to : lengthOf(view));
  const size = 1000 ** unit, base = isShort ? 0 : view.from - view.from % (1000 * size);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)), ticks = [];
  for (let place = Math.floor(view.from / step) * step; place <= view.to; place += step) {
    const label = isTime ? `${((place - base) / size).toFixed(decimals)} ${UNITS[unit]}` : count(place);
    const x = view.xOf(place), fits = x >= 0 && x + (label.length + 2) * DIGIT_PIXELS < view.width;
    ticks.push({ x, label: !fits ? '' : base ? `+${label}` : label });
  }
  return { base, ticks };
}
