// QR codes for links. A "module" is one small square of the code, and the "version" sets the code's size.

import { encode } from './vendor/uqr/index.js';

/** A larger code is too fine to scan from a phone's screen. */
const MAX_VERSION = 20;
/** The longest text that fits, in bytes of UTF-8. */
export const MAX_QR_BYTES = 666;
/** The margin that scanners need, in modules. */
const QUIET_ZONE = 4;

/**
 * Returns the smallest QR code that holds a text, without its margin, as rows of modules that are true for dark.
 * @param {string} text
 * @throws {RangeError} If the text does not fit.
 */
export function encodeQR(text) {
  return encode(text, { ecc: 'M', maxVersion: MAX_VERSION, border: 0 }).data;
}

/**
 * Draws a text's QR code, black on white and with its margin. CSS sets the size.
 * @param {string} text
 * @param {string} label For a screen reader.
 */
export function qrImage(text, label) {
  const modules = encodeQR(text);
  const scale = 8;
  const canvas = document.createElement('canvas');
  canvas.width = canvas.height = (modules.length + 2 * QUIET_ZONE) * scale;
  canvas.className = 'qr';
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', label);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.fillStyle = '#fff';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = '#000';
  modules.forEach((row, y) => row.forEach((isDark, x) => {
    if (isDark) context.fillRect((x + QUIET_ZONE) * scale, (y + QUIET_ZONE) * scale, scale, scale);
  }));
  return canvas;
}
