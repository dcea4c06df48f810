// The shapes of structures. Each fills a footprint of w by h units, whose top left corner is the origin.

import { BLACK, box, oval, SHADOW, shapeOr, WOOD } from './paint.js';

/** @import {Shape} from './paint.js' */

/**
 * Repeats a path at even intervals along a length, at most 200 times.
 * @param {number} length
 * @param {number} interval
 * @param {(offset: number) => string} path
 */
const repeat = (length, interval, path) =>
  Array.from({ length: Math.min(Math.floor(length / interval), 200) }, (_, i) => path(i * interval)).join('');

/** @type {Record<string, (w: number, h: number) => Shape>} */
const STRUCTURES = {
  wall: (w, h) => [
    [box(0, 20, w, h - 20, 0), 'dark'],
    [repeat(w, 25, (x) => box(x + 11, h - 36, 3, 36, 0)), SHADOW],
    [box(0, -28, w, h - 8, 0), 'base'],
    [box(8, -20, w - 16, h - 24), '#ffffff1c'],
  ],
  floor: (w, h) => [
    [box(0, 0, w, h, 0), 'base'],
    [repeat(h, 25, (y) => box(0, y + 23, w, 2, 0)), 'dark'],
  ],
  chest: (w, h) => [
    [oval(w / 2, h - 14, w / 2 - 2, 13), SHADOW],
    [box(10, h * 0.35, w - 20, h * 0.65 - 12, 6), 'dark'],
    [box(7, 4, w - 14, h * 0.45, 14), 'base'],
    [box(20, 4, 9, h - 16) + box(w - 29, 4, 9, h - 16), '#4d4a52'],
    [box(w / 2 - 8, h * 0.45 - 6, 16, 20), '#ffd166'],
  ],
  crate: (w, h) => [
    [oval(w / 2, h - 13, w / 2 - 3, 12), SHADOW],
    [box(12, 0, w - 24, 30), 'light'],
    [box(12, 9, w - 24, 2, 0) + box(12, 18, w - 24, 2, 0), SHADOW],
    [box(12, 26, w - 24, h - 38), 'base'],
    [box(22, 36, w - 44, h - 58, 0), 'dark'],
    [`M22 ${h - 22}v-9L${w - 33} 36H${w - 22}v9L33 ${h - 22}z`, 'base'],
    [[17, w - 17].flatMap((x) => [oval(x, 31, 2), oval(x, h - 17, 2)]).join(''), '#4d4a52'],
  ],
  bench: (w, h) => [
    [oval(w / 2, h - 10, w / 2 - 2, 12), SHADOW],
    [box(14, h - 50, 13, 42) + box(w - 27, h - 50, 13, 42), WOOD],
    [box(4, 10, w - 8, h - 44, 6), 'dark'],
    [box(4, 0, w - 8, h - 46, 6), 'base'],
    [box(20, 26, 44, 7), WOOD],
    [box(54, 14, 14, 30), '#77808c'],
    [`M${w - 22} ${h - 84}v24h-44z`, '#dfe4ea'],
  ],
  fire: (w, h) => [
    [oval(w / 2, h / 2 + 14, 48, 34), '#ffb34733'],
    [oval(w / 2, h / 2 + 16, 36, 22), '#7d838c'],
    [oval(w / 2, h / 2 + 14, 26, 14), '#3a302c'],
    [`M${w / 2} ${h / 2 + 22}c-32 0-26-32-12-44 0 8 3 10 6 11 0-13 5-22 13-29 0 18 17 22 17 42 0 12-10 20-24 20z`, 'base'],
    [oval(w / 2, h / 2 + 8, 10, 13), '#ffe08a'],
  ],
  furnace: (w, h) => [
    [oval(w / 2, h - 14, w / 2, 18), SHADOW],
    [box(w / 2 - 22, -34, 44, 70), 'dark'],
    [oval(w / 2, -32, 17, 6), BLACK],
    [`M8 ${h - 12}V${h / 2}Q8 10 ${w / 2} 10T${w - 8} ${h / 2}V${h - 12}z`, 'base'],
    [repeat(h / 2, 26, (y) => box(8, h / 2 + y - 6, w - 16, 3, 0)), 'dark'],
    [box(w / 2 - 34, h - 82, 68, 70, 24), BLACK],
    [oval(w / 2, h - 34, 23, 17), '#ff9a3d'],
    [oval(w / 2, h - 30, 12, 9), '#ffe08a'],
  ],
  anvil: (w, h) => [
    [oval(w / 2, h - 14, 40, 12), SHADOW],
    [box(24, h - 42, w - 48, 30, 6), WOOD],
    [`M30 ${h - 40}l10-22h20l10 22z`, 'dark'],
    [`M4 ${h - 84}h86v24H34q-22-4-30-24z`, 'base'],
    [box(10, h - 84, 80, 7), 'light'],
  ],
  beacon: (w, h) => [
    [oval(w / 2, h - 24, w / 2 - 6, 26), SHADOW],
    [box(14, h - 70, w - 28, 56, 10), '#8d4434'],
    [`M${w / 2 - 52} ${h - 44}L${w / 2 - 28} 0h56L${w / 2 + 52} ${h - 44}z`, '#b5533c'],
    [box(w / 2 - 42, -12, 84, 16), '#e08b4f'],
    [oval(w / 2, -52, 62), '#ffffff30'],
    [`M${w / 2} -12l-24-38 24-46 24 46z`, 'base'],
    [`M${w / 2} -12l-24-38 24-46z`, 'light'],
  ],
  relic: (w, h) => [
    [box(2, 22, w - 4, h - 24, 8), 'dark'],
    [box(2, -8, w - 4, h - 22, 8), 'base'],
    [`M${w - 34} -8l-8 20 12 10-6 18 12-20-12-10 8-18z`, 'dark'],
    [`M${w / 2} ${h / 2 - 42}l17 22-17 22-17-22z`, 'light'],
    [oval(w / 2, h / 2 - 20, 5), 'dark'],
    [oval(16, h - 34, 15, 9) + oval(10, h - 20, 9, 12), '#5f9455'],
  ],
};

/** @type {Map<string, Shape>} */
const shapeCache = new Map();

/**
 * @param {string} name
 * @param {number} w In tiles.
 * @param {number} h In tiles.
 */
export function structureShape(name, w, h) {
  const key = `${name} ${w} ${h}`;
  const shape = shapeCache.get(key) ?? shapeOr(STRUCTURES, name, STRUCTURES.wall)(w * 100, h * 100);
  shapeCache.set(key, shape);
  return shape;
}
