
// Draws the page and answers the user. Names only ever go into the page as text.
const ROW = 22, LEAST_WIDTH = 2, MOST_BOXES = 12000, ASIDE_ROWS = 14;

/**
 * @typedef {object} Look What the graph means. The script after this one gives it to start().
 * @property {(frame: Frame) => string} fill A colour, or '' for the plain one.
 * @property {(boxes: Box[]) => string[][]} legend A text and a colour for each entry.
 * @property {(frame: Frame) => any[]} describe The lines of a tip. Those that are false are left out.
 * @property {string} asideTitle
 * @property {() => HTMLElement[]} aside The list beside the graph.
 */

/** @type {(id: string) => any} */
const $ = id => document.getElementById(id);
/** @type {Data} */
const data = JSON.parse($('data').textContent);
const functions = readFunctions(data);
/** @type {{look?: Look, tree?: Tree, root?: Frame, zoom?: Frame, matches?: Uint8Array?, weight: number, showsInlined: boolean}} */
const state = { weight: 0, showsInlined: Boolean(data.inlined?.length) };
/** @type {WeakMap<EventTarget, Frame>} */
const boxFrames = new WeakMap();

/** @param {string} tag @param {string} text @param {string} [className] */
function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text }, className && { className });
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = whole ? 100 * part / whole : 0;
  return part && share < 0.01 ? '<0.01%' : `${share.toFixed(2)}%`;
}

/** @param {number} value */
function amount(value, weight = state.weight) {
  const name = state.tree.source.unit ?? state.tree.weights[weight];
  if (name !== 'time' && name !== 'elapsed')
    return `${value.toLocaleString('en')} ${name === 'events' ? state.tree.event : name}`;
  /** @type {[number, string][]} */
  const units = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
  const [size, unit] = units.find(([size]) => value >= size) ?? [];
  return unit ? `${(value / size).toFixed(2)} ${unit}` : `${value} ns`;
}

/** @param {Frame} frame */
const titleOf = frame => frame.title ?? functions[frame.id].name;

/** @param {Box} box */
function drawBox({ frame, x, width, hidden = [] }, className = '') {
  const { tree, matches, weight } = state, inferred = frame.sum(tree.inferred);
  const box = element('div', width > 24 ? titleOf(frame) : '', `box ${className}`);
  box.style.cssText = `left:${x}px;top:${frame.depth * ROW}px;width:${width - 1}px`;
  if (frame.id) box.style.setProperty('--fill', state.look.fill(frame));
  if (functions[frame.id]?.isInlined) box.classList.add('inlined');
  if (!frame.parent) box.append(`  ·  ${amount(frame.sum(tree.total[weight]))}`);
  if (inferred) {
    box.classList.add('inferred');
    box.style.setProperty('--inferred', `${100 * inferred / frame.sum(tree.total[0])}%`);
  }
  if (matches?.[frame.id]) box.classList.add('match');
  else if (matches && hidden.some(child => child.matched(matches, weight)))
    box.classList.add('hides-match');
  boxFrames.set(box, frame);
  return box;
}

/**
 * The callees that are too narrow for boxes, lest their cost be taken for the caller's own.
 * @param {Box} box
 */
function drawRest({ frame, rest }) {
  const strip = element('div', '', 'rest');
  strip.style.cssText = `left:${rest.x}px;top:${(frame.depth + 1) * ROW}px;width:${rest.width - 1}px`;
  return strip;
}

/** @param {Box[]} boxes */
function drawLegend(boxes) {
  /** @type {(text: string, fill: string?, className?: string) => HTMLElement} */
  const entry = (text, fill, className) => {
    const item = element('span', text), swatch = element('i', '', className);
    if (fill) swatch.style.setProperty('--fill', fill);
    item.prepend(swatch);
    return item;
  };
  $('legend').replaceChildren(...state.look.legend(boxes).map(([text, fill]) => entry(text, fill)));
  if ($('graph').querySelector('.rest')) $('legend').append(entry('too narrow to show', 'var(--rule)'));
  if ($('graph').querySelector('.inferred'))
    $('legend').append(entry('inferred, not seen', null, 'inferred'));
  if ($('graph').querySelector('.hides-match'))
    $('legend').append(entry('holds a match too narrow to show', 'var(--dimmed)', 'hides-match'));
}

function draw() {
  const { tree, root, zoom, weight, matches } = state, width = $('graph').clientWidth;
  let boxes, least = LEAST_WIDTH;
  while ((boxes = layOut(zoom, weight, width, least)).length > MOST_BOXES) least *= 2;
  const drawn = boxes.map(box => drawBox(box));
  drawn.push(...boxes.filter(box => box.rest.width >= least).map(drawRest));
  for (let frame = zoom.parent; frame; frame = frame.parent)
    drawn.push(drawBox({ frame, x: 0, width }, 'caller'));
  $('graph').replaceChildren(...drawn);
  $('graph').style.height = `${(boxes.at(-1).frame.depth + 2) * ROW}px`;
  $('graph').classList.toggle('searching', Boolean(matches));
  $('inlined').setAttribute('aria-pressed', state.showsInlined);
  $('reset').disabled = zoom === root;
  [...$('weights').children].forEach((button, i) => button.setAttribute('aria-pressed', i === weight));
  const matched = matches ? zoom.matched(matches, weight) : 0;
  $('matched').value =
    matches ? `${amount(matched)}, ${percent(matched, zoom.sum(tree.total[weight]))}` : '';
  drawLegend(boxes);
  $('hottest').replaceChildren(...state.look.aside());
}

/** @param {MouseEvent} event */
function showTip({ target, clientX, clientY }) {
  const frame = boxFrames.get(target), tip = $('tip');
  tip.hidden = !frame;
  if (!frame) return;
  tip.replaceChildren(...state.look.describe(frame).filter(Boolean).map(line => element('div', line)));
  const fitsBelow = clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${fitsBelow ? clientY + 18 : clientY - tip.offsetHeight - 8}px`;
}

/**
 * A name holds the text, or matches it as a regular expression. Capitals make case matter.
 * @param {string} text
 */
function search(text) {
  const ignoresCase = text === text.toLowerCase();
  /** @type {RegExp?} */
  let pattern = null;
  try {
    pattern = new RegExp(text, ignoresCase ? 'i' : '');
  } catch { /* "operator(" is plain text */ }
  /** @type {(named: Named, id: number) => boolean} */
  const matches = ({ name }, id) =>
    id !== LUMP && ((ignoresCase ? name.toLowerCase() : name).includes(text) || pattern?.test(name));
  $('search').value = text;
  state.matches = text ? Uint8Array.from(functions, (named, id) => +matches(named, id)) : null;
  draw();
}

/** @param {Frame} frame */
function zoomTo(frame) {
  state.zoom = frame;
  $('tip').hidden = true;
  draw();
}

function chosenRoot() {
  const { tree } = state, choice = $('thread').value, one = tree.threads[choice];
  return Frame.over(tree, one ? [one] : tree.threads, one ? 'name' : choice);
}

function chooseThread() {
  zoomTo(state.root = chosenRoot());
}

function chosenTree() {
  return new Tree(data.trees[$('event').selectedIndex], id => state.showsInlined || !functions[id].isInlined);
}

function switchInlined() {
  state.showsInlined = !state.showsInlined;
  state.tree = chosenTree();
  state.root = chosenRoot();
  zoomTo(state.root.nearestTo(state.zoom));
}

function chooseEvent() {
  const tree = state.tree = chosenTree();
  state.weight = Math.max(0, tree.weights.indexOf(data.weight));
  $('weights').replaceChildren(...tree.weights.map((name, i) => {
    const button = element('button', name[0].toUpperCase() + name.slice(1));
    button.onclick = () => {
      state.weight = i;
      draw();
    };
    return button;
  }));
  $('thread').replaceChildren(new Option('All threads, merged', 'command'),
                              new Option('All threads, side by side', 'name'));
  tree.threads.forEach((thread, i) => $('thread').add(new Option(thread.name, `${i}`)));
  chooseThread();
}

function showQuality() {
  const [title, ...notes] = data.notes;
  const isWarning = (/** @type {string} */ note) => note.startsWith('Warning: ');
  const warnings = notes.filter(isWarning).length;
  if (data.lumped) notes.push(`The ${data.lumped.toLocaleString('en')} smallest contexts are lumped together`);
  document.title = $('title').textContent = title;
  $('notes').replaceChildren(...notes.map(note => element('div', note, isWarning(note) ? 'warning' : '')));
  $('verdict').textContent = !data.complete ? 'Incomplete capture'
    : warnings ? `${warnings} warning${warnings === 1 ? '' : 's'}` : 'No data lost';
  $('verdict').classList.toggle('complete', data.complete && !warnings);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === 'Escape') {
    state.zoom = state.root;
    search('');
  } else if (event.key === '/' && event.target !== $('search')) {
    event.preventDefault();
    $('search').focus();
  }
}

/** @param {Look} look */
function start(look) {
  state.look = look;
  $('aside-title').textContent = look.asideTitle;
  showQuality();
  $('event').replaceChildren(...data.trees.map(tree => new Option(tree.event)));
  $('event').hidden = data.trees.every(tree => (tree.unit ?? tree.first) === 'instructions');
  $('event').onchange = chooseEvent;
  $('thread').onchange = chooseThread;
  $('inlined').onclick = switchInlined;
  $('inlined').hidden = !data.inlined;
  $('inlined').disabled = !state.showsInlined;
  $('inlined').title = state.showsInlined ? '' : 'Export with --inline, from a program that was built with -g';
  $('search').oninput = () => search($('search').value);
  $('reset').onclick = () => zoomTo(state.root);
  $('graph').onclick = (/** @type {MouseEvent} */ { target }) => boxFrames.has(target) && zoomTo(boxFrames.get(target));
  onmousemove = showTip;
  onkeydown = onKey;
  onresize = draw;
  chooseEvent();
}
