// Keyboard, mouse and touch. A click or a tap walks to a point or acts on a target. A held pointer steers the player
// towards the pointer.

import { distance, heading } from '../sdk/driftlands.js';
import { byId } from './dom.js';
import { isSameThing, targets } from './world.js';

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
const REST_MS = 150; // a mouse that stays for this long has been aimed, and is not just passing
const REST_RADIUS = 12; // in pixels

const isFocusInPanel = () => Boolean(document.activeElement?.closest('#panel, #dialog'));

function blurButton() {
  if (document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
}

export class Input {
  /** @type {Set<string>} */ #heldKeys = new Set();
  /** @type {{id: number, since: number} | undefined} */ #heldPointer;
  /** @type {Point} */ #pointerOnScreen = { x: 0, y: 0 };
  /**
   * Where on the screen the mouse has stayed, and since when. It is set while the mouse aims the build preview.
   * @type {(Point & {since: number}) | undefined}
   */
  #mouseRest;
  /**
   * The point of the world where the mouse last rested. The preview returns there if the mouse goes on to a button.
   * @type {Point | undefined}
   */
  #restedAim;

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
    // Take the focus off a button that has been pressed, or the space bar would press it again. Only in a panel or a
    // dialog does a player go on by keyboard from there.
    addEventListener('click', ({ detail }) => {
      if (detail > 0 || !isFocusInPanel()) blurButton();
    });

    const canvas = byId('scene');
    canvas.addEventListener('pointerdown', (event) => this.#onPointerDown(event));
    canvas.addEventListener('pointermove', (event) => this.#trackPointer(event));
    canvas.addEventListener('pointerleave', (event) => this.#onPointerLeave(event));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    byId('action').addEventListener('pointerdown', () => player.setActionHeld(true));
    byId('action').addEventListener('click', ({ detail }) => {
      if (detail > 0) return; // it does not come from a key or a screen reader
      player.setActionHeld(true);
      player.setActionHeld(false);
    });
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
    const scrolling = target instanceof Element && target.matches('[tabindex="0"]:focus-visible') && /^Arrow/.test(code);
    if (typing || pressingButton || scrolling) return;
    if (!byId('join').hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    // On a layout without Latin letters, use the letter that the physical key has on a US keyboard.
    const keyName = /^[ -~]+$/.test(event.key) ? event.key : code.replace('Key', '');
    const shortcut = shortcuts[keyName.toLowerCase()];
    if (DIRECTIONS[code]) {
      this.#heldKeys.add(code);
      if (!isFocusInPanel()) blurButton();
      if (!this.#mouseRest) this.builder.pointedAt = undefined;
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
    const point = { x: event.clientX, y: event.clientY };
    this.#pointerOnScreen = point;
    if (!this.builder.mode) return;
    if (event.pointerType !== 'mouse') {
      if (event.pointerId === this.#heldPointer?.id) this.builder.pointedAt = this.scene.toWorld(point);
      return;
    }
    if (!this.#mouseRest || distance(point, this.#mouseRest) > REST_RADIUS) {
      this.#noteRest(event.timeStamp);
      this.#mouseRest = { ...point, since: event.timeStamp };
    }
    this.followMouse();
  }

  /** @param {number} now */
  #noteRest(now) {
    if (this.#mouseRest && now - this.#mouseRest.since >= REST_MS) this.#restedAim = this.builder.pointedAt;
  }

  /** @param {PointerEvent} event */
  #onPointerLeave({ timeStamp }) {
    if (!this.#mouseRest) return;
    this.#noteRest(timeStamp);
    this.#mouseRest = undefined;
    this.builder.pointedAt = this.#restedAim;
  }

  /** Keeps the build preview under the mouse. */
  followMouse() {
    if (!this.builder.mode) {
      this.#mouseRest = undefined;
      this.#restedAim = undefined;
    }
    if (this.#mouseRest) this.builder.pointedAt = this.scene.toWorld(this.#pointerOnScreen);
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    const { player, builder, scene } = this;
    if (event.button !== 0) return builder.stop();
    this.#trackPointer(event);
    const clicked = scene.toWorld(this.#pointerOnScreen);
    if (builder.mode && event.pointerType === 'mouse') return builder.confirm();
    if (builder.mode) {
      // A finger would cover the preview, so a touch only moves the preview, and the Place button confirms.
      this.#mouseRest = undefined;
      this.#heldPointer = { id: event.pointerId, since: Infinity };
      builder.pointedAt = clicked;
      return;
    }

    const all = [...targets(player.game, clicked, player.game.drain)];
    const target = scene.pick(clicked, (thing) => all.some((other) => isSameThing(thing, other)));
    if (target) return player.pursue(target);
    const hasRoute = player.walkTo(clicked);
    if (!hasRoute) player.walkTo(clicked, 150); // somewhere close by will do
    this.#heldPointer = { id: event.pointerId, since: performance.now() };
  }

  /**
   * Sets the player's steering from the keys or the pointer that are held.
   * @param {number} now
   */
  steer(now) {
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
