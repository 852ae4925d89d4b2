// Makes elements. A string only ever becomes text, so no name can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} properties Those with a dash, and `role`, are attributes.
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes('-') || key === 'role') element.setAttribute(key, value);
    else Object.assign(element, { [key]: value });
  }
  element.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * What a pane shows in place of an answer. It takes a Failure too.
 * @param {{message: string, hint?: string}} why
 */
export const notice = ({ message, hint }) =>
  h('div', { className: 'notice' }, message, hint && h('p', {}, capitalised(hint)));
