// Joins the world. It reads the link, asks for a name, connects, and explains a refusal.
//
// The link's fragment holds one of three secrets:
// - an invite (#invite=CODE), which lets a new player in;
// - a token (#token=TOKEN), which identifies a player. Such a link is called a personal link;
// - a return invite (#invite=RETURN-…), which the host makes to give a player their lost character back.

import { Driftlands, DriftlandsError, parseLink } from '../sdk/driftlands.js';
import { button, linkField } from './dom.js';
import { ask, askLink, askName, askPassphrase, hideScreen, showScreen } from './join-screen.js';
import { CLOSES, describeClose, NO_ANSWER } from './messages.js';
import { getStored, isStorageBlocked, setStored, storage } from './storage.js';

const link = parseLink(location.href);
const GREETING = 'The tide has brought you to your friends. What do they call you?';
const WELCOME_BACK = 'Welcome back. Give your character’s name and passphrase.';
const RETRY_MS = 2000;
const RETURN_INVITE = /^RETURN-[A-Z2-7]{16}$/;

const freshToken = () => new Driftlands(link.url, { storage: undefined }).token;

/** The token of the character that has joined, if the browser cannot store it. */
let unstoredToken = '';

// A return invite works once, and must be sent with a fresh token and no name.
let returnInvite = link.invite || history.state?.returning || '';
if (RETURN_INVITE.test(returnInvite)) link.invite = '';
else returnInvite = '';
if (returnInvite === getStored('returned')) returnInvite = ''; // this browser has used it already
// The server may bind the token to the player and still not let them in, as when it is full. So the token is stored
// before it is sent, and a page that is opened later finishes the return.
const [pendingInvite = '', pendingToken = ''] = getStored('pending return').split(' ');
if (pendingToken && !link.token && [pendingInvite, ''].includes(returnInvite)) {
  returnInvite = pendingInvite;
  link.token = pendingToken;
}
link.token ||= history.state?.token || (returnInvite && freshToken());

const storedToken = () => new Driftlands(link.url, { storage }).token;

/**
 * Returns the link's token, or '' to use the stored token. Joining overwrites the stored token, so if the two differ,
 * the player first gets to choose, and to copy the personal link of their current character.
 * @returns {Promise<string>}
 */
async function chooseToken() {
  if (!link.token || link.token === pendingToken) return link.token;
  const current = getStored('name') && new Driftlands(link.url, { storage });
  const label = returnInvite ? 'Get my character' : 'Switch';
  if (current && ![link.token, getStored('refused')].includes(current.token)) {
    const text = 'This link may be for another character. '
      + `If you use it, keep the link below: it is your way back to ${getStored('name')}.`;
    const isStaying = await new Promise((resolve) => {
      const stay = button(`Stay ${getStored('name')}`, () => resolve(true));
      ask(text, label, { before: linkField(current.personalLink), after: stay }).then(() => resolve(false));
    });
    if (isStaying) return '';
  } else if (returnInvite) {
    // Mail scanners and link previews open pages too, and must not spend the invite.
    await ask('This link gives you your character back. It works once, so use it in the browser where you play.', label);
  }
  if (returnInvite) setStored('pending return', `${returnInvite} ${link.token}`);
  return link.token;
}

/**
 * Who the player says they are. The name is '' for the character that this browser has.
 * @typedef {{name: string, passphrase?: string, token?: string}} Claim
 */

/** A passphrase goes with a fresh token. @param {string} text @param {string} name @returns {Promise<Claim>} */
async function chooseOldCharacter(text, name) {
  const given = await askPassphrase(text, name);
  if (given) return { ...given, token: freshToken() };
  // A browser whose token has been retired needs another.
  return { token: getStored('refused') && freshToken(), ...await chooseName(GREETING) };
}

/** @param {string} text @returns {Promise<Claim>} */
async function chooseName(text, takenName = '') {
  const nameBefore = getStored('name');
  const name = await askName(text);
  if (!name) return chooseOldCharacter(WELCOME_BACK, takenName);
  const other = getStored('name');
  if (other === nameBefore || other === name) return { name };
  return new Promise((resolve) => {
    const rename = button(`Rename ${other} to ${name}`, () => resolve({ name }));
    const question = `You have joined as ${other} in another tab, and a browser has one character. `
      + 'A second player needs another browser, or a private window.';
    ask(question, `Play as ${other}`, { after: rename }).then(() => resolve({ name: '' }));
  });
}

/** @param {DriftlandsError} error */
function explainNotInvited(error) {
  const text = getStored('invite')
    ? 'This invite does not work: it was cut short or withdrawn. Ask the host for a new one.'
    : 'This world is for invited friends. Ask the host for an invite.';
  return askLink(error.explanation || text, 'If you have played here before, open your personal link, or ask the host for a return link.');
}

/**
 * Says why the connection has closed. It resolves only if the player can try again, and wants to.
 * @param {DriftlandsError | undefined} error
 * @returns {Promise<void>}
 */
async function explainClose(error) {
  const { text, button: label } = describeClose(error);
  if (label) return ask(text, label);
  if (error?.code !== 'NotInvited') showScreen(text);
  else await (getStored('name') && !error.explanation ? askLink(text, '') : explainNotInvited(error));
  return new Promise(() => {});
}

/** @param {Driftlands} game */
function finishJoin(game) {
  setStored('name', game.tables.players[game.you].name);
  setStored('refused', '');
  setStored('pending return', '');
  // Without storage, only the history's state gets the character through a reload.
  if (isStorageBlocked()) unstoredToken = game.token;
  history.replaceState({ token: unstoredToken }, '');
  hideScreen();
  game.on('status', async (error) => {
    if (game.status !== 'closed') return;
    await explainClose(error);
    history.replaceState({ token: game.token }, '');
    location.reload();
  });
}

/** Pasting a link into this tab changes only the fragment, which does not reload the page. */
function openPastedLink() {
  if (!location.hash) return; // the player has gone back from the panel that shows their link
  if (!RETURN_INVITE.test(parseLink(location.href).invite ?? '')) history.replaceState({ token: unstoredToken }, '');
  location.reload();
}

/** Runs the join screen until the player is online, and resolves with the connected game. */
export async function joinWorld() {
  // Move the secrets from the address bar to the history's state, where a reload still finds them.
  const invite = link.invite || history.state?.invite;
  history.replaceState({ token: link.token, returning: returnInvite, invite }, '', location.pathname + location.search);
  addEventListener('hashchange', openPastedLink);
  if (invite) setStored('invite', invite);
  let token = await chooseToken();
  // If the player stays who they are, and the return invite is their own, the server closes it.
  let unneededInvite = token ? '' : returnInvite;
  // The first attempt has no name. It spends no invite, undoes no rename, and shows whether the player may join.
  /** @type {Claim} */
  let claim = { name: '' };
  let waitingText = 'Rowing over…';

  for (;;) {
    // A link's token goes without the stored invite. Otherwise a truncated token would create a new character.
    const code = token ? returnInvite : unneededInvite || encodeURIComponent(getStored('invite'));
    const game = new Driftlands(`${link.url}#invite=${code}`, { ...claim, token: claim.token || token, storage });
    game.on('status', (error) => {
      // The page does not offer to stay with a token that the server has refused.
      if (error?.code === 'NotInvited' && game.token === storedToken()) setStored('refused', game.token);
    });
    showScreen(waitingText);
    waitingText = 'Rowing over…';
    const stopListening = game.on('status', (error) => {
      if (game.status === 'reconnecting') showScreen(CLOSES[error?.code ?? '']?.text ?? NO_ANSWER);
    });
    try {
      await game.connect();
      stopListening();
      if (token && returnInvite) setStored('returned', returnInvite);
      if (claim.passphrase) setStored('passphrase offered', game.you);
      finishJoin(game);
      return game;
    } catch (error) {
      if (!(error instanceof DriftlandsError)) throw error;
      if (error.code !== 'disconnected') {
        unneededInvite = '';
        setStored('pending return', '');
      }
      if (error.code === 'disconnected') {
        waitingText = NO_ANSWER;
        showScreen(waitingText);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else if (error.code === 'NameTaken') {
        const text = `Someone here is called ${claim.name} already. If that is not you, choose another name.`;
        claim = { token: claim.token, ...await chooseName(text, claim.name) };
      } else if (error.code === 'Protocol' && error.message.includes('name')) {
        claim = { token: claim.token, ...await chooseName(claim.name ? 'Please use 1 to 32 ordinary characters.' : GREETING) };
      } else if (error.code === 'NotInvited' && claim.passphrase && error.explanation) {
        claim = await chooseOldCharacter(error.explanation, claim.name);
      } else if (token && ['NotInvited', 'Protocol'].includes(error.code)) {
        const text = 'This link does not work: it was cut short, used up or withdrawn. '
          + 'Check that you have all of it, or ask the host for a new return link.';
        await ask(error.explanation || text, 'Go on without it');
        token = '';
        link.token = '';
      } else if (error.code === 'NotInvited' && link.token) {
        token = await chooseToken(); // the player chose to stay a character that this browser may no longer play
      } else if (error.code === 'NotInvited' && link.invite && getStored('name') && !claim.token) {
        claim = await chooseOldCharacter(WELCOME_BACK, getStored('name')); // the server has retired this browser's token
      } else {
        await explainClose(error);
      }
    }
  }
}
