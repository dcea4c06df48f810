// Draws structures' labels, names, health bars, speech bubbles and floating numbers, so that none covers another.

/** @import {Point} from '../sdk/driftlands.js' */

const MAX_WIDTH = 520;
const METER_HEIGHT = 13;
const DARK = '#10293a';
const PLAQUE = { font: '26px system-ui, sans-serif', width: 380, lineHeight: 31, maxLines: 3 };
const MAX_WRAPPED = 1000;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
ruler.font = PLAQUE.font;
/** @type {Map<string, {lines: string[], width: number, isCut: boolean}>} */ const wrapped = new Map();

/**
 * Breaks a structure's label into the few lines that the scene shows.
 * @param {string} text
 */
export function wrapLabel(text) {
  const known = wrapped.get(text);
  if (known) return known;
  const lines = [];
  let rest = text.trim();
  while (rest && lines.length < PLAQUE.maxLines) {
    const line = firstLineOf(rest);
    lines.push(line.trimEnd());
    rest = rest.slice(line.length).trimStart();
  }
  if (rest) lines[lines.length - 1] += '…';
  const label = { lines, width: Math.max(0, ...lines.map((line) => ruler.measureText(line).width)), isCut: rest !== '' };
  if (wrapped.size >= MAX_WRAPPED) wrapped.clear();
  wrapped.set(text, label);
  return label;
}

/**
 * As much of a text as fits on one line. It ends after a word, if it has a whole one.
 * @param {string} text
 */
function firstLineOf(text) {
  let line = '';
  for (const character of text) {
    if (character === '\n') break;
    if (line && character !== ' ' && ruler.measureText(line + character).width > PLAQUE.width) {
      return line.slice(0, line.lastIndexOf(' ') + 1) || line;
    }
    line += character;
  }
  return line;
}

/** The labels of one frame. Every method takes the middle of the label's lower edge. */
export class Labels {
  /** @type {{x: number, bottom: number, w: number, h: number}[]} */ #placed = [];

  /** @param {CanvasRenderingContext2D} ctx */
  constructor(ctx) {
    this.ctx = ctx;
  }

  /**
   * Reserves the lowest free room at or above a point, and returns its lower edge.
   * @param {Point} point
   * @param {number} w
   * @param {number} h
   */
  #place({ x, y }, w, h) {
    let bottom = y;
    const sameColumn = this.#placed.filter((other) => Math.abs(other.x - x) < (other.w + w) / 2);
    for (const other of sameColumn.sort((a, b) => b.bottom - b.h - (a.bottom - a.h))) {
      if (bottom > other.bottom - other.h && bottom - h < other.bottom) bottom = other.bottom - other.h;
    }
    this.#placed.push({ x, bottom, w, h });
    return bottom;
  }

  /** @param {string} text @param {string} font */
  #measure(text, font) {
    this.ctx.font = `${font} system-ui, sans-serif`;
    this.ctx.textAlign = 'center';
    return Math.min(this.ctx.measureText(text).width, MAX_WIDTH);
  }

  /**
   * Draws within a band, because a player's stacked accents can reach far beyond their line.
   * @param {number} x
   * @param {number} bottom
   * @param {number} h
   * @param {() => void} draw
   */
  #drawWithin(x, bottom, h, draw) {
    const band = new Path2D();
    band.rect(x - MAX_WIDTH, bottom - h, 2 * MAX_WIDTH, h);
    this.ctx.save();
    this.ctx.clip(band);
    draw();
    this.ctx.restore();
  }

  /**
   * Draws a bar where it is asked for, without looking for room.
   * @param {Point} point
   * @param {{fraction: number, color: string}} meter
   */
  meter({ x, y }, { fraction, color }) {
    this.ctx.fillStyle = `${DARK}cc`;
    this.ctx.fillRect(x - 32, y - 11, 64, 11);
    this.ctx.fillStyle = color;
    this.ctx.fillRect(x - 30, y - 9, 60 * fraction, 7);
  }

  /**
   * @param {Point} point
   * @param {string} text
   * @param {{color: string, size: number, opacity?: number, meter?: {fraction: number, color: string}}} style
   */
  text(point, text, { color, size, opacity = 1, meter }) {
    const { ctx } = this;
    const meterHeight = meter ? METER_HEIGHT : 0;
    const width = Math.max(this.#measure(text, `700 ${size}px`), 64) + 8;
    const bottom = this.#place(point, width, size * 1.25 + meterHeight);
    if (meter) this.meter({ x: point.x, y: bottom }, meter);
    const baseline = bottom - meterHeight - size * 0.28;
    this.#drawWithin(point.x, baseline + size * 0.4, size * 1.5, () => {
      Object.assign(ctx, { lineWidth: 5, strokeStyle: DARK, fillStyle: color, globalAlpha: opacity });
      ctx.strokeText(text, point.x, baseline, MAX_WIDTH);
      ctx.fillText(text, point.x, baseline, MAX_WIDTH);
    });
  }

  /**
   * Draws a structure's label, unless its place is taken. Moved up, it would seem to belong to another structure.
   * @param {Point} point
   * @param {string} text
   */
  plaque({ x, y }, text) {
    const { ctx } = this;
    const { lines, width } = wrapLabel(text);
    const [w, h] = [width + 20, lines.length * PLAQUE.lineHeight + 10];
    const overlaps = this.#placed.some((other) =>
      Math.abs(other.x - x) < (other.w + w) / 2 && y > other.bottom - other.h && y - h < other.bottom);
    if (overlaps || lines.length === 0) return;
    this.#placed.push({ x, bottom: y, w, h });
    ctx.fillStyle = `${DARK}b8`;
    ctx.beginPath();
    ctx.roundRect(x - w / 2, y - h, w, h, 10);
    ctx.fill();
    this.#drawWithin(x, y, h, () => {
      Object.assign(ctx, { font: PLAQUE.font, textAlign: 'center', fillStyle: '#fff7d6' });
      lines.forEach((line, i) => ctx.fillText(line, x, y - h + (i + 1) * PLAQUE.lineHeight - 2));
    });
  }

  /** @param {Point} point @param {string} text */
  bubble(point, text) {
    const { ctx } = this;
    const width = this.#measure(text, '26px') + 28;
    const bottom = this.#place(point, width, 50);
    ctx.fillStyle = '#fffaf0';
    ctx.beginPath();
    ctx.roundRect(point.x - width / 2, bottom - 48, width, 44, 14);
    ctx.fill();
    ctx.fillStyle = '#2c3a42';
    this.#drawWithin(point.x, bottom - 4, 44, () => ctx.fillText(text, point.x, bottom - 17, MAX_WIDTH));
  }
}
