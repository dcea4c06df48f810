// Your own walking, shown at once and squared with the server afterwards.

import { distance, slide, velocityOf } from '../sdk/driftlands.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @typedef {{step: number, velocity: Point, drain?: number}} Move A move first counts at `step` here, and at `drain` there. */

const STILL = { x: 0, y: 0 };
const RENEW_STEPS = 25; // a move lapses on the server unless it is sent again
const JUMP = 300; // a correction this large is a deposit, and is not smoothed

export class Walker {
  /** Where to draw the player. */
  shown = STILL;
  at = STILL;
  velocity = STILL;
  #error = STILL;
  #step = 0;
  #spareMs = 0;
  #drain = 0;
  /** @type {Move[]} The last that was confirmed, if any, and all since. */ #moves = [];

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    this.#reset();
    game.on('welcome', () => this.#reset());
  }

  #reset() {
    this.#moves = [];
    this.velocity = this.#error = STILL;
    this.shown = this.at = this.game.position() ?? STILL;
  }

  /** Runs one frame. @param {number} ms Since the last. @param {{dx: number, dy: number}} direction */
  update(ms, direction) {
    const { game } = this;
    const able = game.status === 'online' && game.tables.sessionActors[game.you].state === 'alive';
    if (!able) this.#moves = [];
    if (game.drain !== this.#drain) this.#reconcile();
    if (able) this.#steer(direction);
    else this.velocity = STILL;
    this.walkOn(ms);
  }

  /** Lets time pass, in the direction that the server was last told. @param {number} ms */
  walkOn(ms) {
    const { game } = this;
    const stepMs = 1000 / game.tickRate;
    for (this.#spareMs += ms; this.#spareMs >= stepMs; this.#spareMs -= stepMs) {
      this.#step++;
      this.at = slide(this.at, this.velocity, game.isOpen);
    }
    const next = slide(this.at, this.velocity, game.isOpen);
    const [part, fade] = [this.#spareMs / stepMs, Math.exp(-ms / 90)];
    this.#error = { x: this.#error.x * fade, y: this.#error.y * fade };
    this.shown = { x: this.at.x + (next.x - this.at.x) * part + this.#error.x, y: this.at.y + (next.y - this.at.y) * part + this.#error.y };
  }

  /** @param {{dx: number, dy: number}} direction */
  #steer(direction) {
    const velocity = velocityOf({ x: direction.dx, y: direction.dy }, this.game.content.rules.walkSpeed);
    const due = distance(velocity, STILL) > 0 && this.#step - (this.#moves.at(-1)?.step ?? 0) >= RENEW_STEPS;
    if (distance(velocity, this.velocity) === 0 && !due) return;
    /** @type {Move} */ const move = { step: this.#step + 1, velocity };
    this.velocity = velocity;
    this.#moves.push(move);
    this.game.send('move', direction).then(
      ({ drain }) => (move.drain = drain),
      () => (this.#moves = this.#moves.filter((other) => other !== move)),
    );
  }

  /** Starts from where the server has the player, and walks again what it has not yet seen. */
  #reconcile() {
    const { game } = this;
    this.#drain = game.drain;
    this.#moves = this.#moves.slice(Math.max(this.#moves.findLastIndex((move) => move.drain), 0));
    const [first] = this.#moves;
    const unseen = this.#moves.find((move) => !move.drain);
    const seenUpTo = Math.min(first?.drain ? first.step + game.drain - first.drain : Infinity, unseen ? unseen.step - 1 : Infinity);
    let at = game.position() ?? this.at;
    for (let step = seenUpTo + 1; step <= this.#step; step++) {
      at = slide(at, this.#moves.findLast((move) => move.step <= step)?.velocity ?? STILL, game.isOpen);
    }
    this.#error = distance(at, this.at) > JUMP ? STILL : { x: this.#error.x + this.at.x - at.x, y: this.#error.y + this.at.y - at.y };
    this.at = at;
  }
}
