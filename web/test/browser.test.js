import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually, keyOf } from './daemon.js';
import { buttonOf, DESKTOP, giveName, launch, paints, PHONE, shows, visit } from './pages.js';

const [FIRST_COAT, SECOND_COAT, MEADOW] = ['#f2555a', '#3d8bff', '#8fc866'];
const MARKUP = '<img src=x onerror=alert(1)>';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const everyoneHasArrived = (page) =>
  eventually(() => page.evaluate(async () => {
    const before = document.getElementById('chart').toDataURL();
    for (let frames = 0, end = performance.now() + 500; frames < 4 || performance.now() < end; frames++) await new Promise(requestAnimationFrame);
    return document.getElementById('chart').toDataURL() === before;
  }));

/** Clicks a point of the world on the first player's page. The view follows her, and where a walk ends depends on the frame rate. */
async function clickAt(page, onlooker, x, y) {
  await everyoneHasArrived(page);
  const [{ width, height }, centre] = [page.viewportSize(), onlooker.position(1)];
  await page.mouse.click(width / 2 + (x - centre.x) * 0.46, height / 2 + (y - centre.y) * 0.46);
}

for (const route of ['directly', 'under /game/ through nginx']) {
  test(`two friends play from the link to a restart, ${route}`, async (t) => {
    const daemon = await new Daemon(t).start();
    const link = route === 'directly' ? daemon.link : await daemon.startProxy();
    const ada = await giveName(await visit(t, browser, DESKTOP, link), 'Ada');
    await shows(ada, '#hint', 'Follow the arrow');
    assert.deepEqual(await ada.evaluate(() => [location.hash, isSecureContext, typeof crypto.subtle]), ['', false, 'undefined']);
    await paints(ada, SECOND_COAT, false);
    const bo = await giveName(await visit(t, browser, PHONE, link), MARKUP);
    await shows(bo, '#online', 'Ada');
    await shows(ada, '#online', MARKUP);
    const onlooker = await new Driftlands(daemon.link, { name: 'Cy' }).connect();
    t.after(() => onlooker.close());

    // Both cross to the meadow. A tree and a rock stand by its landing.
    await buttonOf(bo, /^Meadow E/).tap();
    await buttonOf(ada, /^Meadow E/).click();
    await eventually(() => onlooker.position(1).x > 3000);
    await clickAt(ada, onlooker, 3450, -80);
    await shows(ada, '#hint', 'Gather 2 stone for an axe');
    await paints(ada, SECOND_COAT);
    await paints(bo, FIRST_COAT);
    await shows(ada, '#act', 'Mine rock'); // the tree is spent
    await ada.keyboard.down('Space');
    await shows(ada, '#hint', 'make a stone axe');
    await ada.keyboard.up('Space');

    await ada.keyboard.press('c');
    await shows(ada, '#panel .short', '0/3 fiber');
    await buttonOf(ada, 'Make Stone axe').click();
    await ada.keyboard.press('i');
    await buttonOf(ada, 'Stone axe').click();
    await buttonOf(ada, 'Equip').click();
    await shows(ada, '#hint', 'Head home');

    // She builds a chest at home and stocks it; he takes from it by touch.
    await buttonOf(bo, 'Home').tap();
    await ada.keyboard.press('Escape');
    await buttonOf(ada, 'Home').click();
    await ada.keyboard.press('b');
    await buttonOf(ada, 'Build Chest').click();
    for (const page of [ada, bo]) await paints(page, '#d9cfb4'); // the stone where people wash ashore
    await clickAt(ada, onlooker, 50, 50);
    await shows(ada, '#toasts', 'You can build only on the ground of home');
    await clickAt(ada, onlooker, 50, 150);
    await shows(ada, '#act', 'Open chest');
    await ada.keyboard.press('Space');
    await ada.getByRole('group', { name: 'Carried' }).getByRole('button', { name: '1 Wood' }).click();
    await buttonOf(bo, /Open chest/).tap();
    await bo.getByRole('group', { name: 'Stored' }).getByRole('button', { name: '1 Wood' }).waitFor();
    await shows(ada, '#saved', 'Saved');

    await ada.evaluate(() => (window.sameLoad = true));
    await daemon.stop();
    for (const page of [ada, bo]) await shows(page, '#banner', 'The server has stopped');
    await daemon.start();
    for (const page of [ada, bo]) await page.locator('#banner').waitFor({ state: 'hidden' });
    await bo.getByRole('group', { name: 'Stored' }).getByRole('button', { name: '1 Wood' }).tap();
    await shows(ada, '#panel', 'Stored, for everyone · 0/24');
    await ada.keyboard.press('Enter');
    await ada.keyboard.type(MARKUP);
    await ada.keyboard.press('Enter');
    await shows(bo, '#lines', `Ada: ${MARKUP}`);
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
  await Promise.all(games.flatMap((game) => Array.from({ length: 50 }, () => game.send('move', { dx: 0, dy: 0 }))));
  const { drain } = games[0];
  await eventually(() => games[0].drain > drain + 250); // longer than this proxy puts up with silence
  assert.deepEqual([...statuses], ['connecting', 'online']);
});

test('a character is asked its name once, and moves to another device by its link', async (t) => {
  const { link } = await new Daemon(t).start();
  const stranger = await visit(t, browser, PHONE, link.split('#')[0]);
  await shows(stranger, '#gate', 'for invited friends');
  assert.match((await fetch(link)).headers.get('Content-Security-Policy'), /^default-src 'none'; script-src 'self';.*require-trusted-types-for/);

  const laptop = await giveName(await visit(t, browser, DESKTOP, link), 'Ada');
  await shows(laptop, '#online', 'Ada');
  await laptop.reload();
  await buttonOf(laptop, 'Menu').click();
  await buttonOf(laptop, 'Show my link').click();
  const personal = await laptop.getByLabel('Your personal link').inputValue();

  const phone = await giveName(await visit(t, browser, PHONE, link), 'ADA');
  await shows(phone, '#gate', 'called ADA already');
  await giveName(phone, 'Bo');
  await shows(phone, '#online', 'Bo');
  await phone.goto(personal.slice(0, -2));
  await buttonOf(phone, 'Switch').tap();
  await shows(phone, '#gate', 'This link does not work');
  await buttonOf(phone, 'Go on without it').tap();
  await shows(phone, '#online li:first-child', 'Bo');
  await phone.goto(personal);
  await shows(phone, '#gate', 'your way back to Bo');
  await buttonOf(phone, 'Switch').tap();
  await shows(laptop, '#gate', 'another device');
  await shows(phone, '#online li:first-child', 'Ada');
  assert.equal(new URL(phone.url()).hash, '');

  // A name that was changed elsewhere stays changed.
  (await new Driftlands(personal.replace('lan.test', '127.0.0.1'), { name: 'Adeline' }).connect()).close();
  await laptop.keyboard.press('Enter');
  await shows(laptop, '#online li:first-child', 'Adeline');
});

test('the host brings back a lost character, speaks, and bans', async (t) => {
  const daemon = await new Daemon(t).start();
  (await new Driftlands(daemon.link, { name: 'Ada' }).connect()).close();
  const { link } = daemon.run('invite', 'create', '--player', 'Ada');
  const page = await visit(t, browser, DESKTOP, link);
  await shows(page, '#online li:first-child', 'Ada');
  await page.goto('about:blank');
  await page.goto(link.replace('127.0.0.1', 'lan.test'));
  await shows(page, '#online li:first-child', 'Ada');
  daemon.run('say', '<b>Bedtime</b>');
  await shows(page, '#lines mark', '<b>Bedtime</b>');
  daemon.run('ban', 'Ada');
  await shows(page, '#gate', 'banned you');
});

test('a fight, a host that cannot save, and a land that leaves', async (t) => {
  const token = 'the-token-of-a-player-on-the-meadow';
  const daemon = new Daemon(t, { save: { saveDebounceMs: 1000 } }).editSave((save) => {
    save.tables.players[keyOf(token)] = { name: 'Ada', x: 4550, y: 50, docking: '0:0:0' };
  });
  await daemon.start();
  const ada = await visit(t, browser, DESKTOP, `http://${daemon.address}/#token=${token}`);
  await shows(ada, '#act', 'Fight crab');
  await shows(ada, '#saved', '✓ Saved'); // her joining
  // The loot brings up the mark for about half a second, which polling could miss.
  await ada.locator('#saved').evaluate((mark) =>
    new MutationObserver(() => (window.wasSaving ||= mark.textContent === 'Saving…')).observe(mark, { childList: true }));
  await ada.keyboard.down('Space');
  await ada.keyboard.press('i');
  await buttonOf(ada, '2 Crab meat').waitFor();
  await ada.waitForFunction(() => window.wasSaving);
  await ada.keyboard.up('Space');
  await ada.keyboard.press('Escape');
  await paints(ada, MEADOW);

  // A folder in the save's place makes every flush fail.
  const save = join(daemon.folder, 'save.json');
  renameSync(save, `${save}.away`);
  mkdirSync(save);
  await ada.keyboard.press('f');
  await shows(ada, '#saved', 'Not saving');
  await shows(ada, '#banner', 'cannot save');
  renameSync(save, `${save}.folder`);
  await shows(ada, '#saved', '✓ Saved');
  assert.match(readFileSync(save, 'utf8'), /"crab_meat","count":1/);

  // A restart skips to the land's last seconds.
  await daemon.stop();
  const leavesT = Math.floor(Date.now() / 1000) + 12;
  await daemon.editSave(({ tide }) => (tide.epochActivationT = leavesT - 900)).start();
  await shows(ada, '#warning', 'The tide takes this land in 0:');
  await shows(ada, '#toasts', 'You wash ashore at home');
  await shows(ada, '#piers', 'arrives');
  await paints(ada, MEADOW, false);
});
