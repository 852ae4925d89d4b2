// The words for what lies on a track: its label, and the lines of its tip.
import { names } from '../api.js';
import { baseName, count, counted, threadLabel } from '../format.js';
import { kindOf } from '../panes/colours.js';
import { functionOf } from '../panes/pane.js';
import {
  CALL, END_UNSEEN, GAP, INFERRED, INSTRUCTION, INTERRUPT, LINE, OFF_CPU, PTWRITE, RUN, SAMPLE, SAMPLED, START_UNSEEN,
  UNTRACED, isFrame,
} from './boxes.js';
import { exactTime, lengthText } from './ruler.js';

/** @typedef {import('./boxes.js').Box} Box */

/** @param {Box} box */
const functionName = box => functionOf(box.id).name;

/** @param {Box} box */
const threadName = box => (names.threads[box.id] ? threadLabel(names.threads[box.id]) : '[unknown]');

/**
 * What one is called, what many are, and what they mean.
 * @type {Record<number, {one: (box: Box) => string, many: string, means?: string}>}
 */
const KINDS = {
  [CALL]: { one: functionName, many: 'calls' },
  [SAMPLED]: { one: functionName, many: 'frames', means: 'Successive samples share this frame; it may be several calls' },
  [UNTRACED]: { one: () => 'Not traced', many: 'times not traced', means: 'In the kernel, or outside the address filters' },
  [OFF_CPU]: { one: () => 'Off CPU', many: 'times off CPU', means: 'The thread was blocked or preempted' },
  [GAP]: { one: box => `Gap: ${box.text}`, many: 'gaps', means: 'What ran here is missing from the trace' },
  [PTWRITE]: { one: box => `PTWRITE ${box.text}`, many: 'PTWRITEs' },
  [INTERRUPT]: { one: () => 'Interrupt or fault', many: 'interrupts and faults' },
  [SAMPLE]: { one: box => `Sample in ${functionName(box)}`, many: 'samples' },
  [RUN]: { one: threadName, many: 'runs of threads' },
  [LINE]: { one: box => box.text, many: '' },
  [INSTRUCTION]: { one: box => box.text, many: '' },
};

/**
 * Labels for ever less room.
 * @param {Box} box
 * @returns {string[]}
 */
export function labelsOf(box) {
  const { one, many } = KINDS[box.kind], label = one(box), isNamed = isFrame(box) || box.kind === RUN;
  if (box.count > 1) return isNamed ? [`${count(box.count)} ${many}, mostly ${label}`, label] : [`${count(box.count)} ${many}`, ''];
  if (box.kind === LINE && box.step) {
    const source = box.step.source.trim();
    return [`${label}  ${source}`, source || label, label, String(box.step.line || '')];
  }
  if (isNamed) return [label];
  const [word] = label.split(/[: ]/);
  return [label, box.kind === OFF_CPU || box.kind === UNTRACED ? '' : word];
}

/** @param {Box} box @param {boolean} isTime */
function extentOf({ from, to, kind, flags }, isTime) {
  const start = isTime ? exactTime(from) : `instruction ${count(from)}`;
  if (from === to) return kind === CALL && isTime ? `At ${start}, between two timing packets` : `At ${start}`;
  return `${flags & (START_UNSEEN | END_UNSEEN) ? 'At least ' : ''}${lengthText(to - from, isTime)}, from ${start}`;
}

/** @param {Box} box */
function binaryOf(box) {
  const named = functionOf(box.id);
  return [named.dso && baseName(named.dso), kindOf(named) === 'kernel' && 'kernel code', named.inlined && 'inlined in its caller']
    .filter(Boolean).join(' · ');
}

/** @param {Box} box @param {boolean} isTime */
function describeSum(box, isTime) {
  const { one, many, means } = KINDS[box.kind], isNamed = isFrame(box) || box.kind === RUN;
  return [
    `${count(box.count)} ${many}, too close to draw apart`,
    isNamed ? `Most of it is ${one(box)}` : box.text || box.kind === SAMPLE ? `Among them: ${one(box)}` : means,
    extentOf({ ...box, flags: 0 }, isTime),
    box.to > box.from && box.fill >= 1 && `They fill ${Math.round(box.fill)}% of that`,
    box.flags & INFERRED && 'Some are inferred, not seen',
    isTime && box.kind === CALL && box.from === box.to ? 'Double-click to see them by instructions' : 'Double-click to zoom in',
  ];
}

/**
 * The first line is the title.
 * @param {Box} box
 * @param {boolean} isTime
 * @returns {string[]}
 */
export function describe(box, isTime) {
  const { step, flags } = box;
  const lines = box.count > 1 ? describeSum(box, isTime) : step ? [
    box.text,
    box.kind === LINE ? counted(box.to - box.from, 'instruction') : `${step.address} in ${functionName(box)}`,
    step.source.trim(),
    step.file && `${step.file}:${step.line}`,
    step.time > 0 && `At about ${exactTime(step.time)}`,
  ] : [
    KINDS[box.kind].one(box),
    (isFrame(box) || box.kind === SAMPLE) && binaryOf(box),
    extentOf(box, isTime),
    KINDS[box.kind].means,
    flags & INFERRED && 'Inferred, not seen',
    flags & START_UNSEEN && 'It began earlier',
    flags & END_UNSEEN && 'It went on later',
  ];
  return lines.flatMap(line => line || []);
}
