// The controls of an exported page.
import { readFunctions, readTree } from './data.js';
import { drawGraph, element, frameAt, nameTest, percent, showTip } from './graph.js';
import { Frame, LUMP } from './model.js';

export const ASIDE_ROWS = 14;

/**
 * @typedef {object} Look What the graph means. The module after this one gives it to start().
 * @property {(frame: Frame) => string} [fill] As in a Picture, as is the next.
 * @property {string[][]} [legend]
 * @property {(frame: Frame) => any[]} describe The lines of a tip. Those that are false are left out.
 * @property {string} asideTitle
 * @property {() => HTMLElement[]} aside The list beside the graph.
 *
 * @typedef {object} State
 * @property {Look} look
 * @property {import('./data.js').TreeSource} source
 * @property {string[]} weights Their names.
 * @property {import('./model.js').Tree} tree
 * @property {import('./model.js').Thread[]} threads
 * @property {Frame} root
 * @property {Frame} zoom
 * @property {Uint8Array?} matches
 * @property {number} weight
 * @property {boolean} showsInlined
 */

/** @type {(id: string) => any} */
export const $ = id => document.getElementById(id);
/** @type {import('./data.js').Data} */
const data = JSON.parse($('data').textContent);
export const functions = readFunctions(data);
export const state = /** @type {State} */ ({ weight: 0, showsInlined: Boolean(data.inlined?.length) });

/** @param {number} value */
export function amount(value, weight = state.weight) {
  const name = state.source.unit ?? state.weights[weight];
  if (name !== 'time' && name !== 'elapsed')
    return `${value.toLocaleString('en')} ${name === 'events' ? state.source.event : name}`;
  /** @type {[number, string][]} */
  const units = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
  const [size, unit] = units.find(([size]) => value >= size) ?? [1];
  return unit ? `${(value / size).toFixed(2)} ${unit}` : `${value} ns`;
}

/** @param {Frame} frame */
export const titleOf = frame => frame.title ?? functions[frame.id].name;

function draw() {
  const { tree, root, zoom, weight, matches, look: { fill, legend } } = state;
  drawGraph($('graph'), $('legend'), { functions, zoom, weight, matches, amount, fill, legend });
  $('inlined').setAttribute('aria-pressed', state.showsInlined);
  $('reset').disabled = zoom === root;
  [...$('weights').children].forEach((button, i) => button.setAttribute('aria-pressed', i === weight));
  const matched = matches ? zoom.matched(matches, weight) : 0;
  $('matched').value =
    matches ? `${amount(matched)}, ${percent(matched, zoom.sum(tree.total[weight]))}` : '';
  $('hottest').replaceChildren(...state.look.aside());
}

/** @param {string} text */
export function search(text) {
  const fits = nameTest(text);
  $('search').value = text;
  state.matches = text ? Uint8Array.from(functions, ({ name }, id) => +(id !== LUMP && fits(name))) : null;
  draw();
}

/** @param {Frame} frame */
export function zoomTo(frame) {
  state.zoom = frame;
  $('tip').hidden = true;
  draw();
}

function chosenRoot() {
  const { tree, threads } = state, choice = $('thread').value, one = threads[choice];
  return Frame.over(tree, one ? [one] : threads, one ? 'name' : choice);
}

function chooseThread() {
  zoomTo(state.root = chosenRoot());
}

function readChosenTree() {
  const source = state.source = data.trees[$('event').selectedIndex];
  Object.assign(state, readTree(source, id => state.showsInlined || !functions[id].isInlined));
  state.weights = source.second ? [source.first, source.second] : [source.first];
}

function switchInlined() {
  state.showsInlined = !state.showsInlined;
  readChosenTree();
  state.root = chosenRoot();
  zoomTo(state.root.nearestTo(state.zoom));
}

function chooseEvent() {
  readChosenTree();
  state.weight = Math.max(0, state.weights.indexOf(data.weight));
  $('weights').replaceChildren(...state.weights.map((name, i) => {
    const button = element('button', name[0].toUpperCase() + name.slice(1));
    button.onclick = () => {
      state.weight = i;
      draw();
    };
    return button;
  }));
  $('thread').replaceChildren(new Option('All threads, merged', 'command'),
                              new Option('All threads, side by side', 'name'));
  state.threads.forEach((thread, i) => $('thread').add(new Option(thread.name, `${i}`)));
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
export function start(look) {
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
  $('graph').onclick = (/** @type {MouseEvent} */ event) => zoomTo(frameAt(event) ?? state.zoom);
  onmousemove = event => showTip($('tip'), event, look.describe);
  onkeydown = onKey;
  onresize = draw;
  chooseEvent();
}
