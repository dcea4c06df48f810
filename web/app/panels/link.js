// The panel with the player's personal link, which is how a character gets to another browser or the home screen.

import { button, byId, el, linkField } from '../dom.js';
import { notify, toast } from '../notices.js';
import { qrImage } from '../qr.js';
import { getStored, isStorageBlocked, setStored } from '../storage.js';
import { scrollArea } from './parts.js';

/** @import {Driftlands} from '../../sdk/driftlands.js' */
/** @import {Hints} from '../hints.js' */
/** @import {Page} from './parts.js' */

/**
 * A page on the home screen may get storage of its own. It starts at the address that the page had when its manifest
 * was read, so that address must have the token.
 * @param {string} address
 */
function setStartAddress(address) {
  history.replaceState(history.state, '', address);
  byId('manifest').replaceWith(byId('manifest').cloneNode());
}

/** @param {Driftlands} game @returns {() => Page} */
export function linkPanel(game) {
  const plainAddress = location.pathname + location.search;
  setStartAddress(game.personalLink);
  return () => ({
    title: 'Your personal link',
    state: '',
    onClose: () => setStartAddress(plainAddress),
    render() {
      const field = linkField(game.personalLink);
      // navigator.clipboard does not exist on plain http, but execCommand works everywhere.
      const copy = () => {
        field.select();
        toast(document.execCommand('copy') ? 'Copied.' : 'Copy the selected link.');
      };
      return [scrollArea('Ways to keep your link',
        el('p', {}, 'It opens your character in any browser. Anyone who has it can play as you, so keep it to yourself.'),
        el('div', { className: 'field' }, field, button('Copy', copy, { className: 'primary' })),
        qrImage(game.personalLink, 'Your link as a QR code'),
        el('p', {}, 'While this is open, a bookmark keeps your character too. '
          + 'So does “Add to Home Screen” in the browser’s menu.'))];
    },
  });
}

/**
 * Offers a passphrase once, when the player has something to lose and the hints have ended.
 * If storage is blocked, it asks them at once to keep their link.
 * @param {Driftlands} game
 * @param {Hints} hints
 * @param {() => void} showLink
 * @param {() => void} askForPassphrase
 */
export function offerToKeep(game, hints, showLink, askForPassphrase) {
  if (isStorageBlocked()) {
    const text = 'This browser blocks storage, so it will forget your character. Keep your personal link.';
    notify({ text, action: { label: 'Show my link', run: showLink }, closeLabel: 'Later' });
    return;
  }
  const stopListening = game.on('tick', () => {
    const { stacks, equipment } = game.tables.carries[game.you];
    if (hints.isOn || (stacks.length === 0 && !equipment.some(Boolean))) return;
    stopListening();
    if (getStored('passphrase offered') === game.you) return;
    setStored('passphrase offered', game.you);
    const action = { label: 'Set a passphrase', run: askForPassphrase };
    notify({ text: 'A browser can forget your character. A passphrase brings it back.', action, closeLabel: 'Later' });
  });
}
