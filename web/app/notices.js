// Messages to the player. A toast fades by itself, and a notice stays until the player answers it.

import { button, byId, el, setChildren } from './dom.js';

/** @typedef {{text: string, closeLabel?: string, action?: {label: string, run: () => void}}} Notice */

const MAX_TOASTS = 3;
/** @type {Notice[]} */ const waiting = [];

/**
 * Shows a message for as long as it takes to read. A repeated message appears anew, in place of the last.
 * @param {string} text
 */
export function toast(text) {
  const toasts = byId('toasts');
  if (toasts.lastChild?.textContent === text) toasts.lastChild.remove();
  const line = el('div', {}, text);
  toasts.append(line);
  if (toasts.children.length > MAX_TOASTS) toasts.firstChild?.remove();
  setTimeout(() => line.remove(), Math.max(3500, text.length * 70));
}

/**
 * Shows a notice ahead of any earlier ones, and returns a function that takes it away.
 * @param {Notice} notice
 */
export function notify(notice) {
  const same = waiting.find(({ text }) => text === notice.text);
  if (same) dismiss(same);
  waiting.unshift(notice);
  showFirst();
  return () => dismiss(notice);
}

/** @param {Notice} notice */
function dismiss(notice) {
  if (waiting.includes(notice)) waiting.splice(waiting.indexOf(notice), 1);
  showFirst();
}

function showFirst() {
  const [notice] = waiting;
  byId('notice').hidden = !notice;
  if (!notice) return;
  const { text, action, closeLabel = 'OK' } = notice;
  const run = () => {
    dismiss(notice);
    action?.run();
  };
  setChildren(byId('notice'), [
    el('p', {}, text),
    el('div', { className: 'buttons' },
      action && button(action.label, run, { name: `do ${text}`, className: 'primary' }),
      button(closeLabel, () => dismiss(notice), { name: `close ${text}` })),
  ]);
}
