// Draws the world on the main canvas, with a camera that follows the player.

import { distance } from '../sdk/driftlands.js';
import { byId } from './dom.js';
import { Effects } from './effects.js';
import { oval, paint } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { Sprites } from './sprites.js';
import { drawFootpaths, drawGround, drawPiers, drawSea, drawShallows, HOME_LOOK, stroke } from './terrain.js';
import { SPAWN_POINT } from './world.js';

/** @import {Point, TileMap} from '../sdk/driftlands.js' */
/** @import {Preview} from './builder.js' */
/** @import {VisibleLand} from './land-animation.js' */
/** @import {LocalPlayer} from './player.js' */
/** @import {View} from './terrain.js' */
/** @typedef {{now: number, drain: number, lands: VisibleLand[], preview?: Preview, arrowTarget?: Point}} Frame */

/**
 * The stone that marks where players wash ashore.
 * @type {import('./shapes/paint.js').Shape}
 */
const SPAWN_STONE = [
  [oval(0, 0, 78, 66), 'dark'],
  [oval(0, -3, 72, 60), 'base'],
  ['M0-52l12 38 48 11-48 11L0 46l-12-38-48-11 48-11z', 'light'],
  [oval(0, -3, 9, 8), 'dark'],
];

/** @param {View} view @param {Point} origin @returns {View} */
const relativeTo = (view, { x, y }) =>
  ({ left: view.left - x, right: view.right - x, top: view.top - y, bottom: view.bottom - y });

/** @param {TileMap} map @param {View} view */
const isInView = (map, view) =>
  (map.x - 1) * 100 < view.right
  && (map.y - 1) * 100 < view.bottom
  && (map.x + map.tiles[0].length + 1) * 100 > view.left
  && (map.y + map.tiles.length + 1) * 100 > view.top;

export class Scene {
  #canvas = /** @type {HTMLCanvasElement} */ (byId('scene'));
  #ctx = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d', { alpha: false }));
  #sprites;

  /** @param {LocalPlayer} player */
  constructor(player) {
    this.player = player;
    this.#sprites = new Sprites(this.#ctx, player.game, new Effects(player.game));
  }

  /** CSS pixels per world unit. About fourteen tiles fit the window's shorter side, and fewer on a phone. */
  get #zoom() {
    return Math.max(Math.min(innerWidth, innerHeight) / 1400, 0.46);
  }

  /** @param {Point} pixel @returns {Point} */
  toWorld({ x, y }) {
    const centre = this.player.movement.displayPosition;
    return { x: centre.x + (x - innerWidth / 2) / this.#zoom, y: centre.y + (y - innerHeight / 2) / this.#zoom };
  }

  /**
   * Draws from back to front: terrain, markers, sprites, the build preview, and labels.
   * @param {Frame} frame
   */
  draw(frame) {
    const canvas = this.#canvas;
    const ctx = this.#ctx;
    const pixelRatio = Math.min(devicePixelRatio, 2);
    const width = Math.round(innerWidth * pixelRatio);
    const height = Math.round(innerHeight * pixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const from = this.toWorld({ x: 0, y: 0 });
    const to = this.toWorld({ x: innerWidth, y: innerHeight });
    const view = { left: from.x - 150, top: from.y - 150, right: to.x + 150, bottom: to.y + 150 };
    const scale = this.#zoom * pixelRatio;
    ctx.setTransform(scale, 0, 0, scale, -from.x * scale, -from.y * scale);
    ctx.lineJoin = 'round';
    ctx.lineCap = 'round';

    this.#drawTerrain(view, frame);
    this.#drawMarkers(frame);
    const sprites = this.#sprites
      .list(frame.now, frame.drain, this.player.movement.displayPosition, frame.lands)
      .filter(({ x, y, size = 0 }) => x < view.right && y < view.bottom && x + size > view.left && y + size > view.top)
      .sort((a, b) => (a.depth ?? a.y) - (b.depth ?? b.y));
    for (const sprite of sprites) this.#drawAt(sprite, sprite.draw);
    if (frame.preview) this.#drawPreview(frame.preview);
    for (const sprite of sprites) {
      if (sprite.drawLabel) this.#drawAt(sprite, sprite.drawLabel);
    }
  }

  /** @param {Point} origin @param {() => void} draw */
  #drawAt(origin, draw) {
    this.#ctx.save();
    this.#ctx.translate(origin.x, origin.y);
    draw();
    this.#ctx.restore();
  }

  /** @param {View} view @param {Frame} frame */
  #drawTerrain(view, { now, lands }) {
    const ctx = this.#ctx;
    const { content } = this.player.game;
    const islands = [
      { land: /** @type {TileMap} */ (content.home), look: HOME_LOOK, offset: { x: 0, y: 0 }, opacity: 1 },
      ...lands.map((visible) => ({ ...visible, look: content.lands[visible.land.templateId].look })),
    ].filter(({ land, offset }) => isInView(land, relativeTo(view, offset)));
    drawSea(ctx, view, now);
    for (const { land, look, offset, opacity } of islands) {
      this.#drawAt(offset, () => {
        ctx.globalAlpha = opacity;
        drawShallows(ctx, land, now);
        drawGround(ctx, land, look, relativeTo(view, offset));
      });
    }
    drawFootpaths(ctx, content);
    drawPiers(ctx, content.home, view);
    this.#drawAt(SPAWN_POINT, () => paint(ctx, SPAWN_STONE, '#d9cfb4'));
  }

  /**
   * Draws a ring around the target or the end of the route, and the hint's arrow.
   * @param {Frame} frame
   */
  #drawMarkers({ now, arrowTarget }) {
    const ctx = this.#ctx;
    const { target, route, movement } = this.player;
    const goal = route.at(-1);
    if (target && target.kind !== 'structure') {
      const color = target.kind === 'enemy' ? '#ff6b5e' : '#fff7d6';
      stroke(ctx, new Path2D(oval(target.x, target.y + 8, 56, 24)), color, 5);
    } else if (goal) {
      stroke(ctx, new Path2D(oval(goal.x, goal.y, 24, 12)), '#fff7d6', 5);
    }
    const from = movement.displayPosition;
    if (!arrowTarget || distance(arrowTarget, from) < 250) return;
    this.#drawAt(from, () => {
      ctx.rotate(Math.atan2(arrowTarget.y - from.y, arrowTarget.x - from.x));
      ctx.translate(150 + Math.sin(now / 200) * 10, 0);
      const arrow = new Path2D('M0-24L26 0 0 24');
      stroke(ctx, arrow, '#10293a', 20);
      stroke(ctx, arrow, '#ffd166', 12);
    });
  }

  /** @param {Preview} preview */
  #drawPreview({ x, y, w, h, structureId, canPlace }) {
    const ctx = this.#ctx;
    this.#drawAt({ x: x * 100, y: y * 100 }, () => {
      ctx.globalAlpha = 0.65;
      if (structureId) {
        const { look } = this.player.game.content.structures[structureId];
        paint(ctx, structureShape(look.shape, w, h), look.color);
      }
      ctx.fillStyle = canPlace ? '#ffffff55' : '#ff3b3099';
      ctx.fillRect(0, 0, w * 100, h * 100);
      ctx.globalAlpha = 1;
      stroke(ctx, new Path2D(`M0 0h${w * 100}v${h * 100}H0z`), canPlace ? '#fff' : '#c4302b', 5);
    });
  }
}
