// Everything that stands on the ground, and the words over it.

import { distance } from '../sdk/driftlands.js';
import { FLOAT_MS } from './effects.js';
import { itemShape } from './shapes/items.js';
import { ENEMIES, FOOT, FOOT_SHADOW, NODES, PLAYER } from './shapes/nature.js';
import { paint, pick } from './shapes/paint.js';
import { structureShape } from './shapes/structures.js';
import { coatOf, itemOf, nameOf, RELIC } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {Drifter} from './drift.js' */
/** @import {Effects} from './effects.js' */
/** @typedef {Point & {depth?: number, size?: number, draw: () => void, label?: () => void}} Figure It draws around the origin. */
/** @typedef {Point & {facing: number, stride: number, seen: number}} Pose */

export class Figures {
  /** @type {Map<number, Pose>} By actor id. */ #poses = new Map();
  now = 0;

  /** @param {CanvasRenderingContext2D} pen @param {Driftlands} game @param {Effects} effects */
  constructor(pen, game, effects) {
    this.pen = pen;
    this.game = game;
    this.effects = effects;
    game.on('welcome', () => this.#poses.clear());
  }

  /** @param {number} now @param {number} drain @param {Point} you @param {Drifter[]} drifters @returns {Figure[]} */
  list(now, drain, you, drifters) {
    this.now = now;
    for (const [id, pose] of this.#poses) if (now - pose.seen > 2 * FLOAT_MS) this.#poses.delete(id);
    return [...this.#structures(), ...this.#nodes(drifters), ...this.#enemies(drain), ...this.#players(drain, you), ...this.#floaters()];
  }

  /** Follows an actor a little behind, which hides the jump when its motion row changes. @param {number} id @param {Point} to */
  #pose(id, to, lagMs = 55) {
    const pose = this.#poses.get(id) ?? { x: to.x, y: to.y, facing: 1, stride: 0, seen: this.now };
    const ms = Math.max(this.now - pose.seen, 1);
    const share = distance(pose, to) > 400 ? 1 : 1 - Math.exp(-ms / lagMs);
    const [dx, dy] = [(to.x - pose.x) * share, (to.y - pose.y) * share];
    if (Math.abs(dx) > ms * 0.12) pose.facing = Math.sign(dx);
    Object.assign(pose, { x: pose.x + dx, y: pose.y + dy, seen: this.now, stride: Math.hypot(dx, dy) > ms * 0.08 ? Math.sin(this.now / 70) : 0 });
    this.#poses.set(id, pose);
    return pose;
  }

  /** @returns {Generator<Figure>} */
  *#structures() {
    for (const s of Object.values(this.game.tables.structures)) {
      const kind = this.game.content.structures[s.structureId];
      const look = kind?.look ?? RELIC;
      const [w, h] = [Math.min(s.w, 256), Math.min(s.h, 256)];
      yield { x: s.x * 100, y: s.y * 100, size: Math.max(w, h) * 100, depth: kind?.solid === false ? -1e9 : (s.y + h) * 100 - 1, draw: () => paint(this.pen, structureShape(look.shape, w, h), look.color) };
    }
  }

  /** @param {Drifter[]} drifters @returns {Generator<Figure>} */
  *#nodes(drifters) {
    const { pen, game } = this;
    for (const { land, shift, opacity } of drifters) {
      for (const [id, { nodeType, x, y }] of Object.entries(land.nodes)) {
        const [key, node] = [`${land.docking}:${id}`, game.content.nodes[nodeType]];
        const left = 1 - (game.tables.harvestDiffs[key]?.hits ?? 0) / node.hits;
        if (left <= 0) continue;
        const draw = () => {
          pen.globalAlpha = opacity;
          pen.transform(1, 0, this.effects.flinch(key, this.now) * 0.14, 1, 0, 0);
          paint(pen, pick(NODES, node.look.shape, NODES.rock), node.look.color);
        };
        yield { x: x + shift.x, y: y + shift.y, draw, label: () => left < 1 && this.#gauge(28, left, '#ffd166') };
      }
    }
  }

  /** @param {number} drain @returns {Generator<Figure>} */
  *#enemies(drain) {
    const { pen, game } = this;
    for (const [id, enemy] of Object.entries(game.tables.enemies)) {
      const [at, kind] = [game.position(id, drain), game.content.enemies[enemy.enemyType]];
      if (!at) continue;
      const pose = this.#pose(Number(id), at);
      const draw = () => {
        const flinch = this.effects.flinch(id, this.now);
        pen.scale(pose.facing * (1 + flinch * 0.2), 1 - flinch * 0.15 + Math.sin(this.now / 300 + Number(id)) * 0.04);
        pen.rotate(pose.stride * 0.07);
        paint(pen, pick(ENEMIES, kind.look.shape, ENEMIES.wisp), kind.look.color);
      };
      const label = () => {
        this.#gauge(-88, enemy.hp / enemy.maxHp, '#ff6b5e');
        this.#words(kind.name, -98, '#ffd9d4', 19);
      };
      yield { x: pose.x, y: pose.y, draw, label };
    }
  }

  /** @param {number} drain @param {Point} you @returns {Generator<Figure>} */
  *#players(drain, you) {
    const { game } = this;
    /** @type {Point[]} */ const named = [];
    for (const [key, actor] of Object.entries(game.tables.sessionActors)) {
      const down = actor.state === 'downed';
      if (!actor.connected && !down) continue;
      const pose = key === game.you ? this.#pose(actor.actorId, you, 0) : this.#pose(actor.actorId, game.position(actor.actorId, drain) ?? game.tables.players[key]);
      // The names of those who stand together are stacked.
      const crowd = named.filter((other) => Math.abs(other.x - pose.x) < 80 && Math.abs(other.y - pose.y) < 26).length;
      named.push(pose);
      const label = () => {
        this.pen.translate(0, -34 * crowd);
        if (actor.hp < actor.maxHp && !down) this.#gauge(-100, actor.hp / actor.maxHp, '#7be495');
        const bleeding = down ? ` needs help (${Math.max(Math.ceil((actor.bleedOutDrain - drain) / game.tickRate), 0)})` : '';
        this.#words(nameOf(game, key) + bleeding, down ? -50 : -110, down ? '#ff8f80' : '#fff', 23);
        this.#bubble(this.effects.speech(key, this.now));
      };
      yield { x: pose.x, y: pose.y, depth: pose.y + Number(key === game.you), draw: () => this.#drawPlayer(key, pose, down), label };
    }
  }

  /** @param {string} key @param {Pose} pose @param {boolean} down */
  #drawPlayer(key, pose, down) {
    const { pen, game, effects } = this;
    const coat = effects.flinch(key, this.now) > 0.3 ? '#ffffff' : coatOf(game, key);
    paint(pen, FOOT_SHADOW, coat);
    pen.scale(pose.facing, 1);
    if (down) pen.transform(0, -1, 1, 0, 36, -8);
    for (const side of [-1, 1]) {
      pen.translate(side * (9 + pose.stride * 7), 0);
      paint(pen, FOOT, coat);
      pen.translate(-side * (9 + pose.stride * 7), 0);
    }
    const swing = effects.flinch(`swing ${key}`, this.now);
    pen.translate(0, -Math.abs(pose.stride) * 5);
    pen.rotate(swing * 0.25);
    paint(pen, PLAYER, coat);
    const weapon = game.tables.instanceMetadata[game.tables.carries[key]?.equipment[0]];
    if (!weapon || down) return;
    const { look } = itemOf(game, weapon.itemId);
    pen.translate(17, -20);
    pen.rotate(swing * 1.3 - 0.3);
    pen.transform(0.62, 0, 0, 0.62, 15, -16);
    paint(pen, itemShape(look.shape), look.color);
  }

  /** @returns {Generator<Figure>} */
  *#floaters() {
    for (const { actorId, text, color, since } of this.effects.floaters(this.now)) {
      const [pose, age] = [this.#poses.get(actorId), (this.now - since) / FLOAT_MS];
      if (!pose || age < 0) continue;
      const label = () => {
        this.pen.globalAlpha = Math.min((1 - age) * 3, 1);
        this.#words(text, -140 - age * 95, color, 25);
      };
      yield { x: pose.x, y: pose.y, draw() {}, label };
    }
  }

  /** @param {number} y @param {number} fraction @param {string} color */
  #gauge(y, fraction, color) {
    this.pen.fillStyle = '#10293acc';
    this.pen.fillRect(-32, y - 2, 64, 11);
    this.pen.fillStyle = color;
    this.pen.fillRect(-30, y, 60 * fraction, 7);
  }

  /** @param {string} text @param {number} y @param {string} color @param {number} size */
  #words(text, y, color, size) {
    Object.assign(this.pen, { font: `700 ${size}px system-ui, sans-serif`, textAlign: 'center', lineWidth: 5, strokeStyle: '#10293a', fillStyle: color });
    this.pen.strokeText(text, 0, y, 520);
    this.pen.fillText(text, 0, y, 520);
  }

  /** @param {string} text */
  #bubble(text) {
    const { pen } = this;
    if (!text) return;
    pen.font = '23px system-ui, sans-serif';
    const width = Math.min(pen.measureText(text).width, 520) + 28;
    pen.fillStyle = '#fffaf0';
    pen.beginPath();
    pen.roundRect(-width / 2, -182, width, 42, 14);
    pen.fill();
    pen.fillStyle = '#2c3a42';
    pen.fillText(text, 0, -153, 520);
  }
}
