// Draws names, health bars, speech bubbles and floating numbers, and moves each up until it covers no other.

/** @import {Point} from '../sdk/driftlands.js' */

const MAX_WIDTH = 520;
const METER_HEIGHT = 13;
const DARK = '#10293a';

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
