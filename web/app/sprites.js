// The sprites of a frame: structures, resource nodes, enemies and players, with their labels.

import { distance } from '../sdk/driftlands.js';
import { prefersReducedMotion } from './device.js';
import { FLOAT_MS } from './effects.js';
import { imageOf, itemPicture, standingPicture, structurePicture } from './shapes/art.js';
import { itemShape } from './shapes/items.js';
import { ENEMIES, FOOT, FOOT_SHADOW, NODES, PLAYER } from './shapes/nature.js';
import { oval, paint, shapeOr } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { isFloor, itemOf, playerColor, playerName, structureLook } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {Effects} from './effects.js' */
/** @import {Labels} from './labels.js' */
/** @import {VisibleLand} from './land-animation.js' */
/** @import {Picture, Shape} from './shapes/paint.js' */
/** @import {Thing} from './world.js' */
/**
 * @typedef {object} Sprite
 * @property {number} x
 * @property {number} y
 * @property {number} [depth] Sprites are drawn in this order. It defaults to `y`.
 * @property {number} [size] How far the sprite extends right and down.
 * @property {() => void} draw The scene first moves the canvas's origin to the sprite's point.
 * @property {(labels: Labels) => void} [drawLabel] Called after every sprite has been drawn, in the order of the list.
 * @property {Point & {text: string}} [plaque] A structure's label.
 * @property {{thing: Thing, shape: Shape | Picture, facing?: number, isFlat?: boolean}} [hit] What a press on it means.
 */
/**
 * Where and how an actor is drawn. `facing` is 1 for right and -1 for left. `stride` swings from -1 to 1 in a walk.
 * @typedef {Point & {facing: number, stride: number, updatedAt: number}} Pose
 */

/** @type {Shape} */
const LYING_PLAYER = [[oval(-5, -8, 50, 30), 'base']];

/** Makes each frame's sprites from the tables. Between frames it keeps only each actor's pose. */
export class Sprites {
  /**
   * By actor id.
   * @type {Map<number, Pose>}
   */
  #poses = new Map();
  now = 0;

  /** @param {CanvasRenderingContext2D} ctx @param {Driftlands} game @param {Effects} effects */
  constructor(ctx, game, effects) {
    this.ctx = ctx;
    this.game = game;
    this.effects = effects;
    game.on('welcome', () => this.#poses.clear());
    // A script turns a structure into a hidden kind at once, as when a door opens, so those images must be here by then.
    for (const kind of Object.values(game.content.structures)) if (kind.hidden) imageOf(kind.look);
  }

  /**
   * @param {number} now
   * @param {number} drain
   * @param {Point} ownPosition
   * @param {VisibleLand[]} lands
   * @returns {Sprite[]}
   */
  list(now, drain, ownPosition, lands) {
    this.now = now;
    // A pose outlives its actor, so that the text over a defeated enemy can finish floating.
    for (const [id, pose] of this.#poses) {
      if (now - pose.updatedAt > 2 * FLOAT_MS) this.#poses.delete(id);
    }
    return [
      ...this.#structures(),
      ...this.#nodes(lands),
      ...this.#players(drain, ownPosition),
      ...this.#enemies(drain),
      ...this.#floatingTexts(),
    ];
  }

  /**
   * Eases an actor's pose towards its position, which hides the jump when the server changes its motion row.
   * @param {number} actorId
   * @param {Point} to
   */
  #updatePose(actorId, to, lagMs = 55) {
    const pose = this.#poses.get(actorId) ?? { x: to.x, y: to.y, facing: 1, stride: 0, updatedAt: this.now };
    const ms = Math.max(this.now - pose.updatedAt, 1);
    const fraction = distance(pose, to) > 400 ? 1 : 1 - Math.exp(-ms / lagMs);
    const dx = (to.x - pose.x) * fraction;
    const dy = (to.y - pose.y) * fraction;
    const struckX = this.effects.struckX(actorId, this.now);
    if (Math.abs(dx) > ms * 0.12) pose.facing = Math.sign(dx);
    else if (struckX !== undefined) pose.facing = Math.sign(struckX - pose.x) || pose.facing;
    pose.x += dx;
    pose.y += dy;
    pose.updatedAt = this.now;
    pose.stride = Math.hypot(dx, dy) > ms * 0.08 && !prefersReducedMotion() ? Math.sin(this.now / 70) : 0;
    this.#poses.set(actorId, pose);
    return pose;
  }

  /** @returns {Generator<Sprite>} */
  *#structures() {
    for (const [id, structure] of Object.entries(this.game.tables.structures)) {
      const kind = this.game.content.structures[structure.structureId];
      const look = structureLook(this.game, structure);
      const w = Math.min(structure.w, 256);
      const h = Math.min(structure.h, 256);
      const shape = (kind && structurePicture(kind, w, h)) ?? structureShape(look.shape, w, h);
      const isFlat = isFloor(this.game, structure);
      let depth = (structure.y + h) * 100 - 1;
      if (kind?.solid === false) depth += isFlat ? -2e9 : -1e9; // people walk over these, and a floor lies under all
      const text = this.game.tables.labels[id]?.text;
      let top = isFlat ? 0 : -50;
      if ('y' in shape) top = shape.y;
      yield {
        x: structure.x * 100,
        y: structure.y * 100,
        size: Math.max(w, h) * 100,
        depth,
        draw: () => paint(this.ctx, shape, look.color),
        plaque: text ? { x: (structure.x + w / 2) * 100, y: structure.y * 100 + top - 6, text } : undefined,
        hit: { thing: { kind: 'structure', id }, shape, isFlat },
      };
    }
  }

  /** @param {VisibleLand[]} lands @returns {Generator<Sprite>} */
  *#nodes(lands) {
    const { ctx, game } = this;
    for (const { land, offset, opacity } of lands) {
      for (const [id, { nodeType, x, y }] of Object.entries(land.nodes)) {
        const key = `${land.docking}:${id}`;
        const node = game.content.nodes[nodeType];
        const remaining = 1 - (game.tables.harvestDiffs[key]?.hits ?? 0) / node.hits;
        if (remaining <= 0) continue;
        const shape = standingPicture(node.look) ?? shapeOr(NODES, node.look.shape, NODES.rock);
        const draw = () => {
          ctx.globalAlpha = opacity;
          ctx.transform(1, 0, this.effects.pulse(key, this.now) * 0.14, 1, 0, 0); // leans when hit
          paint(ctx, shape, node.look.color);
        };
        const at = { x: x + offset.x, y: y + offset.y };
        /** @param {Labels} labels */
        const drawLabel = (labels) =>
          remaining < 1 && labels.meter({ x: at.x, y: at.y + 38 }, { fraction: remaining, color: '#ffd166' });
        yield { ...at, draw, drawLabel, hit: { thing: { kind: 'node', id, docking: land.docking }, shape } };
      }
    }
  }

  /** @param {number} drain @returns {Generator<Sprite>} */
  *#enemies(drain) {
    const { ctx, game } = this;
    for (const [id, enemy] of Object.entries(game.tables.enemies)) {
      const position = game.position(id, drain);
      if (!position) continue;
      const kind = game.content.enemies[enemy.enemyType];
      const pose = this.#updatePose(Number(id), position);
      const picture = standingPicture(kind.look, kind.scale);
      const shape = picture ?? shapeOr(ENEMIES, kind.look.shape, ENEMIES.wisp);
      const labelY = pose.y + (picture ? picture.y - 18 : -78);
      const draw = () => {
        const flinch = this.effects.pulse(id, this.now);
        const breathing = prefersReducedMotion() ? 0 : Math.sin(this.now / 300 + Number(id)) * 0.04;
        ctx.scale(pose.facing * (1 + flinch * 0.2), 1 - flinch * 0.15 + breathing);
        ctx.rotate(pose.stride * 0.07);
        paint(ctx, shape, kind.look.color);
      };
      const meter = { fraction: enemy.hp / enemy.maxHp, color: '#ff6b5e' };
      /** @param {Labels} labels */
      const drawLabel = (labels) =>
        labels.text({ x: pose.x, y: labelY }, kind.name, { color: '#ffd9d4', size: 24, meter });
      yield { x: pose.x, y: pose.y, draw, drawLabel, hit: { thing: { kind: 'enemy', id }, shape, facing: pose.facing } };
    }
  }

  /** @param {number} drain @param {Point} ownPosition @returns {Generator<Sprite>} */
  *#players(drain, ownPosition) {
    const { game } = this;
    for (const [key, actor] of Object.entries(game.tables.sessionActors)) {
      const downed = actor.state === 'downed';
      if (!actor.connected && !downed) continue;
      const pose = key === game.you
        ? this.#updatePose(actor.actorId, ownPosition, 0)
        : this.#updatePose(actor.actorId, game.position(actor.actorId, drain) ?? game.tables.players[key]);
      const draw = () => this.#drawPlayer(key, pose, downed);
      /** @param {Labels} labels */
      const drawLabel = (labels) => {
        const above = { x: pose.x, y: pose.y - (downed ? 44 : 92) };
        if (downed) {
          const secsLeft = Math.max(Math.ceil((actor.bleedOutDrain - drain) / game.tickRate), 0);
          labels.text(above, `${playerName(game, key)} needs help (${secsLeft})`, { color: '#ff8f80', size: 27 });
        } else {
          const meter = actor.hp < actor.maxHp ? { fraction: actor.hp / actor.maxHp, color: '#7be495' } : undefined;
          labels.text(above, playerName(game, key), { color: '#fff', size: 27, meter });
        }
        const speech = this.effects.speech(key, this.now);
        if (speech) labels.bubble(above, speech);
      };
      /** @type {Sprite} */
      const sprite = { x: pose.x, y: pose.y, depth: pose.y + Number(key === game.you), draw, drawLabel };
      if (downed) sprite.hit = { thing: { kind: 'friend', id: key }, shape: LYING_PLAYER };
      yield sprite;
    }
  }

  /** @param {string} key @param {Pose} pose @param {boolean} downed */
  #drawPlayer(key, pose, downed) {
    const { ctx, game, effects } = this;
    const color = effects.pulse(key, this.now) > 0.3 ? '#ffffff' : playerColor(game, key); // flashes when hurt
    paint(ctx, FOOT_SHADOW, color);
    ctx.scale(pose.facing, 1);
    if (downed) ctx.transform(0, -1, 1, 0, 36, -8); // lies on the ground
    for (const side of [-1, 1]) {
      ctx.translate(side * (9 + pose.stride * 7), 0);
      paint(ctx, FOOT, color);
      ctx.translate(-side * (9 + pose.stride * 7), 0);
    }
    const swing = effects.pulse(`swing ${key}`, this.now);
    ctx.translate(0, -Math.abs(pose.stride) * 5);
    ctx.rotate(swing * 0.25);
    paint(ctx, PLAYER, color);
    const weapon = game.tables.instanceMetadata[game.tables.carries[key]?.equipment[0]];
    if (!weapon || downed) return;
    const { look } = itemOf(game, weapon.itemId);
    ctx.translate(17, -20);
    ctx.rotate(swing * 1.3 - 0.3);
    ctx.transform(0.62, 0, 0, 0.62, 15, -16);
    paint(ctx, itemPicture(look) ?? itemShape(look.shape), look.color);
  }

  /** @returns {Generator<Sprite>} */
  *#floatingTexts() {
    for (const { actorId, text, color, since } of this.effects.floatingTexts(this.now)) {
      const pose = this.#poses.get(actorId);
      const progress = (this.now - since) / FLOAT_MS;
      if (!pose || progress < 0) continue;
      const rise = prefersReducedMotion() ? 0 : progress * 95;
      const opacity = Math.min((1 - progress) * 3, 1);
      /** @param {Labels} labels */
      const drawLabel = (labels) => labels.text({ x: pose.x, y: pose.y - 135 - rise }, text, { color, size: 28, opacity });
      yield { x: pose.x, y: pose.y, draw() {}, drawLabel };
    }
  }
}
