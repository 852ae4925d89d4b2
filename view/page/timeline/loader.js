// Asks for what the tracks in sight lack, with a margin, so that a small move needs no answer.
import { Failure, ask, info } from '../api.js';
import { state } from '../state.js';
import { addSteps, readBoxes } from './boxes.js';
import { fulfils } from './cache.js';
import { followTracks, lengthenAxis, redraw, scene, tracksInSight, wishOf } from './scene.js';
import { readTracks } from './tracks.js';
import { widen } from './viewport.js';

const MARGIN = 0.25, MARGIN_PIXELS = 60, MOST_TRACKS = 64, MOST_BUCKETS = 2000, MOST_STEPS = 5000;
/** How many times the resolution a box needs to have room for a name. */
const NAMED_BOX = 6;
/** A request is cancelled only after so long, or else none would end during a long move. */
const PATIENCE_MS = 400, RETRY_MS = 300;

/**
 * @typedef {import('./cache.js').Wish} Wish
 * @typedef {import('./tracks.js').Track} Track
 * @typedef {(tracks: Track[], wish: Wish) => Promise<boolean>} Fetch True if the answer is only a part.
 */

/**
 * The goal of the view with margins, in whole numbers.
 * @param {number} share
 */
function around(share) {
  const { from, to } = widen(scene.view.goal, share);
  return { from: Math.max(0, Math.floor(from)), to: Math.min(scene.view.end, Math.ceil(to)) };
}

/** One kind of request, of which one is under way at a time. */
class Feed {
  /** @param {'calls' | 'activity'} cache @param {Fetch} fetch */
  constructor(cache, fetch) {
    this.cache = cache;
    this.fetch = fetch;
    /** @type {{tracks: Track[], wish: Wish, cache: unknown, since: number} | null} */
    this.asked = null;
  }

  /** @param {Track[]} tracks @returns {boolean} Whether they lack anything. */
  serve(tracks) {
    const cache = scene[this.cache], needed = around(0);
    const lacking = tracks.filter(track => !cache.has(track.key, wishOf(track, needed)));
    if (!lacking.length) return false;
    const first = lacking.find(track => track.isOpen) ?? lacking[0], wish = wishOf(first, around(MARGIN));
    const { asked } = this;
    if (asked?.cache === cache) {
      if (asked.tracks.includes(first) && fulfils(asked.wish, wishOf(first, needed))) return true;
      if (performance.now() - asked.since < PATIENCE_MS) {
        redraw();
        return true;
      }
    }
    const alike = lacking.filter(track => wishOf(track).depth === wish.depth).slice(0, MOST_TRACKS);
    this.run({ tracks: alike, wish, cache, since: performance.now() });
    return true;
  }

  /**
   * After a failure the request stays as asked, so it is not repeated.
   * @param {NonNullable<Feed['asked']>} asked
   */
  async run(asked) {
    this.asked = asked;
    try {
      const isPart = await this.fetch(asked.tracks, asked.wish);
      scene[this.cache].trim(tracksInSight(MARGIN_PIXELS).map(track => track.key));
      redraw();
      if (isPart) await new Promise(resolve => { setTimeout(resolve, RETRY_MS); });
      if (this.asked === asked) this.asked = null;
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      scene.failure = failure;
    }
    redraw();
  }
}

/** @param {Track[]} tracks */
const idsOf = tracks => ({ [tracks[0].kind]: tracks.map(track => track.id) });

let isIndexed = false;

/** @type {Fetch} */
async function fetchCalls(tracks, wish) {
  const { calls, unrolled, view } = scene, { inline } = state, { from, to, resolution, depth } = wish;
  // Until a track has told how long the axis of instructions is, only that can be asked.
  const isBlind = unrolled && view.end === 1, hasSteps = unrolled && !isBlind && resolution === 1 && tracks[0].isOpen;
  const stretch = scene.isTimeless ? {} : unrolled;
  const where = unrolled ? { ...stretch, axis: 'instructions', first: from, last: to } : { from, to };
  const [answer, ...steps] = await Promise.all([
    ask('timeline', 'tracks', { ...idsOf(tracks), ...where, resolution, depth, inline }),
    ...(hasSteps ? tracks : []).map(({ id }, i) =>
      ask(`timeline steps ${i}`, 'steps', { thread: id, ...stretch, first: from, count: Math.min(to - from, MOST_STEPS) })),
  ]);
  if (!answer || steps.includes(null) || calls !== scene.calls || inline !== state.inline) return false;
  const isPart = answer.pending !== null;
  scene.failure = null;
  scene.lacksInlined = inline && info.hasTrace && !answer.inlined && !isPart;
  // The trace can show threads that no record does.
  if (!isPart && !isIndexed) loadTracks();
  isIndexed ||= !isPart;
  for (const [i, track] of tracks.entries()) {
    const found = answer.tracks.find((/** @type {any} */ it) => (it.thread ?? it.cpu) === track.id);
    const boxes = readBoxes(found?.boxes ?? [], answer);
    if (unrolled) lengthenAxis(found?.instructions ?? 0);
    if (isBlind && view.end > 1) continue;
    if (hasSteps) addSteps(boxes, steps[i].steps);
    calls.add(track.key, { ...wish, to: isPart && !unrolled ? Math.min(to, answer.pending) : to, ...boxes });
    track.rows = Math.max(track.rows, found?.rows ?? 0, boxes.rows.length);
    for (const box of boxes.rows.flat()) {
      const hasRoom = box.count === 1 && box.to - box.from >= NAMED_BOX * resolution;
      if (hasRoom || box.step) track.fullRows = Math.max(track.fullRows, box.depth + 2);
    }
  }
  return isPart;
}

/** @type {Fetch} */
async function fetchActivity(tracks, wish) {
  const { from, to, resolution } = wish, buckets = Math.min(Math.ceil((to - from) / resolution), MOST_BUCKETS);
  const answer = await ask('timeline activity', 'activity', { ...idsOf(tracks), from, to, buckets });
  for (const track of answer ? tracks : []) {
    scene.activity.add(track.key, { ...wish, levels: answer[track.kind]?.[track.id] ?? [], size: buckets / 8 });
  }
  return false;
}

const feeds = { calls: new Feed('calls', fetchCalls), activity: new Feed('activity', fetchActivity) };

/** @returns {boolean} Whether any answer is yet to come. */
export function load() {
  const tracks = tracksInSight(MARGIN_PIXELS), awaitsActivity = !scene.unrolled && feeds.activity.serve(tracks);
  return feeds.calls.serve(tracks) || awaitsActivity;
}

export async function loadTracks() {
  try {
    scene.all = readTracks(await ask('timeline threads', 'threads'), scene.all);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    scene.failure = failure;
  }
  followTracks();
  redraw();
}
