// How far the recording can be trusted: a word in the head, and the reasons a click away.
import { Failure, ask, connection, get, info } from '../api.js';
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

const UNFINISHED = 'The verdict comes when all of the recording has been decoded once.';
const EARLY_SHARE = 0.002;

/**
 * Damage and missing binaries mostly show at the very start, minutes before a long trace is through.
 * @returns {Promise<Verdict['problems']>}
 */
async function earlyLosses() {
  /** @type {Verdict | false} */
  const early = info.hasTimes && await get('early_verdict', { from: 0, to: Math.ceil(info.duration * EARLY_SHARE) }).catch(() => false);
  return early ? early.problems.filter(problem => problem.isLoss) : [];
}

/** @returns {Promise<Verdict | false>} */
const wholeVerdict = () => ask('verdict', 'verdict').catch(failure => {
  if (!(failure instanceof Failure)) throw failure;
  const { code, message, hint } = failure;
  return code !== 'lost' && code !== 'cancelled' && { isComplete: false, problems: [{ message, hint, isLoss: true }] };
});

/** @param {HTMLElement} pill */
export async function mountVerdict(pill) {
  /** @param {{tone: string, word: string, means: string}} judgement @param {Verdict} verdict */
  function show({ tone, word, means }, verdict) {
    Object.assign(pill, { className: `pill ${tone}`, textContent: word, title: means });
    pill.onclick = () => showDialog(word, '', h('p', { className: 'faint' }, means), ...details(verdict));
  }

  let isFinal = false;
  show({ tone: '', word: 'Checking', means: UNFINISHED }, { isComplete: true, problems: [] });
  bindKeys('Page', [{ keys: ['!'], does: 'Show the verdict and its reasons', run: () => pill.click() }]);
  connection.addEventListener('indexing', async () => {
    const problems = await earlyLosses(), word = `Incomplete · ${counted(problems.length, 'problem')} so far`;
    if (problems.length && !isFinal) show({ tone: 'so-far', word, means: UNFINISHED }, { isComplete: false, problems });
  }, { once: true });

  // It would only wait until then, on one of the six connections that a browser allows.
  await new Promise(go => connection.addEventListener('indexed', go, { once: true }));
  const verdict = await wholeVerdict();
  isFinal = true;
  if (verdict) show(judge(verdict), verdict);
}
