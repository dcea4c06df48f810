// Plays the game in Chromium, against the real server.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually } from './daemon.js';
import { holdKey, press, pressAt } from './hands.js';
import {
  colorOf, DESKTOP, enterName, findButton, findSlot, PHONE, useBrowser, visit, waitForColor, waitForText,
} from './pages.js';
import { BESIDE_CRAB, keyOf, Stage } from './stage.js';

const MEADOW_COLOR = '#8fc866';
const MARKUP = '<img src=x onerror=alert(1)>';

useBrowser();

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
  await pressAt(page, { x: width / 2 + (x - centre.x) * 0.46, y: height / 2 + (y - centre.y) * 0.46 });
}

for (const route of ['directly', 'under /game/ through nginx']) {
  test(`two friends play from the link to a restart, ${route}`, async (t) => {
    const daemon = await new Daemon(t).start();
    const link = route === 'directly' ? daemon.link : await daemon.startProxy();
    const ada = await enterName(await visit(t, DESKTOP, link), 'Ada');
    await waitForText(ada, '#hint', 'Follow the arrow');
    const environment = await ada.evaluate(() => [location.hash, isSecureContext, typeof crypto.subtle]);
    assert.deepEqual(environment, ['', false, 'undefined']);
    const policy = (await fetch(link)).headers.get('Content-Security-Policy');
    assert.match(policy, /^default-src 'none'; script-src 'self';.*require-trusted-types-for/);
    const bo = await enterName(await visit(t, PHONE, link), MARKUP);
    await waitForText(bo, '#online', 'Ada');
    await waitForText(ada, '#online', MARKUP);
    const observer = await new Driftlands(daemon.link, { name: 'Cy' }).connect();
    t.after(() => observer.close());

    // Both cross to the meadow. A tree and a rock stand near the end of its pier.
    await press(findButton(bo, /^Meadow E/));
    await press(findButton(ada, /^Meadow E/));
    await eventually(() => observer.position(1).x > 3000);
    await clickAt(ada, observer, 3450, -80);
    await waitForText(ada, '#hint', 'Gather 2 stone for an axe');
    await waitForColor(ada, await colorOf(ada, MARKUP));
    await waitForColor(bo, await colorOf(bo, 'Ada'));
    await waitForText(ada, '#action', 'Mine rock'); // the tree is spent
    await holdKey(ada, 'Space', () => waitForText(ada, '#hint', 'make a stone axe'));

    await ada.keyboard.press('c');
    await waitForText(ada, '#panel .missing', '0/3 fiber');
    await press(findButton(ada, 'Make Stone axe'));
    await ada.keyboard.press('i');
    await press(findButton(ada, 'Stone axe'));
    await press(findButton(ada, 'Equip'));
    await waitForText(ada, '#hint', 'Head home');

    // Ada builds a chest at home and stores wood in it. Bo takes the wood out on a touch screen.
    await press(findButton(bo, 'Home'));
    await ada.keyboard.press('Escape');
    await press(findButton(ada, 'Home'));
    await ada.keyboard.press('b');
    await press(findButton(ada, 'Build Chest'));
    for (const page of [ada, bo]) await waitForColor(page, '#d9cfb4'); // the stone where people wash ashore
    await clickAt(ada, observer, 50, 50);
    await waitForText(ada, '#toasts', 'People land here');
    await clickAt(ada, observer, 50, 150);
    await waitForText(ada, '#action', 'Open chest');
    await ada.keyboard.press('Space');
    await press(findSlot(ada, 'Carried', '1 Wood'));
    await press(findButton(bo, /Open chest/));
    await findSlot(bo, 'Stored', '1 Wood').waitFor();
    await waitForText(ada, '#save-status', 'Saved');

    await ada.evaluate(() => (window.sameLoad = true));
    await daemon.stop();
    for (const page of [ada, bo]) await waitForText(page, '#banner', 'The server has stopped');
    await daemon.start();
    for (const page of [ada, bo]) await page.locator('#banner').waitFor({ state: 'hidden' });
    await press(findSlot(bo, 'Stored', '1 Wood'));
    await waitForText(ada, '#panel', 'Stored · 0/24');
    await ada.keyboard.press('Enter');
    await ada.keyboard.type(MARKUP);
    await ada.keyboard.press('Enter');
    await waitForText(bo, '#chat-log', `Ada: ${MARKUP}`);
    daemon.run('say', '<b>Bedtime</b>');
    await waitForText(bo, '#chat-log mark', '<b>Bedtime</b>');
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

test('a fight, a host that cannot save, and a land that leaves', async (t) => {
  const { page: ada, daemon } = await Stage.start(t, { at: BESIDE_CRAB, settings: { save: { saveDebounceMs: 1000 } } });
  await waitForText(ada, '#action', 'Fight crab');
  await waitForText(ada, '#save-status', '✓ Saved'); // the join has been saved
  // The loot makes "Saving…" show for about half a second, which polling could miss.
  await ada.locator('#save-status').evaluate((indicator) => {
    const observer = new MutationObserver(() => (window.wasSaving ||= indicator.textContent === 'Saving…'));
    observer.observe(indicator, { subtree: true, childList: true, characterData: true });
  });
  await ada.keyboard.down('Space');
  await ada.keyboard.press('i');
  await findButton(ada, '2 Crab meat').waitFor();
  await ada.waitForFunction(() => window.wasSaving);
  await ada.keyboard.up('Space');
  await ada.keyboard.press('Escape');
  await waitForColor(ada, MEADOW_COLOR);

  const repairSaving = daemon.breakSaving();
  await ada.keyboard.press('f');
  await waitForText(ada, '#save-status', 'Not saving');
  await waitForText(ada, '#banner', 'cannot save');
  repairSaving();
  await waitForText(ada, '#save-status', '✓ Saved');
  assert.deepEqual(daemon.savedTables().carries[keyOf('Ada')].stacks[0], { itemId: 'crab_meat', count: 1 });

  await daemon.stop();
  await daemon.setDeparture(12).start();
  await waitForText(ada, '#warning', 'The tide takes this land in 0:');
  await waitForText(ada, '#toasts', 'You wash ashore at home');
  await waitForText(ada, '#piers', 'arrives');
  await waitForColor(ada, MEADOW_COLOR, false);
});
