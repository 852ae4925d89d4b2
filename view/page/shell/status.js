// Asks the server now and then how its work is going, and shows that, or that it is lost.
import { connection, get, jobName, pending, placeOf } from '../api.js';
import { byId, h } from '../dom.js';

const BUSY_MS = 250, IDLE_MS = 2000;

/** @typedef {{pane: string | null, done: number, total: number}} Job */

/**
 * By the element that they lie on.
 * @type {Map<HTMLElement, HTMLElement>}
 */
const bars = new Map();

/** @param {Job | undefined} job */
const percentDone = job => (job?.total ? Math.floor(100 * job.done / job.total) : 0);

/** @param {Job[]} jobs */
function showProgress(jobs) {
  /** @type {Map<HTMLElement, number>} */
  const waiting = new Map();
  for (const [pane, { since }] of pending) {
    const element = document.getElementById(placeOf(pane)) ?? byId('main');
    if (performance.now() - since >= BUSY_MS && element.offsetParent && element.id !== 'verdict') {
      waiting.set(element, percentDone(jobs.find(job => job.pane === jobName(pane))));
    }
  }
  for (const [element, bar] of bars) bar.hidden = !waiting.has(element);
  for (const [element, done] of waiting) {
    const bar = bars.get(element) ?? document.body.appendChild(h('div', { role: 'progressbar' }));
    const { left, top, width } = element.getBoundingClientRect();
    bars.set(element, bar);
    bar.className = done ? 'progress' : 'progress unknown';
    bar.setAttribute('aria-valuenow', String(done));
    Object.assign(bar.style, { left: `${left}px`, top: `${top}px`, width: `${width}px` });
    bar.style.setProperty('--done', `${done}%`);
  }
  const index = jobs.find(job => job.pane === 'index');
  Object.assign(byId('indexing'), { hidden: !index, textContent: `Indexing ${percentDone(index)}%` });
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
  const status = await get('status').catch(() => null);
  // All that failed meanwhile has to be asked again, and the address has the whole state.
  if (status && !byId('lost').hidden) location.reload();
  showProgress(status?.jobs ?? []);
  isIdle = !pending.size && !status?.isIndexing;
  timer = setTimeout(poll, isIdle ? IDLE_MS : BUSY_MS);
}

export function watchServer() {
  connection.addEventListener('lost', showLoss);
  connection.addEventListener('answered', () => pending.size || bars.forEach(bar => { bar.hidden = true; }));
  connection.addEventListener('asked', () => {
    if (!isIdle) return;
    isIdle = false;
    clearTimeout(timer);
    timer = setTimeout(poll, BUSY_MS);
  });
  poll();
}
