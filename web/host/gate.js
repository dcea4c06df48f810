// The screen that takes the place of the page while it has no way in, and says what to do.

import { button, byId, el, renderIfChanged } from '../app/dom.js';
import { failureOf } from './api.js';
import { isOwner, key, storedKey, useStoredKey } from './key.js';
import { close } from './sheet.js';
import { hint, paragraph } from './widgets.js';
import { explain, START_AGAIN } from './words.js';

/** @import {Child} from '../app/dom.js' */

/** @param {string} title @param {string} text @param {Child[]} more */
function show(title, text, ...more) {
  close();
  byId('app').hidden = true;
  byId('gate').hidden = false;
  renderIfChanged(byId('gate-body'), [title, text], () => [el('h1', {}, title), paragraph(text), ...more]);
}

export function showNoKey() {
  if (isOwner) return show('This page needs a new link', START_AGAIN);
  show('Open your co-host link', 'This page needs the link that the host sent you. If you have lost it, ask for a new one.',
    hint('The host makes a link with ', el('code', {}, 'driftlandsd cohost add NAME'), '.'));
}

/** @param {unknown} error */
export function showGate(error) {
  const retry = button('Try again', () => location.reload(), { className: 'primary' });
  const earlierKey = ![key, ''].includes(storedKey()) && button('Use my earlier key', useStoredKey, { className: 'primary' });
  switch (failureOf(error)) {
    case 'unsafe':
      return show('This connection is not safe', explain(error),
        hint('This page does not send your key until the connection is safe. At another address, open your link again.'),
        retry);
    case 'wrongKey':
      return show('This key does not work', explain(error), earlierKey);
    case 'forbidden':
      return show('This key cannot open the host page', explain(error), earlierKey);
    case 'noCoHosts':
      return show('The host page is off', explain(error));
    default:
      return show('No answer from the server', explain(error), hint('This page keeps trying.'));
  }
}

export function hideGate() {
  byId('gate').hidden = true;
  byId('app').hidden = false;
}
