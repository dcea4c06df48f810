// The menu panel: how to play, and the player's personal link.

import { button, el, linkField, toast } from '../dom.js';
import { isTouchScreen } from '../hints.js';

/** @import {Driftlands} from '../../sdk/driftlands.js' */
/** @import {Page} from './parts.js' */

const TOUCH_HELP = [
  'Tap to walk, or hold to steer.',
  'Tap a thing to gather, fight or open it.',
  'Tap a land in the tide panel to walk there.',
];
const KEYBOARD_HELP = [
  'WASD, the arrows or a click to walk.',
  'Click a thing, or hold Space beside it, to gather, fight or open it.',
  'Click a land in the tide panel to walk there.',
  'R turns what you are building, and Esc closes.',
];

/** @param {Driftlands} game @returns {() => Page} */
export function menuPanel(game) {
  let linkShown = false; // hidden at first, because the player may be sharing their screen

  /** @returns {Node[]} */
  function personalLink() {
    if (!linkShown) return [el('div', { className: 'buttons' }, button('Show my link', () => (linkShown = true)))];
    const field = linkField(game.personalLink);
    // navigator.clipboard does not exist on plain http, but execCommand works everywhere.
    const copy = () => {
      field.select();
      toast(document.execCommand('copy') ? 'Copied.' : 'Copy the selected link.');
    };
    return [field, el('div', { className: 'buttons' }, button('Copy', copy, { className: 'primary' }))];
  }

  return () => ({
    title: game.worldName || 'Driftlands',
    state: linkShown,
    render: () => [
      el('h3', {}, 'How to play'),
      ...(isTouchScreen ? TOUCH_HELP : KEYBOARD_HELP).map((line) => el('p', {}, line)),
      el('p', {}, 'Each new kind of land teaches recipes. '
        + 'When one leaves with you on it, you wash ashore and keep your bag.'),
      el('h3', {}, 'Your personal link'),
      el('p', {}, 'It carries your character to another device. '
        + 'Anyone who has it can play as you, so keep it to yourself.'),
      ...personalLink(),
    ],
  });
}
