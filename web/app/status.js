// The list of players, the save indicator, the banner for connection and save problems, and toasts for events.

import { byId, colorDot, el, meter, renderIfChanged, setText } from './dom.js';
import { CLOSES } from './messages.js';
import { toast } from './notices.js';
import { itemOf, landName, playerColor, playerName, whereIs } from './world.js';

/** @import {Amounts, GameEvent} from '../sdk/driftlands.js' */
/** @import {LocalPlayer} from './player.js' */

const SAVING_DELAY_MS = 400; // most saves finish sooner, and showing "Saving…" for each would flicker
const SILENCE_MS = 3000; // the server sends a tick at least once a second
const CANNOT_SAVE = 'The host cannot save right now, so what you do may be lost. Please tell them.';

export class Status {
  #savedAt = 0;
  #heardAt = performance.now();
  #connectionProblem = '';
  /**
   * The loot of each enemy, by actor id. An enemy's row is gone when the event of its defeat arrives.
   * @type {Map<number, Amounts>}
   */
  #loot = new Map();
  /** How many items of the loot that this player has just won are not in their bag. */
  #missedLoot = 0;

  /** @param {LocalPlayer} player */
  constructor(player) {
    const { game } = player;
    this.player = player;
    this.game = game;
    game.on('event', (event) => this.#announce(event));
    game.on('status', (error) => {
      // A failed reconnect has no reason of its own, so keep showing the earlier one.
      const problem = CLOSES[error?.code ?? '']?.text
        ?? (this.#connectionProblem || 'The connection was lost. Reconnecting…');
      this.#connectionProblem = game.status === 'reconnecting' ? problem : '';
    });
    game.on('welcome', () => (this.#heardAt = performance.now()));
    game.on('tick', () => (this.#heardAt = performance.now()));
    this.#noteLoot();
    game.on('welcome', () => this.#noteLoot());
    // A microtask runs after the events of the tick.
    game.on('tick', (changes) => changes.enemies && queueMicrotask(() => this.#noteLoot()));
  }

  /** Whether the server is answering. A stalled connection stays open for a while, but brings nothing. */
  get isLive() {
    return this.game.status === 'online' && performance.now() - this.#heardAt < SILENCE_MS;
  }

  #noteLoot() {
    const { tables, content } = this.game;
    if (this.#missedLoot > 0) toast('Your bag is full, so some of the loot is lost. Store or discard something.');
    this.#missedLoot = 0;
    this.#loot = new Map(Object.entries(tables.enemies)
      .map(([id, { enemyType }]) => [Number(id), content.enemies[enemyType].loot]));
  }

  /** @param {number} now */
  update(now) {
    const { game } = this;
    this.#updatePlayers();
    if (game.durable >= game.changed) this.#savedAt = now;
    const indicator = byId('save-status');
    const progress = now - this.#savedAt > SAVING_DELAY_MS ? 'Saving…' : '✓ Saved';
    setText(indicator, game.saveFailing ? '⚠ Not saving' : progress);
    indicator.classList.toggle('failing', game.saveFailing);
    if (this.isLive) setText(byId('banner'), game.saveFailing ? CANNOT_SAVE : '');
    else setText(byId('banner'), this.#connectionProblem || 'Waiting for the server…');
  }

  /** Lists this page's player, then the friends who are down, and then the others who are online. */
  #updatePlayers() {
    const { game } = this;
    const shown = Object.entries(game.tables.sessionActors)
      .filter(([, actor]) => actor.connected || actor.state === 'downed')
      .map(([key, { hp, maxHp, state }]) => ({
        key,
        name: playerName(game, key),
        color: playerColor(game, key),
        health: hp / maxHp,
        downAt: state === 'downed' && key !== game.you ? whereIs(game, key) : '',
      }))
      .sort((a, b) =>
        Number(b.key === game.you) - Number(a.key === game.you) || Number(!a.downAt) - Number(!b.downAt));
    renderIfChanged(byId('online'), shown, () => shown.map(({ key, name, color, health, downAt }) => {
      const label = el('span', { className: 'truncate' }, colorDot(color), el('bdi', {}, name));
      if (!downAt) return el('li', {}, label, meter(health, 'Health'));
      const onclick = () => this.player.pursue({ kind: 'friend', id: key });
      return el('li', {}, el('button', { name: key, className: 'down', title: 'Go and help', onclick },
        label, el('small', {}, `is down ${downAt}`)));
    }));
  }

  /** @param {GameEvent} event */
  #announce(event) {
    const { game } = this;
    const aboutMe = event.player === game.you;
    const byMe = event.by === game.you;
    if (event.type === 'landDocked') toast(`${landName(game, event)} has docked.`);
    if (event.type === 'landLeaving') toast(`${landName(game, event)} is about to leave.`);
    if (event.type === 'landDiscovered') {
      const land = game.content.lands[event.templateId];
      const unlocked = land.unlocks.map((id) => itemOf(game, game.content.recipes[id].item).name).join(', ');
      toast(`${playerName(game, event.by)} discovered ${land.name}!${unlocked && ` You can all make: ${unlocked}.`}`);
    }
    if (event.type === 'deposited' && aboutMe) toast('You wash ashore at home, with everything in your bag.');
    if (event.type === 'gearWornOut' && aboutMe) {
      toast(`Your ${itemOf(game, event.itemId).name.toLowerCase()} is worn out. Repair it in your bag.`);
    }
    if (event.type === 'enemyDefeated' && byMe) {
      for (const count of Object.values(this.#loot.get(event.enemy) ?? {})) this.#missedLoot += count;
    }
    if (event.type === 'looted' && byMe) this.#missedLoot -= event.count;
    if (event.type === 'downed' && !aboutMe) {
      toast(`${playerName(game, event.player)} is down ${whereIs(game, event.player)}! Follow the red arrow.`);
    }
    if (event.type === 'revived' && aboutMe) toast(`${playerName(game, event.by)} helped you up.`);
  }
}
