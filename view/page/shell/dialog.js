// A sheet over the page, which Escape or a click beside it closes.
import { h } from '../dom.js';

/** @param {string} title @param {string} className @param {import('../dom.js').Child[]} contents */
export function showDialog(title, className, ...contents) {
  const close = h('button', { className: 'icon', 'aria-label': 'Close', onclick: () => dialog.close() }, '✕');
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { className, 'aria-label': title, onclose: () => dialog.remove() },
    h('div', { tabIndex: -1, autofocus: true }, h('header', {}, h('h2', {}, title), close), ...contents));
  dialog.onclick = event => event.target === dialog && dialog.close();
  document.body.append(dialog);
  dialog.showModal();
}
