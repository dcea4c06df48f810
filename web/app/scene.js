// Draws the world on the main canvas, with a camera that follows the player.

import { distance } from '../sdk/driftlands.js';
import { prefersReducedMotion } from './device.js';
import { byId } from './dom.js';
import { Effects } from './effects.js';
import { Labels } from './labels.js';
import { structurePicture } from './shapes/art.js';
import { box, covers, oval, paint } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { Sprites } from './sprites.js';
import { drawFootpaths, drawGround, drawPiers, drawSea, drawShallows, HOME_LOOK, stroke } from './terrain.js';
import { downedFriends, SPAWN_POINT } from './world.js';

/** @import {Point, TileMap} from '../sdk/driftlands.js' */
/** @import {Preview} from './builder.js' */
/** @import {VisibleLand} from './land-animation.js' */
/** @import {LocalPlayer} from './player.js' */
/** @import {Sprite} from './sprites.js' */
/** @import {View} from './terrain.js' */
/** @import {Thing} from './world.js' */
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

/** Where to look around a press that has hit nothing, nearest first, because a finger is wider than a blade of grass. */
const NEAR_MISSES = [15, 30].flatMap((radius) => Array.from({ length: 8 }, (_, i) =>
  ({ x: radius * Math.cos((i * Math.PI) / 4), y: radius * Math.sin((i * Math.PI) / 4) })));
const MAX_OVERHANG = 200; // how far any shape extends beyond its sprite's point and size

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
  /**
   * The sprites of the last frame, from back to front.
   * @type {Sprite[]}
   */
  #drawn = [];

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
   * The thing that the last frame shows at a point, or else very near it.
   * @param {Point} point
   * @param {(thing: Thing) => boolean} isWanted Other things still hide what is behind them, unless they are floors.
   */
  pick(point, isWanted) {
    const ctx = this.#ctx;
    const nearby = this.#drawn
      .filter(({ x, y, size = 0 }) => Math.max(Math.abs(point.x - x), Math.abs(point.y - y)) < size + MAX_OVERHANG)
      .flatMap(({ x, y, hit }) => (hit && (!hit.isFlat || isWanted(hit.thing)) ? [{ x, y, ...hit }] : []));
    /** @param {Point} offset */
    const thingAt = (offset) => nearby.findLast(({ x, y, shape, facing = 1 }) =>
      covers(ctx, shape, (point.x + offset.x - x) * facing, point.y + offset.y - y))?.thing;
    ctx.resetTransform();
    const exact = thingAt({ x: 0, y: 0 });
    return (exact ? [exact] : NEAR_MISSES.map(thingAt)).find((thing) => thing && isWanted(thing));
  }

  /**
   * Draws from back to front: terrain, floors, the target's marker, other sprites, the build preview, arrows and labels.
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
    for (const structure of Object.values(this.player.game.tables.structures)) this.#drawOutline(structure);
    const sprites = this.#sprites
      .list(frame.now, frame.drain, this.player.movement.displayPosition, frame.lands)
      .filter(({ x, y, size = 0 }) => x < view.right && y < view.bottom && x + size > view.left && y + size > view.top);
    this.#drawn = [...sprites].sort((a, b) => (a.depth ?? a.y) - (b.depth ?? b.y));
    const firstStanding = this.#drawn.findIndex(({ hit }) => !hit?.isFlat);
    for (const [i, sprite] of this.#drawn.entries()) {
      if (i === firstStanding) this.#drawTargetMarker(frame);
      this.#drawAt(sprite, sprite.draw);
    }
    if (frame.preview) this.#drawPreview(frame.preview);
    if (frame.arrowTarget) this.#drawArrow(frame.arrowTarget, '#ffd166', frame.now);
    for (const friend of downedFriends(this.player.game)) this.#drawArrow(friend, '#ff6b5e', frame.now);
    const labels = new Labels(ctx);
    const { position } = this.player.movement;
    const plaques = sprites.flatMap(({ plaque }) => plaque ?? []).sort((a, b) => distance(position, a) - distance(position, b));
    for (const plaque of plaques) labels.plaque(plaque, plaque.text);
    for (const sprite of sprites) sprite.drawLabel?.(labels);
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
    const waveTime = prefersReducedMotion() ? 0 : now;
    drawSea(ctx, view, waveTime);
    for (const { land, look, offset, opacity } of islands) {
      this.#drawAt(offset, () => {
        ctx.globalAlpha = opacity;
        drawShallows(ctx, land, waveTime);
        drawGround(ctx, land, look, relativeTo(view, offset));
      });
    }
    drawFootpaths(ctx, content);
    drawPiers(ctx, content.home, view);
    this.#drawAt(SPAWN_POINT, () => paint(ctx, SPAWN_STONE, '#d9cfb4'));
  }

  /**
   * Marks what the action key would act on, or else the end of the route.
   * @param {Frame} frame
   */
  #drawTargetMarker({ preview }) {
    const ctx = this.#ctx;
    const { game, route } = this.player;
    const target = preview ? undefined : this.player.target;
    const goal = route.at(-1);
    if (target?.kind === 'structure') {
      const { x, y, w, h } = game.tables.structures[target.id];
      stroke(ctx, new Path2D(box(x * 100, y * 100, w * 100, h * 100, 14)), '#fff7d6', 5);
    } else if (target) {
      const color = target.kind === 'enemy' ? '#ff6b5e' : '#fff7d6';
      stroke(ctx, new Path2D(oval(target.x, target.y + 8, 56, 24)), color, 5);
    } else if (goal) {
      stroke(ctx, new Path2D(oval(goal.x, goal.y, 24, 12)), '#fff7d6', 5);
    }
  }

  /**
   * Draws an arrow beside the player, unless its goal is near.
   * @param {Point} goal
   * @param {string} color
   * @param {number} now
   */
  #drawArrow(goal, color, now) {
    const ctx = this.#ctx;
    const from = this.player.movement.displayPosition;
    if (distance(goal, from) < 250) return;
    this.#drawAt(from, () => {
      ctx.rotate(Math.atan2(goal.y - from.y, goal.x - from.x));
      ctx.translate(150 + (prefersReducedMotion() ? 0 : Math.sin(now / 200) * 10), 0);
      const arrow = new Path2D('M0-24L26 0 0 24');
      stroke(ctx, arrow, '#10293a', 20);
      stroke(ctx, arrow, color, 12);
    });
  }

  /**
   * Draws the border of the ground that a structure affects, if its kind has one.
   * @param {{x: number, y: number, w: number, h: number, structureId?: string}} structure
   */
  #drawOutline({ x, y, w, h, structureId = '' }) {
    const tiles = this.player.game.content.structures[structureId]?.outline;
    if (!tiles) return;
    const border = box((x - tiles) * 100, (y - tiles) * 100, (w + 2 * tiles) * 100, (h + 2 * tiles) * 100, 20);
    this.#ctx.setLineDash([26, 24]);
    stroke(this.#ctx, new Path2D(border), '#fff7d6aa', 6);
    this.#ctx.setLineDash([]);
  }

  /** @param {Preview} preview */
  #drawPreview(preview) {
    const { x, y, w, h, structureId, problem } = preview;
    const ctx = this.#ctx;
    this.#drawOutline(preview);
    const canPlace = structureId && !problem;
    this.#drawAt({ x: x * 100, y: y * 100 }, () => {
      ctx.globalAlpha = 0.65;
      if (structureId) {
        const kind = this.player.game.content.structures[structureId];
        paint(ctx, structurePicture(kind, w, h) ?? structureShape(kind.look.shape, w, h), kind.look.color);
      }
      ctx.fillStyle = canPlace ? '#ffffff55' : '#ff3b3099';
      ctx.fillRect(0, 0, w * 100, h * 100);
      ctx.globalAlpha = 1;
      stroke(ctx, new Path2D(`M0 0h${w * 100}v${h * 100}H0z`), canPlace ? '#fff' : '#c4302b', 5);
    });
  }
}
