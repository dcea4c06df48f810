// The join screen. It reads the link, asks for a name, connects, and explains a refusal.
//
// The link's fragment holds one of three secrets:
// - an invite (#invite=CODE), which lets a new player in;
// - a token (#token=TOKEN), which identifies a player. Such a link is called a personal link;
// - a return invite (#invite=RETURN-…), which the host makes to give a player their lost character back.

import { Driftlands, DriftlandsError, parseLink } from '../sdk/driftlands.js';
import { button, byId, el, linkField, setChildren } from './dom.js';

/** @import {Child} from './dom.js' */

const link = parseLink(location.href);
const GREETING = 'The tide has brought you to your friends. What do they call you?';

/** localStorage or, if the browser forbids it, a substitute that lasts until the page closes. */
const storage = (() => {
  try {
    return localStorage;
  } catch {
    const items = new Map();
    return /** @type {Storage} */ ({
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => void items.set(key, value),
    });
  }
})();
/** @param {string} key */
const getStored = (key) => storage.getItem(`driftlands ${key} ${link.url}`) ?? '';
/** @param {string} key @param {string} value */
const setStored = (key, value) => storage.setItem(`driftlands ${key} ${link.url}`, value);

// A return invite works once, and must be sent with a fresh token and no name.
let returnInvite = link.invite || history.state?.returning || '';
if (/^RETURN-[A-Z2-7]{16}$/.test(returnInvite)) link.invite = '';
else returnInvite = '';
if (returnInvite === getStored('returned')) returnInvite = ''; // this browser has used it already
link.token ||= history.state?.token || (returnInvite && new Driftlands(link.url, { storage: undefined }).token);

/** @type {Record<string, string>} */
const CLOSE_MESSAGES = {
  NotInvited: 'This world is for invited friends. Ask the host for the current link, and open it here.',
  Banned: 'The host has banned you from this world.',
  Kicked: 'The host has sent you out of the game.',
  Replaced: 'You are now playing in another tab or on another device.',
  Full: 'The server is full. Waiting for a free place…',
  Flooding: 'Too many tries at once. Trying again shortly…',
  CannotSave: 'The host cannot save just now. Trying again…',
  Stopping: 'The server has stopped. Waiting for it to come back…',
};

/**
 * What to tell the player about a closed connection, or undefined if its reason has no message.
 * @param {DriftlandsError | undefined} error
 */
export const closeMessage = (error) => CLOSE_MESSAGES[error?.code ?? ''];

/** @param {Child[]} children */
function showScreen(...children) {
  byId('join').hidden = false;
  setChildren(byId('join-body'), children);
}

/**
 * Shows a message with a submit button, and resolves when the player submits.
 * @param {string} text
 * @param {string} buttonLabel
 * @param {Child[]} fields
 * @returns {Promise<void>}
 */
function ask(text, buttonLabel, ...fields) {
  const submit = el('button', { className: 'primary' }, buttonLabel);
  showScreen(el('p', {}, text), ...fields, submit);
  submit.focus();
  return new Promise((resolve) => {
    byId('join-form').onsubmit = (event) => {
      event.preventDefault();
      resolve();
    };
  });
}

/** @param {string} text */
async function askName(text) {
  const input = el('input', {
    ariaLabel: 'Your name',
    placeholder: 'Your name',
    required: true,
    pattern: '\\s*\\S.{0,31}\\s*',
    title: '1 to 32 characters',
  });
  const answered = ask(text, 'Wash ashore', input);
  input.focus();
  await answered;
  return input.value.trim();
}

/**
 * Returns the link's token, or '' to use the stored token. Joining overwrites the stored token, so if the two differ,
 * the player first gets to choose, and to copy the personal link of their current character.
 * @returns {Promise<string>}
 */
async function chooseToken() {
  const current = getStored('name') && new Driftlands(link.url, { storage });
  if (!link.token || !current || current.token === link.token) return link.token;
  return new Promise((resolve) => {
    const text = 'This link may be for another character. '
      + `If you switch, keep the link below: it is your way back to ${getStored('name')}.`;
    const stay = button(`Stay ${getStored('name')}`, () => resolve(''));
    ask(text, 'Switch', linkField(current.personalLink), stay).then(() => resolve(link.token));
  });
}

/** Runs the join screen until the player is online, and resolves with the connected game. */
export async function joinWorld() {
  // Move the secrets from the address bar to the history's state, where a reload still finds them.
  history.replaceState({ token: link.token, returning: returnInvite }, '', location.pathname + location.search);
  // Pasting a link into this tab changes only the fragment, which does not reload the page.
  addEventListener('hashchange', () => location.reload());
  if (link.invite) setStored('invite', link.invite);
  let token = await chooseToken();
  // A known player sends no name, so as not to undo a rename from another device.
  const isNewPlayer = !token && !getStored('name') && getStored('invite');
  let name = isNewPlayer ? await askName(GREETING) : '';

  for (;;) {
    // A link's token goes without the stored invite. Otherwise a truncated token would create a new character.
    const invite = token ? returnInvite : encodeURIComponent(getStored('invite'));
    const game = new Driftlands(`${link.url}#invite=${invite}`, { name, token, storage });
    showScreen(el('p', {}, 'Rowing over…'));
    const stopListening = game.on('status', (error) => {
      if (game.status === 'reconnecting') showScreen(el('p', {}, closeMessage(error) ?? 'Trying again…'));
    });
    try {
      await game.connect();
      stopListening();
      history.replaceState(null, '');
      if (token && returnInvite) setStored('returned', returnInvite);
      setStored('name', game.tables.players[game.you].name);
      byId('join').hidden = true;
      game.on('status', (error) => game.status === 'closed' && offerRejoin(game, error));
      return game;
    } catch (error) {
      if (!(error instanceof DriftlandsError)) throw error;
      if (error.code === 'NameTaken') {
        name = await askName(`Someone here is called ${name} already. `
          + 'If that is you, open your personal link; it is in the menu on your other device.');
      } else if (error.code === 'Protocol' && error.message.includes('name')) {
        name = await askName(name ? 'Please use 1 to 32 ordinary characters.' : GREETING);
      } else if (token && ['NotInvited', 'Protocol'].includes(error.code)) {
        const text = 'This link does not work: it was cut short, used up or withdrawn. '
          + 'Check that you have all of it, or ask the host for a new one.';
        await ask(text, 'Go on without it');
        token = '';
      } else {
        await ask(closeMessage(error) ?? error.message, 'Try again');
      }
    }
  }
}

/**
 * Says why the connection has closed for good. The button reloads the page as the same player.
 * @param {Driftlands} game
 * @param {DriftlandsError | undefined} error
 */
async function offerRejoin(game, error) {
  await ask(closeMessage(error) ?? error?.message ?? '', 'Play here');
  history.replaceState({ token: game.token }, '');
  location.reload();
}
