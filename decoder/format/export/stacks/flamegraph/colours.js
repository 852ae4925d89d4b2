// A hue for each binary, by its kind, and a shade of it for each name.
/** @type {Record<string, number[]>} */
const HUES = { program: [24, 44, 6], library: [140, 166, 100, 120], kernel: [216, 240], wait: [285] };

/** @type {Record<string, string[]>} The binaries of each kind, in the order in which they came. */
const binariesMet = { program: [], library: [], kernel: [], wait: [] };

/** @param {import('./model.js').Binary} binary @param {string} name @returns {string} */
export function colour(binary, name = '') {
  const hues = HUES[binary.kind], met = binariesMet[binary.kind];
  if (!hues) return 'var(--plain)';
  if (!met.includes(binary.name)) met.push(binary.name);
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash + name.charCodeAt(i), 0x9e3779b1) >>> 0;
  const turn = name ? (hash >>> 24) % 9 - 4 : 0, shade = (hash >>> 12) % 11;
  const light = (binary.kind === 'kernel' ? 75 : 65) + shade;
  const hue = hues[met.indexOf(binary.name) % hues.length];
  return `hsl(${hue + turn} ${binary.kind === 'library' ? 52 : 92}% ${light}%)`;
}
