// Client-side prediction of the player's own movement.

import { distance, slide, velocityOf } from '../sdk/driftlands.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/**
 * A move command that has been sent.
 * @typedef {object} Move
 * @property {number} step The first local step that uses it.
 * @property {Point} velocity
 * @property {number} [drain] The drain in which the server ran it. Unset until the server has confirmed it.
 */

const ZERO = { x: 0, y: 0 };
const RESEND_STEPS = 25; // a move expires on the server unless it is sent again
const MAX_SMOOTHED = 300; // a larger correction is shown as a jump

/**
 * Moves the player at once, without waiting for the server, and corrects the position when the server reports it.
 *
 * The predictor runs the server's movement rule in local steps, each as long as a drain, and records the moves that it
 * sends. After a tick, it starts from the server's position and replays the steps that the server has yet to run. If
 * that changes the prediction, the difference fades out over a few frames, so that the player does not see a jump.
 */
export class MovementPredictor {
  /** Where to draw the player: `position`, plus part of the next step, plus the fading correction. */
  displayPosition = ZERO;
  /** The predicted position after the last whole step. */
  position = ZERO;
  velocity = ZERO;
  #correction = ZERO;
  #step = 0;
  #leftoverMs = 0;
  #reconciledDrain = 0;
  /**
   * The last confirmed move, if any, and every move since.
   * @type {Move[]}
   */
  #moves = [];
  /** The server's position and velocity at the last tick. */
  #reported = { ...ZERO, vx: 0, vy: 0, drain: 0 };

  /** @param {Driftlands} game @param {() => void} onTeleport Called when the player washes ashore, or a script moves them. */
  constructor(game, onTeleport) {
    this.game = game;
    this.#reset();
    game.on('welcome', () => this.#reset());
    game.on('tick', () => {
      if (!this.#noteReport()) return;
      this.#reset();
      // The server has stopped the player, but a move may still be on its way. The next frame steers anew.
      game.send('move', { dx: 0, dy: 0 }).catch(() => {});
      onTeleport();
    });
  }

  /** Notes the server's position, and returns whether it is farther from the expected one than a turn can explain. */
  #noteReport() {
    const { tables, you, drain, content } = this.game;
    const before = this.#reported;
    const elapsed = drain - before.drain;
    const expected = { x: before.x + before.vx * elapsed, y: before.y + before.vy * elapsed };
    const [, , vx = 0, vy = 0] = tables.motion[tables.sessionActors[you].actorId] ?? [];
    this.#reported = { ...this.game.position() ?? expected, vx, vy, drain };
    return distance(this.#reported, expected) > 3 * content.rules.walkSpeed;
  }

  #reset() {
    this.#noteReport();
    this.#moves = [];
    this.#correction = ZERO;
    this.velocity = ZERO;
    this.position = this.game.position() ?? ZERO;
    this.displayPosition = this.position;
  }

  /**
   * Runs one frame.
   * @param {number} ms Since the last frame.
   * @param {{dx: number, dy: number}} direction
   */
  update(ms, direction) {
    const { game } = this;
    const canMove = game.status === 'online' && game.tables.sessionActors[game.you].state === 'alive';
    if (!canMove) this.#moves = [];
    if (game.drain !== this.#reconciledDrain) this.#reconcile();
    if (canMove) this.#steer(direction);
    else this.velocity = ZERO;
    this.advance(ms);
  }

  /**
   * Moves the player on, in the direction that was last sent to the server.
   * @param {number} ms
   */
  advance(ms) {
    const { game } = this;
    const stepMs = 1000 / game.tickRate;
    this.#leftoverMs += ms;
    while (this.#leftoverMs >= stepMs) {
      this.#leftoverMs -= stepMs;
      this.#step++;
      this.position = slide(this.position, this.velocity, game.isOpen);
    }
    const next = slide(this.position, this.velocity, game.isOpen);
    const fraction = this.#leftoverMs / stepMs;
    const fade = Math.exp(-ms / 90);
    this.#correction = { x: this.#correction.x * fade, y: this.#correction.y * fade };
    this.displayPosition = {
      x: this.position.x + (next.x - this.position.x) * fraction + this.#correction.x,
      y: this.position.y + (next.y - this.position.y) * fraction + this.#correction.y,
    };
  }

  /**
   * Sends a move if the velocity has changed, or if it is time to repeat the last move.
   * @param {{dx: number, dy: number}} direction
   */
  #steer(direction) {
    const velocity = velocityOf({ x: direction.dx, y: direction.dy }, this.game.content.rules.walkSpeed);
    const stepsSinceMove = this.#step - (this.#moves.at(-1)?.step ?? 0);
    const resendDue = distance(velocity, ZERO) > 0 && stepsSinceMove >= RESEND_STEPS;
    if (distance(velocity, this.velocity) === 0 && !resendDue) return;
    /** @type {Move} */ const move = { step: this.#step + 1, velocity };
    this.velocity = velocity;
    this.#moves.push(move);
    this.game.send('move', direction).then(
      ({ drain }) => (move.drain = drain),
      () => (this.#moves = this.#moves.filter((other) => other !== move)),
    );
  }

  /** Starts from the server's position, and replays the steps that the server has yet to run. */
  #reconcile() {
    const { game } = this;
    this.#reconciledDrain = game.drain;
    const lastConfirmed = this.#moves.findLastIndex((move) => move.drain);
    this.#moves = this.#moves.slice(Math.max(lastConfirmed, 0));

    // Find the local step that the server has reached. A confirmed move pairs a step with a drain, so count on from
    // there, but stop before the first move that the server has not confirmed.
    const [first] = this.#moves;
    const unconfirmed = this.#moves.find((move) => !move.drain);
    const serverStep = Math.min(
      first?.drain ? first.step + game.drain - first.drain : Infinity,
      unconfirmed ? unconfirmed.step - 1 : Infinity,
    );
    let replayed = game.position() ?? this.position;
    for (let step = serverStep + 1; step <= this.#step; step++) {
      const velocity = this.#moves.findLast((move) => move.step <= step)?.velocity ?? ZERO;
      replayed = slide(replayed, velocity, game.isOpen);
    }
    this.#correction = distance(replayed, this.position) > MAX_SMOOTHED ? ZERO : {
      x: this.#correction.x + this.position.x - replayed.x,
      y: this.#correction.y + this.position.y - replayed.y,
    };
    this.position = replayed;
  }
}
