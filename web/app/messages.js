// What the page says when the server closes the connection or refuses a command: what happened, and what to do.

/** @import {DriftlandsError} from '../sdk/driftlands.js' */

export const LOST_CHARACTER = 'If you have no passphrase, open your personal link, or ask the host for a return link.';
export const NO_ANSWER = 'The server does not answer. Trying again…';

/**
 * By the reason of the close. `button` is for a close after which the page does not reconnect, but the player may.
 * @type {Record<string, {text: string, button?: string}>}
 */
export const CLOSES = {
  Stopping: { text: 'The server has stopped. Waiting for it to come back…' },
  CannotSave: { text: 'The host cannot save just now. Trying again…' },
  Full: { text: 'The server is full. Waiting for a free place…' },
  TooSlow: { text: 'Your connection is too slow to keep up. Trying again…' },
  Flooding: { text: 'Too many tries at once. Trying again shortly…' },
  Replaced: { text: 'You are now playing in another tab or on another device.', button: 'Play here' },
  Kicked: { text: 'The host has sent you out of the game. Your character is safe.', button: 'Join again' },
  Banned: { text: 'The host has banned you from this world. If they lift the ban, open this page again.' },
  NotInvited: { text: 'This browser may no longer play this character. If a reload does not help, ask the host for a new link.' },
  NameTaken: { text: 'Someone else has your name now. Join again to choose another.', button: 'Join again' },
  Protocol: { text: 'The server did not understand this page. It may have been updated.', button: 'Reload' },
  ConfigVersion: { text: 'The game has been updated since this page was opened.', button: 'Reload' },
};
const UNKNOWN_CLOSE = { text: 'The connection has ended. If that happens again, tell the host.', button: 'Reload' };

/**
 * The server's own explanation, if it gave one, takes the place of the general text.
 * @param {DriftlandsError | undefined} error
 */
export function describeClose(error) {
  const { text, button } = CLOSES[error?.code ?? ''] ?? UNKNOWN_CLOSE;
  return { text: error?.explanation || text, button };
}

/**
 * By refusal: what to do about it. The server's own message says what happened.
 * @type {Record<string, string>}
 */
export const ADVICE = {
  outOfReach: 'Walk closer.',
  bagFull: 'Store or discard something first.',
  containerFull: 'Take something out, or build another chest.',
  missingItems: 'The lands have more.',
  notFound: 'Someone may have been faster.',
  notDocked: 'The list at the top right shows what comes next.',
  nodeSpent: 'Try another.',
  notLearned: 'Explore new lands to learn it.',
  needsStation: 'Build one at home, or walk to it.',
  occupied: 'Choose another spot.',
  coolingDown: 'Try again in a moment.',
  notUsable: 'You can store or discard it.',
  worldFull: 'Please tell the host.',
  // The server's message says it all.
  notBuildable: '',
  notEmpty: '',
  notNeeded: '',
  downed: '',
  muted: '',
  denied: '',
  scriptFailed: '',
};

/**
 * By refusal, for those whose own message is meant for programmers.
 * @type {Record<string, string>}
 */
export const REPLACEMENTS = {
  badCommand: 'The server could not use that. If it happens again, reload the page.',
  rateLimited: 'That was too much at once. Wait a second, and try again.',
  disconnected: 'You are not connected, so that may not have happened. Check when you are back.',
};

/** A refusal of these is about what a script tried to do, so the advice would mislead. */
const SCRIPT_COMMANDS = ['interact', 'answer', 'say'];

/** @param {DriftlandsError} error @param {string} [command] */
export function describeRefusal({ code, message }, command = '') {
  const advice = SCRIPT_COMMANDS.includes(command) ? '' : ADVICE[code] ?? '';
  return REPLACEMENTS[code] ?? `${message} ${advice}`.trim();
}
