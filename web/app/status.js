// Who is online, whether the world is saved, and what is worth a line of news.

import { bar, byId, dot, el, refresh, setText, toast } from './dom.js';
import { explain } from './gate.js';
import { coatOf, itemOf, nameOf } from './world.js';

/** @import {Driftlands, GameEvent} from '../sdk/driftlands.js' */

const PATIENCE_MS = 400; // most flushes end sooner, and the mark should not flicker

export class Status {
  #savedAt = 0;
  #trouble = '';

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    game.on('event', (event) => this.#announce(event));
    game.on('status', (error) => {
      this.#trouble = game.status === 'reconnecting' ? (explain(error) ?? (this.#trouble || 'The connection was lost. Reconnecting…')) : '';
    });
  }

  /** @param {number} now */
  update(now) {
    const { game } = this;
    const online = Object.entries(game.tables.sessionActors)
      .filter(([, actor]) => actor.connected)
      .sort(([a], [b]) => Number(b === game.you) - Number(a === game.you))
      .map(([key, actor]) => ({ name: nameOf(game, key), coat: coatOf(game, key), health: actor.hp / actor.maxHp }));
    refresh(byId('online'), online, () =>
      online.map(({ name, coat, health }) => el('li', {}, el('span', { className: 'clip' }, dot(coat), el('bdi', {}, name)), bar(health))));

    if (game.durable >= game.changed) this.#savedAt = now;
    const saved = byId('saved');
    setText(saved, game.saveFailing ? '⚠ Not saving' : now - this.#savedAt > PATIENCE_MS ? 'Saving…' : '✓ Saved');
    saved.classList.toggle('failing', game.saveFailing);
    setText(byId('banner'), this.#trouble || (game.saveFailing ? 'The host cannot save right now, so what you do may be lost. Please tell them.' : ''));
  }

  /** @param {GameEvent} event */
  #announce(event) {
    const { game } = this;
    const land = game.content.lands[event.templateId];
    const mine = event.player === game.you;
    if (event.type === 'landDocked') toast(`${land.name} has docked.`);
    if (event.type === 'landLeaving') toast(`${land.name} is about to leave.`);
    if (event.type === 'landDiscovered') {
      const taught = land.unlocks.map((id) => itemOf(game, game.content.recipes[id].item).name).join(', ');
      toast(`${nameOf(game, event.by)} discovered ${land.name}!${taught && ` You can all make: ${taught}.`}`);
    }
    if (event.type === 'deposited' && mine) toast('You wash ashore at home, with everything in your bag.');
    if (event.type === 'gearWornOut' && mine) toast(`Your ${itemOf(game, event.itemId).name.toLowerCase()} is worn out. Repair it in your bag.`);
    if (event.type === 'enemyDefeated' && event.by === game.you && game.tables.carries[game.you].stacks.length >= game.content.rules.bagStacks) toast('Your bag is full. Loot that does not fit is lost.');
    if (event.type === 'downed' && !mine) toast(`${nameOf(game, event.player)} is down and needs help!`);
    if (event.type === 'revived' && mine) toast(`${nameOf(game, event.by)} helped you up.`);
  }
}
