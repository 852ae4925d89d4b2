// What lies on a track, as api/tracks and api/steps give it.
import { baseName } from '../format.js';

const NUMBERS = 8;

/** The kinds of boxes. The page makes the last two from api/steps. */
export const CALL = 0, SAMPLED = 1, UNTRACED = 3, OFF_CPU = 4, GAP = 5, PTWRITE = 6, INTERRUPT = 7,
  SAMPLE = 8, RUN = 9, LINE = 10, INSTRUCTION = 11;
export const INFERRED = 1, START_UNSEEN = 2, END_UNSEEN = 4;

/** In the order of drawing, so that the rarer ones are on top. */
const MARKS = [RUN, OFF_CPU, UNTRACED, INTERRUPT, SAMPLE, PTWRITE, GAP];

/**
 * @typedef {object} Box One thing, or a sum of `count` that are too short to tell apart.
 * @property {number} from
 * @property {number} to
 * @property {number} depth
 * @property {number} kind
 * @property {number} id Of a function or a thread.
 * @property {string} text The value of a PTWRITE, the cause of a gap, a line or an instruction.
 * @property {number} count
 * @property {number} fill The percentage of a sum that they cover.
 * @property {number} flags
 * @property {Step} [step]
 * @property {Box} [whole] The call that this is a part of, once that has been asked for.
 *
 * @typedef {object} Step An instruction that ran.
 * @property {number} n
 * @property {number} time
 * @property {number} depth
 * @property {number} function
 * @property {string} address
 * @property {string} text
 * @property {string | null} file
 * @property {number} line
 * @property {string} source The text of that line, or ''.
 *
 * @typedef {{rows: Box[][], marks: Box[], size: number}} Boxes The marks belong to no row of calls.
 */

/** @param {Box} box */
export const isFrame = box => box.kind <= SAMPLED;

/**
 * Sums of one function that all but touch become one, which has room for a label.
 * @param {Box[]} row @param {Box} box @param {number} resolution
 */
function append(row, box, resolution) {
  const last = row.at(-1), isSmall = (/** @type {Box} */ it) => it.count > 1 || it.to - it.from < resolution / 2;
  if (!last || last.id !== box.id || !isSmall(last) || !isSmall(box) || box.from - last.to >= resolution / 2) {
    row.push(box);
    return;
  }
  const filled = last.fill * (last.to - last.from) + box.fill * (box.to - box.from);
  last.to = Math.max(last.to, box.to);
  last.fill = Math.min(filled / (last.to - last.from || 1), 100);
  last.count += box.count;
  last.flags |= box.flags;
}

/** @param {number[]} numbers @param {{values: string[], resolution: number}} answer @returns {Boxes} */
export function readBoxes(numbers, { values, resolution }) {
  /** @type {Box[][]} */
  const rows = [];
  const marks = [];
  for (let i = 0; i < numbers.length; i += NUMBERS) {
    const [from, length, depth, kind, id, count, fill, flags] = numbers.slice(i, i + NUMBERS);
    const text = kind === GAP || kind === PTWRITE ? values[id] : '';
    const box = { from, to: from + length, depth, kind, id, text, count, fill, flags };
    if (isFrame(box)) append(rows[depth] ??= [], box, resolution);
    else marks.push(box);
  }
  marks.sort((a, b) => MARKS.indexOf(a.kind) - MARKS.indexOf(b.kind));
  return { rows: Array.from(rows, row => row ?? []), marks, size: numbers.length / NUMBERS };
}

/**
 * "parse.c:12"
 * @param {Step} step
 */
export const lineOf = ({ file, line }) => (file ? `${baseName(file)}:${line}` : 'no source line');

/** @param {Step | undefined} a @param {Step} b */
export const isSameLine = (a, b) => a?.line === b.line && a.file === b.file && a.depth === b.depth;

/**
 * Under each call go its source lines, and under those their instructions.
 * @param {Boxes} boxes @param {Step[]} steps
 */
export function addSteps(boxes, steps) {
  const { rows } = boxes, first = steps[0]?.n, depths = new Uint16Array(steps.length);
  for (const { from, to, depth } of rows.flat()) depths.fill(depth + 1, Math.max(from - first, 0), Math.max(to - first, 0));
  for (const [i, step] of steps.entries()) {
    const depth = depths[i], common = { from: step.n, to: step.n + 1, id: step.function, count: 1, fill: 100, flags: 0, step };
    while (rows.length < depth + 2) rows.push([]);
    if (depth === depths[i - 1] && isSameLine(steps[i - 1], step)) rows[depth][rows[depth].length - 1].to = common.to;
    else rows[depth].push({ ...common, depth, kind: LINE, text: lineOf(step) });
    rows[depth + 1].push({ ...common, depth: depth + 1, kind: INSTRUCTION, text: step.text });
  }
  for (const row of rows) row.sort((a, b) => a.from - b.from);
  boxes.size += 4 * steps.length;
}
