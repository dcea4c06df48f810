// The player's note, and the button to read a long label. Each opens its full text in the panel.

import { distance } from '../sdk/driftlands.js';
import { byId, el, setText } from './dom.js';
import { wrapLabel } from './labels.js';
import { scrollArea } from './panels/parts.js';
import { nearestPoint, structureName } from './world.js';

/** @import {PageSource} from './panels/panel.js' */
/** @import {LocalPlayer} from './player.js' */

const READING_RANGE = 380;

/**
 * The panel closes when the text is gone.
 * @param {string} title
 * @param {() => string | undefined} read
 * @returns {PageSource}
 */
const textPanel = (title, read) => () => {
  const text = read();
  if (!text) return undefined;
  return { title, state: text, render: () => [scrollArea(title, el('p', { className: 'script-text', dir: 'auto' }, text))] };
};

export class Notes {
  /** @param {LocalPlayer} player @param {(name: string, createSource: () => PageSource) => () => void} panelToggle */
  constructor(player, panelToggle) {
    const { game } = player;
    this.player = player;
    byId('note').onclick = panelToggle('Note', () => textPanel('Note', () => game.tables.notes[game.you]?.text));
    byId('read-label').onclick = panelToggle('Label', () => {
      const { id = '', name = '' } = this.#nearestCutLabel() ?? {};
      return textPanel(name, () => game.tables.labels[id]?.text);
    });
  }

  #nearestCutLabel() {
    const { game, movement: { position } } = this.player;
    let nearest;
    for (const [id, { text }] of Object.entries(game.tables.labels)) {
      const structure = game.tables.structures[id];
      const away = structure ? distance(position, nearestPoint(structure, position)) : Infinity;
      if (away > (nearest?.away ?? READING_RANGE) || !wrapLabel(text).isCut) continue;
      nearest = { id, away, name: structureName(game, structure) };
    }
    return nearest;
  }

  update() {
    const { game } = this.player;
    setText(byId('note-text'), game.tables.notes[game.you]?.text ?? '');
    byId('note').hidden = byId('note-text').hidden;
    const label = this.#nearestCutLabel();
    setText(byId('read-label'), label ? `Read ${label.name.toLowerCase()}` : '');
  }
}
