// Numbers and names for people to read.

/**
 * "1,234,567"
 * @param {number} value
 */
export const count = value => Math.round(value).toLocaleString('en-US');

/**
 * "1 gap", "2,000 threads"
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= step;
  return `${value.toFixed(!unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`.trim();
}

/**
 * "12 ns", "1.50 µs", "20.0 ms"
 * @param {number} ns
 */
export const duration = ns => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);

/**
 * "1.23 M"
 * @param {number} value
 */
export const shortCount = value => scaled(value, 1000, ['', 'k', 'M', 'G', 'T']);

/**
 * "1.50 KiB"
 * @param {number} value
 */
export const bytes = value => scaled(value, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

/**
 * It says 0.00% only of nothing, and 100.00% only of all.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  if (!whole) return '-';
  const share = 100 * part / whole;
  return `${(part > 0 && part < whole ? Math.min(Math.max(share, 0.01), 99.99) : share).toFixed(2)}%`;
}

/** @param {string} path */
export const baseName = path => path.slice(path.lastIndexOf('/') + 1) || path;

/**
 * "nginx 4012"
 * @param {{comm: string | null, tid: number}} thread
 */
export const threadLabel = ({ comm, tid }) => `${comm ?? '[unknown]'}${tid < 0 ? '' : ` ${tid}`}`;
