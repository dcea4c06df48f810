// Turns game events into short animations: floating text, pulses and speech bubbles. This module keeps their timing,
// and sprites.js draws them.

import { itemOf } from './world.js';

/** @import {Driftlands, GameEvent} from '../sdk/driftlands.js' */
/** @typedef {{actorId: number, text: string, color: string, since: number}} FloatingText */

export const FLOAT_MS = 1100;
const PULSE_MS = 220;
const SPEECH_MS = 6000;

export class Effects {
  /** @type {FloatingText[]} */ #floatingTexts = [];
  /** @type {Map<string, number>} */ #pulseStarts = new Map();
  /** @type {Map<string, {text: string, since: number}>} */ #speech = new Map();

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    game.on('event', (event) => this.#onEvent(event, performance.now()));
  }

  /** @param {GameEvent} event @param {number} now */
  #onEvent(event, now) {
    const { game } = this;
    /** @param {string} playerKey */
    const actorOf = (playerKey) => game.tables.sessionActors[playerKey]?.actorId;
    /** @param {number} actorId @param {string} text @param {string} color */
    const addText = (actorId, text, color) => {
      // Texts over one actor start 300 ms apart so that they do not overlap, but none waits more than 900 ms.
      const last = this.floatingTexts(now).findLast((other) => other.actorId === actorId);
      const since = Math.min(Math.max(now, (last?.since ?? 0) + 300), now + 900);
      this.#floatingTexts.push({ actorId, text, color, since });
    };
    /** @param {string[]} keys */
    const startPulses = (...keys) => keys.forEach((key) => this.#pulseStarts.set(key, now));

    if (['harvested', 'looted', 'crafted'].includes(event.type) && event.by === game.you) {
      addText(actorOf(event.by), `+${event.count} ${itemOf(game, event.itemId).name}`, '#fff7d6');
    }
    if (event.type === 'harvested') startPulses(`swing ${event.by}`, `${event.docking}:${event.nodeId}`);
    if (event.type === 'used') addText(actorOf(event.by), itemOf(game, event.itemId).name, '#a6f5b9');
    if (event.type === 'said') this.#speech.set(event.by, { text: event.text, since: now });
    if (event.type === 'hit') {
      startPulses(`swing ${event.by}`, String(event.enemy));
      addText(event.enemy, String(event.damage), '#ffd166');
    }
    if (event.type === 'hurt') {
      startPulses(event.player, String(event.enemy));
      addText(actorOf(event.player), `−${event.damage}`, '#ff8f80');
    }
  }

  /** @param {number} now */
  floatingTexts(now) {
    this.#floatingTexts = this.#floatingTexts.filter(({ since }) => now - since < FLOAT_MS);
    return this.#floatingTexts;
  }

  /**
   * A value that rises from 0 to 1 and falls back just after an event. It drives flinches and swings.
   * @param {string} key A player's key, `swing PLAYER_KEY`, an enemy's actor id, or `DOCKING:NODE_ID`.
   * @param {number} now
   */
  pulse(key, now) {
    const progress = (now - (this.#pulseStarts.get(key) ?? -Infinity)) / PULSE_MS;
    if (progress >= 1) this.#pulseStarts.delete(key);
    return progress < 1 ? Math.sin(Math.max(progress, 0) * Math.PI) : 0;
  }

  /**
   * The text of a player's speech bubble, or '' if there is no bubble.
   * @param {string} playerKey
   * @param {number} now
   */
  speech(playerKey, now) {
    const said = this.#speech.get(playerKey);
    if (!said || now - said.since > SPEECH_MS) return '';
    const characters = [...said.text];
    return characters.length > 36 ? `${characters.slice(0, 35).join('')}…` : said.text;
  }
}
