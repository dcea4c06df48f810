// Presses with the timing of a person. The pauses here are part of the gestures, and wait for nothing.

import { setTimeout as pause } from 'node:timers/promises';
import { eventually } from './daemon.js';

const REACTION_MS = 550; // from seeing a control to pressing it
const DOUBLE_PRESS_GAP_MS = 90;
const KEY_REPEAT_MS = 33;

const sessions = new WeakMap();

async function sessionOf(page) {
  if (!sessions.has(page)) sessions.set(page, await page.context().newCDPSession(page));
  return sessions.get(page);
}

async function touch(page, type, ...touchPoints) {
  await (await sessionOf(page)).send('Input.dispatchTouchEvent', { type, touchPoints });
}

/** One press with a finger or the mouse, whichever the device has. The pointer slips by `drift` pixels meanwhile. */
export async function pressAt(page, { x, y }, { ms = 100, drift = 2 } = {}) {
  if (page.isTouch) {
    await touch(page, 'touchStart', { x, y });
    await pause(ms);
    await touch(page, 'touchMove', { x: x + drift, y });
    await touch(page, 'touchEnd');
  } else {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await pause(ms);
    await page.mouse.move(x + drift, y);
    await page.mouse.up();
  }
}

/** Presses one point several times in quick succession. */
export async function pressRepeatedly(page, point, times, gapMs = DOUBLE_PRESS_GAP_MS) {
  for (let i = 0; i < times; i++) {
    if (i > 0) await pause(gapMs);
    await pressAt(page, point, { ms: 60 });
  }
}

/**
 * Presses Enter, or clicks points, at a steady pace. The events carry their own times, so a busy machine does not stretch
 * the gaps that the page sees.
 */
export async function pressEach(page, keysOrPoints, intervalMs) {
  const session = await sessionOf(page);
  const start = Date.now();
  for (const [i, what] of keysOrPoints.entries()) {
    await pause(Math.max(start + i * intervalMs - Date.now(), 0));
    const timestamp = (start + i * intervalMs) / 1000;
    if (what === 'Enter') {
      const key = { key: what, code: what, windowsVirtualKeyCode: 13, timestamp };
      await session.send('Input.dispatchKeyEvent', { type: 'keyDown', text: '\r', ...key });
      await session.send('Input.dispatchKeyEvent', { type: 'keyUp', ...key });
    } else {
      const click = { ...what, button: 'left', clickCount: 1, timestamp };
      for (const type of ['mousePressed', 'mouseReleased']) await session.send('Input.dispatchMouseEvent', { type, ...click });
    }
  }
}

/** Taps a point with a second finger, while the first rests on another. */
export async function tapWithSecondFinger(page, resting, point) {
  await touch(page, 'touchStart', { ...resting, id: 0 });
  await react();
  await touch(page, 'touchStart', { ...resting, id: 0 }, { ...point, id: 1 });
  await pause(100);
  await touch(page, 'touchEnd', { ...point, id: 1 });
  await touch(page, 'touchEnd');
}

/** Takes the time that a person needs to notice what is on the screen. */
export const react = () => pause(REACTION_MS);

/** Finds a control as a person does, and returns its middle. */
export async function aimAt(locator) {
  await locator.evaluate((element) => element.scrollIntoView({ block: 'nearest' }));
  await react();
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  });
}

export async function press(locator) {
  await pressAt(locator.page(), await aimAt(locator));
}

/** Presses Tab until a control has the focus, and then Enter. */
export async function chooseByKeyboard(locator) {
  const { keyboard } = locator.page();
  await locator.waitFor();
  await eventually(async () => {
    await keyboard.press('Tab');
    return locator.evaluate((element) => element === document.activeElement);
  });
  await keyboard.press('Enter');
}

/** Holds a key down, repeating as a keyboard does, until `meanwhile` has ended. */
export async function holdKey(page, key, meanwhile) {
  let isHeld = true;
  const repeating = (async () => {
    for (; isHeld; await pause(KEY_REPEAT_MS)) await page.keyboard.down(key);
  })();
  try {
    await meanwhile();
  } finally {
    isHeld = false;
    await repeating;
    await page.keyboard.up(key);
  }
}
