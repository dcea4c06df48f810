// Placing and demolishing, with a ghost that shows what a click would do.

import { tileAt, tileOf } from '../sdk/driftlands.js';
import { button, byId, el, refresh, toast } from './dom.js';
import { canAfford, inReach, structureName } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {Hero} from './hero.js' */
/** @typedef {{x: number, y: number, w: number, h: number}} Footprint */
/** @typedef {Footprint & {structureId?: string, instanceId?: string, fits: boolean}} Ghost */

/** @param {Footprint} a @param {Footprint} b */
const overlap = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
/** @param {Point} point */
const tileUnder = ({ x, y }) => ({ x: tileOf(x), y: tileOf(y), w: 1, h: 1 });

export class Builder {
  /** @type {{structureId?: string} | undefined} Without a structure, it demolishes. */ mode;
  rotation = 0;
  /** @type {Point} */ aim = { x: 0, y: 0 };

  /** @param {Hero} hero */
  constructor(hero) {
    this.hero = hero;
    this.game = hero.game;
    this.game.on('welcome', () => this.stop());
  }

  /** @param {string} [structureId] */
  start(structureId) {
    if (structureId && !this.game.content.structures[structureId]) return;
    this.mode = { structureId };
    this.aim = { x: this.hero.walker.at.x + 150, y: this.hero.walker.at.y };
  }

  stop() {
    this.mode = undefined;
  }

  turn() {
    this.rotation = (this.rotation + 1) % 4;
  }

  /** @returns {Ghost | undefined} */
  get ghost() {
    const { game, mode } = this;
    if (!mode) return undefined;
    const built = Object.entries(game.tables.structures);
    if (!mode.structureId) {
      const [instanceId, under] = built.findLast(([, s]) => overlap(s, tileUnder(this.aim))) ?? [];
      return under && { x: under.x, y: under.y, w: under.w, h: under.h, instanceId, fits: false };
    }
    const kind = game.content.structures[mode.structureId];
    const [w, h] = this.rotation % 2 ? [kind.h, kind.w] : [kind.w, kind.h];
    const spot = { x: Math.round(this.aim.x / 100 - w / 2), y: Math.round(this.aim.y / 100 - h / 2), w, h };
    const standing = Object.values(game.tables.sessionActors).flatMap((actor) => game.position(actor.actorId) ?? []);
    const taken = [{ x: 0, y: 0, w: 1, h: 1 }, ...built.map(([, s]) => s), ...standing.map(tileUnder)];
    const onGround = Array.from({ length: w * h }, (_, i) => tileAt(game.content.home, spot.x + (i % w), spot.y + Math.floor(i / w))).every((c) => c === '.');
    const fits = onGround && !taken.some((other) => overlap(spot, other)) && inReach(game, spot, this.hero.walker.at) && canAfford(game, kind.cost);
    return { ...spot, structureId: mode.structureId, fits };
  }

  /** The server has the last word, and says why if it refuses. */
  async confirm() {
    const { ghost, game } = this;
    if (ghost?.structureId) {
      const { structureId, x, y } = ghost;
      const placed = await this.hero.do('place', { structureId, x, y, rotation: this.rotation });
      if (placed && !canAfford(game, game.content.structures[structureId].cost)) this.stop();
    } else if (ghost?.instanceId) this.hero.do('demolish', { instanceId: ghost.instanceId });
    else toast('Point at something that is built.');
  }

  /** Keeps the bar of choices up to date. */
  showBar() {
    const { mode, game } = this;
    byId('placing').hidden = !mode;
    if (!mode) return;
    const doomed = game.tables.structures[this.ghost?.instanceId ?? ''];
    const name = mode.structureId ? game.content.structures[mode.structureId].name : doomed ? structureName(game, doomed) : 'Choose what to demolish';
    refresh(byId('placing'), [mode, name], () => [
      el('span', {}, name),
      button(mode.structureId ? 'Place' : 'Demolish', () => this.confirm(), { className: 'primary' }),
      mode.structureId && button('Turn', () => this.turn(), { title: 'R' }),
      button('Done', () => this.stop(), { title: 'Esc' }),
    ]);
  }
}
