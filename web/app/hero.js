// What the player wants: to walk somewhere, or to act on something.

import { distance, heading } from '../sdk/driftlands.js';
import { toast } from './dom.js';
import { Walker } from './walker.js';
import { me, targets } from './world.js';

/** @import {Commands, Driftlands, DriftlandsError, Point} from '../sdk/driftlands.js' */
/** @import {Target} from './world.js' */

const STOP = { dx: 0, dy: 0 };
const NOTICE = 380; // the action walks to something this near
const THERE = 15; // this near to a waypoint is at it
const STEERED_MS = 20; // a turn counts from this long ago, so that it shows in the frame that makes it
const REROUTE_MS = 400;
const MARGIN = 25; // kept inside the reach, as the server sees the player a moment later

export class Hero {
  /** The direction that keys or a held pointer give. */
  steering = STOP;
  /** Whether the action key or button is down. */
  holding = false;
  /** @type {Target | undefined} What the action would be done to. */ target;
  /** @type {((instanceId: string) => void) | undefined} Shows a chest or a station. */ onOpen;
  /** @type {Point[]} */ route = [];
  /** @type {Target | undefined} What was clicked. */ #errand;
  #tapped = false;
  #readyAt = 0;
  #routedAt = 0;
  #progress = { at: { x: 0, y: 0 }, when: 0 };

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    this.walker = new Walker(game);
    game.on('event', (event) => event.player === game.you && ['deposited', 'downed'].includes(event.type) && this.#forget());
    game.on('welcome', () => this.#forget());
  }

  /** Sends a command, and puts a refusal into words. @template {keyof Commands} C @param {C} type @param {Commands[C]} fields */
  async do(type, fields) {
    try {
      return await this.game.send(type, fields);
    } catch (error) {
      const { code, message } = /** @type {DriftlandsError} */ (error);
      if (code === 'coolingDown' && type !== 'use') return undefined;
      if (code !== 'outOfReach') this.#errand = undefined;
      toast(message);
    }
  }

  /** @param {Point} goal */
  walkTo(goal, reach = 0) {
    this.#errand = undefined;
    this.route = this.game.route(this.walker.at, goal, reach);
    return this.route.length > 0;
  }

  /** Walks to a target and keeps at it until it is done. @param {Target} target */
  pursue(target) {
    this.#errand = target;
    this.#routedAt = 0;
  }

  /** @param {boolean} down */
  press(down) {
    this.#tapped ||= down && !this.holding; // a tap may be over before the next frame
    this.holding = down;
  }

  #forget() {
    this.#errand = undefined;
    this.route = [];
  }

  /** @param {number} now @param {number} ms Since the last frame. @param {number} drain */
  update(now, ms, drain) {
    // The server has walked on all through a slow frame, so choose from where that has led.
    this.walker.walkOn(Math.max(ms - STEERED_MS, 0));
    const { at } = this.walker;
    const reach = this.game.content.rules.nearReach - MARGIN;
    const steered = this.steering.dx !== 0 || this.steering.dy !== 0;
    if (steered) this.#forget();

    const all = me(this.game).state === 'alive' ? [...targets(this.game, at, drain)] : [];
    const errand = this.#errand && all.find((t) => t.kind === this.#errand?.kind && t.id === this.#errand.id && (t.kind !== 'node' || distance(t, this.#errand) === 0));
    if (this.#errand && !errand) this.#forget();
    const near = all.filter((t) => distance(at, t) <= reach);
    const choices = near.length > 0 ? near.filter((t) => t.kind === near[0].kind) : all.filter((t) => distance(at, t) <= NOTICE);
    this.target = errand ?? choices.sort((a, b) => distance(at, a) - distance(at, b))[0];
    if (this.#tapped && this.target && near.length === 0) this.pursue(this.target);

    if (errand && near.includes(errand)) this.route = [];
    else if (errand && now - this.#routedAt > REROUTE_MS) this.#approach(errand, now);
    const inReach = this.target && near.includes(this.target) && this.target;
    if (!inReach) this.#tapped = false;
    else if ((errand || this.holding || this.#tapped) && now >= this.#readyAt) this.#act(inReach, now);

    this.#getUnstuck(now);
    if (this.route[0] && this.#hasReached(this.route[0], ms)) this.route.shift();
    this.walker.update(Math.min(ms, STEERED_MS), steered || !this.route[0] ? this.steering : heading(at, this.route[0]));
  }

  /** Finds a new way when a missed corner, or something newly built, holds the player up. @param {number} now */
  #getUnstuck(now) {
    const [{ at }, goal] = [this.walker, this.route.at(-1)];
    if (goal && distance(at, this.#progress.at) < THERE) {
      if (now - this.#progress.when < REROUTE_MS) return;
      this.route = this.game.route(at, goal);
    }
    this.#progress = { at, when: now };
  }

  /** Whether the player is there, or has gone past in this frame. @param {Point} goal @param {number} ms */
  #hasReached(goal, ms) {
    const { at, velocity } = this.walker;
    const behind = (goal.x - at.x) * velocity.x + (goal.y - at.y) * velocity.y < 0;
    return distance(at, goal) < (behind ? Math.max(THERE, ms * 0.6) : THERE);
  }

  /** @param {Target} errand @param {number} now */
  #approach(errand, now) {
    this.#routedAt = now;
    this.route = this.game.route(this.walker.at, errand, 100);
    if (this.route.length === 0) {
      this.#errand = undefined;
      toast('There is no way there.');
    }
  }

  /** @param {Target} target @param {number} now */
  #act(target, now) {
    const { rules } = this.game.content;
    this.#tapped = false;
    this.#readyAt = now + (((target.kind === 'enemy' ? rules.attackDrains : rules.harvestDrains) + 2) * 1000) / this.game.tickRate;
    if (target.kind === 'enemy') this.do('attack', { target: Number(target.id) });
    else if (target.kind === 'node') this.do('harvest', { docking: target.docking, nodeId: target.id });
    else if (target.kind === 'friend') this.do('revive', { player: target.id });
    else {
      this.#forget();
      this.onOpen?.(target.id);
    }
  }
}
