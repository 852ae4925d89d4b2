// Puts the parts of the page in their places.
import { info } from './api.js';
import { byId } from './dom.js';
import * as flame from './panes/flame.js';
import * as functions from './panes/functions.js';
import * as latency from './panes/latency.js';
import * as search from './panes/search.js';
import * as source from './panes/source.js';
import { mountDivider } from './shell/divider.js';
import { mountHead } from './shell/head.js';
import { mountSelection } from './shell/selection.js';
import { watchServer } from './shell/status.js';
import { mountTabs } from './shell/tabs.js';
import { mountVerdict } from './shell/verdict.js';
import { update } from './state.js';
import * as overview from './timeline/overview.js';
import * as timeline from './timeline/timeline.js';

const BEFORE_TRIGGER_NS = 20000;

if (info.window && !location.hash) {
  const [from, to] = info.window;
  update({ from, to, left: from, right: to }, { replace: true });
} else if (info.trigger && !location.hash) {
  const before = Math.min(info.trigger, BEFORE_TRIGGER_NS);
  update({ left: info.trigger - before, right: Math.min(info.trigger + Math.ceil(before / 4), info.duration) }, { replace: true });
}
watchServer();
mountHead();
mountDivider(byId('divider'), byId('main'));
overview.mount(byId('overview'));
timeline.mount(byId('timeline'));
search.mount(byId('search'));
mountSelection(byId('selection'));
mountTabs(byId('tabs'), byId('panes'), [
  { id: 'flame', title: 'Flame graph', mount: flame.mount },
  { id: 'functions', title: 'Functions', mount: functions.mount },
  { id: 'source', title: 'Source', mount: source.mount },
  { id: 'latency', title: 'Latency', mount: latency.mount },
]);
mountVerdict(byId('verdict'));
