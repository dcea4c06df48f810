// The screen that covers the game before a join, and after the connection has closed for good.

import { button, byId, el, setChildren } from './dom.js';
import { LOST_CHARACTER } from './messages.js';

/** @import {Child} from './dom.js' */

/**
 * Shows a message. The focus goes to the message, so that no key that is being pressed lands on a button.
 * @param {string} text
 * @param {Child[]} rest
 */
export function showScreen(text, ...rest) {
  const message = el('p', { tabIndex: -1 }, text);
  byId('join').hidden = false;
  byId('hud').hidden = true;
  setChildren(byId('join-body'), [message, ...rest]);
  byId('join-form').onsubmit = (event) => event.preventDefault();
  message.focus();
}

export function hideScreen() {
  byId('join').hidden = true;
  byId('hud').hidden = false;
}

/**
 * Shows a message with a submit button, and resolves when the player submits.
 * @param {string} text
 * @param {string} buttonLabel
 * @param {{before?: Child, after?: Child}} [extras] What to show before and after the button.
 * @returns {Promise<void>}
 */
export function ask(text, buttonLabel, { before, after } = {}) {
  showScreen(text, before, el('button', { name: text, className: 'primary' }, buttonLabel), after);
  return new Promise((resolve) => {
    byId('join-form').onsubmit = (event) => {
      event.preventDefault();
      resolve();
    };
  });
}

/**
 * Like `ask`, with a second button. Resolves to false if the player chooses that.
 * @param {string} text
 * @param {[submit: string, other: string]} labels
 * @param {Child} before
 * @returns {Promise<boolean>}
 */
const askEither = (text, [submit, other], before) => new Promise((resolve) => {
  ask(text, submit, { before, after: button(other, () => resolve(false)) }).then(() => resolve(true));
});

const nameInput = () => el('input', {
  ariaLabel: 'Your name',
  placeholder: 'Your name',
  required: true,
  pattern: '\\s*\\S.{0,31}\\s*',
  title: '1 to 32 characters',
  enterKeyHint: 'go',
});

/** Returns '' if the player has played here before. @param {string} text */
export async function askName(text) {
  const input = nameInput();
  const answered = askEither(text, ['Wash ashore', 'I have played here'], input);
  input.focus();
  return await answered ? input.value.trim() : '';
}

/**
 * Returns undefined if the player would rather be someone new.
 * @param {string} text
 * @param {string} knownName
 */
export async function askPassphrase(text, knownName) {
  const name = Object.assign(nameInput(), { value: knownName, autocomplete: 'username' });
  const passphrase = el('input', {
    type: 'password',
    ariaLabel: 'Your passphrase',
    placeholder: 'Your passphrase',
    required: true,
    autocomplete: 'current-password',
  });
  const fields = el('div', { className: 'fields' }, name, passphrase, el('small', {}, LOST_CHARACTER));
  const answered = askEither(text, ['Get my character', 'I am new here'], fields);
  (knownName ? passphrase : name).focus();
  return await answered ? { name: name.value.trim(), passphrase: passphrase.value } : undefined;
}

/**
 * Takes the secret of a pasted link to this page, because a page on the home screen has no address bar.
 * @param {string} text
 * @param {string} footnote
 */
export async function askLink(text, footnote) {
  const input = el('input', {
    ariaLabel: 'Paste a link',
    placeholder: 'Paste a link',
    required: true,
    pattern: '.*#(invite|token)=.+',
    title: 'The whole link, with the part after the #',
    autocapitalize: 'none',
  });
  await ask(text, 'Open the link', { before: input, after: el('small', {}, footnote) });
  location.hash = input.value.slice(input.value.indexOf('#')).trim();
}
