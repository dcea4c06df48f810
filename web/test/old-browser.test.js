// Opens both pages in a Chromium that lacks what old browsers lack.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { Daemon, PATIENCE_MS } from './daemon.js';
import { launch } from './pages.js';

/** @type {Record<string, (page: import('playwright-core').Page) => Promise<unknown>>} */
const LACKS = {
  'roundRect': (page) => page.addInitScript(() => delete CanvasRenderingContext2D.prototype.roundRect),
  'AbortSignal.timeout': (page) => page.addInitScript(() => delete AbortSignal.timeout),
  'the syntax of the modules': async (page) => {
    await page.addInitScript(() => delete window.AbortSignal);
    await page.route('**/main.js', (route) => route.fulfill({ contentType: 'text/javascript', body: 'not JavaScript' }));
  },
};

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

for (const [feature, remove] of Object.entries(LACKS)) {
  test(`a browser without ${feature} is told the versions that the manual names, and keeps its link`, async (t) => {
    const manual = readFileSync(new URL('../../docs/play.md', import.meta.url), 'utf8');
    const daemon = await new Daemon(t).start();
    const { key } = daemon.run('cohost', 'add', 'Bo');
    for (const link of [daemon.link, `http://${daemon.address}/host/#key=${key}`]) {
      const url = link.replace('127.0.0.1', 'lan.test');
      const page = await browser.newPage();
      t.after(() => page.close());
      await remove(page);
      await page.goto(url);
      const message = await page.getByText('This browser is too old').textContent({ timeout: PATIENCE_MS });
      assert.ok(manual.includes(message.match(/at least [^.]+/)[0]), message);
      assert.equal(page.url(), url);
      assert.equal(await page.locator('input:visible').count(), 0);
    }
  });
}
