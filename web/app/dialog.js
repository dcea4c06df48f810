// The dialog that a script has shown to this player. The page shows their row of `dialogs` until the server removes it.

import { catchBack } from './back.js';
import { isTouchScreen } from './device.js';
import { button, byId, el, setChildren, setText } from './dom.js';
import { describeRefusal } from './messages.js';
import { toast } from './notices.js';
import { scrollArea } from './panels/parts.js';
import { busyDuring } from './press.js';
import { watchGains } from './results.js';

/** @import {Dialog, Driftlands, DriftlandsError} from '../sdk/driftlands.js' */

const CLOSE_BUTTON = -1;
const MAX_ANSWER_LENGTH = 200;

export class ScriptDialog {
  /** The rendered row, as JSON. A reconnect brings the same row, and so keeps what was typed. */
  #rendered = '';
  /** @type {HTMLInputElement | undefined} */ #field;
  #problem = el('p');

  /** @param {Driftlands} game @param {() => void} makeRoom Called when a new dialog arrives. */
  constructor(game, makeRoom) {
    this.game = game;
    this.makeRoom = makeRoom;
  }

  get isShown() {
    return !byId('dialog').hidden;
  }

  /** @param {() => boolean} mustWait Whether something else has the dialog's place. */
  update(mustWait) {
    const row = this.game.tables.dialogs[this.game.you];
    const json = row ? JSON.stringify(row) : '';
    const isNew = json !== this.#rendered;
    this.#rendered = json;
    if (row && isNew) {
      this.makeRoom();
      this.#render(row);
    }
    const wasShown = this.isShown;
    byId('dialog').hidden = !row || mustWait();
    if (!this.isShown || (wasShown && !isNew)) return;
    catchBack();
    // On a touch screen, the keyboard would cover the question.
    ((!isTouchScreen && this.#field) || byId('dialog')).focus();
  }

  close() {
    return this.#answer(CLOSE_BUTTON);
  }

  /** @param {Dialog} dialog */
  #render({ id, title, text, buttons, field }) {
    const choices = buttons.map((label, i) => button(label, busyDuring(() => this.#answer(i)), { name: `${id} ${i}` }));
    this.#field = field === undefined ? undefined : createField(field, choices[0]);
    this.#problem = el('p', { className: 'missing', role: 'alert', hidden: true });
    setChildren(byId('dialog'), [
      el('div', { id: 'dialog-header' },
        el('h2', { id: 'dialog-title', dir: 'auto' }, title),
        button('✕', busyDuring(() => this.close()), { name: `${id} close`, className: 'flat', ariaLabel: 'Close' })),
      scrollArea('Question',
        text && el('p', { className: 'script-text', dir: 'auto' }, text),
        this.#field && el('label', {}, el('small', {}, field), this.#field),
        el('div', { className: 'buttons' }, ...choices)),
      this.#problem,
    ]);
  }

  /** @param {number} index */
  async #answer(index) {
    const { id } = JSON.parse(this.#rendered);
    const problem = this.#problem;
    const text = index === CLOSE_BUTTON ? undefined : this.#field?.value;
    const describeGains = watchGains(this.game);
    try {
      await this.game.send('answer', { dialog: id, button: index, text });
      if (describeGains()) toast(describeGains());
    } catch (error) {
      setText(problem, describeRefusal(/** @type {DriftlandsError} */ (error), 'answer'));
    }
  }
}

/** @param {string} caption @param {HTMLButtonElement} enterButton */
function createField(caption, enterButton) {
  const field = el('input', { ariaLabel: caption || 'Your answer', maxLength: MAX_ANSWER_LENGTH, autocomplete: 'off' });
  enterButton.className = 'primary';
  let hasTyped = false;
  field.onkeydown = (event) => {
    hasTyped ||= !event.repeat;
    if (!hasTyped) event.preventDefault(); // the key was already held when the dialog appeared
    if (event.key === 'Enter' && !event.repeat && !event.isComposing) enterButton.click();
  };
  return field;
}
