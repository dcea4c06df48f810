// The way in: the link, the name, and what to say when the server says no.

import { Driftlands, DriftlandsError, parseLink } from '../sdk/driftlands.js';
import { button, byId, el, fill, linkField } from './dom.js';

const link = parseLink(location.href);
const GREETING = 'The tide has brought you to your friends. What do they call you?';

/** What this browser remembers of this server. Without storage, it lasts until the page closes. */
const memory = (() => {
  try {
    return localStorage;
  } catch {
    const items = new Map();
    return /** @type {Storage} */ ({ getItem: (key) => items.get(key) ?? null, setItem: (key, value) => void items.set(key, value) });
  }
})();
/** @param {string} what */
const recall = (what) => memory.getItem(`driftlands ${what} ${link.url}`) ?? '';
/** @param {string} what @param {string} value */
const remember = (what, value) => memory.setItem(`driftlands ${what} ${link.url}`, value);

// The host's one-time link to an existing character needs a fresh token, and no name.
let returning = link.invite || history.state?.returning || '';
if (/^RETURN-[A-Z2-7]{16}$/.test(returning)) link.invite = '';
else returning = '';
if (returning === recall('returned')) returning = ''; // opened again, as from a chat
link.token ||= history.state?.token || (returning && new Driftlands(link.url, { storage: undefined }).token);

/** @type {Record<string, string>} */
const REASONS = {
  NotInvited: 'This world is for invited friends. Ask the host for the current link, and open it here.',
  Banned: 'The host has banned you from this world.',
  Kicked: 'The host has sent you out of the game.',
  Replaced: 'You are now playing in another tab or on another device.',
  Full: 'The server is full. Waiting for a free place…',
  Flooding: 'Too many tries at once. Trying again shortly…',
  CannotSave: 'The host cannot save just now. Trying again…',
  Stopping: 'The server has stopped. Waiting for it to come back…',
};

/** @param {DriftlandsError | undefined} error */
export const explain = (error) => REASONS[error?.code ?? ''];

/** @param {import('./dom.js').Child[]} children */
function show(...children) {
  byId('gate').hidden = false;
  fill(byId('gate-body'), children);
}

/** @param {string} text @param {string} label @param {import('./dom.js').Child[]} more @returns {Promise<void>} */
function ask(text, label, ...more) {
  const submit = el('button', { className: 'primary' }, label);
  show(el('p', {}, text), ...more, submit);
  submit.focus();
  return new Promise((resolve) => {
    byId('gate-form').onsubmit = (event) => {
      event.preventDefault();
      resolve();
    };
  });
}

/** @param {string} text */
async function askName(text) {
  const input = el('input', { ariaLabel: 'Your name', placeholder: 'Your name', required: true, pattern: '\\s*\\S.{0,31}\\s*', title: '1 to 32 characters' });
  const answered = ask(text, 'Wash ashore', input);
  input.focus();
  await answered;
  return input.value.trim();
}

/** A personal link must not silently cost this browser the character that it has. @returns {Promise<string>} */
async function chooseToken() {
  const kept = recall('name') && new Driftlands(link.url, { storage: memory });
  if (!link.token || !kept || kept.token === link.token) return link.token;
  return new Promise((resolve) => {
    const text = `This link may be for another character. If you switch, keep the link below: it is your way back to ${recall('name')}.`;
    ask(text, 'Switch', linkField(kept.personalLink), button(`Stay ${recall('name')}`, () => resolve(''))).then(() => resolve(link.token));
  });
}

/** Resolves with a game that is online, however many tries that takes. */
export async function enter() {
  history.replaceState({ token: link.token, returning }, '', location.pathname + location.search); // a reload still has it
  addEventListener('hashchange', () => location.reload()); // a link pasted into this tab
  if (link.invite) remember('invite', link.invite);
  let token = await chooseToken();
  // A known player sends no name, so that one changed elsewhere stays changed.
  let name = !token && !recall('name') && recall('invite') ? await askName(GREETING) : '';

  for (;;) {
    // Without the invite, a personal link that was cut short cannot make a new character.
    const game = new Driftlands(`${link.url}#invite=${token ? returning : encodeURIComponent(recall('invite'))}`, { name, token, storage: memory });
    show(el('p', {}, 'Rowing over…'));
    const stop = game.on('status', (error) => game.status === 'reconnecting' && show(el('p', {}, explain(error) ?? 'Trying again…')));
    try {
      await game.connect();
      stop();
      history.replaceState(null, '');
      if (token && returning) remember('returned', returning);
      remember('name', game.tables.players[game.you].name);
      byId('gate').hidden = true;
      game.on('status', (error) => game.status === 'closed' && comeBack(game, error));
      return game;
    } catch (error) {
      if (!(error instanceof DriftlandsError)) throw error;
      const badName = error.code === 'Protocol' && error.message.includes('name');
      if (error.code === 'NameTaken') name = await askName(`Someone here is called ${name} already. If that is you, open your personal link; it is in the menu on your other device.`);
      else if (badName) name = await askName(name ? 'Please use 1 to 32 ordinary characters.' : GREETING);
      else if (token && ['NotInvited', 'Protocol'].includes(error.code)) {
        await ask('This link does not work: it was cut short, used up or withdrawn. Check that you have all of it, or ask the host for a new one.', 'Go on without it');
        token = '';
      } else await ask(explain(error) ?? error.message, 'Try again');
    }
  }
}

/** @param {Driftlands} game @param {DriftlandsError | undefined} error */
async function comeBack(game, error) {
  await ask(explain(error) ?? error?.message ?? '', 'Play here');
  history.replaceState({ token: game.token }, '');
  location.reload();
}
