// Waits for a command's answer. Without one the page does not guess: it says so, and shows what the server has logged.

import { failureOf, get, ifSlow } from './api.js';
import { textOf, tileOf } from './entries.js';
import * as sheet from './sheet.js';
import { nowT } from './time.js';
import { bullets, hint, warning } from './widgets.js';
import { explain, NOT_KNOWN } from './words.js';

/** How far the page's idea of the server's clock may be ahead. */
const CLOCK_ERROR_SECS = 2;
const MAX_LINES = 5;

/** What the host and the co-hosts have done, without the single steps of an undo. @param {number} sinceT */
async function readLog(sinceT) {
  const entries = await get('activity', { sinceT });
  return entries.filter((entry) => entry.by && !tileOf(entry) && entry.action !== 'scripted').slice(-MAX_LINES).map((entry) => textOf(entry));
}

/** @param {string} title @param {string} text @param {number} sentT @param {() => void} [back] */
function showWithLog(title, text, sentT, back) {
  /** @param {string[] | undefined} lines */
  const logOf = (lines) => (lines
    ? bullets('Latest in the server’s log', lines) || hint('So far, the server has not logged it.')
    : hint('Asking the server what has happened…'));
  sheet.follow(undefined, () => readLog(sentT - CLOCK_ERROR_SECS), (lines) => ({ title, body: [warning(text), logOf(lines)], back }));
}

/**
 * Returns the answer however late it comes, even if the sheet has been closed. Returns undefined after showing a failure.
 * @template T
 * @param {string} title
 * @param {Promise<T>} request
 */
export async function perform(title, request) {
  const back = sheet.bookmark();
  const sentT = nowT();
  let hasSaidUnknown = false;
  const sayUnknown = () => {
    if (!hasSaidUnknown) showWithLog(title, NOT_KNOWN, sentT);
    hasSaidUnknown = true;
  };
  sheet.show({ title, body: [hint('Waiting for the server…')] });
  try {
    return await ifSlow(request, sayUnknown);
  } catch (error) {
    const failure = failureOf(error);
    if (failure === 'unanswered') sayUnknown();
    else showWithLog(`${title}: ${failure === 'unreachable' ? 'not sent' : 'failed'}`, explain(error), sentT, back);
    return undefined;
  } finally {
    sheet.noteChange();
  }
}
