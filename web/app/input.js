// Keyboard, mouse and touch. A click or a tap walks to a point or acts on a target. A held pointer steers the player
// towards the pointer.

import { distance, heading } from '../sdk/driftlands.js';
import { byId } from './dom.js';
import { nearestPoint, targets } from './world.js';

/** @import {Point} from '../sdk/driftlands.js' */
/** @import {Builder} from './builder.js' */
/** @import {LocalPlayer} from './player.js' */
/** @import {Scene} from './scene.js' */

/**
 * By physical key (`event.code`), so that the keys lie together on every keyboard layout.
 * @type {Record<string, [number, number]>}
 */
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const HOLD_MS = 250; // a pointer that is down for longer starts to steer

export class Input {
  /** @type {Set<string>} */ #heldKeys = new Set();
  /** @type {{id: number, since: number} | undefined} */ #heldPointer;
  /** @type {Point} */ #pointerOnScreen = { x: 0, y: 0 };

  /**
   * @param {LocalPlayer} player
   * @param {Builder} builder
   * @param {Scene} scene
   * @param {Record<string, () => void>} shortcuts Actions by the name of their key, in lower case.
   */
  constructor(player, builder, scene, shortcuts) {
    this.player = player;
    this.builder = builder;
    this.scene = scene;
    addEventListener('keydown', (event) => this.#onKeyDown(event, shortcuts));
    addEventListener('keyup', ({ code }) => {
      this.#heldKeys.delete(code);
      if (code === 'Space' || code === 'KeyE') player.setActionHeld(false);
    });
    addEventListener('blur', () => this.#releaseAll());
    // A hidden page gets no animation frames, so stop the player now.
    document.addEventListener('visibilitychange', () => {
      this.#releaseAll();
      player.movement.update(0, { dx: 0, dy: 0 });
    });
    // Take the focus off a button after a click with a pointer, or the space bar would press the button again.
    addEventListener('click', (event) => {
      if (event.detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
    });

    const canvas = byId('scene');
    canvas.addEventListener('pointerdown', (event) => this.#onPointerDown(event));
    canvas.addEventListener('pointermove', (event) => this.#trackPointer(event));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    byId('action').addEventListener('pointerdown', () => player.setActionHeld(true));
    for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
      byId('action').addEventListener(type, () => player.setActionHeld(false));
      addEventListener(type, ({ pointerId }) => {
        if (pointerId === this.#heldPointer?.id) this.#heldPointer = undefined;
      });
    }
    byId('action').addEventListener('pointerleave', () => player.setActionHeld(false));
  }

  #releaseAll() {
    this.#heldKeys.clear();
    this.#heldPointer = undefined;
    this.player.setActionHeld(false);
  }

  /** @param {KeyboardEvent} event @param {Record<string, () => void>} shortcuts */
  #onKeyDown(event, shortcuts) {
    const { code, target } = event;
    const typing = target instanceof HTMLInputElement && code !== 'Escape';
    const pressingButton = target instanceof HTMLButtonElement && (code === 'Space' || code === 'Enter');
    if (typing || pressingButton || !byId('join').hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    // On a layout without Latin letters, use the letter that the physical key has on a US keyboard.
    const keyName = /^[ -~]+$/.test(event.key) ? event.key : code.replace('Key', '');
    const shortcut = shortcuts[keyName.toLowerCase()];
    if (DIRECTIONS[code]) {
      this.#heldKeys.add(code);
    } else if (code === 'Space' || code === 'KeyE') {
      if (!this.builder.mode) this.player.setActionHeld(true);
      else if (!event.repeat) this.builder.confirm();
    } else if (shortcut) {
      if (!event.repeat) shortcut();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #trackPointer(event) {
    this.#pointerOnScreen = { x: event.clientX, y: event.clientY };
    this.builder.cursor = this.scene.toWorld(this.#pointerOnScreen);
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    const { player, builder } = this;
    if (event.button !== 0) return builder.stop();
    this.#trackPointer(event);
    // A finger would cover the preview, so a touch only moves the preview, and the Place button confirms.
    if (builder.mode) return event.pointerType === 'mouse' && builder.confirm();

    const clicked = this.scene.toWorld(this.#pointerOnScreen);
    const base = { x: clicked.x, y: clicked.y + 25 }; // a sprite is drawn above its position
    const [target] = [...targets(player.game, base, player.game.drain)]
      .filter((candidate) => distance(candidate, base) < (candidate.kind === 'structure' ? 30 : 70))
      .sort((a, b) => distance(a, base) - distance(b, base));
    if (target?.kind === 'structure') {
      const structure = player.game.tables.structures[target.id];
      return player.pursue({ ...target, ...nearestPoint(structure, player.movement.position) });
    }
    if (target) return player.pursue(target);
    const hasRoute = player.walkTo(clicked);
    if (!hasRoute) player.walkTo(clicked, 150); // somewhere close by will do
    this.#heldPointer = { id: event.pointerId, since: performance.now() };
  }

  /**
   * Sets the player's steering from the keys or the pointer that are held.
   * @param {number} now
   */
  update(now) {
    let [x, y] = [0, 0];
    for (const code of this.#heldKeys) {
      x += DIRECTIONS[code][0];
      y += DIRECTIONS[code][1];
    }
    this.player.steering = { dx: Math.sign(x) * 100, dy: Math.sign(y) * 100 };
    if (this.#heldPointer && now - this.#heldPointer.since > HOLD_MS) {
      const from = this.player.movement.displayPosition;
      const to = this.scene.toWorld(this.#pointerOnScreen);
      if (distance(from, to) > 40) this.player.steering = heading(from, to);
    }
  }
}
