// A function has the colour that it has in an exported flame graph, wherever the page shows it.
import { colour } from '../../../decoder/format/export/stacks/flamegraph/colours.js';
import { baseName } from '../format.js';

/**
 * @param {{dso?: string | null}} named
 * @returns {'program' | 'library' | 'kernel' | 'wait' | 'none'}
 */
export function kindOf({ dso }) {
  if (!dso) return 'none';
  if (dso === '[no code]') return 'wait';
  if (/^\[(?!vdso|vsyscall|anon|heap|stack|JIT)|vmlinux|\.ko(\.|$)/.test(dso)) return 'kernel';
  return /^\[|\.so(\.|$)/.test(dso) ? 'library' : 'program';
}

/** @type {Map<string, {name: string, kind: string}>} */
const binaries = new Map();

/**
 * The same object for all its functions.
 * @param {{dso?: string | null}} named
 */
export function binaryOf(named) {
  const path = named.dso ?? '', binary = binaries.get(path) ?? { name: baseName(path), kind: kindOf(named) };
  binaries.set(path, binary);
  return binary;
}

/** @param {{name: string, dso?: string | null}} named */
export const colourOf = named => colour(binaryOf(named), named.name);
