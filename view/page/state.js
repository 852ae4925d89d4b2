// What the page shows. It is kept in the URL's fragment, so that Back and a copied address work.

/**
 * @typedef {object} Call
 * @property {number} thread
 * @property {number} function
 * @property {number} start
 * @property {number} end
 * @property {number} instructions How many it ran, or 0 if that is not known.
 * @property {number} earlier How many calls of the function before it have the same two times.
 * @property {number | null} entry If set, it began so many of the thread's instructions after `start`, and ended by `end`.
 */

/**
 * @template T
 * @typedef {object} Field
 * @property {T} initial
 * @property {(text: string) => T | undefined} read Gives undefined for nonsense.
 * @property {(value: T) => string} write
 */

/** @param {string} text */
const readNumber = text => (text && Number(text) >= 0 && Number(text) < 2 ** 64 ? Number(text) : undefined);

/** @template {number | null} T @param {T} initial @returns {Field<number | T>} */
const number = initial => ({ initial, read: readNumber, write: String });

/** @param {string[]} words The first is the default. @returns {Field<string>} */
const oneOf = (...words) => ({ initial: words[0], read: text => words.find(word => word === text), write: String });

/** @type {Field<string>} */
const string = { initial: '', read: String, write: String };

/** @param {boolean} initial @returns {Field<boolean>} */
const flag = initial => ({ initial, read: text => text === 'true', write: String });

/** @type {Field<number[]>} */
const ids = {
  initial: [],
  read: text => (/^\d+(,\d+)*$/.test(text) ? text.split(',').map(Number) : undefined),
  write: String,
};

/** @type {Field<Call | null>} */
const call = {
  initial: null,
  read(text) {
    const [thread, id, start, end, instructions = 0, earlier = 0, entry = null] = ids.read(text) ?? [];
    return end >= start ? { thread, function: id, start, end, instructions, earlier, entry } : undefined;
  },
  write: it => String(it && [it.thread, it.function, it.start, it.end, it.instructions, it.earlier, it.entry ?? []].flat()),
};

// Times are nanoseconds since the start of the recording.
const FIELDS = {
  // The part of the timeline that is in sight; null for all of it.
  left: number(null),
  right: number(null),
  // With two times here, the axis counts each thread's instructions between them, as do `left` and `right`.
  unrolled: ids,
  tracks: oneOf('threads', 'cpus'),
  steps: flag(false),

  // The selection, which the panes are about. A call takes the place of the rest.
  from: number(null),
  to: number(null),
  threads: ids,
  cpus: ids,
  call,

  tab: oneOf('flame', 'functions', 'source', 'latency'),
  function: number(null),
  search: string,
  inline: flag(true),
  weight: oneOf('count', 'time', 'elapsed'),
  event: number(null),
  inverted: flag(false),
  path: ids, // of functions, down to the box that fills the flame graph
  by: oneOf('elapsed', 'cpu', 'instructions'),
};

/** @typedef {{[Key in keyof typeof FIELDS]: (typeof FIELDS)[Key]['initial']}} State */

const fields = /** @type {[keyof State, Field<any>][]} */ (Object.entries(FIELDS));

/** @returns {State} */
function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(fields.map(([key, field]) => {
    const text = given.get(key);
    return [key, (text === null ? undefined : field.read(text)) ?? field.initial];
  })));
}

/** @param {any} a @param {any} b */
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * Only update() may change it.
 * @type {Readonly<State>}
 */
export const state = fromAddress();

function toAddress() {
  const parts = fields.filter(([key, field]) => !same(state[key], field.initial))
    .map(([key, field]) => `${key}=${encodeURIComponent(field.write(state[key])).replaceAll('%2C', ',')}`);
  return location.pathname + (parts.length ? `#${parts.join('&')}` : '');
}

/** @type {{keys: (keyof State)[], listener: () => void}[]} */
const subscribers = [];

/**
 * Calls `listener` once after each change of any of these.
 * @param {(keyof State)[]} keys
 * @param {() => void} listener
 */
export function subscribe(keys, listener) {
  subscribers.push({ keys, listener });
}

/** @param {Partial<State>} changes */
const keysChangedBy = changes => fields.map(([key]) => key).filter(key => key in changes && !same(changes[key], state[key]));

/** @param {(keyof State)[]} changed */
function tell(changed) {
  for (const { keys, listener } of [...subscribers]) if (keys.some(key => changed.includes(key))) listener();
}

// Browsers refuse a page that rewrites its address for every frame.
const REWRITE_MS = 250;
let rewriting = 0;

function rewriteAddress() {
  clearTimeout(rewriting);
  rewriting = 0;
  history.replaceState(null, '', toAddress());
}

/**
 * @param {Partial<State>} changes
 * @param {{replace?: boolean}} how With `replace` it is no step for Back, as for all but the first move of a drag.
 */
export function update(changes, { replace = false } = {}) {
  const changed = keysChangedBy(changes);
  if (!changed.length) return;
  if (!replace && rewriting) rewriteAddress();
  Object.assign(state, changes);
  if (replace) rewriting ||= setTimeout(rewriteAddress, REWRITE_MS);
  else history.pushState(null, '', toAddress());
  tell(changed);
}

addEventListener('popstate', () => {
  const next = fromAddress(), changed = keysChangedBy(next);
  Object.assign(state, next);
  tell(changed);
});

/** @type {(keyof State)[]} */
export const SELECTION = ['from', 'to', 'threads', 'cpus', 'call'];
