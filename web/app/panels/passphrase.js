// The panel on which a player sets the passphrase that gets their character back in any browser.

import { el } from '../dom.js';
import { describeRefusal } from '../messages.js';
import { toast } from '../notices.js';
import { setStored } from '../storage.js';
import { scrollArea } from './parts.js';

/** @import {Driftlands, DriftlandsError} from '../../sdk/driftlands.js' */
/** @import {Page} from './parts.js' */

/** @param {Driftlands} game @param {() => void} close @returns {() => Page} */
export function passphrasePanel(game, close) {
  const { name } = game.tables.players[game.you];
  // It is shown while it is typed, so that a slip cannot go unnoticed.
  const input = el('input', { ariaLabel: 'Passphrase', maxLength: 200, autocomplete: 'off', autocapitalize: 'none', spellcheck: false });
  const problem = el('p', { className: 'missing', role: 'alert' });
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await game.send('setPassphrase', { passphrase: input.value });
    } catch (error) {
      const refusal = /** @type {DriftlandsError} */ (error);
      problem.textContent = refusal.code === 'badCommand' ? 'Use 10 characters or more.' : describeRefusal(refusal);
      return;
    }
    setStored('passphrase offered', game.you);
    toast('Your passphrase is set.');
    close();
  };
  return () => ({
    title: 'Set a passphrase',
    state: '',
    render: () => [scrollArea('Set a passphrase',
      el('p', {}, 'Use 10 characters or more, such as a few words. Do not use a password that you have elsewhere.'),
      el('form', { className: 'field', onsubmit }, input, el('button', { name: 'save', className: 'primary' }, 'Save')),
      problem,
      el('p', {}, `To come back, open an invite, choose “I have played here”, and give the name ${name} and this passphrase.`))],
  });
}
