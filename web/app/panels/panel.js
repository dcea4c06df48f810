import { catchBack } from '../back.js';
import { byId, renderIfChanged, setText } from '../dom.js';

/** @import {Page} from './parts.js' */
/**
 * Called at every update of the panel. It returns what to show, or undefined to close the panel.
 * @typedef {() => Page | undefined} PageSource
 */

/** The window that shows one page at a time: the bag, a chest, the recipes, the structures or the menu. */
export class Panel {
  /** The name of the open page, or '' if the panel is closed. */
  name = '';
  /** @type {PageSource | undefined} */ #source;
  /** @type {Page | undefined} */ #page;
  #openings = 0;

  /** @param {import('../../sdk/driftlands.js').Driftlands} game */
  constructor(game) {
    this.game = game;
    byId('panel-close').onclick = () => this.close();
  }

  /** @param {string} name @param {() => PageSource} createSource */
  open(name, createSource) {
    if (name === this.name) return;
    this.close();
    catchBack();
    this.name = name;
    this.#source = createSource();
    this.#openings++;
    this.update();
    byId('panel').focus();
  }

  close() {
    if (!this.name) return;
    this.#page?.onClose?.();
    this.name = '';
    this.#source = undefined;
    this.#page = undefined;
    byId('panel').hidden = true;
    byId('panel-body').replaceChildren();
  }

  update() {
    const page = this.#source?.();
    if (!page) return this.close();
    this.#page = page;
    byId('panel').hidden = false;
    setText(byId('panel-title'), page.title);
    // The run id is part of the state, because a restarted server may have different content.
    renderIfChanged(byId('panel-body'), [this.#openings, this.game.runId, page.state], page.render);
  }
}
