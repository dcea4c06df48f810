import { button, el, linkField, toast } from '../dom.js';
import { touch } from '../hints.js';

/** @import {Driftlands} from '../../sdk/driftlands.js' */
/** @import {Page} from './parts.js' */

const CONTROLS = touch
  ? ['Tap to walk, or hold to steer.', 'Tap a thing to gather, fight or open it.', 'Tap a land in the tide panel to walk there.']
  : ['WASD, the arrows or a click to walk.', 'Click a thing, or hold Space beside it, to gather, fight or open it.', 'Click a land in the tide panel to walk there.', 'R turns what you are building, and Esc closes.'];

/** @param {Driftlands} game @returns {() => Page} */
export function menuPanel(game) {
  let revealed = false; // not before it is asked for, as screens get shared

  /** @returns {Node[]} */
  function personalLink() {
    const field = linkField(game.personalLink);
    // Plain http has no clipboard API, and this works everywhere.
    const copy = () => {
      field.select();
      toast(document.execCommand('copy') ? 'Copied.' : 'Copy the selected link.');
    };
    return [field, el('div', { className: 'choices' }, button('Copy', copy, { className: 'primary' }))];
  }

  return () => ({
    title: game.worldName || 'Driftlands',
    state: revealed,
    build: () => [
      el('h3', {}, 'How to play'),
      ...CONTROLS.map((line) => el('p', {}, line)),
      el('p', {}, 'Each new kind of land teaches recipes. When one leaves with you on it, you wash ashore and keep your bag.'),
      el('h3', {}, 'Your personal link'),
      el('p', {}, 'It carries your character to another device. Anyone who has it can play as you, so keep it to yourself.'),
      ...(revealed ? personalLink() : [el('div', { className: 'choices' }, button('Show my link', () => (revealed = true)))]),
    ],
  });
}
