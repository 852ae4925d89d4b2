// Draws a flame graph, for an exported page and for `ptdecode view`. Names go in only as text.
import { colour } from './colours.js';
import { LUMP, boxAt, layOut } from './model.js';

export const ROW = 22;
const LEAST_WIDTH = 2, CHARACTER = 6.5, MOST_BOXES = 12000, MOST_IN_LEGEND = 8;

/**
 * @typedef {import('./model.js').Box} Box
 * @typedef {import('./model.js').Frame} Frame
 * @typedef {import('./model.js').Named} Named
 *
 * @typedef {object} Picture
 * @property {Named[]} functions
 * @property {Frame} zoom
 * @property {number} weight
 * @property {Uint8Array?} matches By function.
 * @property {(value: number) => string} amount
 * @property {(frame: Frame) => string} [fill] A colour, or '' for the plain one; by default its binary's.
 * @property {string[][]} [legend] A text and a colour for each entry; by default of the binaries.
 */

/** @type {WeakMap<EventTarget, Frame>} */
const boxFrames = new WeakMap();

/** @param {Event} event @returns The frame whose box it is at. */
export const frameAt = ({ target }) => target && boxFrames.get(target);

/** @param {string} tag @param {string} text @param {string} [className] */
export function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text }, className && { className });
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  const share = whole ? 100 * part / whole : 0;
  return part && share < 0.01 ? '<0.01%' : `${share.toFixed(2)}%`;
}

/**
 * A name that is longer than `room`, without the arguments of its templates.
 * @param {string} name @param {number} room In characters.
 */
export function brief(name, room) {
  if (name.length <= room) return name;
  let depth = 0;
  const short = name.replace(/operator\s?[-<=>]+|->|[<>]|[^-<>o]+|./g, piece => {
    if (piece === '<') return depth++ ? '' : '<…';
    if (piece === '>') depth--;
    return depth ? '' : piece;
  });
  // Rust begins a name with the type that has the method.
  return depth || short.startsWith('<') ? name : short;
}

/** @param {Picture} picture @param {Box} box */
function drawBox({ functions, weight, matches, amount, fill }, { frame, x, width, hidden }, className = '') {
  const { tree } = frame, named = functions[frame.id], inferred = frame.sum(tree.inferred);
  const box = element('div', width > 24 ? frame.title ?? brief(named.name, width / CHARACTER) : '', `box ${className}`);
  box.style.cssText = `left:${x}px;top:${frame.depth * ROW}px;width:${width - 1}px`;
  if (frame.id > LUMP) box.style.setProperty('--fill', fill ? fill(frame) : colour(named.binary, named.name));
  if (frame.id === LUMP) box.classList.add('lump');
  if (named?.isInlined) box.classList.add('inlined');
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

/** @param {Named[]} functions @param {Box[]} boxes */
function legendOfBinaries(functions, boxes) {
  const binaries = new Set(boxes.filter(box => box.frame.id > LUMP).map(box => functions[box.frame.id].binary));
  const named = [...binaries].filter(binary => binary.name).slice(0, MOST_IN_LEGEND);
  return named.map(binary => [binary.name, colour(binary)]);
}

/** @param {HTMLElement} legend @param {HTMLElement} graph @param {string[][]} entries */
function drawLegend(legend, graph, entries) {
  /** @type {(text: string, fill: string?, className?: string) => HTMLElement} */
  const entry = (text, fill, className) => {
    const item = element('span', text), swatch = element('i', '', className);
    if (fill) swatch.style.setProperty('--fill', fill);
    item.prepend(swatch);
    return item;
  };
  legend.replaceChildren(...entries.map(([text, fill]) => entry(text, fill)));
  if (graph.querySelector('.rest, .lump')) legend.append(entry('too narrow to show', 'var(--rule)'));
  if (graph.querySelector('.inferred'))
    legend.append(entry('inferred, not seen', null, 'inferred'));
  if (graph.querySelector('.hides-match'))
    legend.append(entry('holds a match too narrow to show', 'var(--dimmed)', 'hides-match'));
}

/**
 * @param {HTMLElement} graph @param {HTMLElement} legend @param {Picture} picture
 * @returns The boxes from `zoom` on.
 */
export function drawGraph(graph, legend, picture) {
  const { zoom, weight, matches, functions } = picture, width = graph.clientWidth;
  let boxes, least = LEAST_WIDTH;
  while ((boxes = layOut(zoom, weight, width, least)).length > MOST_BOXES) least *= 2;
  const drawn = boxes.map(box => drawBox(picture, box));
  drawn.push(...boxes.filter(box => box.rest.width >= least).map(drawRest));
  for (let frame = zoom.parent; frame; frame = frame.parent)
    drawn.push(drawBox(picture, boxAt(frame, 0, width), 'caller'));
  graph.replaceChildren(...drawn);
  graph.style.height = `${(boxes[boxes.length - 1].frame.depth + 2) * ROW}px`;
  graph.classList.toggle('searching', Boolean(matches));
  drawLegend(legend, graph, picture.legend ?? legendOfBinaries(functions, boxes));
  return boxes;
}

/**
 * Shows or hides the tip for the box under the mouse.
 * @param {HTMLElement} tip @param {MouseEvent} event
 * @param {(frame: Frame) => any[]} describe Its lines. Those that are false are left out.
 */
export function showTip(tip, event, describe) {
  const frame = frameAt(event), { clientX, clientY } = event;
  tip.hidden = !frame;
  if (!frame) return;
  tip.replaceChildren(...describe(frame).filter(Boolean).map(line => element('div', line)));
  const fitsBelow = clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${fitsBelow ? clientY + 18 : clientY - tip.offsetHeight - 8}px`;
}

/**
 * A name holds the text, or matches it as a regular expression. Capitals make case matter.
 * @param {string} text @returns {(name: string) => boolean}
 */
export function nameTest(text) {
  const ignoresCase = text === text.toLowerCase();
  /** @type {RegExp?} */
  let pattern = null;
  try {
    pattern = new RegExp(text, ignoresCase ? 'i' : '');
  } catch { /* "operator(" is plain text */ }
  return name => (ignoresCase ? name.toLowerCase() : name).includes(text) || Boolean(pattern?.test(name));
}
