import assert from 'node:assert/strict';
import { chromium } from 'playwright-core';

export const DESKTOP = { viewport: { width: 1024, height: 640 } };
export const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true, isMobile: true };

/** The pages reach loopback by a name that the browser does not trust, as on a LAN. */
export const launch = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND'] });

/** Opens a link on a device of its own. Any script error, breach of policy or foreign request fails the test. */
export async function visit(t, browser, device, link) {
  const context = await browser.newContext(device);
  const page = await context.newPage();
  const problems = [];
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && !message.text().startsWith('WebSocket connection') && problems.push(message.text()));
  const url = link.replace('127.0.0.1', 'lan.test');
  page.on('request', (request) => request.url().startsWith(url.split('#')[0]) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  // Drawing without a GPU would take both cores. Ten frames a second also test a slow phone on every machine.
  await page.addInitScript(() => {
    const soon = requestAnimationFrame;
    window.requestAnimationFrame = (frame) => setTimeout(() => soon(frame), 90);
  });
  await page.goto(url);
  return page;
}

export async function giveName(page, name) {
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
  return page;
}

export const buttonOf = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Waits until the canvas has, or lacks, a patch of a color. */
export const paints = (page, color, present = true) =>
  page.waitForFunction(([rgb, present]) => {
    const canvas = document.getElementById('scene');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let pixels = 0;
    for (let i = 0; i < data.length; i += 4) pixels += Number(((data[i] << 16) | (data[i + 1] << 8) | data[i + 2]) === rgb);
    return pixels > 40 === present;
  }, [parseInt(color.slice(1), 16), present], { polling: 200 });
