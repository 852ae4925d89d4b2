// A canvas that is drawn on in CSS pixels, and is sharp at any density.
import { h } from '../dom.js';
import { colour } from '../theme.js';
import { redraw } from './scene.js';

/**
 * Of characters in the one font, as measuring each label in each frame is slow.
 * @type {Map<string, number>}
 */
const widths = new Map();

export class Surface {
  /** @param {string} className */
  constructor(className) {
    this.canvas = h('canvas', { className });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d', { alpha: false }));
    this.width = 0;
    this.height = 0;
    this.density = 1;
    this.fill = '';
    this.alpha = 1;
    /** @type {Map<string, CanvasPattern>} */
    this.patterns = new Map();
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      redraw();
    }).observe(this.canvas);
  }

  /**
   * Begins a frame.
   * @param {string} paper A variable.
   */
  clear(paper) {
    const { canvas, pen } = this, density = devicePixelRatio;
    const width = Math.round(this.width * density), height = Math.round(this.height * density);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (density !== this.density) this.patterns.clear();
    this.density = density;
    this.fill = '';
    this.alpha = NaN;
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.font = `11px ${colour('--sans')}`;
    pen.textBaseline = 'middle';
    this.use(colour(paper)).rect(0, 0, this.width, this.height);
  }

  /** @param {string} fill @param {number} [alpha] */
  use(fill, alpha = 1) {
    if (fill !== this.fill) this.pen.fillStyle = fill;
    this.fill = fill;
    if (alpha !== this.alpha) this.pen.globalAlpha = alpha;
    this.alpha = alpha;
    return this;
  }

  /**
   * A colour in the form that is the quickest to use.
   * @param {string} fill
   */
  parsed(fill) {
    return String(this.use(fill).pen.fillStyle);
  }

  /**
   * Fills with lines, upright or slanted.
   * @param {string} ink
   * @param {boolean} isSlanted
   * @param {number} alpha
   */
  useLines(ink, isSlanted, alpha) {
    const key = `${ink} ${isSlanted}`, pattern = this.patterns.get(key) ?? this.makeLines(ink, isSlanted);
    this.patterns.set(key, pattern);
    this.use(ink, alpha).pen.fillStyle = pattern;
    this.fill = '';
    return this;
  }

  /** @param {string} ink @param {boolean} isSlanted */
  makeLines(ink, isSlanted) {
    const thickness = Math.round((isSlanted ? 3 : 1) * this.density), size = 3 * thickness;
    const tile = /** @type {CanvasRenderingContext2D} */ (h('canvas', { width: size, height: size }).getContext('2d'));
    tile.fillStyle = ink;
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) if ((x + (isSlanted ? y : 0)) % size < thickness) tile.fillRect(x, y, 1, 1);
    }
    const pattern = /** @type {CanvasPattern} */ (this.pen.createPattern(tile.canvas, 'repeat'));
    pattern.setTransform(new DOMMatrix().scale(1 / this.density));
    return pattern;
  }

  /** @param {number} value */
  snap(value) {
    return Math.round(value * this.density) / this.density;
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) {
    const left = this.snap(x), top = this.snap(y);
    this.pen.fillRect(left, top, Math.max(this.snap(x + width) - left, 1 / this.density), this.snap(y + height) - top);
    return this;
  }

  /**
   * The inner edge of a rectangle.
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} line
   */
  outline(x, y, width, height, line) {
    this.rect(x, y, width, line).rect(x, y + height - line, width, line);
    this.rect(x, y, line, height).rect(x + width - line, y, line, height);
  }

  /** @param {number[][]} corners */
  polygon(...corners) {
    this.pen.beginPath();
    for (const [x, y] of corners) this.pen.lineTo(x, y);
    this.pen.fill();
  }

  /** A dot, drawn out to a width.
   * @param {number} x @param {number} middle @param {number} width @param {number} radius */
  dot(x, middle, width, radius) {
    this.pen.beginPath();
    this.pen.arc(x, middle, radius, Math.PI / 2, -Math.PI / 2);
    this.pen.arc(x + width, middle, radius, -Math.PI / 2, Math.PI / 2);
    this.pen.fill();
  }

  /**
   * Bars side by side.
   * @param {number[]} levels From 0 to 1.
   * @param {(i: number) => number} xOf
   * @param {number} bottom
   * @param {number} height
   */
  bars(levels, xOf, bottom, height) {
    for (let i = 0, next = 1; i < levels.length; i = next++) {
      while (levels[next] === levels[i]) next++;
      const size = Math.max(Math.min(levels[i], 1) * height, 2), left = xOf(i), right = xOf(next);
      if (levels[i] && right > left) this.rect(left, bottom - size, right - left, size);
    }
  }

  /** @param {string} text */
  widthOf(text) {
    let sum = 0;
    for (const character of text) {
      if (!widths.has(character)) widths.set(character, this.pen.measureText(character).width);
      sum += widths.get(character) ?? 0;
    }
    return sum;
  }

  /** @param {string} text @param {number} x @param {number} middle */
  text(text, x, middle) {
    this.pen.fillText(text, this.snap(x), this.snap(middle));
  }

  /**
   * Writes the first that fits, or else the start of the last.
   * @param {string[]} choices
   * @param {number} x
   * @param {number} middle
   * @param {number} room
   */
  label(choices, x, middle, room) {
    const whole = choices.find(text => this.widthOf(text) <= room);
    let start = '', left = room - this.widthOf('…');
    for (const character of whole === undefined ? choices[choices.length - 1] : '') {
      left -= this.widthOf(character);
      if (left < 0) break;
      start += character;
    }
    if (whole || start.length > 1) this.text(whole ?? `${start}…`, x, middle);
  }
}
