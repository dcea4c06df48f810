// Test helpers that open the browser client in Chromium, and look at it.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before } from 'node:test';
import axe from 'axe-core';
import jsQR from 'jsqr';
import { chromium } from 'playwright-core';
import { PATIENCE_MS } from './daemon.js';

export const DESKTOP = { viewport: { width: 1024, height: 640 } };
export const phone = (width, height) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });
export const PHONE = phone(390, 740);

/** Pages reach loopback as `lan.test`, so that they are not a secure context, just as on a real LAN. */
export const launch = () => chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});

let browser;
const problems = [];

/**
 * Call this at the top of a test file that uses `visit`. The file fails if one of its pages has a script error, violates
 * the Content-Security-Policy, or requests another address. It returns a function that gives the browser.
 */
export function useBrowser() {
  before(async () => (browser = await launch()));
  after(async () => {
    await browser.close();
    assert.deepEqual(problems, []);
  });
  return () => browser;
}

/**
 * Opens a link in a new browser context, as on a separate device. `device.script` runs before each of its pages.
 *
 * The page gets two lists: `commands` has what it has sent apart from moves, and `hellos` its attempts to join.
 */
export async function visit(t, { script, ...device }, link) {
  const context = await browser.newContext(device);
  const url = link.replace('127.0.0.1', 'lan.test');
  const note = (problem) => problems.push(`${t.name}: ${problem}`);
  context.setDefaultTimeout(PATIENCE_MS);
  context.on('weberror', (error) => note(error.error().stack));
  context.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('WebSocket connection')) note(message.text());
  });
  context.on('request', (request) => {
    if (!request.url().startsWith(url.split('#')[0])) note(request.url());
  });
  t.after(() => context.close());
  // Limit the page to about ten frames a second. That saves CPU without a GPU, and also simulates a slow phone.
  await context.addInitScript(() => {
    const realRequestFrame = requestAnimationFrame;
    window.requestAnimationFrame = (frame) => setTimeout(() => realRequestFrame(frame), 90);
  });
  if (script) await context.addInitScript(script);
  const page = Object.assign(await context.newPage(), { commands: [], hellos: [], isTouch: Boolean(device.hasTouch) });
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => {
    if (typeof payload !== 'string') return; // a move
    const message = JSON.parse(payload);
    delete message.seq;
    if (message.type === 'hello') page.hellos.push(message);
    else if (message.type !== 'move') page.commands.push(message);
  }));
  await page.goto(url);
  return page;
}

export async function enterName(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
  return page;
}

export const findButton = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });

export const findSlot = (page, grid, name) => findButton(page.getByRole('group', { name: grid, exact: true }), name);

export const waitForText = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export const waitForFrames = (page, count) => page.evaluate(async (count) => {
  for (let i = 0; i < count; i++) await new Promise(requestAnimationFrame);
}, count);

/** Saves a picture of the page, if SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const { width, height } = page.viewportSize();
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${width}x${height}-${name}.png`) });
}

/** The number of a canvas's pixels that have a color, and the middle of them. */
export const findColor = (page, canvasId, color) => page.evaluate(([canvasId, rgb]) => {
  const canvas = document.getElementById(canvasId);
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const sum = { pixels: 0, x: 0, y: 0 };
  for (let i = 0; i < data.length / 4; i++) {
    if (((data[4 * i] << 16) | (data[4 * i + 1] << 8) | data[4 * i + 2]) !== rgb) continue;
    sum.pixels++;
    sum.x += i % canvas.width;
    sum.y += Math.floor(i / canvas.width);
  }
  return { pixels: sum.pixels, x: sum.x / sum.pixels, y: sum.y / sum.pixels };
}, [canvasId, parseInt(color.slice(1), 16)]);

/** Waits until the scene shows a patch of a color or, if `present` is false, until it does not. */
export async function waitForColor(page, color, present = true) {
  const deadline = Date.now() + PATIENCE_MS;
  while (((await findColor(page, 'scene', color)).pixels > 40) !== present) {
    assert.ok(Date.now() < deadline, `${color} is ${present ? 'not' : 'still'} in the scene`);
    await waitForFrames(page, 2);
  }
}

/** The color of a player's dot in the list of who is online. */
export async function colorOf(page, name) {
  const dot = page.locator('#online li', { hasText: name }).locator('.dot');
  const rgb = await dot.evaluate((element) => element.style.backgroundColor);
  return `#${rgb.match(/\d+/g).map((part) => Number(part).toString(16).padStart(2, '0')).join('')}`;
}

/** Whether all of an element is on the screen, with nothing in front of it, and without scrolling. */
export const isReachable = (locator) => locator.evaluate((element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const points = [[left + 3, (top + bottom) / 2], [right - 3, (top + bottom) / 2]];
  points.push([(left + right) / 2, top + 2], [(left + right) / 2, bottom - 2]);
  return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
});

/** What axe-core finds wrong with the page as it is now. */
export async function findViolations(page) {
  if (!await page.evaluate(() => 'axe' in window)) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const result = await window.axe.run({ preload: false, resultTypes: ['violations'] });
    return result.violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  });
}

/** Reads the page's QR code from the pixels of its canvas. */
export async function scanQR(page) {
  const { side, pixels } = await page.getByRole('img', { name: 'QR code' }).evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return { side: canvas.width, pixels: data.join() };
  });
  return jsQR(Uint8ClampedArray.from(pixels.split(',')), side, side)?.data;
}
