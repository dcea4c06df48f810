// The camera, and the order in which a frame is drawn.

import { distance } from '../sdk/driftlands.js';
import { byId } from './dom.js';
import { Effects } from './effects.js';
import { Figures } from './figures.js';
import { oval, paint } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { drawGround, drawPiers, drawSea, drawShallows, drawTracks, HOME, stroke } from './terrain.js';
import { DEPOSIT } from './world.js';

/** @import {Point, TileMap} from '../sdk/driftlands.js' */
/** @import {Ghost} from './builder.js' */
/** @import {Drifter} from './drift.js' */
/** @import {Hero} from './hero.js' */
/** @import {View} from './terrain.js' */
/** @typedef {{now: number, drain: number, drifters: Drifter[], ghost?: Ghost, signpost?: Point}} Frame */

/** @type {import('./shapes/paint.js').Shape} The spot where people wash ashore. */
const HEARTH = [
  [oval(0, 0, 78, 66), 'dark'], [oval(0, -3, 72, 60), 'base'],
  ['M0-52l12 38 48 11-48 11L0 46l-12-38-48-11 48-11z', 'light'], [oval(0, -3, 9, 8), 'dark'],
];

/** @param {View} view @param {Point} by @returns {View} */
const moved = (view, by) => ({ left: view.left - by.x, right: view.right - by.x, top: view.top - by.y, bottom: view.bottom - by.y });

/** @param {View} view @param {TileMap} map */
const shows = (view, map) =>
  (map.x - 1) * 100 < view.right && (map.y - 1) * 100 < view.bottom && (map.x + map.tiles[0].length + 1) * 100 > view.left && (map.y + map.tiles.length + 1) * 100 > view.top;

export class Scene {
  #canvas = /** @type {HTMLCanvasElement} */ (byId('scene'));
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d', { alpha: false }));
  #figures;

  /** @param {Hero} hero */
  constructor(hero) {
    this.hero = hero;
    this.#figures = new Figures(this.#pen, hero.game, new Effects(hero.game));
  }

  /** CSS pixels to a unit: about fourteen tiles fit the shorter side, fewer on a phone. */
  get #zoom() {
    return Math.max(Math.min(innerWidth, innerHeight) / 1400, 0.46);
  }

  /** @param {Point} pixel @returns {Point} */
  toWorld({ x, y }) {
    const centre = this.hero.walker.shown;
    return { x: centre.x + (x - innerWidth / 2) / this.#zoom, y: centre.y + (y - innerHeight / 2) / this.#zoom };
  }

  /** @param {Frame} frame */
  draw(frame) {
    const [canvas, pen, density] = [this.#canvas, this.#pen, Math.min(devicePixelRatio, 2)];
    const [width, height] = [Math.round(innerWidth * density), Math.round(innerHeight * density)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const [from, to, scale] = [this.toWorld({ x: 0, y: 0 }), this.toWorld({ x: innerWidth, y: innerHeight }), this.#zoom * density];
    const view = { left: from.x - 150, top: from.y - 150, right: to.x + 150, bottom: to.y + 150 };
    pen.setTransform(scale, 0, 0, scale, -from.x * scale, -from.y * scale);
    pen.lineCap = pen.lineJoin = 'round';

    this.#drawTerrain(view, frame);
    this.#drawMarks(frame);
    const figures = this.#figures
      .list(frame.now, frame.drain, this.hero.walker.shown, frame.drifters)
      .filter((f) => f.x < view.right && f.y < view.bottom && f.x + (f.size ?? 0) > view.left && f.y + (f.size ?? 0) > view.top)
      .sort((a, b) => (a.depth ?? a.y) - (b.depth ?? b.y));
    for (const figure of figures) this.#at(figure, figure.draw);
    if (frame.ghost) this.#drawGhost(frame.ghost);
    for (const figure of figures) if (figure.label) this.#at(figure, figure.label);
  }

  /** @param {Point} place @param {() => void} draw */
  #at(place, draw) {
    this.#pen.save();
    this.#pen.translate(place.x, place.y);
    draw();
    this.#pen.restore();
  }

  /** @param {View} view @param {Frame} frame */
  #drawTerrain(view, { now, drifters }) {
    const [pen, { home, lands }] = [this.#pen, this.hero.game.content];
    const islands = [
      { map: /** @type {TileMap} */ (home), look: HOME, shift: { x: 0, y: 0 }, opacity: 1 },
      ...drifters.map(({ land, shift, opacity }) => ({ map: land, look: lands[land.templateId].look, shift, opacity })),
    ].filter(({ map, shift }) => shows(moved(view, shift), map));
    drawSea(pen, view, now);
    for (const { map, look, shift, opacity } of islands) {
      this.#at(shift, () => {
        pen.globalAlpha = opacity;
        drawShallows(pen, map, now);
        drawGround(pen, map, look, moved(view, shift));
      });
    }
    drawTracks(pen, this.hero.game.content);
    drawPiers(pen, home, view);
    this.#at(DEPOSIT, () => paint(pen, HEARTH, '#d9cfb4'));
  }

  /** What the player is about to do, or might. @param {Frame} frame */
  #drawMarks({ now, signpost }) {
    const [pen, { target, route, walker }] = [this.#pen, this.hero];
    const goal = route.at(-1);
    if (target && target.kind !== 'structure') stroke(pen, new Path2D(oval(target.x, target.y + 8, 56, 24)), target.kind === 'enemy' ? '#ff6b5e' : '#fff7d6', 5);
    else if (goal) stroke(pen, new Path2D(oval(goal.x, goal.y, 24, 12)), '#fff7d6', 5);
    if (!signpost || distance(signpost, walker.shown) < 250) return;
    this.#at(walker.shown, () => {
      pen.rotate(Math.atan2(signpost.y - walker.shown.y, signpost.x - walker.shown.x));
      pen.translate(150 + Math.sin(now / 200) * 10, 0);
      const arrow = new Path2D('M0-24L26 0 0 24');
      stroke(pen, arrow, '#10293a', 20);
      stroke(pen, arrow, '#ffd166', 12);
    });
  }

  /** @param {Ghost} ghost */
  #drawGhost({ x, y, w, h, structureId, fits }) {
    const pen = this.#pen;
    this.#at({ x: x * 100, y: y * 100 }, () => {
      pen.globalAlpha = 0.65;
      if (structureId) {
        const { look } = this.hero.game.content.structures[structureId];
        paint(pen, structureShape(look.shape, w, h), look.color);
      }
      pen.fillStyle = fits ? '#ffffff55' : '#ff3b3099';
      pen.fillRect(0, 0, w * 100, h * 100);
      pen.globalAlpha = 1;
      stroke(pen, new Path2D(`M0 0h${w * 100}v${h * 100}H0z`), fits ? '#fff' : '#c4302b', 5);
    });
  }
}
