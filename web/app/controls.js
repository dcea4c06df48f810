// The toolbar, its keyboard shortcuts, and the action button, which acts on the player's current target.

import { distance } from '../sdk/driftlands.js';
import { onBack } from './back.js';
import { Chat } from './chat.js';
import { ScriptDialog } from './dialog.js';
import { button, byId, el, renderIfChanged, setChildren } from './dom.js';
import { Notes } from './notes.js';
import { toast } from './notices.js';
import { bagPanel, bestFood } from './panels/bag.js';
import { buildPanel } from './panels/build.js';
import { chestPanel } from './panels/chest.js';
import { craftPanel } from './panels/craft.js';
import { linkPanel, offerToKeep } from './panels/link.js';
import { menuPanel } from './panels/menu.js';
import { Panel } from './panels/panel.js';
import { passphrasePanel } from './panels/passphrase.js';
import { busyDuring } from './press.js';
import { isInteractive } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {Builder} from './builder.js' */
/** @import {Hints} from './hints.js' */
/** @import {PageSource} from './panels/panel.js' */
/** @import {LocalPlayer} from './player.js' */

const STANDING_RADIUS = 50; // the server may correct a position by a little

/** Shows the panel, build mode or the chat. Opening one from the toolbar closes the others. A dialog waits for them. */
export class Controls {
  #panel;
  #dialog;
  #notes;
  #isAnythingOpen;
  /** @type {{label: string, position: Point} | undefined} */ #lastAction;
  /**
   * Actions by the name of their key, in lower case.
   * @type {Record<string, () => void>}
   */
  shortcuts;

  /** @param {LocalPlayer} player @param {Builder} builder @param {Hints} hints */
  constructor(player, builder, hints) {
    const { game } = player;
    const panel = new Panel(game);
    const chat = new Chat(player);
    this.#panel = panel;
    this.player = player;
    this.builder = builder;
    const closeAll = () => {
      panel.close();
      builder.stop();
      chat.setOpen(false);
    };
    const dialog = new ScriptDialog(game, () => {
      panel.close();
      builder.stop();
    });
    this.#dialog = dialog;
    this.#isAnythingOpen = () => Boolean(panel.name || builder.mode || chat.isOpen);
    const goBack = () => (dialog.isShown && !this.#isAnythingOpen() ? dialog.close() : closeAll());
    onBack(() => dialog.isShown || this.#isAnythingOpen(), goBack);
    game.on('status', () => {
      if (game.status === 'closed') closeAll();
    });
    /** @param {string} name @param {() => PageSource} createSource */
    const panelToggle = (name, createSource) => () => {
      const wasOpen = panel.name === name;
      closeAll();
      if (!wasOpen) panel.open(name, createSource);
    };
    this.#notes = new Notes(player, panelToggle);
    /** @param {string} [structureId] */
    const startBuilding = (structureId) => {
      panel.close();
      builder.start(structureId);
    };
    const showLink = panelToggle('Link', () => linkPanel(game));
    const askForPassphrase = panelToggle('Passphrase', () => passphrasePanel(game, () => panel.close()));
    offerToKeep(game, hints, showLink, askForPassphrase);
    const eat = () => {
      const itemId = bestFood(player);
      return itemId ? player.send('use', { itemId }) : toast('You have nothing to eat. Berries grow in meadows.');
    };
    const toggleChat = () => {
      const wasOpen = chat.isOpen;
      closeAll();
      chat.setOpen(!wasOpen);
    };
    /** @type {[label: string, key: string, action: () => void][]} */
    const tools = [
      ['Bag', 'I', panelToggle('Bag', () => bagPanel(player))],
      ['Craft', 'C', panelToggle('Craft', () => craftPanel(player))],
      ['Build', 'B', panelToggle('Build', () => buildPanel(game, startBuilding))],
      ['Eat', 'F', eat],
      ['Chat', 'T', toggleChat],
      ['Menu', 'M', panelToggle('Menu', () => menuPanel(game, hints, showLink, askForPassphrase))],
    ];
    setChildren(byId('toolbar'), tools.map(([name, key, action]) => button(name, busyDuring(action), {
      ariaLabel: name,
      ariaKeyShortcuts: key,
      className: name === 'Eat' ? 'repeatable' : '',
    })));
    this.shortcuts = {
      ...Object.fromEntries(tools.map(([, key, action]) => [key.toLowerCase(), action])),
      enter: toggleChat,
      escape: goBack,
      r: () => builder.rotate(),
    };
    player.onOpenStructure = (id) => {
      if (game.tables.sharedStorage[`s${id}`]) panel.open(`s${id}`, () => chestPanel(player, id));
      else if (isInteractive(game, game.tables.structures[id])) player.send('interact', { instanceId: id });
      else panel.open(`s${id}`, () => craftPanel(player, game.tables.structures[id].structureId));
    };
  }

  update() {
    this.#panel.update();
    this.#dialog.update(this.#isAnythingOpen);
    this.#notes.update();
    this.builder.updateBar();
    for (const tool of byId('toolbar').querySelectorAll('button')) {
      if (tool.name !== 'Eat' && tool.name !== 'Chat') tool.ariaExpanded = String(tool.name === this.#panel.name);
    }
    this.#updateActionButton();
  }

  /**
   * When its target goes, the button stays, greyed out, until the player walks on. Otherwise a late tap would hit the
   * ground below, and a quick tap at a fish's bite would be ignored as one on a button that has just appeared.
   */
  #updateActionButton() {
    const { target, canAct, movement: { position } } = this.player;
    if (target) {
      const name = target.kind === 'friend' ? target.name : target.name.toLowerCase();
      this.#lastAction = { label: `${target.verb} ${name}`, position };
    } else if (!canAct || distance(position, this.#lastAction?.position ?? position) > STANDING_RADIUS) {
      this.#lastAction = undefined;
    }
    const label = this.#lastAction?.label ?? '';
    byId('action').hidden = !label || Boolean(this.builder.mode || this.#panel.name) || this.#dialog.isShown;
    byId('action').ariaDisabled = String(!target);
    renderIfChanged(byId('action'), label, () => [el('span', { className: 'truncate' }, label)]);
  }
}
