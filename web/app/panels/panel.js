import { byId, renderIfChanged, setText } from '../dom.js';

/**
 * Called at every update of the panel. It returns what to show, or undefined to close the panel.
 * @typedef {() => import('./parts.js').Page | undefined} PageSource
 */

/** The window that shows one page at a time: the bag, a chest, the recipes, the structures or the menu. */
export class Panel {
  /** The name of the open page, or '' if the panel is closed. */
  name = '';
  /** @type {PageSource | undefined} */ #source;

  /** @param {import('../../sdk/driftlands.js').Driftlands} game */
  constructor(game) {
    this.game = game;
    byId('panel-close').onclick = () => this.close();
  }

  /** @param {string} name @param {PageSource} source */
  open(name, source) {
    if (name === this.name) return;
    this.name = name;
    this.#source = source;
    this.update();
    byId('panel-body').scrollTop = 0;
  }

  close() {
    this.name = '';
    this.#source = undefined;
    byId('panel').hidden = true;
  }

  update() {
    const page = this.#source?.();
    if (!page) return this.close();
    byId('panel').hidden = false;
    setText(byId('panel-title'), page.title);
    // The run id is part of the state, because a restarted server may have different content.
    renderIfChanged(byId('panel-body'), [this.name, this.game.runId, page.state], page.render);
  }
}
