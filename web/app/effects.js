// What events look like: words that float up, and things that flinch.

import { itemOf } from './world.js';

/** @import {Driftlands, GameEvent} from '../sdk/driftlands.js' */
/** @typedef {{actorId: number, text: string, color: string, since: number}} Floater */

export const FLOAT_MS = 1100;
const FLINCH_MS = 220;
const SPEECH_MS = 6000;

export class Effects {
  /** @type {Floater[]} */ #floaters = [];
  /** @type {Map<string, number>} */ #flinches = new Map();
  /** @type {Map<string, {text: string, since: number}>} */ #speech = new Map();

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    game.on('event', (event) => this.#show(event, performance.now()));
  }

  /** @param {GameEvent} event @param {number} now */
  #show(event, now) {
    const { game } = this;
    /** @param {string} key */ const actorOf = (key) => game.tables.sessionActors[key]?.actorId;
    /** @param {number} actorId @param {string} text @param {string} color */
    const float = (actorId, text, color) => {
      const last = this.floaters(now).findLast((other) => other.actorId === actorId);
      this.#floaters.push({ actorId, text, color, since: Math.min(Math.max(now, (last?.since ?? 0) + 300), now + 900) });
    };
    /** @param {string[]} keys */ const flinch = (...keys) => keys.forEach((key) => this.#flinches.set(key, now));

    if (['harvested', 'looted', 'crafted'].includes(event.type) && event.by === game.you) float(actorOf(event.by), `+${event.count} ${itemOf(game, event.itemId).name}`, '#fff7d6');
    if (event.type === 'harvested') flinch(`swing ${event.by}`, `${event.docking}:${event.nodeId}`);
    if (event.type === 'used') float(actorOf(event.by), itemOf(game, event.itemId).name, '#a6f5b9');
    if (event.type === 'said') this.#speech.set(event.by, { text: event.text, since: now });
    if (event.type === 'hit') {
      flinch(`swing ${event.by}`, String(event.enemy));
      float(event.enemy, String(event.damage), '#ffd166');
    }
    if (event.type === 'hurt') {
      flinch(event.player, String(event.enemy));
      float(actorOf(event.player), `−${event.damage}`, '#ff8f80');
    }
  }

  /** @param {number} now */
  floaters(now) {
    this.#floaters = this.#floaters.filter((floater) => now - floater.since < FLOAT_MS);
    return this.#floaters;
  }

  /** Rises from 0 to 1 and falls back, just after something has happened to `key`. @param {string} key @param {number} now */
  flinch(key, now) {
    const age = (now - (this.#flinches.get(key) ?? -Infinity)) / FLINCH_MS;
    if (age >= 1) this.#flinches.delete(key);
    return age < 1 ? Math.sin(Math.max(age, 0) * Math.PI) : 0;
  }

  /** @param {string} player @param {number} now */
  speech(player, now) {
    const said = this.#speech.get(player);
    if (!said || now - said.since > SPEECH_MS) return '';
    const characters = [...said.text];
    return characters.length > 36 ? `${characters.slice(0, 35).join('')}…` : said.text;
  }
}
