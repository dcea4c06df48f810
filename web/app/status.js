// The list of online players, the save indicator, the banner for connection and save problems, and toasts for events.

import { byId, colorDot, el, meter, renderIfChanged, setText, toast } from './dom.js';
import { closeMessage } from './join.js';
import { itemOf, playerColor, playerName } from './world.js';

/** @import {Driftlands, GameEvent} from '../sdk/driftlands.js' */

const SAVING_DELAY_MS = 400; // most saves finish sooner, and showing "Saving…" for each would flicker
const CANNOT_SAVE = 'The host cannot save right now, so what you do may be lost. Please tell them.';

export class Status {
  #savedAt = 0;
  #connectionProblem = '';

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    game.on('event', (event) => this.#announce(event));
    game.on('status', (error) => {
      // A failed reconnect has no reason of its own, so keep showing the earlier one.
      const problem = closeMessage(error) ?? (this.#connectionProblem || 'The connection was lost. Reconnecting…');
      this.#connectionProblem = game.status === 'reconnecting' ? problem : '';
    });
  }

  /** @param {number} now */
  update(now) {
    const { game } = this;
    const online = Object.entries(game.tables.sessionActors)
      .filter(([, actor]) => actor.connected)
      .sort(([a], [b]) => Number(b === game.you) - Number(a === game.you)) // this page's player first
      .map(([key, { hp, maxHp }]) =>
        ({ name: playerName(game, key), color: playerColor(game, key), health: hp / maxHp }));
    renderIfChanged(byId('online'), online, () => online.map(({ name, color, health }) =>
      el('li', {}, el('span', { className: 'truncate' }, colorDot(color), el('bdi', {}, name)), meter(health))));

    if (game.durable >= game.changed) this.#savedAt = now;
    const indicator = byId('save-status');
    const progress = now - this.#savedAt > SAVING_DELAY_MS ? 'Saving…' : '✓ Saved';
    setText(indicator, game.saveFailing ? '⚠ Not saving' : progress);
    indicator.classList.toggle('failing', game.saveFailing);
    setText(byId('banner'), this.#connectionProblem || (game.saveFailing ? CANNOT_SAVE : ''));
  }

  /** @param {GameEvent} event */
  #announce(event) {
    const { game } = this;
    const land = game.content.lands[event.templateId];
    const aboutMe = event.player === game.you;
    if (event.type === 'landDocked') toast(`${land.name} has docked.`);
    if (event.type === 'landLeaving') toast(`${land.name} is about to leave.`);
    if (event.type === 'landDiscovered') {
      const unlocked = land.unlocks.map((id) => itemOf(game, game.content.recipes[id].item).name).join(', ');
      toast(`${playerName(game, event.by)} discovered ${land.name}!${unlocked && ` You can all make: ${unlocked}.`}`);
    }
    if (event.type === 'deposited' && aboutMe) toast('You wash ashore at home, with everything in your bag.');
    if (event.type === 'gearWornOut' && aboutMe) {
      toast(`Your ${itemOf(game, event.itemId).name.toLowerCase()} is worn out. Repair it in your bag.`);
    }
    if (event.type === 'enemyDefeated' && event.by === game.you) {
      const bagIsFull = game.tables.carries[game.you].stacks.length >= game.content.rules.bagStacks;
      if (bagIsFull) toast('Your bag is full. Loot that does not fit is lost.');
    }
    if (event.type === 'downed' && !aboutMe) toast(`${playerName(game, event.player)} is down and needs help!`);
    if (event.type === 'revived' && aboutMe) toast(`${playerName(game, event.by)} helped you up.`);
  }
}
