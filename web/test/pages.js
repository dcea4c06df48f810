// Test helpers that drive the browser client in Chromium.

import assert from 'node:assert/strict';
import { chromium } from 'playwright-core';

export const DESKTOP = { viewport: { width: 1024, height: 640 } };
export const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true };

/** Pages reach loopback as `lan.test`, so that they are not a secure context, just as on a real LAN. */
export const launch = () => chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND'],
});

/**
 * Opens a link in a new browser context, as on a separate device. The test fails on any script error, violation of the
 * Content-Security-Policy, or request to another address.
 */
export async function visit(t, browser, device, link) {
  const context = await browser.newContext(device);
  const page = await context.newPage();
  const problems = [];
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('WebSocket connection')) problems.push(message.text());
  });
  const url = link.replace('127.0.0.1', 'lan.test');
  page.on('request', (request) => {
    if (!request.url().startsWith(url.split('#')[0])) problems.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  // Limit the page to about ten frames a second. That saves CPU without a GPU, and also simulates a slow phone.
  await page.addInitScript(() => {
    const realRequestFrame = requestAnimationFrame;
    window.requestAnimationFrame = (frame) => setTimeout(() => realRequestFrame(frame), 90);
  });
  await page.goto(url);
  return page;
}

export async function enterName(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
  return page;
}

export const findButton = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });

export const waitForText = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Waits until the canvas shows a patch of a color or, if `present` is false, until it does not. */
export const waitForColor = (page, color, present = true) =>
  page.waitForFunction(([rgb, present]) => {
    const canvas = document.getElementById('scene');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let pixels = 0;
    for (let i = 0; i < data.length; i += 4) {
      if (((data[i] << 16) | (data[i + 1] << 8) | data[i + 2]) === rgb) pixels++;
    }
    return (pixels > 40) === present;
  }, [parseInt(color.slice(1), 16), present], { polling: 200 });
