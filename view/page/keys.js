// Keys of the whole page. Each is bound together with its line in the help.

/**
 * @typedef {object} Binding
 * @property {string[]} keys As in KeyboardEvent.key. Without `run` they are only shown, and can be words such as "drag".
 * @property {string} does
 * @property {(key: string) => void} [run]
 */

/**
 * By the heading that they have in the help.
 * @type {Map<string, Binding[]>}
 */
export const bindings = new Map();

/** @param {string} heading @param {Binding[]} list */
export function bindKeys(heading, list) {
  bindings.set(heading, [...bindings.get(heading) ?? [], ...list]);
}

/**
 * Whether a key is meant for the page, and not for a field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isForPage(event) {
  const isTaken = event.target instanceof Element && event.target.closest('input:not([type=checkbox]), select, dialog');
  return !(isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey);
}

addEventListener('keydown', event => {
  const binding = [...bindings.values()].flat().find(each => each.run && each.keys.includes(event.key));
  if (!binding || !isForPage(event)) return;
  event.preventDefault();
  binding.run?.(event.key);
});
