// What the overview and the timeline show at the moment. It follows the state, and is drawn once a frame.
import { info } from '../api.js';
import { SELECTION, state, subscribe, update } from '../state.js';
import { onTheme } from '../theme.js';
import { Cache } from './cache.js';
import { stretchOf } from './calls.js';
import { STRIP } from './tracks.js';
import { Viewport, clamp, lengthOf } from './viewport.js';

const SHORTEST_NS = 20, AROUND_INSTANT_NS = 1000, FEWEST_INSTRUCTIONS = 5, LEAST_BOX_PIXELS = 5;
/** A longer stretch would take seconds to decode for the axis of instructions. */
const MOST_UNROLLED_NS = 20e6;
/** Moves that follow each other more closely than this are one step for Back. */
const PAUSE_MS = 1000;

/**
 * @typedef {import('./boxes.js').Box} Box
 * @typedef {import('./boxes.js').Boxes} Boxes
 * @typedef {import('./tracks.js').Track} Track
 * @typedef {import('./viewport.js').Span} Span
 * @typedef {{track: Track, box: Box}} Place
 */

/**
 * It is kept while instructions are the axis.
 * @type {Cache<Boxes>}
 */
const timedCalls = new Cache();

export const scene = {
  view: new Viewport(info.duration, SHORTEST_NS),
  /**
   * On the axis of instructions, the stretch of time that it counts them in.
   * @type {Span | null}
   */
  unrolled: null,
  /**
   * There, the instructions of the selected call.
   * @type {Span | undefined}
   */
  located: undefined,
  /** A trace without times is all unrolled, and has no other axis. */
  isTimeless: !info.hasTimes,
  /** @type {import('./tracks.js').Tracks} */
  all: { threads: [], cpus: [] },
  /**
   * Those of the kind that is shown.
   * @type {Track[]}
   */
  tracks: [],
  /**
   * The one that keys act on.
   * @type {Track | undefined}
   */
  current: undefined,
  /** The part of the tracks that is in sight, in CSS pixels. */
  top: 0,
  height: 0,
  calls: timedCalls,
  /** @type {Cache<{levels: number[], size: number}>} */
  activity: new Cache(),
  /**
   * In the canvas of the tracks.
   * @type {{x: number, y: number} | null}
   */
  pointer: null,
  /**
   * What a drag has marked out so far.
   * @type {Span | null}
   */
  marked: null,
  /** @type {import('../api.js').Failure | null} */
  failure: null,
  lacksInlined: false,
};

/** @param {number} [margin] In CSS pixels. */
export const tracksInSight = (margin = 0) => scene.tracks.filter(track =>
  track.top < scene.top + scene.height + margin && track.top + track.height > scene.top - margin);

/** @param {number} y In the canvas. */
export const trackAt = y => scene.tracks.find(track => scene.top + y < track.top + track.height);

/**
 * In the canvas. The strip of an open track stays in sight while its calls are scrolled.
 * @param {Track} track
 */
export const stripTop = ({ top, height, isOpen }) => top - scene.top + (isOpen ? clamp(scene.top - top, 0, height - STRIP) : 0);

/**
 * What it takes to draw a track.
 * @param {Track} track
 * @param {Span} span
 * @returns {import('./cache.js').Wish}
 */
export function wishOf(track, { from, to } = scene.view) {
  const least = LEAST_BOX_PIXELS * lengthOf(scene.view.goal) / scene.view.width;
  return { from, to, resolution: 2 ** Math.max(0, Math.floor(Math.log2(least))), depth: track.isOpen ? track.mostRows : 0 };
}

/**
 * The boxes at hand that are in sight, in pieces from left to right.
 * @param {Track} track
 */
export const piecesOf = track => scene.calls.pieces(track.key, wishOf(track));

/** @type {((ms: number) => void)[]} */
const painters = [];
const prefersStillness = matchMedia('(prefers-reduced-motion)');
let isAsked = false, lastFrame = 0;

/** @param {(ms: number) => void} painter Gets the time since the frame before. */
export function onFrame(painter) {
  painters.push(painter);
}

export function redraw() {
  if (isAsked) return;
  isAsked = true;
  requestAnimationFrame(now => {
    const ms = now - lastFrame > 100 ? 16 : now - lastFrame;
    isAsked = false;
    lastFrame = now;
    scene.view.advance(prefersStillness.matches ? Infinity : ms);
    for (const painter of painters) painter(ms);
    if (scene.view.isMoving) redraw();
  });
}

let lastMove = -Infinity;

/** @param {Span} span @param {{jump?: boolean, replace?: boolean}} how */
export function show(span, { jump = false, replace = performance.now() - lastMove < PAUSE_MS } = {}) {
  const { view } = scene;
  if (jump) view.jumpTo(span);
  else view.glideTo(span);
  lastMove = performance.now();
  const isAll = lengthOf(view.goal) >= view.end;
  update({ left: isAll ? null : rounded(view.goal.from), right: isAll ? null : rounded(view.goal.to) }, { replace });
  redraw();
}

/**
 * A view with this in its middle.
 * @param {Span} span
 */
export function surroundings({ from, to }) {
  const margin = (to - from) / 2 || AROUND_INSTANT_NS;
  return { from: Math.max(0, from - margin), to: to + margin };
}

/** @param {number} place */
const rounded = place => Math.round(place * 100) / 100;

/** @returns {Span} */
const wanted = () => ({ from: state.left ?? 0, to: state.right ?? scene.view.end });

function followWindow() {
  const { from, to } = wanted(), { goal } = scene.view;
  if (from !== rounded(goal.from) || to !== rounded(goal.to)) scene.view.glideTo({ from, to });
}

/**
 * The axis of instructions is as long as the most that a track has.
 * @param {number} instructions
 */
export function lengthenAxis(instructions) {
  if (!instructions || (instructions <= scene.view.end && scene.view.end > 1)) return;
  scene.view.end = Math.max(instructions, FEWEST_INSTRUCTIONS);
  scene.view.jumpTo(wanted());
}

function followAxis() {
  const [from, to] = scene.isTimeless ? [0, 0] : state.unrolled, { width } = scene.view;
  scene.unrolled = info.hasTrace && from <= to ? { from, to } : null;
  scene.view = scene.unrolled ? new Viewport(1, FEWEST_INSTRUCTIONS) : new Viewport(info.duration, SHORTEST_NS);
  scene.view.width = width;
  scene.view.jumpTo(wanted());
  scene.calls = scene.unrolled ? new Cache() : timedCalls;
}

export function followTracks() {
  const { threads, cpus } = scene.all;
  scene.tracks = state.tracks === 'cpus' && cpus.length && !scene.unrolled ? cpus : threads;
  if (!scene.current || !scene.tracks.includes(scene.current)) [scene.current] = scene.tracks;
}

/**
 * Puts instructions in place of this time.
 * @param {Span} span
 */
export function unroll({ from, to }, how = { replace: false }) {
  const unrolled = [Math.floor(from), Math.ceil(Math.min(to, from + MOST_UNROLLED_NS))];
  update({ unrolled, left: null, right: null, tracks: 'threads' }, how);
}

/** Unrolls the selected call, or else the time in sight; or goes back. */
export function switchAxis() {
  const { unrolled, view } = scene, { call } = state;
  if (scene.isTimeless) return;
  if (unrolled) {
    const { from, to } = lengthOf(unrolled) ? unrolled : surroundings(unrolled);
    update({ unrolled: [], left: from, right: to });
  } else if (info.hasTrace) {
    const isCallInSight = call && call.start <= view.to && call.end >= view.from && call.end - call.start < 2 * lengthOf(view);
    unroll(isCallInSight ? stretchOf(call) : view.goal);
  }
}

followAxis();
subscribe(['unrolled'], followAxis);
subscribe(['unrolled', 'tracks'], followTracks);
subscribe(['left', 'right'], followWindow);
subscribe(['inline'], () => [scene.calls, timedCalls].forEach(cache => cache.outdate()));
subscribe([...SELECTION, 'left', 'right', 'unrolled', 'tracks', 'inline', 'search', 'function', 'steps'], redraw);
onTheme(redraw);

/** The window can move to a screen of another density. */
function followDensity() {
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followDensity, { once: true });
  redraw();
}
followDensity();
