// Draws the ruler and the tracks in sight.
import { nameTest } from '../../../decoder/format/export/stacks/flamegraph/graph.js';
import { state, subscribe } from '../state.js';
import { colour, onTheme } from '../theme.js';
import { colourOf, kindOf } from '../panes/colours.js';
import { functionOf } from '../panes/pane.js';
import {
  GAP, INFERRED, INSTRUCTION, INTERRUPT, LINE, OFF_CPU, PTWRITE, RUN, SAMPLE, UNTRACED, isFrame,
} from './boxes.js';
import { labelsOf } from './describe.js';
import { lengthText, ticksOf } from './ruler.js';
import { piecesOf, scene, stripTop, tracksInSight, wishOf } from './scene.js';
import { isChosenHere, isSelected, placeAt, selectedBox, selectedSpan } from './selection.js';
import { ROW, STRIP } from './tracks.js';
import { clamp, lengthOf } from './viewport.js';

const LEAST_LABEL = 22, LEAST_COMB = 9, LEAST_VEIL = 4;
/** A collapsed track has only these. */
const RARE_MARKS = [GAP, PTWRITE, SAMPLE];

/**
 * @typedef {import('./boxes.js').Box} Box
 * @typedef {import('./surface.js').Surface} Surface
 * @typedef {import('./tracks.js').Track} Track
 * @typedef {import('./viewport.js').Span} Span
 */

/**
 * What was drawn, by the names that the legend has for it.
 * @type {Set<string>}
 */
export const drawn = new Set();

/** The marks: their name in the legend and in the colours, and how much they hide of the calls that go on through them.
 * @type {Record<number, {name: string, veil?: number, text?: string}>} */
const MARKS = {
  [RUN]: { name: 'run', text: '--ink' },
  [OFF_CPU]: { name: 'off-cpu', veil: 0.45 },
  [UNTRACED]: { name: 'untraced', veil: 0.3 },
  [INTERRUPT]: { name: 'interrupt', text: '--paper' },
  [GAP]: { name: 'gap', veil: 0.45, text: '--paper' },
  [PTWRITE]: { name: 'ptwrite' },
  [SAMPLE]: { name: 'sample' },
};

/**
 * By function.
 * @type {Map<number, {fill: string, ink: string, isKernel: boolean}>}
 */
const looks = new Map();
subscribe(['search'], () => looks.clear());
onTheme(() => looks.clear());

/**
 * During a search, all but what it finds is dimmed.
 * @param {Surface} surface
 * @param {number} id
 */
function lookOf(surface, id) {
  const named = functionOf(id), isDimmed = state.search !== '' && !nameTest(state.search)(named.name);
  const fill = state.search ? colour(isDimmed ? '--dimmed' : '--match') : kindOf(named) === 'none' ? colour('--plain') : colourOf(named);
  const look = { fill: surface.parsed(fill), ink: colour(isDimmed ? '--faint' : '--box-ink'), isKernel: kindOf(named) === 'kernel' };
  looks.set(id, look);
  return look;
}

/**
 * The left edge and the width of the part of `span` in `piece`.
 * @param {Span} span
 * @param {Span} piece
 */
function extent(span, piece = scene.view) {
  const left = scene.view.xOf(Math.max(span.from, piece.from));
  return [left, Math.max(scene.view.xOf(Math.min(span.to, piece.to)) - left, 1)];
}

/** @param {Surface} surface @param {Box[]} row @param {Span} piece @param {number} y @param {number} height */
function paintRow(surface, row, piece, y, height) {
  const isFull = height === ROW - 1;
  let reached = -Infinity;
  for (const box of row) {
    if (box.from > piece.to) break;
    if (box.to < piece.from) continue;
    const [x, whole] = extent(box, piece), width = whole > 3 && box.to <= piece.to ? whole - 1 : whole;
    // A zoom outwards draws from a finer answer, with many boxes to a pixel.
    if (x + width < reached + 0.5) continue;
    reached = x + width;
    const { fill, ink, isKernel } = isFrame(box) ? looks.get(box.id) ?? lookOf(surface, box.id)
      : { fill: colour(box.kind === LINE ? '--line' : '--instruction'), ink: colour('--ink'), isKernel: false };
    surface.use(fill, box.count > 1 ? 0.45 + box.fill / 200 : 1).rect(x, y, width, height);
    if (box.count > 1) {
      drawn.add('sum');
      if (isFull && width >= LEAST_COMB) surface.useLines(colour('--paper'), false, 0.9).rect(x, y + height - 3, width, 3);
    }
    if (box.flags & INFERRED) {
      drawn.add('inferred');
      surface.useLines('#fff', true, 0.55).rect(x, y, width, height);
    }
    if (isKernel && !state.search) drawn.add('kernel');
    if (isFrame(box) && box.id === state.call?.function && !isChosenHere()) {
      drawn.add('match');
      surface.use(colour('--match')).rect(x, y + height - 2, width, 2);
    }
    if (box.step) drawn.add(box.kind === INSTRUCTION ? 'instruction' : 'line');
    if (isFull && width >= LEAST_LABEL) labels.push({ box, x, y, ink });
  }
}

/**
 * Those of one track. A box can lie in several pieces, so they are written after all.
 * @type {{box: Box, x: number, y: number, ink: string}[]}
 */
const labels = [];

/** @param {Surface} surface */
function paintLabels(surface) {
  /**
   * How far each row has been written to.
   * @type {Map<number, number>}
   */
  const reached = new Map(), { font } = surface.pen;
  for (const { box, x, y, ink } of labels.splice(0).sort((a, b) => a.x - b.x)) {
    const right = Math.min(scene.view.xOf(box.to), surface.width), isInlined = isFrame(box) && functionOf(box.id).inlined;
    if (x < (reached.get(y) ?? -1) - 1) continue;
    reached.set(y, right);
    if (isInlined) surface.pen.font = `italic ${font}`;
    surface.use(ink).label(labelsOf(box), x + 4, y + ROW / 2, right - x - 7);
    if (isInlined) surface.pen.font = font;
  }
}

/**
 * How much of its length it fills.
 * @param {Box} box
 */
const shareOf = box => (box.count > 1 ? box.fill / 100 : 1);

/** @param {Surface} surface @param {Track} track @param {Box} box @param {Span} piece */
function paintVeil(surface, track, box, piece) {
  const { veil } = MARKS[box.kind], [x, width] = extent(box, piece), share = shareOf(box);
  const y = track.top - scene.top + STRIP, height = track.height - STRIP - 1;
  if (veil && width * share >= LEAST_VEIL) surface.use(colour('--paper'), veil * share).rect(x, y, width, height);
  if (box.kind !== GAP) return;
  surface.useLines(colour('--gap'), true, 0.05 + 0.15 * share).rect(x, y, width, height);
  surface.use(colour('--gap'), 0.6).rect(x, y, 1, height);
}

/** @param {Surface} surface @param {Track} track @param {Box} box @param {Span} piece */
function paintMark(surface, track, box, piece) {
  const { name, text } = MARKS[box.kind], ink = colour(`--${name}`), [x, width] = extent(box, piece);
  const middle = stripTop(track) + (track.isOpen ? STRIP : track.height - 1) / 2;
  drawn.add(name);
  if (box.kind === SAMPLE) {
    surface.use(ink, 0.8).dot(x, middle + 3, width - 1, 2.5);
  } else if (box.kind === PTWRITE) {
    const end = x + width - 1;
    surface.use(ink).polygon([x - 5, middle], [x, middle - 5], [end, middle - 5], [end + 5, middle], [end, middle + 5], [x, middle + 5]);
  } else if (box.kind === INTERRUPT && (track.kind === 'cpus' || box.count > 1 || width < LEAST_VEIL)) {
    surface.use(ink, box.count > 1 ? 0.5 + box.fill / 200 : 1).rect(x, middle + 3, width, 4);
  } else {
    surface.use(ink, box.kind === GAP ? 1 : 0.35 + 0.65 * shareOf(box)).rect(x, middle - 7, width > 3 ? width - 1 : width, 14);
    if (width >= LEAST_LABEL) surface.use(colour(text ?? '--faint')).label(labelsOf(box), x + 4, middle + 0.5, width - 7);
  }
}

/**
 * How busy it was: in the strip above its calls.
 * @param {Surface} surface
 * @param {Track} track
 */
function paintActivity(surface, track) {
  const { view } = scene, bottom = stripTop(track) + (track.isOpen ? STRIP - 1 : track.height - 4);
  for (const { from, to, layer } of scene.activity.pieces(track.key, wishOf(track))) {
    if (!layer) continue;
    const bucket = lengthOf(layer) / layer.levels.length;
    surface.use(colour('--activity'), track.isOpen ? 0.45 : 1)
      .bars(layer.levels, i => view.xOf(clamp(layer.from + i * bucket, from, to)), bottom, track.isOpen ? 13 : track.height - 8);
  }
}

/** @param {Surface} surface @param {Track} track */
function paintTrack(surface, track) {
  const { top } = scene, pieces = piecesOf(track), y = track.top - top;
  for (const piece of pieces) {
    for (const [depth, row] of piece.layer?.rows.slice(0, track.shownRows).entries() ?? []) {
      const rowY = track.topOf(depth) - top;
      if (rowY > -ROW && rowY < surface.height) paintRow(surface, row, piece, rowY, track.heightOf(depth) - 1);
    }
  }
  for (const piece of pieces.filter(({ layer }) => track.isOpen && !layer)) {
    const [x, width] = extent(piece);
    drawn.add('pending');
    surface.useLines(colour('--grid'), true, 1).rect(x, y + STRIP, width, track.height - STRIP);
  }
  const marks = pieces.flatMap(piece => (piece.layer?.marks ?? [])
    .filter(box => box.from <= piece.to && box.to >= piece.from && (track.isOpen || RARE_MARKS.includes(box.kind)))
    .map(box => ({ box, piece })));
  for (const { box, piece } of track.isOpen ? marks : []) paintVeil(surface, track, box, piece);
  paintLabels(surface);
  if (stripTop(track) > y) surface.use(colour('--paper')).rect(0, stripTop(track), surface.width, STRIP);
  if (!scene.unrolled && !(track.kind === 'cpus' && track.isOpen)) paintActivity(surface, track);
  for (const { box, piece } of marks) paintMark(surface, track, box, piece);
  const isLeftOut = !state.call && state[track.kind].length > 0 && !isSelected(track);
  if (isLeftOut) surface.use(colour('--paper'), 0.45).rect(0, y, surface.width, track.height);
  surface.use(colour('--rule'), 0.7).rect(0, y + track.height - 1, surface.width, 1);
}

/** @param {Surface} surface @param {Track} track @param {Box} box @param {number} line */
function outline(surface, track, box, line) {
  const [x, width] = extent(box);
  if (!isFrame(box) && !box.step) return;
  surface.outline(x - 1, track.topOf(box.depth) - scene.top - 1, width + 1.5, track.heightOf(box.depth) + 1, line);
}

/**
 * Pales what is outside a span, and rules its edges.
 * @param {Surface} surface
 * @param {Span} span
 * @param {number} veil
 */
function paintEdges(surface, span, veil) {
  const [left, right] = [span.from, span.to].map(place => clamp(scene.view.xOf(place), -2, surface.width + 2));
  surface.use(colour('--paper'), veil).rect(-2, 0, left + 2, surface.height).rect(right, 0, surface.width + 2, surface.height);
  surface.use(colour('--select'), 0.8).rect(left - 1, 0, 1, surface.height).rect(right, 0, 1, surface.height);
}

/** @param {Surface} surface @returns {import('./scene.js').Place | undefined} What is under the pointer. */
export function paintTracks(surface) {
  const tracks = tracksInSight(), span = scene.marked ?? selectedSpan();
  const hovered = scene.pointer ? placeAt(scene.pointer) : undefined;
  drawn.clear();
  surface.clear('--paper');
  surface.use(colour('--grid'));
  for (const { x } of ticksOf(scene.view, !scene.unrolled).ticks) surface.rect(x, 0, 1, surface.height);
  for (const track of tracks) paintTrack(surface, track);
  if (scene.lacksInlined && tracks.some(track => track.isOpen)) drawn.add('not-inlined');
  if (span) paintEdges(surface, span, state.call && !scene.marked ? 0 : 0.45);
  if (hovered) outline(surface.use(colour('--ink')), hovered.track, hovered.box, 1);
  for (const track of tracks) {
    const box = selectedBox(track);
    if (box && track.topOf(box.depth) >= scene.top) outline(surface.use(colour('--ink')), track, box, 2);
  }
  return hovered;
}

/** @param {Surface} surface */
export function paintRuler(surface) {
  const { view, unrolled } = scene, span = scene.marked ?? selectedSpan(), { height } = surface;
  const tag = span && span.to >= view.from && span.from <= view.to ? lengthText(lengthOf(span), !unrolled) : '';
  surface.clear('--panel');
  const [x, width] = extent(span ?? view), size = surface.widthOf(tag) + 12, left = clamp(x + (width - size) / 2, 0, surface.width - size);
  for (const tick of ticksOf(view, !unrolled).ticks) {
    const isCovered = tag && tick.x < left + size && tick.x + 7 + surface.widthOf(tick.label) > left;
    surface.use(colour('--rule')).rect(tick.x, height / 3, 1, height);
    if (!isCovered) surface.use(colour('--faint')).text(tick.label, tick.x + 5, height / 2 + 1);
  }
  if (!tag) return;
  surface.use(colour('--select'), 0.18).rect(x, 0, width, height);
  surface.use(colour('--select')).rect(x - 1, height - 2, width + 2, 2).rect(left, 3, size, height - 7);
  surface.use(colour('--paper')).text(tag, left + 6, height / 2);
}
