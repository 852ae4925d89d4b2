// Asks the server now and then how its work is going, and shows that, or that it is lost.
import { connection, get, jobName, pending, placeOf } from '../api.js';
import { byId, h } from '../dom.js';

const BUSY_MS = 250, IDLE_MS = 2000, LABEL_MS = 1000, SILENCE_MS = 20000;

/** @typedef {{pane: string | null, done: number, total: number}} Job */

/**
 * By the element that they lie on.
 * @type {Map<HTMLElement, HTMLElement>}
 */
const bars = new Map();

/** @param {Job | undefined} job */
const percentDone = job => (job?.total ? Math.floor(100 * job.done / job.total) : 0);

/**
 * @param {HTMLElement} element
 * @param {number} done In percent; 0 if that is not known.
 * @param {string} label
 */
function showBar(element, done, label) {
  const bar = bars.get(element) ?? document.body.appendChild(h('div', { role: 'progressbar' }));
  const { left, top, width } = element.getBoundingClientRect();
  bars.set(element, bar);
  Object.assign(bar, { hidden: false, className: done ? 'progress' : 'progress unknown', ariaValueNow: done, ariaLabel: label });
  Object.assign(bar.style, { left: `${left}px`, top: `${top}px`, width: `${width}px` });
  bar.style.setProperty('--done', `${done}%`);
}

/** @param {Job[]} jobs */
function showProgress(jobs) {
  const index = jobs.find(job => job.pane === 'index');
  /** @param {string} pane */
  const doneOf = pane => percentDone(jobs.find(job => job.pane === jobName(pane)));
  for (const bar of bars.values()) bar.hidden = true;
  // Of the requests of one element, that which has come furthest is shown.
  for (const [pane, { since }] of [...pending].sort(([a], [b]) => doneOf(a) - doneOf(b))) {
    const element = document.getElementById(placeOf(pane)) ?? byId('main');
    const waited = performance.now() - since, done = doneOf(pane);
    const label = done ? `Decoding ${done}%` : index ? 'Waiting for the index. A short selection need not wait.' : 'Decoding';
    if (pane === 'verdict' || waited < BUSY_MS || !element.offsetParent) continue;
    showBar(element, done, waited >= LABEL_MS && element.matches('[role=tabpanel]') ? label : '');
  }
  const textContent = index ? `Indexing ${percentDone(index)}%` : `Checking ${doneOf('verdict')}%`;
  Object.assign(byId('indexing'), { hidden: !index && !doneOf('verdict'), textContent });
}

function showLoss() {
  const banner = byId('lost');
  if (!banner.hidden) return;
  banner.hidden = false;
  banner.replaceChildren(h('strong', {}, 'The server is lost.'),
    'If ptdecode view has ended, run it again and open its new address. If an SSH tunnel broke, this page returns when that is back.');
}

let timer = 0, isIdle = false;

async function poll() {
  isIdle = false;
  const silence = setTimeout(showLoss, SILENCE_MS);
  const status = await get('status').catch(() => null);
  clearTimeout(silence);
  if (status) connection.dispatchEvent(new Event(status.isIndexing ? 'indexing' : 'indexed'));
  // All that failed meanwhile has to be asked again, and the address has the whole state.
  if (status && !byId('lost').hidden) location.reload();
  showProgress(status?.jobs ?? []);
  isIdle = !pending.size && !status?.isIndexing;
  timer = setTimeout(poll, isIdle ? IDLE_MS : BUSY_MS);
}

export function watchServer() {
  connection.addEventListener('lost', showLoss);
  connection.addEventListener('answered', () => {
    const waiting = [...pending.keys()].map(placeOf);
    for (const [element, bar] of bars) bar.hidden ||= !waiting.includes(element.id);
  });
  connection.addEventListener('asked', () => {
    if (!isIdle) return;
    isIdle = false;
    clearTimeout(timer);
    timer = setTimeout(poll, BUSY_MS);
  });
  poll();
}
