// Build mode: placing and demolishing structures, with a preview of what a click would do.

import { tileAt, tileOf } from '../sdk/driftlands.js';
import { button, byId, el, renderIfChanged, toast } from './dom.js';
import { canAfford, inReach, structureName } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {LocalPlayer} from './player.js' */
/** @typedef {{x: number, y: number, w: number, h: number}} Footprint A rectangle, in tiles. */
/**
 * A preview has a `structureId` when placing, and an `instanceId` when demolishing.
 * @typedef {Footprint & {structureId?: string, instanceId?: string, canPlace: boolean}} Preview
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
   * The point of the world that the player is pointing at.
   * @type {Point}
   */
  cursor = { x: 0, y: 0 };

  /** @param {LocalPlayer} player */
  constructor(player) {
    this.player = player;
    this.game = player.game;
    this.game.on('welcome', () => this.stop());
  }

  /** @param {string} [structureId] What to place. Leave it out to demolish. */
  start(structureId) {
    if (structureId && !this.game.content.structures[structureId]) return;
    const { position } = this.player.movement;
    this.mode = { structureId };
    this.cursor = { x: position.x + 150, y: position.y };
  }

  stop() {
    this.mode = undefined;
  }

  rotate() {
    this.rotation = (this.rotation + 1) % 4;
  }

  /** @returns {Preview | undefined} */
  get preview() {
    const { game, mode, cursor } = this;
    if (!mode) return undefined;
    const built = Object.entries(game.tables.structures);
    if (!mode.structureId) {
      const [instanceId, under] = built.findLast(([, structure]) => overlap(structure, tileUnder(cursor))) ?? [];
      return under && { x: under.x, y: under.y, w: under.w, h: under.h, instanceId, canPlace: false };
    }
    const kind = game.content.structures[mode.structureId];
    const [w, h] = this.rotation % 2 ? [kind.h, kind.w] : [kind.w, kind.h];
    const footprint = { x: Math.round(cursor.x / 100 - w / 2), y: Math.round(cursor.y / 100 - h / 2), w, h };
    const players = Object.values(game.tables.sessionActors).flatMap((actor) => game.position(actor.actorId) ?? []);
    const spawnTile = { x: 0, y: 0, w: 1, h: 1 };
    const occupied = [spawnTile, ...built.map(([, structure]) => structure), ...players.map(tileUnder)];
    const tiles = Array.from({ length: w * h }, (_, i) =>
      tileAt(game.content.home, footprint.x + (i % w), footprint.y + Math.floor(i / w)));
    const canPlace = tiles.every((tile) => tile === '.')
      && !occupied.some((other) => overlap(footprint, other))
      && inReach(game, footprint, this.player.movement.position)
      && canAfford(game, kind.cost);
    return { ...footprint, structureId: mode.structureId, canPlace };
  }

  /** Sends the command even if the preview is red: the server decides, and its refusal gives the reason. */
  async confirm() {
    const { preview, game } = this;
    if (preview?.structureId) {
      const { structureId, x, y } = preview;
      const placed = await this.player.send('place', { structureId, x, y, rotation: this.rotation });
      if (placed && !canAfford(game, game.content.structures[structureId].cost)) this.stop();
    } else if (preview?.instanceId) {
      this.player.send('demolish', { instanceId: preview.instanceId });
    } else {
      toast('Point at something that is built.');
    }
  }

  /** Updates the bar with the Place, Turn and Done buttons. */
  updateBar() {
    const { mode, game } = this;
    byId('build-bar').hidden = !mode;
    if (!mode) return;
    const toDemolish = game.tables.structures[this.preview?.instanceId ?? ''];
    let name = 'Choose what to demolish';
    if (mode.structureId) name = game.content.structures[mode.structureId].name;
    else if (toDemolish) name = structureName(game, toDemolish);
    renderIfChanged(byId('build-bar'), [mode, name], () => [
      el('span', {}, name),
      button(mode.structureId ? 'Place' : 'Demolish', () => this.confirm(), { className: 'primary' }),
      mode.structureId && button('Turn', () => this.rotate(), { title: 'R' }),
      button('Done', () => this.stop(), { title: 'Esc' }),
    ]);
  }
}
