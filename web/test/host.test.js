// Uses the host page in Chromium, at the size of a phone, against the real server.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, before, describe, test } from 'node:test';
import { eventually } from './daemon.js';
import {
  MARKUP, pageProblems, Phone, place, SMALL_PHONE, startNginx, startWorld, structuresIn, waitForStructures,
} from './host-helpers.js';
import { findButton, launch, PHONE, scanQR } from './pages.js';

const WIDE_NAME = 'W'.repeat(32);
const BEHIND_PROXY = { host: { trustedProxies: ['127.0.0.1'] } };

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Ada builds four walls and fills a chest. The griefer takes from it and breaks three walls, and Ada rebuilds one. */
async function grief(daemon, ada, griefer) {
  daemon.run('give', 'Ada', 'wood', '60');
  const walls = [];
  for (const x of [1, 2, 3, 4]) walls.push(await place(ada, 'wall', x, 3));
  await place(ada, 'chest', 0, 1);
  const [container] = Object.keys(ada.tables.sharedStorage);
  await ada.send('store', { container, itemId: 'wood', count: 30 });
  await griefer.send('take', { container, itemId: 'wood', count: 20 });
  for (const instanceId of walls.slice(0, 3)) await griefer.send('demolish', { instanceId });
  await place(ada, 'wall', 1, 3);
}

/** Taps a tile on the map of the Activity tab. */
async function tapTile({ page }, x, y) {
  const map = page.getByRole('img', { name: 'Map of home' });
  const position = await map.evaluate((svg, tile) => {
    const point = new DOMPoint(tile.x + 0.5, tile.y + 0.5).matrixTransform(svg.getScreenCTM());
    const { left, top } = svg.getBoundingClientRect();
    return { x: point.x - left, y: point.y - top };
  }, { x, y });
  await map.tap({ position });
}

describe('the host page', { concurrency: true }, () => {
  for (const route of ['direct', 'nginx']) {
    test(`a co-host finds a griefer, bans them, undoes the damage and takes that back (${route})`, async (t) => {
      const { daemon, key, join, base } = await startWorld(t, BEHIND_PROXY);
      const [ada, griefer] = [await join('Ada'), await join(MARKUP), await join(WIDE_NAME)];
      await grief(daemon, ada, griefer);
      const damaged = structuresIn(ada);
      const phone = route === 'direct'
        ? await Phone.open(t, browser, route, base, PHONE)
        : await Phone.open(t, browser, route, (await startNginx(t, daemon)).secure, SMALL_PHONE);
      const { page, sheet } = phone;
      phone.isThorough = route === 'nginx';
      await phone.visit(key);
      await phone.text('The world is saved, but backups are off.');
      await phone.heading('3 online');
      assert.equal(page.url(), `${phone.base}host/`);
      assert.equal(phone.requests.find(({ url }) => url.includes('/api/')).authorization, undefined);
      await phone.inspect('players');

      await phone.openTab('Activity');
      await phone.text(`${MARKUP} demolished the wall`);
      assert.equal(await page.locator('.mark.red').count(), 3);
      await phone.inspect('activity');
      await phone.tap('Zoom in');
      await tapTile(phone, -6, 9);
      await phone.text('Near -6, 9');
      await phone.text('Nothing happened there');
      await tapTile(phone, 2, 3);
      await phone.text('Near 2, 3');
      const suspect = page.locator('#activity .row').first();
      assert.equal(await suspect.textContent(), `${MARKUP} demolished 3 · took 20 items`);
      await suspect.scrollIntoViewIfNeeded();
      await phone.inspect('place', false);
      await suspect.tap();
      await phone.inspect('player');
      await phone.tap(/^Ban/);
      await phone.inspect('ban', false);
      await phone.tap('Ban');
      await phone.heading(`${MARKUP} is banned`);
      await phone.text('The invite that they came by is closed');
      await phone.text('New friends now join with this link');
      await eventually(() => griefer.status === 'closed');
      await phone.inspect('banned', false);

      await phone.tap('Undo what they did…');
      await phone.inspect('undo-time', false);
      await phone.tap('Preview');
      await phone.text('2 walls rebuilt');
      assert.match(await sheet.locator('.bullets.warning').innerText(), /wall at 1,3 is not rebuilt, because another structure stands there/);
      assert.deepEqual(structuresIn(ada), damaged);
      await phone.inspect('undo-preview');
      await phone.tap('Undo');
      await phone.heading('The undo is done');
      await waitForStructures(ada, ['chest 0,1', 'wall 1,3', 'wall 2,3', 'wall 3,3', 'wall 4,3']);
      await phone.inspect('undone', false);
      assert.equal(await page.locator('#panels img, dialog img').count(), 0);

      await phone.tap('Take it back…');
      await phone.text('2 walls gone');
      await phone.inspect('snapshot');
      await phone.tap('Restore…');
      await sheet.getByLabel('Warn the players first').selectOption('No countdown');
      await phone.inspect('restore', false);
      await phone.tap('Restore');
      await phone.heading('The world is restored');
      await waitForStructures(ada, damaged);
      await phone.inspect('restored', false);
      await phone.tap('Take it back…');
      await phone.heading('Before a restore');
      await phone.text('2 walls new');
      assert.deepEqual(phone.requests.filter(({ url }) => url.includes('/api/') && url.includes(key)), []);
    });

    test(`an invite and a return link are scanned from their QR codes (${route})`, async (t) => {
      const { daemon, key, join, base } = await startWorld(t, BEHIND_PROXY);
      const address = route === 'direct' ? base : (await startNginx(t, daemon)).secure;
      const phone = await Phone.open(t, browser, route, address, route === 'direct' ? PHONE : SMALL_PHONE);
      const scan = async () => {
        const link = await scanQR(phone.page);
        assert.equal(link, await phone.sheet.getByRole('textbox', { name: 'Link' }).inputValue());
        assert.equal(link.split('#')[0], address);
        return `http://${daemon.address}/${new URL(link).hash}`;
      };
      await phone.visit(key);
      await phone.openTab('Invites');
      await phone.tap('New invite');
      await phone.inspect('new-invite', false);
      await phone.tap('Make invite');
      await phone.tap('Copy link');
      await phone.text('Copied.');
      await phone.inspect('invite', route === 'nginx');
      const cy = await join('Cy', await scan());
      await phone.text('This link no longer works.');
      await phone.tap('Done');

      await phone.tap(/^Standing invite/);
      await phone.tap('Revoke…');
      await phone.inspect('revoke', false);
      await phone.tap('Revoke');
      await phone.heading('The link is revoked');
      await assert.rejects(join('Dee'), { code: 'NotInvited' });
      await phone.tap('Close');
      await phone.text('Used up · 1 of 1 used · by Bo');
      await phone.inspect('invites', route === 'nginx');

      await phone.openTab('Players');
      await phone.tap(/^Cy Online/);
      await phone.tap(/^Return link/);
      await phone.inspect('return-link', false);
      await phone.tap('Make link');
      assert.equal((await join(undefined, await scan())).you, cy.you);
    });
  }

  test('a restore counts down for the players, and can be called off', async (t) => {
    const { daemon, key, join } = await startWorld(t, BEHIND_PROXY);
    const ada = await join('Ada');
    const chat = [];
    ada.on('event', (event) => chat.push(event.text));
    const phone = await Phone.open(t, browser, 'nginx', (await startNginx(t, daemon)).secure, SMALL_PHONE);
    await phone.visit(key);
    await phone.openTab('Snapshots');
    await phone.tap('New snapshot');
    await phone.sheet.getByLabel('Name').fill(MARKUP);
    await phone.inspect('new-snapshot');
    await phone.tap('Make snapshot');
    await phone.heading('The snapshot is made');
    daemon.run('give', 'Ada', 'wood', '2');
    await place(ada, 'wall', 1, 3);
    await phone.page.keyboard.press('Escape');
    await findButton(phone.page, /^<img/).waitFor();
    await phone.inspect('snapshots');
    const startRestore = async () => {
      await phone.tap(/^<img/);
      await phone.tap('Restore…');
      await phone.tap('Restore');
    };

    await startRestore();
    await eventually(() => chat.some((line) => line?.startsWith('In 10 seconds, the world goes back')));
    await phone.inspect('countdown');
    await phone.tap('Call it off');
    await eventually(() => chat.includes('The world stays as it is after all.'));
    assert.deepEqual(structuresIn(ada), ['wall 1,3']);
    await phone.heading('The restore is called off');
    await phone.page.keyboard.press('Escape');

    await startRestore();
    await phone.heading('The world is restored');
    await waitForStructures(ada, []);
  });

  test('a double tap confirms nothing, no row moves by itself, and the keyboard works', async (t) => {
    const { key, join, base } = await startWorld(t);
    const [mia, zed] = [await join('Mia'), await join('Zed')];
    const phone = await Phone.open(t, browser, 'direct', base);
    const { page, sheet } = phone;
    await page.clock.install();
    await phone.visit(key);
    const zedsRow = findButton(page, /^Zed/);
    const box = await zedsRow.boundingBox();
    mia.close();
    const ada = await join('Ada');
    await phone.text('Offline');
    await phone.text('Ada');
    assert.deepEqual(await zedsRow.boundingBox(), box);

    // The page's clock stands still, so that the two taps are a double tap however slow this machine is.
    await zedsRow.tap();
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
    const banRow = await findButton(sheet, /^Ban/).boundingBox();
    await page.touchscreen.tap(banRow.x + 20, banRow.y + 20);
    await phone.heading('Ban Zed?');
    const ban = await findButton(sheet, 'Ban').boundingBox();
    for (let taps = 0; taps < 3; taps++) {
      await page.clock.runFor(300);
      await page.touchscreen.tap(ban.x + 20, ban.y + 20);
    }
    await page.clock.resume();
    await findButton(sheet, 'Ban').tap({ trial: true });
    assert.deepEqual(phone.requests.filter(({ method }) => method === 'POST'), []);
    await phone.tap('Ban');
    await phone.tap('Unban');
    await phone.heading('Zed is no longer banned');
    await eventually(() => zed.status === 'closed');
    await zed.connect();
    await page.keyboard.press('Escape');

    await phone.tap(/^Zed Online/);
    await phone.tap(/^Kick/);
    await phone.tap('Kick');
    await phone.heading('Zed was kicked');
    await eventually(() => zed.status === 'closed');
    await page.keyboard.press('Escape');

    const chat = [];
    ada.on('event', (event) => chat.push(event.text));
    await findButton(page, 'Say…').press('Enter');
    await page.keyboard.type(MARKUP);
    await findButton(sheet, 'Send').tap({ trial: true });
    await phone.inspect('say');
    await page.keyboard.press('Enter');
    await eventually(() => chat.includes(MARKUP));
    await phone.heading('Sent to everyone online');
    await page.keyboard.press('Escape');
    await page.getByRole('tab', { name: 'Players' }).press('ArrowRight');
    await phone.text('Bo kicked Zed');
    await page.getByRole('combobox', { name: 'Player' }).selectOption('Ada');
    await phone.text('Ada joined');
    assert.equal(await page.locator('#activity .row').count(), 1);
  });

  test('the key is not sent on an unsafe channel, and the page cannot be framed', async (t) => {
    const { daemon, key } = await startWorld(t, BEHIND_PROXY);
    const { plain, silent, framer } = await startNginx(t, daemon);
    for (const [base, reason] of [[plain, 'Open this page with https://'], [silent, 'make it send X-Forwarded-Proto']]) {
      const phone = await Phone.open(t, browser, 'nginx', base, SMALL_PHONE);
      await phone.visit(key);
      await phone.heading('This connection is not safe');
      await phone.text(reason);
      await phone.inspect('unsafe', base === plain);
      assert.equal(phone.page.url(), `${base}host/`);
      assert.deepEqual(phone.requests.filter(({ url, authorization }) => authorization || url.split('#')[0].includes(key)), []);
    }

    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    t.after(() => page.close());
    const refusal = page.waitForEvent('console', (message) => message.text().includes("frame-ancestors 'none'"));
    await page.goto(framer);
    await refusal;
    assert.equal(await page.frames()[1].locator('#gate').count(), 0);
  });

  test('the page says what to do about a missing, wrong, read-only or removed key, and a server that is away', async (t) => {
    const { daemon, key, base } = await startWorld(t);
    const phone = await Phone.open(t, browser, 'direct', base);
    await phone.visit();
    await phone.heading('Open your co-host link');
    await phone.inspect('no-key');
    await phone.visit(key);
    await phone.heading('0 online');
    await phone.visit(key.slice(0, -1));
    await phone.heading('This key does not work');
    await phone.inspect('wrong-key');
    await phone.visit(daemon.run('cohost', 'add', 'Bot', '--read-only').key);
    await phone.heading('This key cannot open the host page');
    await phone.text('This key is read-only');
    await phone.inspect('read-only');
    await phone.tap('Use my earlier key');
    await phone.heading('0 online');

    const box = await findButton(phone.page, 'Say…').boundingBox();
    await daemon.stop();
    await phone.text('The server does not answer. Trying again…');
    assert.deepEqual(await findButton(phone.page, 'Say…').boundingBox(), box);
    await phone.inspect('no-answer');
    await daemon.start();
    await phone.text('The world is saved');

    daemon.run('cohost', 'add', 'Cy');
    daemon.run('cohost', 'remove', 'Bo');
    await phone.text('the host has removed you as a co-host. Ask the host for a new link.');
    assert.equal(await phone.page.getByRole('tab').count(), 0);
  });

  test('the page works without storage, tells of a backup, and signs out', async (t) => {
    const backupTo = mkdtempSync(`${tmpdir()}/driftlands-backups-`);
    const { daemon, key, base } = await startWorld(t, { host: { backupTo } });
    t.after(() => rmSync(backupTo, { recursive: true }));
    const phone = await Phone.open(t, browser, 'direct', base);
    await phone.page.addInitScript(() => Object.defineProperty(window, 'localStorage', {
      get() {
        throw new DOMException('blocked', 'SecurityError');
      },
    }));
    await phone.visit(key);
    await phone.text('The world is saved and backed up.');
    await phone.page.reload();
    await phone.tap('Details of the server');
    await phone.text(daemon.run('status').version);
    await phone.inspect('details', true);
    await phone.tap('Sign out on this device…');
    await phone.tap('Sign out');
    await phone.heading('Open your co-host link');
    await phone.page.goForward();
    await phone.page.waitForFunction(() => !history.state?.isSheet);
    assert.equal(await phone.page.evaluate(() => history.state.key), undefined);
  });
});

test('no page had a script error, a CSP violation or a request to another address', () => assert.deepEqual(pageProblems, []));
