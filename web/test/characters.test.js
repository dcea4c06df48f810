// Nobody loses a character.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually } from './daemon.js';
import { chooseByKeyboard, press, react } from './hands.js';
import { DESKTOP, enterName, findButton, PHONE, scanQR, screenshot, useBrowser, visit, waitForText } from './pages.js';
import { Stage } from './stage.js';

useBrowser();

const waitUntilPlayingAs = (page, name) => waitForText(page, '#online li:first-child', name);
const namesIn = (daemon) => daemon.run('players').map(({ name }) => name).sort();

async function startWithAda(t) {
  const daemon = await new Daemon(t).start();
  (await new Driftlands(daemon.link, { name: 'Ada' }).connect()).close();
  return daemon;
}

test('a return link is spent only by a press', async (t) => {
  const daemon = await startWithAda(t);
  const { link } = daemon.run('invite', 'create', '--player', 'Ada');
  const scanner = await visit(t, DESKTOP, link);
  await scanner.locator('#join button, #online li').first().waitFor();
  await scanner.keyboard.press('Enter');
  await react();
  assert.deepEqual(scanner.hellos, []);

  const page = await visit(t, PHONE, link);
  await page.reload();
  await press(findButton(page, 'Get my character'));
  await waitUntilPlayingAs(page, 'Ada');
  await page.goto('about:blank');
  await page.goto(link.replace('127.0.0.1', 'lan.test'));
  await waitUntilPlayingAs(page, 'Ada');

  await press(findButton(scanner, 'Get my character'));
  await waitForText(scanner, '#join', 'used up');
});

test('a return link that its player did not need is closed', async (t) => {
  const daemon = await new Daemon(t).start();
  const page = await enterName(await visit(t, PHONE, daemon.link), 'Ada');
  await waitUntilPlayingAs(page, 'Ada');
  const { link, id } = daemon.run('invite', 'create', '--player', 'Ada');
  await page.goto('about:blank');
  await page.goto(link.replace('127.0.0.1', 'lan.test'));
  await press(findButton(page, 'Stay Ada'));
  await waitUntilPlayingAs(page, 'Ada');
  assert.equal(daemon.run('invite', 'list').find((invite) => invite.id === id).state, 'revoked');
});

test('a return link that was pressed while the server was full still works after the tab has closed', async (t) => {
  const daemon = await new Daemon(t).start('--max-players', '1');
  (await new Driftlands(daemon.link, { name: 'Ada' }).connect()).close();
  const bo = await new Driftlands(daemon.link, { name: 'Bo' }).connect();
  t.after(() => bo.close());
  const page = await visit(t, PHONE, daemon.run('invite', 'create', '--player', 'Ada').link);
  await press(findButton(page, 'Get my character'));
  await waitForText(page, '#join', 'The server is full');
  const address = page.url();
  const newTab = await page.context().newPage();
  await page.close();
  bo.close();
  await newTab.goto(address);
  await waitUntilPlayingAs(newTab, 'Ada');
});

test('a browser that is locked out gets its character back by the link that locked it out', async (t) => {
  const { page, daemon } = await Stage.start(t, { device: PHONE });
  const replace = () => daemon.run('invite', 'create', '--player', 'Ada', '--replace').link.replace('127.0.0.1', 'lan.test');
  const link = replace();
  await page.getByLabel('Paste a link').fill(link);
  await page.keyboard.press('Enter');
  await findButton(page, 'Get my character').waitFor();
  assert.equal(await findButton(page, 'Stay Ada').count(), 0);
  await chooseByKeyboard(findButton(page, 'Get my character'));
  await waitUntilPlayingAs(page, 'Ada');

  // A browser that was closed at the time does not know that it is locked out.
  await page.goto('about:blank');
  await page.goto(replace());
  await chooseByKeyboard(findButton(page, 'Stay Ada'));
  await waitForText(page, '#join', 'This link gives you your character back');
  await press(findButton(page, 'Get my character'));
  await waitUntilPlayingAs(page, 'Ada');
});

test('the offer of the personal link waits for the end of the hints, which cannot be turned on again', async (t) => {
  const stage = await Stage.start(t, { device: PHONE, bag: { wood: 8 }, gear: [['stone_axe', 60]] });
  const { page, daemon } = stage;
  daemon.run('give', 'Ada', 'berries', '1');
  await page.keyboard.press('i');
  await findButton(page, '1 Berries').waitFor();
  assert.equal(await page.locator('#notice').textContent(), '');
  await chooseByKeyboard(findButton(page, 'Stone axe'));
  await chooseByKeyboard(findButton(page, 'Equip'));
  await page.keyboard.press('b');
  await chooseByKeyboard(findButton(page, 'Build Chest'));
  await page.keyboard.press('Space');
  await page.locator('#notice', { hasText: 'A passphrase brings it back' }).waitFor({ state: 'attached' });
  await page.keyboard.press('m');
  await waitForText(page, '#panel', 'How to play');
  assert.equal(await findButton(page, /Turn hints/).count(), 0);
});

test('an invite for one is not spent by a visitor who gives no name', async (t) => {
  const daemon = await new Daemon(t).start();
  const { link } = daemon.run('invite', 'create', '--uses', '1');
  await (await visit(t, DESKTOP, link)).getByLabel('Your name').waitFor();
  await waitUntilPlayingAs(await enterName(await visit(t, PHONE, link), 'Ada'), 'Ada');
});

test('someone who has lost their token is told to ask for a return link', async (t) => {
  const daemon = await startWithAda(t);
  const page = await visit(t, PHONE, daemon.link.split('#')[0]);
  await waitForText(page, '#join', /for invited friends.*ask the host for a return link/);
  await page.getByLabel('Paste a link').fill(daemon.link);
  await page.keyboard.press('Enter');
  await enterName(page, 'Ada');
  await waitForText(page, '#join', 'called Ada already');
  await press(findButton(page, 'I have played here'));
  await waitForText(page, '#join', 'ask the host for a return link');
});

test('a passphrase brings a character to another browser, and to one whose token was retired', async (t) => {
  const daemon = await new Daemon(t).start();
  const first = await enterName(await visit(t, PHONE, daemon.link), 'Ada');
  await waitUntilPlayingAs(first, 'Ada');
  const type = async (page, label, passphrase) => {
    await page.getByLabel(label, { exact: true }).fill(passphrase);
    await screenshot(page, label);
    await page.keyboard.press('Enter');
  };
  const setPassphrase = async (page, passphrase) => {
    await press(findButton(page, 'Menu'));
    await press(findButton(page, 'Set a passphrase'));
    await type(page, 'Passphrase', 'too short');
    await waitForText(page, '#panel [role=alert]', 'Use 10 characters');
    await type(page, 'Passphrase', passphrase);
    await waitForText(page, '#toasts', 'Your passphrase is set');
  };
  await setPassphrase(first, 'gulls over the pier');

  const second = await visit(t, DESKTOP, daemon.link);
  await press(findButton(second, 'I have played here'));
  await second.getByLabel('Your name').fill('ada');
  await type(second, 'Your passphrase', 'gulls under the pier');
  await waitForText(second, '#join', 'That passphrase is wrong');
  await type(second, 'Your passphrase', 'gulls over the pier');
  await waitUntilPlayingAs(second, 'Ada');
  await second.reload();
  await waitUntilPlayingAs(second, 'Ada');
  assert.equal(second.hellos.at(-1).passphrase, undefined);

  const { link } = daemon.run('invite', 'create', '--player', 'Ada', '--replace');
  const third = await visit(t, PHONE, link);
  await press(findButton(third, 'Get my character'));
  await waitUntilPlayingAs(third, 'Ada');
  await setPassphrase(third, 'crabs in the cove');
  await second.getByLabel('Paste a link').fill(daemon.link);
  await second.keyboard.press('Enter');
  await type(second, 'Your passphrase', 'gulls over the pier');
  await waitForText(second, '#join', 'That passphrase is wrong');
  await type(second, 'Your passphrase', 'crabs in the cove');
  await waitUntilPlayingAs(second, 'Ada');
  assert.deepEqual(namesIn(daemon), ['Ada']);
});

const BLOCKED_STORAGE = {
  'throws, as in Chromium': () => Object.defineProperty(window, 'localStorage', {
    get() {
      throw new DOMException('Access is denied.', 'SecurityError');
    },
  }),
  'is null, as in Firefox': () => Object.defineProperty(window, 'localStorage', { value: null }),
};
for (const [how, script] of Object.entries(BLOCKED_STORAGE)) {
  test(`the page warns, and keeps its character, if storage ${how}`, async (t) => {
    const daemon = await new Daemon(t).start();
    const page = await enterName(await visit(t, { ...PHONE, script }, daemon.link), 'Ada');
    await waitForText(page, '#hud', 'This browser blocks storage');
    await page.reload();
    await waitUntilPlayingAs(page, 'Ada');
    const hellos = page.hellos.length;
    await page.goto(daemon.link.replace('127.0.0.1', 'lan.test')); // as if the invite were pasted again
    await eventually(() => page.hellos.length > hellos);
    await waitUntilPlayingAs(page, 'Ada');
    assert.deepEqual(namesIn(daemon), ['Ada']);
  });
}

test('a second tab with another name asks before it renames the character', async (t) => {
  const daemon = await new Daemon(t).start();
  const first = await visit(t, DESKTOP, daemon.link);
  const second = await first.context().newPage();
  await second.goto(daemon.link.replace('127.0.0.1', 'lan.test'));
  await second.getByLabel('Your name').waitFor();
  await waitUntilPlayingAs(await enterName(first, 'Ada'), 'Ada');
  await enterName(second, 'Bo');
  await second.locator('#online li, #join button:text("Play as")').first().waitFor();
  assert.deepEqual(namesIn(daemon), ['Ada']);
  await press(findButton(second, 'Play as Ada'));
  await waitUntilPlayingAs(second, 'Ada');
  assert.deepEqual(namesIn(daemon), ['Ada']);
});

test('a passphrase is offered with the first item once the hints are off, and the personal link is a QR code and a start page', async (t) => {
  const stage = await Stage.start(t, { device: PHONE });
  const { page } = stage;
  const link = stage.linkOf('Ada').replace('127.0.0.1', 'lan.test');
  await press(findButton(page, 'No more hints'));
  stage.daemon.run('give', 'Ada', 'wood', '1');
  await press(findButton(page, 'Set a passphrase'));
  await page.getByLabel('Passphrase', { exact: true }).waitFor();
  await page.keyboard.press('m');
  await press(findButton(page, 'Show my link'));
  assert.equal(await scanQR(page), link);

  const session = await page.context().newCDPSession(page);
  const { errors, manifest } = await session.send('Page.getAppManifest');
  assert.deepEqual(errors, []);
  assert.equal(manifest.startUrl, link);
  await press(findButton(page, 'Close'));
  await page.waitForURL(link.split('#')[0]);

  // A page on the home screen may have storage of its own.
  await waitUntilPlayingAs(await visit(t, PHONE, manifest.startUrl), 'Ada');
});

test('a character is asked its name once, and moves to another device by its link', async (t) => {
  const { link } = await new Daemon(t).start();
  const laptop = await enterName(await visit(t, DESKTOP, link), 'Ada');
  await waitUntilPlayingAs(laptop, 'Ada');
  await laptop.reload();
  await press(findButton(laptop, 'Menu'));
  await press(findButton(laptop, 'Show my link'));
  const personal = await laptop.getByRole('textbox', { name: 'Your personal link' }).inputValue();

  const phone = await enterName(await visit(t, PHONE, link), 'ADA');
  await waitForText(phone, '#join', 'called ADA already');
  await enterName(phone, 'Bo');
  await waitUntilPlayingAs(phone, 'Bo');
  await phone.goto(personal.slice(0, -2));
  await press(findButton(phone, 'Switch'));
  await waitForText(phone, '#join', 'This link does not work');
  await press(findButton(phone, 'Go on without it'));
  await waitUntilPlayingAs(phone, 'Bo');
  await phone.goto(personal);
  await waitForText(phone, '#join', 'your way back to Bo');
  await press(findButton(phone, 'Switch'));
  await waitForText(laptop, '#join', 'another device');
  await waitUntilPlayingAs(phone, 'Ada');
  assert.equal(new URL(phone.url()).hash, '');

  // A name that was changed elsewhere stays changed.
  (await new Driftlands(personal.replace('lan.test', '127.0.0.1'), { name: 'Adeline' }).connect()).close();
  await press(findButton(laptop, 'Play here'));
  await waitUntilPlayingAs(laptop, 'Adeline');
});
