// Turns the player's input into walking and commands.

import { distance, heading } from '../sdk/driftlands.js';
import { describeRefusal } from './messages.js';
import { toast } from './notices.js';
import { MovementPredictor } from './prediction.js';
import { describeResult, watchGains } from './results.js';
import { isSameThing, ownActor, targets } from './world.js';

/** @import {Commands, Driftlands, DriftlandsError, Point} from '../sdk/driftlands.js' */
/** @import {Target, Thing} from './world.js' */

const STOP = { dx: 0, dy: 0 };
const TARGET_RANGE = 380; // the action button offers a target this near, and walks to it
const WAYPOINT_RADIUS = 15; // a waypoint this near counts as reached
const TURN_BACKDATE_MS = 20; // a new direction applies from this long ago, so that it shows in the same frame
const REROUTE_MS = 400;
const REACH_MARGIN = 25; // act from this far inside the reach, because the server's position lags behind ours

/**
 * The character that this page controls. Each frame, `update` picks a target, acts on it if the player asks to,
 * and chooses a direction to walk in.
 *
 * The direction comes from `steering` or, when nobody steers, from `route`. A click on the ground sets the route.
 * A click on a target starts a pursuit: the character walks to the target, and acts on it until it is gone.
 * Steering cancels both the route and the pursuit.
 */
export class LocalPlayer {
  /** The direction from the keys or from a held pointer. */
  steering = STOP;
  /** Whether the action key or button is down. */
  actionHeld = false;
  /**
   * What the action key or button would act on.
   * @type {Target | undefined}
   */
  target;
  /**
   * Called when the player opens a chest or a crafting station, or uses a script's structure.
   * @type {((instanceId: string) => void) | undefined}
   */
  onOpenStructure;
  /**
   * The waypoints that are still ahead.
   * @type {Point[]}
   */
  route = [];
  /** The way that the character last walked: one step east, south, west or north. */
  facing = { x: 1, y: 0 };
  /** @type {Thing | undefined} */ #pursued;
  /**
   * Settles the promise of `approach`.
   * @type {((hasArrived: boolean) => void) | undefined}
   */
  #endApproach;
  #actionTapped = false;
  #cooldownEndsAt = 0;
  #routedAt = 0;
  #lastProgress = { position: { x: 0, y: 0 }, time: 0 };

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    this.movement = new MovementPredictor(game, () => this.#cancelRouteAndPursuit());
    game.on('welcome', () => this.#cancelRouteAndPursuit());
  }

  get canAct() {
    return this.game.status === 'online' && ownActor(this.game).state === 'alive';
  }

  get isSteering() {
    return this.steering.dx !== 0 || this.steering.dy !== 0;
  }

  /**
   * Sends a command, and shows the server's answer in a toast. If the command fails, this resolves with undefined.
   * @template {keyof Commands} C
   * @param {C} type
   * @param {Commands[C]} fields
   */
  async send(type, fields) {
    const expected = describeResult(this.game, type, fields);
    const describeGains = watchGains(this.game);
    try {
      const result = await this.game.send(type, fields);
      const text = type === 'interact' ? describeGains() : expected;
      if (text) toast(text);
      return result;
    } catch (error) {
      toast(describeRefusal(/** @type {DriftlandsError} */ (error), type));
    }
  }

  /**
   * Sends a command that is repeated during a pursuit. Only the refusal of such a command ends the pursuit.
   * @template {'attack' | 'harvest' | 'revive'} C
   * @param {Target} target
   * @param {C} type
   * @param {Commands[C]} fields
   */
  async #sendAction(target, type, fields) {
    try {
      await this.game.send(type, fields);
    } catch (error) {
      const refusal = /** @type {DriftlandsError} */ (error);
      if (refusal.code === 'coolingDown' || refusal.code === 'outOfReach') return; // the next try will do
      if (this.#pursued && isSameThing(target, this.#pursued)) this.#pursued = undefined;
      toast(describeRefusal(refusal));
    }
  }

  /**
   * Starts walking to a goal, and returns whether there is a route.
   * @param {Point} goal
   */
  walkTo(goal, reach = 0) {
    this.#cancelRouteAndPursuit();
    this.route = this.game.route(this.movement.position, goal, reach);
    return this.route.length > 0;
  }

  /**
   * Walks to within `reach` of a goal. Resolves to true there, or to false if there is no way or the walk is cancelled.
   * @param {Point} goal
   * @returns {Promise<boolean>}
   */
  async approach(goal, reach = 0) {
    if (this.walkTo(goal, reach)) return new Promise((resolve) => (this.#endApproach = resolve));
    toast('There is no way there.');
    return false;
  }

  /**
   * Walks to a target, and acts on it until it is gone.
   * @param {Thing} target
   */
  pursue(target) {
    this.#cancelRouteAndPursuit();
    this.#pursued = target;
    this.#routedAt = 0;
  }

  /** @param {boolean} held */
  setActionHeld(held) {
    this.#actionTapped ||= held && !this.actionHeld; // a tap may be over before the next frame
    this.actionHeld = held;
  }

  #cancelRouteAndPursuit() {
    this.#pursued = undefined;
    this.route = [];
    this.#endApproach?.(false);
  }

  /**
   * @param {number} now
   * @param {number} ms Since the last frame.
   * @param {number} drain
   */
  update(now, ms, drain) {
    // The server kept the player walking since the last frame. Catch up first, and decide from the new position.
    this.movement.advance(Math.max(ms - TURN_BACKDATE_MS, 0));
    const { position } = this.movement;
    const reach = this.game.content.rules.nearReach - REACH_MARGIN;
    const { isSteering, canAct } = this;
    // A character who cannot act now does not keep an order for later.
    if (isSteering || !canAct) this.#cancelRouteAndPursuit();

    // Pick a target: the pursued one, or the nearest of the most urgent kind in reach, or the nearest in range.
    const all = canAct ? [...targets(this.game, position, drain)] : [];
    const pursued = all.find((target) => this.#pursued && isSameThing(target, this.#pursued));
    if (this.#pursued && !pursued) this.#cancelRouteAndPursuit();
    const inReach = all.filter((target) => distance(position, target) <= reach);
    const candidates = inReach.length > 0
      ? inReach.filter((target) => target.kind === inReach[0].kind)
      : all.filter((target) => distance(position, target) <= TARGET_RANGE);
    this.target = pursued ?? candidates.sort((a, b) => distance(position, a) - distance(position, b))[0];
    if (this.#actionTapped && this.target && inReach.length === 0) this.pursue(this.target);

    // Approach the target, or act on it.
    if (pursued && inReach.includes(pursued)) this.route = [];
    else if (pursued && now - this.#routedAt > REROUTE_MS) this.#routeTo(pursued, now);
    // A held key goes on to the next tree or enemy, but only a new press opens a panel.
    const wantsToAct = pursued || this.#actionTapped || (this.actionHeld && this.target?.kind !== 'structure');
    if (!this.target || !inReach.includes(this.target)) this.#actionTapped = false;
    else if (wantsToAct && now >= this.#cooldownEndsAt) this.#act(this.target, now);

    // Walk.
    this.#rerouteIfStuck(now);
    if (this.route[0] && this.#hasReached(this.route[0], ms)) this.route.shift();
    const direction = isSteering || !this.route[0] ? this.steering : heading(position, this.route[0]);
    this.movement.update(Math.min(ms, TURN_BACKDATE_MS), direction);
    if (this.route.length === 0) this.#endApproach?.(true);
    const { dx, dy } = direction;
    if (Math.abs(dy) > Math.abs(dx)) this.facing = { x: 0, y: Math.sign(dy) };
    else if (dx !== 0) this.facing = { x: Math.sign(dx), y: 0 };
  }

  /**
   * Finds a new route if the player has stopped making progress, as at a corner or a new wall.
   * @param {number} now
   */
  #rerouteIfStuck(now) {
    const { position } = this.movement;
    const goal = this.route.at(-1);
    if (goal && distance(position, this.#lastProgress.position) < WAYPOINT_RADIUS) {
      if (now - this.#lastProgress.time < REROUTE_MS) return;
      this.route = this.game.route(position, goal);
    }
    this.#lastProgress = { position, time: now };
  }

  /**
   * Whether the player is at a waypoint, or has passed it during this frame.
   * @param {Point} waypoint
   * @param {number} ms
   */
  #hasReached(waypoint, ms) {
    const { position, velocity } = this.movement;
    const isBehind = (waypoint.x - position.x) * velocity.x + (waypoint.y - position.y) * velocity.y < 0;
    return distance(position, waypoint) < (isBehind ? Math.max(WAYPOINT_RADIUS, ms * 0.6) : WAYPOINT_RADIUS);
  }

  /** @param {Target} target @param {number} now */
  #routeTo(target, now) {
    this.#routedAt = now;
    this.route = this.game.route(this.movement.position, target, 100);
    if (this.route.length === 0) {
      this.#pursued = undefined;
      toast('There is no way there.');
    }
  }

  /** @param {Target} target @param {number} now */
  #act(target, now) {
    const { rules } = this.game.content;
    const cooldownDrains = target.kind === 'enemy' ? rules.attackDrains : rules.harvestDrains;
    this.#actionTapped = false;
    this.#cooldownEndsAt = now + ((cooldownDrains + 2) * 1000) / this.game.tickRate;
    const { kind, id, docking = '' } = target;
    if (kind === 'enemy') this.#sendAction(target, 'attack', { target: Number(id) });
    else if (kind === 'node') this.#sendAction(target, 'harvest', { docking, nodeId: id });
    else if (kind === 'friend') this.#sendAction(target, 'revive', { player: id });
    else {
      this.#cancelRouteAndPursuit();
      this.onOpenStructure?.(id);
    }
  }
}
