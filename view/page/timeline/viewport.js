// The stretch of the axis that is in sight. It glides towards its goal, and stays within the whole.

const GLIDE_MS = 45;

/** @typedef {{from: number, to: number}} Span */

/** @param {Span} span */
export const lengthOf = span => span.to - span.from;

/** @param {Span} outer @param {Span} inner */
export const covers = (outer, inner) => outer.from <= inner.from && inner.to <= outer.to;

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @param {Span} span @param {number} share Of its length, to add on each side. @returns {Span} */
export function widen(span, share) {
  const margin = lengthOf(span) * share;
  return { from: span.from - margin, to: span.to + margin };
}

export class Viewport {
  /** @param {number} end Of the whole, which starts at 0. @param {number} shortest */
  constructor(end, shortest) {
    this.end = Math.max(end, 1);
    this.shortest = shortest;
    this.width = 1;
    this.from = 0;
    this.to = this.end;
    /** @type {Span} */
    this.goal = { from: 0, to: this.end };
  }

  /** Units of the axis to a CSS pixel. */
  get scale() {
    return lengthOf(this) / this.width;
  }

  get isMoving() {
    return this.from !== this.goal.from || this.to !== this.goal.to;
  }

  /** @param {number} place */
  xOf(place) {
    return (place - this.from) / this.scale;
  }

  /** @param {number} x */
  placeOf(x) {
    return this.from + x * this.scale;
  }

  /** @param {Span} span */
  glideTo(span) {
    const length = Math.min(Math.max(lengthOf(span), this.shortest), this.end);
    const from = clamp((span.from + span.to - length) / 2, 0, this.end - length);
    this.goal = { from, to: from + length };
  }

  /** @param {Span} span */
  jumpTo(span) {
    this.glideTo(span);
    Object.assign(this, this.goal);
  }

  /** What the goal would be if it were `factor` times as long, with the same place at `x`.
   * @param {number} factor @param {number} x @returns {Span} */
  zoomed(factor, x) {
    const before = lengthOf(this.goal), after = Math.max(before * factor, this.shortest);
    const from = this.goal.from + (before - after) * x / this.width;
    return { from, to: from + after };
  }

  /** @param {number} pixels @returns {Span} */
  panned(pixels) {
    const shift = pixels * lengthOf(this.goal) / this.width;
    return { from: this.goal.from + shift, to: this.goal.to + shift };
  }

  /** Goes a part of the way. Lengths change by a ratio, so that a long zoom has an even pace.
   * @param {number} ms */
  advance(ms) {
    const { goal } = this, part = 1 - Math.exp(-ms / GLIDE_MS);
    const before = lengthOf(this), wanted = lengthOf(goal), after = before * (wanted / before) ** part;
    const way = Math.abs(wanted / before - 1) < 0.01 ? part : (after - before) / (wanted - before);
    this.from += (goal.from - this.from) * way;
    this.to += (goal.to - this.to) * way;
    if (Math.abs(goal.from - this.from) + Math.abs(goal.to - this.to) < this.scale / 2) Object.assign(this, goal);
  }
}
