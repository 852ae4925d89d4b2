// The tabs below the timeline. A pane is mounted when it is first shown.
import { h } from '../dom.js';
import { bindKeys } from '../keys.js';
import { state, subscribe, update } from '../state.js';

/**
 * @param {HTMLElement} bar
 * @param {HTMLElement} place
 * @param {{id: string, title: string, mount: (element: HTMLElement) => void}[]} tabs
 */
export function mountTabs(bar, place, tabs) {
  const parts = tabs.map(({ id, title, mount }, i) => ({
    id, mount, isMounted: false,
    button: h('button', { role: 'tab', title: `Key ${i + 1}`, 'aria-controls': id, onclick: () => update({ tab: id }) }, title),
    pane: h('div', { id, role: 'tabpanel', 'aria-label': title }),
  }));

  function show() {
    for (const { id, button, pane } of parts) {
      button.setAttribute('aria-selected', String(id === state.tab));
      pane.hidden = id !== state.tab;
    }
    const fresh = parts.find(part => part.id === state.tab && !part.isMounted);
    if (!fresh) return;
    fresh.isMounted = true;
    fresh.mount(fresh.pane);
  }

  bar.append(...parts.map(part => part.button));
  place.append(...parts.map(part => part.pane));
  bindKeys('Page', [{
    keys: tabs.map((_, i) => String(i + 1)), does: 'Show a pane', run: key => update({ tab: tabs[Number(key) - 1].id }),
  }]);
  subscribe(['tab'], show);
  show();
}
