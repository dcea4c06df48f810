// The toolbar, its keys, and the button for the thing at hand.

import { Builder } from './builder.js';
import { Chat } from './chat.js';
import { byId, el, fill, refresh, toast } from './dom.js';
import { bagPanel, bestFood } from './panels/bag.js';
import { buildPanel } from './panels/build.js';
import { chestPanel } from './panels/chest.js';
import { craftPanel } from './panels/craft.js';
import { menuPanel } from './panels/menu.js';
import { Panel } from './panels/panel.js';

/** @import {Hero} from './hero.js' */
/** @import {Source} from './panels/panel.js' */

export class Controls {
  #panel;
  /** @type {Record<string, () => void>} By the key's name, in lower case. */ shortcuts;

  /** @param {Hero} hero */
  constructor(hero) {
    this.#panel = new Panel(hero.game);
    const [{ game }, panel, builder, chat] = [hero, this.#panel, new Builder(hero), new Chat(hero)];
    this.hero = hero;
    this.builder = builder;
    const closeAll = () => {
      panel.close();
      builder.stop();
      chat.show(false);
    };
    /** @param {string} name @param {() => Source} make */
    const toggle = (name, make) => () => {
      const wasOpen = panel.name === name;
      closeAll();
      if (!wasOpen) panel.open(name, make());
    };
    /** @param {string} [structureId] */
    const build = (structureId) => {
      panel.close();
      builder.start(structureId);
    };
    const eat = () => {
      const itemId = bestFood(hero);
      if (itemId) hero.do('use', { itemId });
      else toast('You have nothing to eat. Berries grow in meadows.');
    };
    const talk = () => {
      const wasOpen = chat.isOpen;
      closeAll();
      chat.show(!wasOpen);
    };
    /** @type {[label: string, key: string, action: () => void][]} */
    const tools = [
      ['Bag', 'I', toggle('Bag', () => bagPanel(hero))],
      ['Craft', 'C', toggle('Craft', () => craftPanel(hero))],
      ['Build', 'B', toggle('Build', () => buildPanel(game, build))],
      ['Eat', 'F', eat],
      ['Chat', 'T', talk],
      ['Menu', 'M', toggle('Menu', () => menuPanel(game))],
    ];
    fill(byId('toolbar'), tools.map(([name, key, onclick]) => el('button', { name, ariaLabel: name, onclick }, name, el('kbd', {}, key))));
    this.shortcuts = { ...Object.fromEntries(tools.map(([, key, action]) => [key.toLowerCase(), action])), enter: talk, escape: closeAll, r: () => builder.turn() };
    hero.onOpen = (id) => (game.tables.sharedStorage[`s${id}`] ? panel.open(`s${id}`, chestPanel(hero, id)) : panel.open('Craft', craftPanel(hero)));
  }

  update() {
    this.#panel.update();
    this.builder.showBar();
    for (const tool of byId('toolbar').querySelectorAll('button')) tool.ariaPressed = String(tool.name === this.#panel.name);
    const { target } = this.hero;
    const label = target && !this.builder.mode && !this.#panel.name ? `${target.verb} ${target.kind === 'friend' ? target.name : target.name.toLowerCase()}` : '';
    byId('act').hidden = !label;
    refresh(byId('act'), label, () => [label, el('kbd', {}, 'Space')]);
  }
}
