// The sheet: a modal dialog that shows one screen at a time. Every change to the world is made from it.
//
// A new screen ignores its buttons until the finger has rested, so the second half of a double tap confirms nothing.

import { button, byId, el, setChildren } from '../app/dom.js';
import { failureOf, ifSlow, nextPoll } from './api.js';
import { matchHistory, onBack } from './back.js';
import { hint, warning } from './widgets.js';
import { explain } from './words.js';

/** @import {Child} from '../app/dom.js' */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {Child[]} body
 * @property {{label: string, run: () => void, style?: 'primary' | 'danger' | 'plain'}} [action] Submits the screen.
 * @property {string} [closeLabel]
 * @property {() => void} [back] Runs in place of closing.
 * @property {() => Promise<Screen | undefined>} [poll] Returns a newer screen, if the server's state has changed.
 */

const REST_MS = 500;

const dialog = /** @type {HTMLDialogElement} */ (byId('sheet'));

/** Sends `change` when the tabs' lists may be out of date: after a command, and when a screen has seen a change. */
export const changes = new EventTarget();
export const noteChange = () => changes.dispatchEvent(new Event('change'));

/** @type {Screen | undefined} */
let current;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let restTimer;

function waitForRest() {
  /** @param {boolean} isWaiting */
  const markButtons = (isWaiting) => {
    for (const each of dialog.querySelectorAll('button')) each.setAttribute('aria-disabled', `${isWaiting}`);
  };
  clearTimeout(restTimer);
  markButtons(true);
  restTimer = setTimeout(() => {
    restTimer = undefined;
    markButtons(false);
  }, REST_MS);
}

dialog.addEventListener('pointerdown', () => restTimer && waitForRest());
dialog.addEventListener('click', (event) => {
  if (!restTimer) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
dialog.addEventListener('close', () => dialog.open || close()); // another screen may have opened since
onBack(close);

export function close() {
  current = undefined;
  dialog.close();
  dialog.replaceChildren();
  matchHistory(false);
}

/** @param {Screen} screen */
export function show(screen) {
  const { action, back } = screen;
  const title = el('h2', { id: 'sheet-title', tabIndex: -1 }, screen.title);
  const staleNote = el('p', { className: 'stale', role: 'alert', hidden: true }, 'No contact. This may be out of date.');
  const closeLabel = screen.closeLabel ?? (back ? 'Back' : action ? 'Cancel' : 'Close');
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...dialog.querySelectorAll('input')].filter((input) => input.type === 'text');
    for (const input of inputs) input.value = input.value.trim(); // so that blanks do not fill a required field
    if (inputs.every((input) => input.reportValidity())) action?.run();
  };
  setChildren(dialog, [el('form', { onsubmit },
    title,
    staleNote,
    el('div', { className: 'sheet-body stack', tabIndex: 0, role: 'group', ariaLabel: screen.title }, ...screen.body),
    el('div', { className: 'sheet-buttons' },
      button(closeLabel, back ?? close),
      action && el('button', { type: 'submit', className: action.style ?? 'primary' }, action.label)))]);
  current = screen;
  waitForRest();
  if (!dialog.open) dialog.showModal();
  matchHistory(true);
  title.focus(); // and not a button, which a held Enter key would press
  if (screen.poll) keepPolling(screen.poll, staleNote);
}

/** Polls for as long as the screen shows. @param {NonNullable<Screen['poll']>} poll @param {HTMLElement} staleNote */
async function keepPolling(poll, staleNote) {
  while (staleNote.isConnected) {
    try {
      const newer = await ifSlow(poll(), () => (staleNote.hidden = false));
      staleNote.hidden = true;
      if (newer && staleNote.isConnected) {
        show(newer);
        noteChange();
      }
    } catch (error) {
      if (!failureOf(error)) throw error;
      staleNote.hidden = false;
    }
    await nextPoll();
  }
}

/**
 * Shows a screen about something on the server, and shows it anew whenever that changes.
 * @template T
 * @param {T} state
 * @param {() => Promise<T>} read
 * @param {(state: T) => Screen} render
 */
export function follow(state, read, render) {
  /** @param {T} shown @returns {Screen} */
  const screenOf = (shown) => ({
    ...render(shown),
    poll: () => read().then((latest) => (JSON.stringify(latest) === JSON.stringify(shown) ? undefined : screenOf(latest))),
  });
  show(screenOf(state));
}

/** Returns a function that goes back to the present screen, with whatever was typed into it. */
export function bookmark() {
  const screen = current;
  return screen && (() => show(screen));
}

/**
 * Waits for a request that changes nothing. Returns undefined if it failed, or if the screen was closed meanwhile.
 * @template T
 * @param {string} title
 * @param {Promise<T>} request
 */
export async function load(title, request) {
  const back = bookmark();
  const screen = { title, body: [hint('Loading…')] };
  show(screen);
  try {
    const result = await request;
    return current === screen ? result : undefined;
  } catch (error) {
    if (current === screen) show({ title: 'There is a problem', body: [warning(explain(error))], back });
    return undefined;
  }
}
