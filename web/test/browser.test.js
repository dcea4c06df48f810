// Plays the game in Chromium, against the real server.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually, playerKeyOf } from './daemon.js';
import { DESKTOP, enterName, findButton, launch, PHONE, visit, waitForColor, waitForText } from './pages.js';

const FIRST_PLAYER_COLOR = '#f2555a';
const SECOND_PLAYER_COLOR = '#3d8bff';
const MEADOW_COLOR = '#8fc866';
const MARKUP = '<img src=x onerror=alert(1)>';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Waits until the minimap stays the same for half a second and at least four frames. */
const waitUntilNobodyMoves = (page) =>
  eventually(() => page.evaluate(async () => {
    const before = document.getElementById('minimap').toDataURL();
    const end = performance.now() + 500;
    for (let frames = 0; frames < 4 || performance.now() < end; frames++) await new Promise(requestAnimationFrame);
    return document.getElementById('minimap').toDataURL() === before;
  }));

/**
 * Clicks a point of the world on the first player's page. The camera follows that player, and where a walk ends
 * depends on the frame rate, so the observer supplies the player's position.
 */
async function clickAt(page, observer, x, y) {
  await waitUntilNobodyMoves(page);
  const { width, height } = page.viewportSize();
  const centre = observer.position(1);
  await page.mouse.click(width / 2 + (x - centre.x) * 0.46, height / 2 + (y - centre.y) * 0.46);
}

for (const route of ['directly', 'under /game/ through nginx']) {
  test(`two friends play from the link to a restart, ${route}`, async (t) => {
    const daemon = await new Daemon(t).start();
    const link = route === 'directly' ? daemon.link : await daemon.startProxy();
    const ada = await enterName(await visit(t, browser, DESKTOP, link), 'Ada');
    await waitForText(ada, '#hint', 'Follow the arrow');
    const environment = await ada.evaluate(() => [location.hash, isSecureContext, typeof crypto.subtle]);
    assert.deepEqual(environment, ['', false, 'undefined']);
    await waitForColor(ada, SECOND_PLAYER_COLOR, false);
    const bo = await enterName(await visit(t, browser, PHONE, link), MARKUP);
    await waitForText(bo, '#online', 'Ada');
    await waitForText(ada, '#online', MARKUP);
    const observer = await new Driftlands(daemon.link, { name: 'Cy' }).connect();
    t.after(() => observer.close());

    // Both cross to the meadow. A tree and a rock stand near the end of its pier.
    await findButton(bo, /^Meadow E/).tap();
    await findButton(ada, /^Meadow E/).click();
    await eventually(() => observer.position(1).x > 3000);
    await clickAt(ada, observer, 3450, -80);
    await waitForText(ada, '#hint', 'Gather 2 stone for an axe');
    await waitForColor(ada, SECOND_PLAYER_COLOR);
    await waitForColor(bo, FIRST_PLAYER_COLOR);
    await waitForText(ada, '#action', 'Mine rock'); // the tree is spent
    await ada.keyboard.down('Space');
    await waitForText(ada, '#hint', 'make a stone axe');
    await ada.keyboard.up('Space');

    await ada.keyboard.press('c');
    await waitForText(ada, '#panel .missing', '0/3 fiber');
    await findButton(ada, 'Make Stone axe').click();
    await ada.keyboard.press('i');
    await findButton(ada, 'Stone axe').click();
    await findButton(ada, 'Equip').click();
    await waitForText(ada, '#hint', 'Head home');

    // Ada builds a chest at home and stores wood in it. Bo takes the wood out on a touch screen.
    await findButton(bo, 'Home').tap();
    await ada.keyboard.press('Escape');
    await findButton(ada, 'Home').click();
    await ada.keyboard.press('b');
    await findButton(ada, 'Build Chest').click();
    for (const page of [ada, bo]) await waitForColor(page, '#d9cfb4'); // the stone where people wash ashore
    await clickAt(ada, observer, 50, 50);
    await waitForText(ada, '#toasts', 'You can build only on the ground of home');
    await clickAt(ada, observer, 50, 150);
    await waitForText(ada, '#action', 'Open chest');
    await ada.keyboard.press('Space');
    await ada.getByRole('group', { name: 'Carried' }).getByRole('button', { name: '1 Wood' }).click();
    await findButton(bo, /Open chest/).tap();
    await bo.getByRole('group', { name: 'Stored' }).getByRole('button', { name: '1 Wood' }).waitFor();
    await waitForText(ada, '#save-status', 'Saved');

    await ada.evaluate(() => (window.sameLoad = true));
    await daemon.stop();
    for (const page of [ada, bo]) await waitForText(page, '#banner', 'The server has stopped');
    await daemon.start();
    for (const page of [ada, bo]) await page.locator('#banner').waitFor({ state: 'hidden' });
    await bo.getByRole('group', { name: 'Stored' }).getByRole('button', { name: '1 Wood' }).tap();
    await waitForText(ada, '#panel', 'Stored, for everyone · 0/24');
    await ada.keyboard.press('Enter');
    await ada.keyboard.type(MARKUP);
    await ada.keyboard.press('Enter');
    await waitForText(bo, '#chat-log', `Ada: ${MARKUP}`);
    assert.equal(await ada.evaluate(() => window.sameLoad), true);
    assert.equal(await bo.locator('#hud img').count(), 0);
  });
}

test('behind the proxy, quiet players stay and nobody shares a limit', async (t) => {
  const link = await (await new Daemon(t).start()).startProxy();
  const games = Array.from({ length: 32 }, (_, i) => new Driftlands(link, { name: `Friend ${i}` }));
  t.after(() => games.forEach((game) => game.close()));
  const statuses = new Set();
  for (const game of games) game.on('status', () => statuses.add(game.status));
  await Promise.all(games.map((game) => game.connect()));
  const sendBurst = (game) => Array.from({ length: 50 }, () => game.send('move', { dx: 0, dy: 0 }));
  await Promise.all(games.flatMap(sendBurst));
  const { drain } = games[0];
  await eventually(() => games[0].drain > drain + 250); // longer than the proxy's read timeout
  assert.deepEqual([...statuses], ['connecting', 'online']);
});

test('a character is asked its name once, and moves to another device by its link', async (t) => {
  const { link } = await new Daemon(t).start();
  const stranger = await visit(t, browser, PHONE, link.split('#')[0]);
  await waitForText(stranger, '#join', 'for invited friends');
  const policy = (await fetch(link)).headers.get('Content-Security-Policy');
  assert.match(policy, /^default-src 'none'; script-src 'self';.*require-trusted-types-for/);

  const laptop = await enterName(await visit(t, browser, DESKTOP, link), 'Ada');
  await waitForText(laptop, '#online', 'Ada');
  await laptop.reload();
  await findButton(laptop, 'Menu').click();
  await findButton(laptop, 'Show my link').click();
  const personal = await laptop.getByLabel('Your personal link').inputValue();

  const phone = await enterName(await visit(t, browser, PHONE, link), 'ADA');
  await waitForText(phone, '#join', 'called ADA already');
  await enterName(phone, 'Bo');
  await waitForText(phone, '#online', 'Bo');
  await phone.goto(personal.slice(0, -2));
  await findButton(phone, 'Switch').tap();
  await waitForText(phone, '#join', 'This link does not work');
  await findButton(phone, 'Go on without it').tap();
  await waitForText(phone, '#online li:first-child', 'Bo');
  await phone.goto(personal);
  await waitForText(phone, '#join', 'your way back to Bo');
  await findButton(phone, 'Switch').tap();
  await waitForText(laptop, '#join', 'another device');
  await waitForText(phone, '#online li:first-child', 'Ada');
  assert.equal(new URL(phone.url()).hash, '');

  // A name that was changed elsewhere stays changed.
  (await new Driftlands(personal.replace('lan.test', '127.0.0.1'), { name: 'Adeline' }).connect()).close();
  await laptop.keyboard.press('Enter');
  await waitForText(laptop, '#online li:first-child', 'Adeline');
});

test('the host brings back a lost character, speaks, and bans', async (t) => {
  const daemon = await new Daemon(t).start();
  (await new Driftlands(daemon.link, { name: 'Ada' }).connect()).close();
  const { link } = daemon.run('invite', 'create', '--player', 'Ada');
  const page = await visit(t, browser, DESKTOP, link);
  await waitForText(page, '#online li:first-child', 'Ada');
  await page.goto('about:blank');
  await page.goto(link.replace('127.0.0.1', 'lan.test'));
  await waitForText(page, '#online li:first-child', 'Ada');
  daemon.run('say', '<b>Bedtime</b>');
  await waitForText(page, '#chat-log mark', '<b>Bedtime</b>');
  daemon.run('ban', 'Ada');
  await waitForText(page, '#join', 'banned you');
});

test('a fight, a host that cannot save, and a land that leaves', async (t) => {
  const token = 'the-token-of-a-player-on-the-meadow';
  const daemon = new Daemon(t, { save: { saveDebounceMs: 1000 } }).editSave((save) => {
    save.tables.players[playerKeyOf(token)] = { name: 'Ada', x: 4550, y: 50, docking: '0:0:0' };
  });
  await daemon.start();
  const ada = await visit(t, browser, DESKTOP, `http://${daemon.address}/#token=${token}`);
  await waitForText(ada, '#action', 'Fight crab');
  await waitForText(ada, '#save-status', '✓ Saved'); // the join has been saved
  // The loot makes "Saving…" show for about half a second, which polling could miss.
  await ada.locator('#save-status').evaluate((indicator) => {
    const observer = new MutationObserver(() => (window.wasSaving ||= indicator.textContent === 'Saving…'));
    observer.observe(indicator, { childList: true });
  });
  await ada.keyboard.down('Space');
  await ada.keyboard.press('i');
  await findButton(ada, '2 Crab meat').waitFor();
  await ada.waitForFunction(() => window.wasSaving);
  await ada.keyboard.up('Space');
  await ada.keyboard.press('Escape');
  await waitForColor(ada, MEADOW_COLOR);

  // A folder in the save's place makes every flush fail.
  const save = join(daemon.folder, 'save.json');
  renameSync(save, `${save}.away`);
  mkdirSync(save);
  await ada.keyboard.press('f');
  await waitForText(ada, '#save-status', 'Not saving');
  await waitForText(ada, '#banner', 'cannot save');
  renameSync(save, `${save}.folder`);
  await waitForText(ada, '#save-status', '✓ Saved');
  assert.match(readFileSync(save, 'utf8'), /"crab_meat","count":1/);

  // Restart with the tide moved on, so that the land leaves in 12 seconds.
  await daemon.stop();
  const leavesT = Math.floor(Date.now() / 1000) + 12;
  await daemon.editSave(({ tide }) => (tide.epochActivationT = leavesT - 900)).start();
  await waitForText(ada, '#warning', 'The tide takes this land in 0:');
  await waitForText(ada, '#toasts', 'You wash ashore at home');
  await waitForText(ada, '#piers', 'arrives');
  await waitForColor(ada, MEADOW_COLOR, false);
});
