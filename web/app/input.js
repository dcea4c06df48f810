// Keyboard, mouse and touch. A click or tap walks somewhere or acts on a thing;
// holding steers towards the pointer.

import { distance, heading } from '../sdk/driftlands.js';
import { byId } from './dom.js';
import { edgeOf, targets } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {Builder} from './builder.js' */
/** @import {Hero} from './hero.js' */
/** @import {Scene} from './scene.js' */

/** @type {Record<string, [number, number]>} By the key's place, so that any layout has them side by side. */
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0], ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const HOLD_MS = 250;

export class Input {
  /** @type {Set<string>} */ #keys = new Set();
  /** @type {{id: number, since: number} | undefined} */ #held;
  /** @type {Point} On the screen. */ #pointer = { x: 0, y: 0 };

  /** @param {Hero} hero @param {Builder} builder @param {Scene} scene @param {Record<string, () => void>} shortcuts By the key's name, in lower case. */
  constructor(hero, builder, scene, shortcuts) {
    this.hero = hero;
    this.builder = builder;
    this.scene = scene;
    addEventListener('keydown', (event) => this.#keyDown(event, shortcuts));
    addEventListener('keyup', ({ code }) => {
      this.#keys.delete(code);
      if (code === 'Space' || code === 'KeyE') hero.press(false);
    });
    addEventListener('blur', () => this.#releaseAll());
    // A hidden page gets no frames, so it has to stop now.
    document.addEventListener('visibilitychange', () => {
      this.#releaseAll();
      hero.walker.update(0, { dx: 0, dy: 0 });
    });
    // A clicked button lets go of the focus, or the space bar would press it again.
    addEventListener('click', (event) => event.detail > 0 && document.activeElement instanceof HTMLButtonElement && document.activeElement.blur());

    const canvas = byId('scene');
    canvas.addEventListener('pointerdown', (event) => this.#pointerDown(event));
    canvas.addEventListener('pointermove', (event) => this.#point(event));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    byId('act').addEventListener('pointerdown', () => hero.press(true));
    for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
      byId('act').addEventListener(type, () => hero.press(false));
      addEventListener(type, ({ pointerId }) => pointerId === this.#held?.id && (this.#held = undefined));
    }
    byId('act').addEventListener('pointerleave', () => hero.press(false));
  }

  #releaseAll() {
    this.#keys.clear();
    this.#held = undefined;
    this.hero.press(false);
  }

  /** @param {KeyboardEvent} event @param {Record<string, () => void>} shortcuts */
  #keyDown(event, shortcuts) {
    const { code, target } = event;
    const typing = target instanceof HTMLInputElement && code !== 'Escape';
    const pressing = target instanceof HTMLButtonElement && (code === 'Space' || code === 'Enter');
    if (typing || pressing || !byId('gate').hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    // On a layout without Latin letters, the key's place stands in for its name.
    const shortcut = shortcuts[(/^[ -~]+$/.test(event.key) ? event.key : code.replace('Key', '')).toLowerCase()];
    if (DIRECTIONS[code]) this.#keys.add(code);
    else if (code === 'Space' || code === 'KeyE') {
      if (!this.builder.mode) this.hero.press(true);
      else if (!event.repeat) this.builder.confirm();
    } else if (!shortcut) return;
    else if (!event.repeat) shortcut();
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #point(event) {
    this.#pointer = { x: event.clientX, y: event.clientY };
    this.builder.aim = this.scene.toWorld(this.#pointer);
  }

  /** @param {PointerEvent} event */
  #pointerDown(event) {
    const { hero, builder } = this;
    if (event.button !== 0) return builder.stop();
    this.#point(event);
    // A finger hides the ghost, so it only aims, and a button places.
    if (builder.mode) return event.pointerType === 'mouse' && builder.confirm();

    const spot = this.scene.toWorld(this.#pointer);
    const foot = { x: spot.x, y: spot.y + 25 }; // things stand taller than their place
    const [target] = [...targets(hero.game, foot, hero.game.drain)].filter((t) => distance(t, foot) < (t.kind === 'structure' ? 30 : 70)).sort((a, b) => distance(a, foot) - distance(b, foot));
    if (target) return hero.pursue(target.kind === 'structure' ? { ...target, ...edgeOf(hero.game.tables.structures[target.id], hero.walker.at) } : target);
    if (!hero.walkTo(spot)) hero.walkTo(spot, 150);
    this.#held = { id: event.pointerId, since: performance.now() };
  }

  /** @param {number} now */
  update(now) {
    let [x, y] = [0, 0];
    for (const code of this.#keys) [x, y] = [x + DIRECTIONS[code][0], y + DIRECTIONS[code][1]];
    this.hero.steering = { dx: Math.sign(x) * 100, dy: Math.sign(y) * 100 };
    if (this.#held && now - this.#held.since > HOLD_MS) {
      const [from, to] = [this.hero.walker.shown, this.scene.toWorld(this.#pointer)];
      if (distance(from, to) > 40) this.hero.steering = heading(from, to);
    }
  }
}
