// The menu panel: how to play, and the ways to keep a character.

import { isTouchScreen } from '../device.js';
import { button, el } from '../dom.js';
import { scrollArea } from './parts.js';

/** @import {Driftlands} from '../../sdk/driftlands.js' */
/** @import {Hints} from '../hints.js' */
/** @import {Page} from './parts.js' */

const TOUCH_HELP = [
  'Tap to walk, or hold to steer.',
  'Tap a thing to gather, fight or open it.',
  'Tap a land in the list at the top right to walk there.',
];
const KEYBOARD_HELP = [
  'WASD, the arrows or a click to walk.',
  'Click a thing, or hold Space beside it, to gather, fight or open it.',
  'Click a land in the list at the top right to walk there.',
  'When you build, Space places in front of you, R turns and Esc ends.',
];

/**
 * @param {Driftlands} game
 * @param {Hints} hints
 * @param {() => void} showLink The link is not in the menu itself, because the player may be sharing their screen.
 * @param {() => void} askForPassphrase
 * @returns {() => Page}
 */
export const menuPanel = (game, hints, showLink, askForPassphrase) => () => ({
  title: `Menu · ${game.worldName}`,
  state: [hints.isOn, hints.isFinished],
  render: () => [scrollArea('Menu',
    el('h3', {}, 'Your character'),
    el('p', {}, 'With a passphrase you get it back in any browser. Your personal link takes it to another device.'),
    el('div', { className: 'buttons' },
      button('Set a passphrase', askForPassphrase, { className: 'primary' }),
      button('Show my link', showLink)),
    el('h3', {}, 'How to play'),
    ...(isTouchScreen ? TOUCH_HELP : KEYBOARD_HELP).map((line) => el('p', {}, line)),
    el('p', {}, 'Each new kind of land teaches recipes. '
      + 'When one leaves with you on it, you wash ashore and keep your bag.'),
    !hints.isFinished && el('div', { className: 'buttons' },
      button(`Turn hints ${hints.isOn ? 'off' : 'on'}`, () => (hints.isOn = !hints.isOn), { name: 'hints' })))],
});
