// Requests to the server. view/request.h has what they all share.
import { state, subscribe } from './state.js';

/** @typedef {Record<string, string | number | boolean | number[] | null | undefined>} Parameters */
/** @typedef {{name: string, dso: string | null, inlined?: boolean, uncertain?: boolean}} FunctionName */
/** @typedef {{comm: string | null, pid: number, tid: number, cpu: number}} ThreadName */

/** Why there is no answer. */
export class Failure extends Error {
  /** @param {{code: string, message: string, hint?: string}} error */
  constructor({ code, message, hint = '' }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** All that answers have named so far, by id. */
export const names = {
  /** @type {Record<number, FunctionName>} */
  functions: {},
  /** @type {Record<number, ThreadName>} */
  threads: {},
};

/**
 * The requests under way, by pane.
 * @type {Map<string, {since: number, stop: AbortController}>}
 */
export const pending = new Map();

/** It has the events "asked", "answered", "indexing", "indexed", and "lost" when a request does not get through. */
export const connection = new EventTarget();

// Two tabs must not cancel each other's requests.
const TAB = Math.random().toString(36).slice(2);
let serials = 0;

/**
 * What the server calls a pane of this tab.
 * @param {string} pane
 */
export const jobName = pane => `${pane}.${TAB}`;

/**
 * True is a flag. False, null and an empty list are left out.
 * @param {Parameters} parameters
 */
function encode(parameters) {
  return Object.entries(parameters)
    .filter(([, value]) => value !== false && String(value ?? '') !== '')
    .map(([key, value]) => `${key}=${value === true ? '' : encodeURIComponent(String(value)).replaceAll('%2C', ',')}`)
    .join('&');
}

/**
 * A request that no other cancels. It throws a Failure.
 * @param {string} name
 * @param {Parameters} parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function get(name, parameters = {}, signal = undefined) {
  const response = await fetch(`api/${name}?${encode(parameters)}`, { signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (signal?.aborted) throw new Failure({ code: 'cancelled', message: 'cancelled' });
  // Another run on the same port refuses this one's token.
  if (!response || response.status === 403 || (response.ok && !answer)) {
    connection.dispatchEvent(new Event('lost'));
    throw new Failure({ code: 'lost', message: 'the server does not answer' });
  }
  if (!answer) throw new Failure({ code: 'argument', message: `the server refused the request (${response.status})` });
  if (answer.error) throw new Failure(answer.error);
  Object.assign(names.functions, answer.functions);
  Object.assign(names.threads, answer.threadNames);
  return answer;
}

/** The serial of each pane's latest request. @type {Map<string, number>} */
const latest = new Map();

/**
 * The id of the element that a pane is in.
 * @param {string} pane
 */
export const placeOf = pane => pane.split(' ')[0];

// The work of a tab that is left would hold up that of the next. So it stops, and is asked for again on return.
let shownTab = state.tab;
/** @type {{tab: string, resume: (value?: unknown) => void}[]} */
let paused = [];

subscribe(['tab'], () => {
  for (const [pane, { stop }] of pending) if (placeOf(pane) === shownTab) stop.abort();
  shownTab = state.tab;
  for (const { tab, resume } of paused) if (tab === shownTab) resume();
  paused = paused.filter(({ tab }) => tab !== shownTab);
});

/**
 * Like get(), but gives null if a newer request of the same pane has cancelled it.
 * @param {string} pane Its progress shows on the element whose id is the first word of this.
 * @param {string} name
 * @param {Parameters} parameters
 * @returns {Promise<any>}
 */
export async function ask(pane, name, parameters = {}) {
  const serial = ++serials, stop = new AbortController(), isLatest = () => latest.get(pane) === serial;
  latest.set(pane, serial);
  pending.set(pane, { stop, since: pending.get(pane)?.since ?? performance.now() });
  connection.dispatchEvent(new Event('asked'));
  try {
    const answer = await get(name, { ...parameters, pane: jobName(pane), serial }, stop.signal);
    return isLatest() ? answer : null;
  } catch (failure) {
    if (isLatest() && !stop.signal.aborted) throw failure;
  } finally {
    if (isLatest()) pending.delete(pane);
    connection.dispatchEvent(new Event('answered'));
  }
  if (isLatest() && placeOf(pane) !== shownTab) await new Promise(resume => paused.push({ tab: placeOf(pane), resume }));
  return isLatest() ? ask(pane, name, parameters) : null;
}

/**
 * The parameters that keep a request to what is selected.
 * @returns {Parameters}
 */
export function selection() {
  const { call, from, to, threads, cpus } = state;
  if (call?.function && info.hasTrace)
    return { call: [call.thread, call.function, call.start, call.end, call.instructions, call.earlier, call.entry ?? []].flat() };
  if (call) return { from: call.start, to: call.end, threads: [call.thread] };
  return { from: from === null ? null : Math.round(from), to: to === null ? null : Math.round(to), threads, cpus };
}

/**
 * @typedef {object} Info
 * @property {string} name
 * @property {string} first When the recording begins, in seconds on its own clock.
 * @property {number} duration
 * @property {boolean} hasTimes
 * @property {boolean} hasTrace
 * @property {number} samples
 * @property {number} [trigger] When the call came at which a snapshot was taken.
 * @property {[number, number]} [window] That of --time.
 * @property {{name: string, value: string}[]} filters Those of the command line.
 */

/** @type {Info} */
export const info = await get('info');
