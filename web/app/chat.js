import { byId, dot, el } from './dom.js';
import { coatOf, nameOf } from './world.js';

/** @import {Hero} from './hero.js' */

const KEPT_LINES = 100;
const FRESH_MS = 15_000;

export class Chat {
  #words = /** @type {HTMLInputElement} */ (byId('words'));

  /** @param {Hero} hero */
  constructor(hero) {
    const { game } = hero;
    game.on('event', ({ type, by, text }) => {
      if (type === 'said' && !by) this.#add(el('mark', {}, el('bdi', {}, text)));
      if (type === 'said' && by) this.#add(dot(coatOf(game, by)), el('b', {}, el('bdi', {}, nameOf(game, by)), ': '), el('bdi', {}, text));
      if (type === 'joined' || type === 'left') this.#add(el('small', {}, el('bdi', {}, nameOf(game, by)), ` ${type}`));
    });
    byId('speak').onsubmit = async (event) => {
      event.preventDefault();
      const text = this.#words.value.trim();
      this.#words.value = '';
      this.show(false);
      if (text && !(await hero.do('say', { text }))) this.#words.value ||= text;
    };
    byId('scene').addEventListener('pointerdown', () => this.show(false));
  }

  get isOpen() {
    return !byId('speak').hidden;
  }

  /** @param {boolean} open */
  show(open) {
    if (!open) this.#words.blur();
    byId('speak').hidden = !open;
    byId('chat').classList.toggle('open', open);
    if (open) this.#words.focus();
    byId('lines').scrollTop = byId('lines').scrollHeight;
  }

  /** @param {Node[]} parts */
  #add(...parts) {
    const [lines, line] = [byId('lines'), el('li', {}, ...parts)];
    lines.append(line);
    if (lines.children.length > KEPT_LINES) lines.firstChild?.remove();
    lines.scrollTop = lines.scrollHeight;
    setTimeout(() => line.classList.add('old'), FRESH_MS);
  }
}
