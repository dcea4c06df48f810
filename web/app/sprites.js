// The sprites of a frame: structures, resource nodes, enemies and players, with their labels.

import { distance } from '../sdk/driftlands.js';
import { FLOAT_MS } from './effects.js';
import { itemShape } from './shapes/items.js';
import { ENEMIES, FOOT, FOOT_SHADOW, NODES, PLAYER } from './shapes/nature.js';
import { paint, shapeOr } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { itemOf, playerColor, playerName, RELIC_LOOK } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {Effects} from './effects.js' */
/** @import {VisibleLand} from './land-animation.js' */
/**
 * The scene moves the canvas's origin to a sprite's point before it calls `draw` or `drawLabel`. It draws sprites in
 * order of `depth`, which defaults to `y`, and then all the labels. `size` is how far a sprite extends right and down.
 * @typedef {Point & {depth?: number, size?: number, draw: () => void, drawLabel?: () => void}} Sprite
 */
/**
 * Where and how an actor is drawn. `facing` is 1 for right and -1 for left. `stride` swings from -1 to 1 in a walk.
 * @typedef {Point & {facing: number, stride: number, updatedAt: number}} Pose
 */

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
      ...this.#enemies(drain),
      ...this.#players(drain, ownPosition),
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
    if (Math.abs(dx) > ms * 0.12) pose.facing = Math.sign(dx);
    pose.x += dx;
    pose.y += dy;
    pose.updatedAt = this.now;
    pose.stride = Math.hypot(dx, dy) > ms * 0.08 ? Math.sin(this.now / 70) : 0;
    this.#poses.set(actorId, pose);
    return pose;
  }

  /** @returns {Generator<Sprite>} */
  *#structures() {
    for (const structure of Object.values(this.game.tables.structures)) {
      const kind = this.game.content.structures[structure.structureId];
      const look = kind?.look ?? RELIC_LOOK;
      const w = Math.min(structure.w, 256);
      const h = Math.min(structure.h, 256);
      yield {
        x: structure.x * 100,
        y: structure.y * 100,
        size: Math.max(w, h) * 100,
        depth: kind?.solid === false ? -1e9 : (structure.y + h) * 100 - 1, // a floor lies under everything
        draw: () => paint(this.ctx, structureShape(look.shape, w, h), look.color),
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
        const draw = () => {
          ctx.globalAlpha = opacity;
          ctx.transform(1, 0, this.effects.pulse(key, this.now) * 0.14, 1, 0, 0); // leans when hit
          paint(ctx, shapeOr(NODES, node.look.shape, NODES.rock), node.look.color);
        };
        const drawLabel = () => remaining < 1 && this.#drawMeter(28, remaining, '#ffd166');
        yield { x: x + offset.x, y: y + offset.y, draw, drawLabel };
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
      const draw = () => {
        const flinch = this.effects.pulse(id, this.now);
        const breathing = Math.sin(this.now / 300 + Number(id)) * 0.04;
        ctx.scale(pose.facing * (1 + flinch * 0.2), 1 - flinch * 0.15 + breathing);
        ctx.rotate(pose.stride * 0.07);
        paint(ctx, shapeOr(ENEMIES, kind.look.shape, ENEMIES.wisp), kind.look.color);
      };
      const drawLabel = () => {
        this.#drawMeter(-88, enemy.hp / enemy.maxHp, '#ff6b5e');
        this.#drawText(kind.name, -98, '#ffd9d4', 19);
      };
      yield { x: pose.x, y: pose.y, draw, drawLabel };
    }
  }

  /** @param {number} drain @param {Point} ownPosition @returns {Generator<Sprite>} */
  *#players(drain, ownPosition) {
    const { game } = this;
    /** @type {Point[]} */ const labelled = [];
    for (const [key, actor] of Object.entries(game.tables.sessionActors)) {
      const downed = actor.state === 'downed';
      if (!actor.connected && !downed) continue;
      const pose = key === game.you
        ? this.#updatePose(actor.actorId, ownPosition, 0)
        : this.#updatePose(actor.actorId, game.position(actor.actorId, drain) ?? game.tables.players[key]);
      // The labels of players who stand together are stacked.
      const neighbors = labelled.filter((other) => Math.abs(other.x - pose.x) < 80 && Math.abs(other.y - pose.y) < 26);
      labelled.push(pose);
      const draw = () => this.#drawPlayer(key, pose, downed);
      const drawLabel = () => {
        this.ctx.translate(0, -34 * neighbors.length);
        if (downed) {
          const secsLeft = Math.max(Math.ceil((actor.bleedOutDrain - drain) / game.tickRate), 0);
          this.#drawText(`${playerName(game, key)} needs help (${secsLeft})`, -50, '#ff8f80', 23);
        } else {
          if (actor.hp < actor.maxHp) this.#drawMeter(-100, actor.hp / actor.maxHp, '#7be495');
          this.#drawText(playerName(game, key), -110, '#fff', 23);
        }
        this.#drawSpeechBubble(this.effects.speech(key, this.now));
      };
      yield { x: pose.x, y: pose.y, depth: pose.y + Number(key === game.you), draw, drawLabel };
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
    paint(ctx, itemShape(look.shape), look.color);
  }

  /** @returns {Generator<Sprite>} */
  *#floatingTexts() {
    for (const { actorId, text, color, since } of this.effects.floatingTexts(this.now)) {
      const pose = this.#poses.get(actorId);
      const progress = (this.now - since) / FLOAT_MS;
      if (!pose || progress < 0) continue;
      const drawLabel = () => {
        this.ctx.globalAlpha = Math.min((1 - progress) * 3, 1);
        this.#drawText(text, -140 - progress * 95, color, 25);
      };
      yield { x: pose.x, y: pose.y, draw() {}, drawLabel };
    }
  }

  /** @param {number} y @param {number} fraction @param {string} color */
  #drawMeter(y, fraction, color) {
    this.ctx.fillStyle = '#10293acc';
    this.ctx.fillRect(-32, y - 2, 64, 11);
    this.ctx.fillStyle = color;
    this.ctx.fillRect(-30, y, 60 * fraction, 7);
  }

  /** @param {string} text @param {number} y @param {string} color @param {number} size */
  #drawText(text, y, color, size) {
    const { ctx } = this;
    ctx.font = `700 ${size}px system-ui, sans-serif`;
    ctx.textAlign = 'center';
    ctx.lineWidth = 5;
    ctx.strokeStyle = '#10293a';
    ctx.fillStyle = color;
    ctx.strokeText(text, 0, y, 520);
    ctx.fillText(text, 0, y, 520);
  }

  /** @param {string} text */
  #drawSpeechBubble(text) {
    const { ctx } = this;
    if (!text) return;
    ctx.font = '23px system-ui, sans-serif';
    const width = Math.min(ctx.measureText(text).width, 520) + 28;
    ctx.fillStyle = '#fffaf0';
    ctx.beginPath();
    ctx.roundRect(-width / 2, -182, width, 42, 14);
    ctx.fill();
    ctx.fillStyle = '#2c3a42';
    ctx.fillText(text, 0, -153, 520);
  }
}
