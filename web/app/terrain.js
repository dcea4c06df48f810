// The sea, the islands and the piers.

import { tileAt } from '../sdk/driftlands.js';
import { turned } from './drift.js';
import { tone } from './shapes/paint.js';

/** @import {Content, Look, TileMap} from '../sdk/driftlands.js' */
/** @typedef {{left: number, top: number, right: number, bottom: number}} View In units. */

export const SEA = '#2589b3';
/** @type {Look} */
export const HOME = { shape: 'grass', color: '#84c063' };

/** The same number from 0 to 1 for a tile, every time. @param {number} x @param {number} y */
export function noise(x, y) {
  const h = Math.imul(x, 374761393) + Math.imul(y, 668265263);
  return (Math.imul(h ^ (h >>> 13), 1274126177) >>> 0) / 2 ** 32;
}

/** @param {View} view @returns {Generator<[number, number]>} */
function* tilesIn(view) {
  for (let y = Math.floor(view.top / 100); y <= view.bottom / 100; y++) for (let x = Math.floor(view.left / 100); x <= view.right / 100; x++) yield [x, y];
}

/** @type {WeakMap<TileMap, Path2D>} */
const coasts = new WeakMap();

/** The outline of a map's ground, with its corners rounded. @param {TileMap} map */
export function coastOf(map) {
  const known = coasts.get(map);
  if (known) return known;
  /** @param {number} x @param {number} y */ const dry = (x, y) => !'~='.includes(tileAt(map, x, y));
  /** @type {Map<string, number[][]>} The shore's edges, clockwise, by the corner where they start. */
  const edges = new Map();
  /** @param {number[]} from @param {number[]} to */ const add = (from, to) => edges.set(`${from}`, [...(edges.get(`${from}`) ?? []), to]);
  for (const [x, y] of tilesIn({ left: map.x * 100, top: map.y * 100, right: (map.x + map.tiles[0].length) * 100, bottom: (map.y + map.tiles.length) * 100 })) {
    if (!dry(x, y)) continue;
    if (!dry(x, y - 1)) add([x, y], [x + 1, y]);
    if (!dry(x + 1, y)) add([x + 1, y], [x + 1, y + 1]);
    if (!dry(x, y + 1)) add([x + 1, y + 1], [x, y + 1]);
    if (!dry(x - 1, y)) add([x, y + 1], [x, y]);
  }
  const coast = new Path2D();
  for (const ends of edges.values()) {
    const loop = [];
    for (let corner = ends.pop(); corner; corner = edges.get(`${corner}`)?.pop()) loop.push(corner);
    for (const [i, [x, y]] of loop.entries()) {
      const [before, after] = [loop[(i || loop.length) - 1], loop[(i + 1) % loop.length]];
      if (i === 0) coast.moveTo((before[0] + x) * 50, (before[1] + y) * 50);
      if (before[0] !== after[0] && before[1] !== after[1]) {
        coast.lineTo((before[0] + x) * 50, (before[1] + y) * 50);
        coast.quadraticCurveTo(x * 100, y * 100, (after[0] + x) * 50, (after[1] + y) * 50);
      }
    }
    coast.closePath();
  }
  coasts.set(map, coast);
  return coast;
}

/** @param {CanvasRenderingContext2D} pen @param {Path2D} path @param {string} color @param {number} width */
export function stroke(pen, path, color, width) {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke(path);
}

/** @param {CanvasRenderingContext2D} pen @param {View} view @param {number} now */
export function drawSea(pen, view, now) {
  pen.fillStyle = SEA;
  pen.fillRect(view.left, view.top, view.right - view.left, view.bottom - view.top);
  const waves = new Path2D();
  for (const [x, y] of tilesIn(view)) {
    const luck = noise(x, y);
    const swell = Math.sin(now / 1100 + luck * 300);
    if (luck > 0.2 || swell < -0.6) continue;
    const half = 12 * (swell + 0.6);
    const [midX, midY] = [x * 100 + luck * 400 + Math.cos(now / 1100 + luck * 300) * -12, y * 100 + noise(y, x) * 100];
    waves.moveTo(midX - half, midY);
    waves.quadraticCurveTo(midX, midY + half / 2, midX + half, midY);
  }
  stroke(pen, waves, '#6fc0dc', 5);
}

/** @param {CanvasRenderingContext2D} pen @param {TileMap} map @param {number} now */
export function drawShallows(pen, map, now) {
  stroke(pen, coastOf(map), '#3aa5c4', 190);
  stroke(pen, coastOf(map), '#d6f3f5', 62 + 12 * Math.sin(now / 900));
}

/** @param {CanvasRenderingContext2D} pen @param {TileMap} map @param {Look} look @param {View} view In the map's own place. */
export function drawGround(pen, map, look, view) {
  pen.fillStyle = look.color;
  pen.fill(coastOf(map));
  stroke(pen, coastOf(map), look.shape === 'grass' ? '#f0dca8' : tone(look.color, look.shape === 'rock' ? -0.25 : 0.35), 44);

  const [patches, marks, petals] = [new Path2D(), new Path2D(), new Path2D()];
  for (const [x, y] of tilesIn(view)) {
    const luck = noise(x, y);
    if (luck > 0.42 || [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]].some(([dx, dy]) => '~='.includes(tileAt(map, x + dx, y + dy)))) continue;
    const [atX, atY] = [x * 100 + 20 + noise(y, x) * 60, y * 100 + 20 + noise(x + 7, y) * 60];
    if (luck < 0.1) {
      patches.moveTo(atX + 45 + luck * 300, atY);
      patches.ellipse(atX, atY, 45 + luck * 300, 26 + luck * 150, 0, 0, 7);
    } else if (luck < 0.15) {
      petals.roundRect(atX, atY, 9, 9, 4.5);
      petals.roundRect(atX + 17, atY + 9, 7, 7, 3.5);
    } else if (look.shape === 'grass') {
      for (const lean of [-1, 0, 1]) {
        marks.moveTo(atX + lean * 6, atY);
        marks.lineTo(atX + lean * 11, atY - 14 + Math.abs(lean) * 4);
      }
    } else {
      marks.moveTo(atX - 14, atY);
      marks.quadraticCurveTo(atX, atY - (look.shape === 'sand' ? 8 : -5), atX + 14, atY - 2);
    }
  }
  pen.fillStyle = tone(look.color, -0.05);
  pen.fill(patches);
  stroke(pen, marks, tone(look.color, -0.15), 4);
  pen.fillStyle = tone(look.color, look.shape === 'grass' ? 0.8 : 0.25);
  pen.fill(petals);
}

/** Worn tracks from the middle of home to each pier that is in use. @param {CanvasRenderingContext2D} pen @param {Content} content */
export function drawTracks(pen, { home, tide }) {
  const tracks = new Path2D();
  for (const pier of home.piers.slice(0, tide.socketCount)) {
    const back = turned({ x: -1, y: 0 }, pier.rotation);
    let { x, y } = pier;
    do [x, y] = [x + back.x, y + back.y];
    while (tileAt(home, x, y) === '=');
    tracks.moveTo(50, 50);
    for (let along = 1; along <= 8; along++) {
      const bend = along % 2 ? 45 : -45;
      tracks.quadraticCurveTo(50 + x * 12.5 * (along - 0.5) + back.y * bend, 50 + y * 12.5 * (along - 0.5) + back.x * bend, 50 + x * 12.5 * along, 50 + y * 12.5 * along);
    }
  }
  stroke(pen, tracks, '#f0dca82e', 104);
  stroke(pen, tracks, '#f0dca899', 68);
}

/** @param {CanvasRenderingContext2D} pen @param {TileMap} home @param {View} view */
export function drawPiers(pen, home, view) {
  const [deck, seams, posts] = [new Path2D(), new Path2D(), new Path2D()];
  /** @param {number} x @param {number} y */ const planks = (x, y) => tileAt(home, x, y) === '=';
  for (const [x, y] of tilesIn(view)) {
    if (!planks(x, y)) continue;
    deck.rect(x * 100, y * 100, 100, 100);
    const lengthwise = Math.abs(x) > Math.abs(y);
    for (const at of [0, 33, 66]) {
      if (lengthwise) seams.rect(x * 100 + at, y * 100, 4, 100);
      else seams.rect(x * 100, y * 100 + at, 100, 4);
    }
    for (const side of [-1, 1]) {
      if ((lengthwise ? x : y) % 2 || planks(x + (lengthwise ? 0 : side), y + (lengthwise ? side : 0))) continue;
      posts.roundRect(x * 100 + 38 + (lengthwise ? 0 : side * 48), y * 100 + 32 + (lengthwise ? side * 48 : 0), 24, 32, 10);
    }
  }
  for (const [path, color] of /** @type {const} */ ([[deck, '#c4955f'], [seams, '#9c7045'], [posts, '#6f4b2e']])) {
    pen.fillStyle = color;
    pen.fill(path);
  }
}
