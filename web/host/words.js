// Wording that several screens share.

import { failureOf } from './api.js';
import { isOwner } from './key.js';

/** @import {Snapshot} from './types.js' */

/** @type {Record<string, string>} */
const SNAPSHOT_KINDS = {
  auto: 'Automatic',
  manual: 'Made by hand',
  'before-undo': 'Before an undo',
  'before-restore': 'Before a restore',
  'before-migrate': 'Before an upgrade',
};

/** @param {Snapshot} snapshot */
export const snapshotTitle = (snapshot) => snapshot.name || SNAPSHOT_KINDS[snapshot.kind] || snapshot.kind;

/** Like "1 player" or "2 players". @param {number} count @param {string} noun */
export const countOf = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Turns one of the server's lowercase phrases into a sentence. @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');

/** A player who was admitted and never played has no name. @param {{key: string, name: string}} player */
export const nameOf = (player) => player.name || `Unnamed player ${player.key.slice(0, 6)}`;

export const NOT_KNOWN = 'No answer has come from the server, so this may or may not have been done.';

export const START_AGAIN = 'Start Driftlands again, which opens this page anew. In a terminal, “driftlandsd owner” prints a link.';

/** Says what went wrong with a request, and what to do. @param {unknown} error */
export function explain(error) {
  switch (failureOf(error)) {
    case 'unreachable':
      if (isOwner) return `The server does not answer. A change of settings takes a moment. If this lasts: ${START_AGAIN}`;
      return 'The server does not answer. A restore or a restart takes a moment. '
        + 'If this lasts, check your connection, and then tell the host.';
    case 'unanswered':
      return NOT_KNOWN;
    case 'wrongKey':
      if (isOwner) return `A link to this page works once, within ten minutes. ${START_AGAIN}`;
      return 'The link was cut short, or the host has removed you as a co-host. Ask the host for a new link.';
    case 'noCoHosts':
      return 'This world has no co-hosts now, so its host page is off. Ask the host for a new link.';
    default:
      return sentence(error instanceof Error ? error.message : String(error));
  }
}

/** The server words its advice for a terminal, where a setting is a flag. @param {string} text */
export const forPage = (text) => text.replace(/`([^`]*)`|(?:\ba )?--([a-z][a-z-]*)/g, (_, command, /** @type {string} */ flag) => (command
  ? `“${command}”`
  : `the setting “${flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase())}”`));
