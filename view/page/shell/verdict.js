// How far the recording can be trusted: a word in the head, and the reasons a click away.
import { Failure, ask, connection } from '../api.js';
import { capitalised, h } from '../dom.js';
import { bytes, count, counted, percent } from '../format.js';
import { bindKeys } from '../keys.js';
import { showDialog } from './dialog.js';

/**
 * @typedef {object} Verdict
 * @property {boolean} isComplete
 * @property {string} [summary] The lines above a report.
 * @property {number} [traceBytes]
 * @property {number} [decodedBytes]
 * @property {number} [gaps]
 * @property {number} [lostRecords]
 * @property {number} [lostSamples]
 * @property {{message: string, hint: string, isLoss: boolean}[]} problems
 */

/** @param {Verdict} verdict */
function judge({ isComplete, problems, traceBytes, decodedBytes }) {
  if (traceBytes && !decodedBytes) return { tone: 'bad', word: 'Not decoded', means: 'None of the trace could be followed.' };
  if (!isComplete) {
    return {
      tone: 'bad', word: `Incomplete · ${counted(problems.length, 'problem')}`,
      means: 'Something is missing from the timeline and from the counts.',
    };
  }
  if (!problems.length) return { tone: 'good', word: 'Complete', means: 'Nothing is known to be missing.' };
  return {
    tone: 'doubt', word: `Complete · ${counted(problems.length, 'warning')}`,
    means: 'Nothing is known to be missing, but something is in doubt.',
  };
}

/** @param {Verdict} verdict */
function details({ summary, traceBytes = 0, decodedBytes = 0, gaps = 0, lostRecords, lostSamples, problems }) {
  const ofTrace = [['Trace', bytes(traceBytes)], ['Decoded', percent(decodedBytes, traceBytes)], ['Gaps', count(gaps)]];
  const ofRecords = [['Lost records', count(lostRecords ?? 0)], ['Lost samples', count(lostSamples ?? 0)]];
  return [
    lostRecords !== undefined && h('dl', { className: 'figures' }, ...[...traceBytes ? ofTrace : [], ...ofRecords]
      .map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)))),
    summary && h('p', { className: 'summary faint' }, summary.trim()),
    ...[...problems].sort((a, b) => Number(b.isLoss) - Number(a.isLoss)).map(({ message, hint, isLoss }) =>
      h('div', { className: `problem ${isLoss ? 'bad' : 'doubt'}` }, h('p', {}, message),
        hint && h('p', { className: 'faint' }, capitalised(hint)))),
  ];
}

/** @param {HTMLElement} pill */
export async function mountVerdict(pill) {
  pill.onclick = () => showDialog('Checking', '', h('p', {}, 'The verdict comes when all of the recording has been decoded once.'));
  bindKeys('Page', [{ keys: ['!'], does: 'Show the verdict and its reasons', run: () => pill.click() }]);

  // It would only wait until then, on one of the six connections that a browser allows.
  await new Promise(go => connection.addEventListener('indexed', go, { once: true }));
  /** @type {Verdict} */
  const verdict = await ask('verdict', 'verdict').catch(failure => {
    if (!(failure instanceof Failure)) throw failure;
    return failure.code !== 'lost' && { isComplete: false, problems: [{ message: failure.message, hint: failure.hint, isLoss: true }] };
  });
  if (!verdict) return;
  const { tone, word, means } = judge(verdict);
  Object.assign(pill, { className: `pill ${tone}`, textContent: word, title: means });
  pill.onclick = () => showDialog(word, '', h('p', { className: 'faint' }, means), ...details(verdict));
}
