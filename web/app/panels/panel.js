import { byId, refresh, setText } from '../dom.js';

/** @typedef {() => import('./parts.js').Page | undefined} Source */

/** The one window that shows a bag, a chest, recipes or the menu. */
export class Panel {
  /** What is open, or '' for nothing. */
  name = '';
  /** @type {Source | undefined} */ #source;

  /** @param {import('../../sdk/driftlands.js').Driftlands} game */
  constructor(game) {
    this.game = game;
    byId('panel-close').onclick = () => this.close();
  }

  /** @param {string} name @param {Source} source */
  open(name, source) {
    if (name === this.name) return;
    [this.name, this.#source] = [name, source];
    this.update();
    byId('panel-body').scrollTop = 0;
  }

  close() {
    [this.name, this.#source] = ['', undefined];
    byId('panel').hidden = true;
  }

  update() {
    const page = this.#source?.();
    if (!page) return this.close();
    byId('panel').hidden = false;
    setText(byId('panel-title'), page.title);
    // A restart may bring other content.
    refresh(byId('panel-body'), [this.name, this.game.runId, page.state], page.build);
  }
}
