// Build mode: placing and demolishing structures, with a preview of what a press would do.

import { tileAt, tileOf } from '../sdk/driftlands.js';
import { button, byId, el, renderIfChanged, setText } from './dom.js';
import { toast } from './notices.js';
import { busyDuring, isRepeatedPress, shake } from './press.js';
import { canAfford, inReach, isCrate, isFloor, nearestPoint, structureName } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {LocalPlayer} from './player.js' */
/** @import {Scene} from './scene.js' */
/** @typedef {{x: number, y: number, w: number, h: number}} Footprint A rectangle, in tiles. */
/**
 * A preview has a `structureId` when placing, and an `instanceId` when demolishing. `problem` is why the server would
 * refuse, or ''.
 * @typedef {Footprint & {structureId?: string, instanceId?: string, problem: string}} Preview
 */

/** @param {Footprint} a @param {Footprint} b */
const overlap = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
/** @param {Point} point */
const tileUnder = ({ x, y }) => ({ x: tileOf(x), y: tileOf(y), w: 1, h: 1 });

export class Builder {
  /**
   * Set while build mode is on. A mode without a `structureId` demolishes.
   * @type {{structureId?: string} | undefined}
   */
  mode;
  rotation = 0;
  /**
   * The point of the world that the player has pointed at. Without one, they aim in front of their character.
   * @type {Point | undefined}
   */
  pointedAt;
  /** The instance id of what was placed last. No preview covers it, so that the player sees it. */
  #placedId = '';

  /** @param {LocalPlayer} player @param {Scene} scene */
  constructor(player, scene) {
    this.player = player;
    this.scene = scene;
    this.game = player.game;
    this.game.on('welcome', () => this.stop());
  }

  /** @param {string} [structureId] What to place. Leave it out to demolish. */
  start(structureId) {
    if (structureId && !this.game.content.structures[structureId]) return;
    this.mode = { structureId };
    this.pointedAt = undefined;
    this.#placedId = '';
  }

  stop() {
    this.mode = undefined;
  }

  rotate() {
    this.rotation = (this.rotation + 1) % 4;
  }

  /** The size of what is being placed, in tiles. */
  get #size() {
    const { w = 1, h = 1 } = this.game.content.structures[this.mode?.structureId ?? ''] ?? {};
    return this.rotation % 2 ? { w: h, h: w } : { w, h };
  }

  /** @returns {Point} */
  get #aim() {
    const { movement: { position }, facing } = this.player;
    const { w, h } = this.#size;
    return this.pointedAt ?? { x: position.x + facing.x * (w * 50 + 51), y: position.y + facing.y * (h * 50 + 51) };
  }

  /** @returns {Preview | undefined} */
  get preview() {
    if (!this.mode) return undefined;
    const aim = this.#aim;
    return this.mode.structureId ? this.#placement(this.mode.structureId, aim) : this.#demolition(aim);
  }

  /** @param {Point} aim @returns {Preview | undefined} */
  #demolition(aim) {
    const { game } = this;
    const drawnThere = this.pointedAt && this.scene.pick(aim, ({ kind }) => kind === 'structure')?.id;
    const onTile = () => Object.entries(game.tables.structures)
      .filter(([, structure]) => overlap(structure, tileUnder(aim)))
      .sort(([, a], [, b]) => Number(isFloor(game, a)) - Number(isFloor(game, b)))[0]?.[0];
    const instanceId = drawnThere ?? onTile();
    const structure = game.tables.structures[instanceId];
    if (!structure) return undefined;
    let problem = '';
    if (isCrate(structure)) problem = 'It vanishes when it is emptied';
    else if (game.tables.sharedStorage[`s${instanceId}`]?.stacks.length) problem = 'It is not empty';
    return { x: structure.x, y: structure.y, w: structure.w, h: structure.h, instanceId, problem };
  }

  /** @param {string} structureId @param {Point} aim @returns {Preview | undefined} */
  #placement(structureId, aim) {
    const { w, h } = this.#size;
    const footprint = { x: Math.round(aim.x / 100 - w / 2), y: Math.round(aim.y / 100 - h / 2), w, h };
    const placed = this.game.tables.structures[this.#placedId];
    if (placed && overlap(placed, footprint)) return undefined;
    return { ...footprint, structureId, problem: this.#whyNot(structureId, footprint) };
  }

  /** @param {string} structureId @param {Footprint} footprint */
  #whyNot(structureId, footprint) {
    const { game } = this;
    const { x, y, w, h } = footprint;
    const tiles = Array.from({ length: w * h }, (_, i) => tileAt(game.content.home, x + (i % w), y + Math.floor(i / w)));
    const isInTheWay = (/** @type {Footprint & {structureId: string}} */ other) =>
      overlap(footprint, other) && isFloor(game, other) === isFloor(game, { structureId });
    const players = Object.values(game.tables.sessionActors).flatMap((actor) => game.position(actor.actorId) ?? []);
    if (tiles.some((tile) => tile !== '.')) return 'Only on home ground';
    if (overlap(footprint, tileUnder({ x: 0, y: 0 }))) return 'People land here';
    if (Object.values(game.tables.structures).some(isInTheWay)) return 'The spot is taken';
    if (players.some((position) => overlap(footprint, tileUnder(position)))) return 'Someone is there';
    return canAfford(game, game.content.structures[structureId].cost) ? '' : 'Too few materials';
  }

  /** Places or demolishes what the preview shows. If that is out of reach, the character walks there first. */
  async confirm() {
    const { preview, game, player, mode, rotation } = this;
    // The first press may have uncovered something else, such as the floor under a wall. A walk moves the aim on.
    if (isRepeatedPress() && !player.isSteering) return shake(byId('build-bar'));
    if (!preview) return toast(mode?.structureId ? 'Choose a free spot.' : 'Point at something that is built.');
    if (preview.problem) return toast(`${preview.problem}.`);
    const { position } = player.movement;
    if (!inReach(game, preview, position)) {
      const hasArrived = await player.approach(nearestPoint(preview, position), game.content.rules.farReach * 0.75);
      if (!hasArrived || this.mode !== mode) return;
    }
    const { structureId, instanceId = '', x, y } = preview;
    if (!structureId) return player.send('demolish', { instanceId });
    const result = await player.send('place', { structureId, x, y, rotation });
    if (!result || this.mode !== mode) return;
    this.#placedId = result.instanceId ?? '';
    if (!canAfford(game, game.content.structures[structureId].cost)) this.stop();
  }

  /** Updates the bar with the Place, Turn and Done buttons. */
  updateBar() {
    const { mode, game, preview } = this;
    byId('build-bar').hidden = !mode;
    if (!mode) return;
    const toDemolish = game.tables.structures[preview?.instanceId ?? ''];
    let name = 'Demolish';
    if (mode.structureId) name = game.content.structures[mode.structureId].name;
    else if (toDemolish) name = structureName(game, toDemolish);
    const { w, h } = this.#size;
    renderIfChanged(byId('build-bar'), mode, () => [
      el('div', { role: 'status' }, el('b', { id: 'build-name' }), el('small', { id: 'build-problem' })),
      w !== h && button('Turn', () => this.rotate(), { title: 'R', className: 'repeatable' }),
      button(mode.structureId ? 'Place' : 'Demolish', busyDuring(() => this.confirm()), { className: 'primary' }),
      button('Done', () => this.stop(), { title: 'Esc' }),
    ]);
    setText(byId('build-name'), name);
    setText(byId('build-problem'), preview ? preview.problem : 'Choose a spot');
    byId('build-problem').classList.toggle('missing', Boolean(preview));
  }
}
