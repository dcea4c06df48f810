// The chat log and its input field.

import { catchBack } from './back.js';
import { byId, colorDot, el } from './dom.js';
import { playerColor, playerName } from './world.js';

/** @import {ChatLine} from '../sdk/driftlands.js' */
/** @import {LocalPlayer} from './player.js' */

const MAX_LINES = 100;
const LINE_VISIBLE_MS = 15_000; // an older line shows only while the chat is open

/** @param {ChatLine} line */
const keyOf = ({ t, by = '', text }) => `${t} ${by} ${text}`;

export class Chat {
  #input = /** @type {HTMLInputElement} */ (byId('chat-input'));
  /**
   * The keys of the last lines that were said, by which the page knows them again in a welcome.
   * @type {string[]}
   */
  #said = [];

  /** @param {LocalPlayer} player */
  constructor(player) {
    const { game } = player;
    this.game = game;
    this.#catchUp();
    game.on('welcome', () => this.#catchUp());
    game.on('event', ({ type, by, text }) => {
      if (type === 'said') {
        this.#addSaid({ t: game.t, by, text });
      } else if (type === 'told') {
        this.#addLine(el('i', {}, text.includes('\n') ? 'Only to you:\n' : 'Only to you: ', el('bdi', {}, text)));
      } else if (type === 'joined' || type === 'left') {
        this.#addLine(el('small', {}, el('bdi', {}, playerName(game, by)), ` ${type}`));
      }
    });
    byId('chat-form').onsubmit = async (event) => {
      event.preventDefault();
      const text = this.#input.value.trim();
      this.#input.value = '';
      this.setOpen(text.toLowerCase() === '/help'); // a closed chat would cut the list short
      if (!text) return;
      const sent = await player.send('say', { text });
      if (!sent) this.#input.value = `${text} ${this.#input.value}`.trim(); // put it back for another try
    };
    byId('chat-close').onclick = () => this.setOpen(false);
    byId('scene').addEventListener('pointerdown', () => this.setOpen(false));
  }

  get isOpen() {
    return !byId('chat-form').hidden;
  }

  /** @param {boolean} open */
  setOpen(open) {
    if (open) catchBack();
    else this.#input.blur();
    byId('chat-log').tabIndex = open ? 0 : -1;
    byId('chat-form').hidden = !open;
    byId('chat').classList.toggle('open', open);
    if (open) this.#input.focus();
    byId('chat-log').scrollTop = byId('chat-log').scrollHeight;
  }

  /** Adds the lines of the welcome that the page has yet to show. */
  #catchUp() {
    const shown = [...this.#said];
    for (const line of this.game.chat) {
      const i = shown.indexOf(keyOf(line));
      if (i < 0) this.#addSaid(line);
      else shown.splice(i, 1); // someone may say the same twice in one second
    }
  }

  /** @param {ChatLine} line */
  #addSaid(line) {
    const { by, name, text } = line;
    this.#said = [...this.#said.slice(1 - MAX_LINES), keyOf(line)];
    if (!by) return this.#addLine(el('mark', {}, el('bdi', {}, text))); // from the host
    const speaker = el('b', {}, el('bdi', {}, name ?? playerName(this.game, by)), ': ');
    this.#addLine(colorDot(playerColor(this.game, by)), speaker, el('bdi', {}, text));
  }

  /** @param {Node[]} parts */
  #addLine(...parts) {
    const log = byId('chat-log');
    const isReadingBack = this.isOpen && log.scrollHeight - log.scrollTop - log.clientHeight > 20;
    const line = el('p', {}, el('span', {}, ...parts));
    log.append(line);
    if (!isReadingBack) {
      while (log.children.length > MAX_LINES) log.firstChild?.remove();
      log.scrollTop = log.scrollHeight;
    }
    setTimeout(() => line.classList.add('old'), LINE_VISIBLE_MS);
  }
}
