// The head of the page: what the recording is, the colours, and the help.
import { info } from '../api.js';
import { byId, h } from '../dom.js';
import { baseName, counted, duration } from '../format.js';
import { bindKeys, bindings } from '../keys.js';
import { switchTheme } from '../theme.js';
import { showDialog } from './dialog.js';

/** @type {Record<string, string>} */
const KEY_CAPS = { Escape: 'Esc', ArrowLeft: '←', ArrowRight: '→', ArrowUp: '↑', ArrowDown: '↓', ' ': 'Space' };

/**
 * Words in lower case, such as "drag", are no keys.
 * @param {string} key
 */
const keyCap = key => (/^[a-z].+/.test(key) ? ` ${key}` : h('kbd', {}, KEY_CAPS[key] ?? key));

function showHelp() {
  const rank = (/** @type {string} */ heading) => ['Panes', 'Page'].indexOf(heading);
  const sections = [...bindings].sort(([a], [b]) => rank(a) - rank(b));
  showDialog('Keys and mouse', 'wide', h('div', { className: 'keys' }, ...sections.map(([heading, list]) =>
    h('section', {}, h('h3', {}, heading), ...list.map(({ keys, does }) =>
      h('p', {}, h('span', {}, does), h('span', {}, ...keys.map(keyCap))))))));
}

export function mountHead() {
  const facts = [
    info.hasTrace && 'Intel PT',
    info.samples && counted(info.samples, 'sample'),
    info.hasTimes ? duration(info.duration) : 'no times',
    ...info.filters.filter(({ name }) => name !== 'source-dir').map(({ name, value }) => `--${name} ${value}`),
  ].filter(Boolean).join(' · ');
  document.title = `${baseName(info.name)} · ptdecode`;
  Object.assign(byId('file'), { textContent: baseName(info.name), title: info.name });
  Object.assign(byId('facts'), { textContent: facts, title: facts });
  byId('theme').onclick = switchTheme;
  byId('help').onclick = showHelp;
  bindKeys('Page', [
    { keys: ['?'], does: 'Show this help', run: showHelp },
    { keys: ['t'], does: 'Light or dark colours', run: switchTheme },
    { keys: ['Alt', 'ArrowLeft'], does: 'Go back a step' },
  ]);
}
