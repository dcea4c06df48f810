// Runs a change that the server tries out before it answers, which can take a minute.

import { el } from '../app/dom.js';
import * as sheet from '../host/sheet.js';
import { hint, paragraph, warning } from '../host/widgets.js';
import { explain, forPage, sentence } from '../host/words.js';

/** @import {Child} from '../app/dom.js' */

/** @param {string} href @param {string} [text] */
export const externalLink = (href, text = href) => el('a', { href, target: '_blank', rel: 'noreferrer' }, text);

/** Shows the server's words. Only Tailscale's addresses become links, as a router may have written the rest. @param {string} text */
export function serverWarning(text) {
  const parts = forPage(text.split('\n').map(sentence).join('\n')).split(/(https:\/\/(?:login\.)?tailscale\.com\/[\w/?=-]*)/);
  return warning(...parts.map((part, i) => (i % 2 === 1 ? externalLink(part) : part)));
}

/**
 * Returns the answer, or undefined after showing the failure.
 * @template T
 * @param {string} title
 * @param {Promise<T>} request
 * @param {Child[]} ifFailed What else to show then.
 */
export async function attempt(title, request, ...ifFailed) {
  const back = sheet.bookmark();
  sheet.show({ title, body: [hint('This can take up to a minute and a half.')], closeLabel: 'Hide' });
  try {
    return await request;
  } catch (error) {
    sheet.show({ title: 'That did not work', body: [...ifFailed, serverWarning(explain(error).replace(/^.*\.json, line \d+: /, ''))], back });
    return undefined;
  } finally {
    sheet.noteChange();
  }
}

/** @param {string} title @param {string} text */
export const showDone = (title, text) => sheet.show({ title, body: [paragraph(text)], closeLabel: 'Done' });
