// Every deliberate action is carried out, and shows what the server has confirmed. Most of these play with 300 ms of lag.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './daemon.js';
import { aimAt, chooseByKeyboard, press, pressAt, pressEach, pressRepeatedly, react } from './hands.js';
import { findButton, findSlot, isReachable, phone, screenshot, useBrowser, waitForFrames, waitForText } from './pages.js';
import { BESIDE_CRAB, HOME, keyOf, Stage, withCrab } from './stage.js';

useBrowser();

const TALL_PHONE = phone(390, 844);
const lagMs = 300;
const WOOD = [99, 99, 40].map((count) => ({ itemId: 'wood', count }));

async function openWithSpace(page, what) {
  await waitForText(page, '#action', what);
  await page.keyboard.press('Space');
  await page.locator('#panel').waitFor();
}

const countsIn = (page, grid) => page.getByRole('group', { name: grid, exact: true }).locator('button')
  .evaluateAll((slots) => slots.map((slot) => slot.querySelector('b')?.textContent ?? ''));

test('Make waits visibly through a stall, makes one axe, and then shows it', async (t) => {
  const stage = await Stage.start(t, { device: TALL_PHONE, lagMs, bag: { wood: 20, stone: 20 } });
  const { page, relay } = stage;
  await page.keyboard.press('c');
  const make = findButton(page, 'Make Stone axe');
  const point = await aimAt(make);
  const resume = relay.stall();
  await pressRepeatedly(page, point, 2, 700);
  assert.equal((await stage.sent('craft')).length, 1);
  assert.equal(await make.getAttribute('data-busy'), '');
  await waitForText(page, '#banner', 'Waiting for the server');
  assert.doesNotMatch(await page.locator('#hud').innerText(), /Made|in bag|\d:\d\d/);
  resume();
  await waitForText(page, '#toasts', 'Made stone axe.');
  await waitForText(page, '.row:has([name=stone_axe])', '1 in bag');
  assert.ok(await isReachable(page.getByText('1 in bag')));
  await screenshot(page, 'made');
  await waitForText(page, '#piers', /leaves \d+:\d\d/);
});

test('Enter twice on Make makes one axe, and the focus stays on a button that has run out', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 6, stone: 4 } });
  const { page } = stage;
  await page.keyboard.press('c');
  await findButton(page, 'Make Stone axe').focus();
  await pressEach(page, ['Enter', 'Enter'], 200);
  assert.equal((await stage.sent('craft')).length, 1);
  await react();
  await page.keyboard.press('Enter');
  await waitForText(page, '#panel', '2 in bag');
  assert.equal(await page.locator(':focus').getAttribute('aria-label'), 'Make Stone axe');
});

test('three stacks that are clicked 250 ms apart all move, and a shift-click takes from its own stack', async (t) => {
  const stage = await Stage.start(t, { lagMs, structures: [['chest', 1, 0, WOOD]] });
  const { page, friend } = stage;
  await openWithSpace(page, 'Open chest');
  const first = await aimAt(findSlot(page, 'Stored', '99 Wood').first());
  await page.keyboard.down('Shift');
  await pressAt(page, first);
  await page.keyboard.up('Shift');
  await findSlot(page, 'Carried', '1 Wood').waitFor();
  assert.deepEqual(await countsIn(page, 'Stored'), ['98', '99', '40']);

  const boxes = await Promise.all((await findSlot(page, 'Stored', /Wood/).all()).map((slot) => slot.boundingBox()));
  await react();
  // The first two clicks are close together, on either side of the gap between their slots.
  const points = boxes.map(({ x, y, width }, i) => ({ x: x + (i === 0 ? width - 8 : 8), y: y + 20 }));
  await pressEach(page, points, 250);
  await eventually(() => friend.tables.sharedStorage.s1.stacks.length === 0);
  assert.deepEqual((await stage.sent('take')).map(({ count }) => count), [1, 98, 99, 40]);
});

test('steady taps reach the Fight button that appears under them', async (t) => {
  const stage = await Stage.start(t, {
    device: TALL_PHONE,
    lagMs,
    at: BESIDE_CRAB,
    settings: withCrab({ hp: 1000, damage: 1, sight: 2000 }),
  });
  const { page } = stage;
  await waitForText(page, '#action', 'Fight crab');
  const point = await aimAt(page.locator('#action'));
  // A style keeps the button away for the first taps, because the moment of a real crab's arrival cannot be chosen.
  const setDisplay = (display) => page.locator('#action').evaluate((action, value) => (action.style.display = value), display);
  await setDisplay('none');
  await pressRepeatedly(page, point, 3, 100);
  await setDisplay('');
  await pressRepeatedly(page, point, 4, 100);
  await stage.waitForCommand('attack');
});

test('a second click where a wall was demolishes the floor, and each says what it gave back', async (t) => {
  const stage = await Stage.start(t, { lagMs, structures: [['floor', 2, 0], ['wall', 2, 0]] });
  const { page } = stage;
  await page.keyboard.press('b');
  await chooseByKeyboard(findButton(page, 'Demolish something'));
  await pressAt(page, stage.pixelOf(250, 50));
  await waitForText(page, '#toasts', 'Demolished wall. You got back 2 wood.');
  await react();
  await pressAt(page, stage.pixelOf(250, 50));
  await waitForText(page, '#toasts', 'Demolished floor. You got back 1 ');
  assert.deepEqual((await stage.sent('demolish')).map(({ instanceId }) => instanceId), ['2', '1']);
});

test('Place walks to a spot that is out of reach, and Back ends build mode and closes a panel', async (t) => {
  const stage = await Stage.start(t, { device: phone(844, 390), lagMs, at: { ...HOME, x: -450 }, bag: { wood: 20 } });
  const { page, friend } = stage;
  await page.keyboard.press('b');
  await chooseByKeyboard(findButton(page, 'Build Wall'));
  await pressAt(page, stage.pixelOf(350, 150));
  await press(findButton(page, 'Place'));
  await waitForText(page, '#toasts', 'Built wall.');
  await screenshot(page, 'built');
  assert.deepEqual(Object.values(friend.tables.structures).map(({ x, y }) => [x, y]), [[3, 1]]);

  await page.evaluate(() => history.back());
  await page.locator('#build-bar').waitFor({ state: 'hidden' });
  await page.keyboard.press('m');
  await chooseByKeyboard(findButton(page, 'Show my link'));
  await page.evaluate(() => history.back());
  await page.locator('#panel').waitFor({ state: 'hidden' });
  await waitForFrames(page, 2);
  assert.equal(page.hellos.length, 1);
  assert.equal(new URL(page.url()).hash, '');

  // With nothing open, one Back leaves.
  await page.keyboard.press('i');
  await page.keyboard.press('Escape');
  await page.evaluate(() => history.back());
  await page.waitForURL('about:blank');
});

test('a chest names its items, gives what a friend has left, and keeps the focus in the slot', async (t) => {
  const structures = [['chest', 1, 0, { berries: 7, copper_ingot: 2, clay: 3 }]];
  const stage = await Stage.start(t, { device: TALL_PHONE, lagMs, structures });
  const { page, friend, relay } = stage;
  await openWithSpace(page, 'Open chest');
  assert.match(await findSlot(page, 'Stored', '2 Copper ingot').innerText(), /Copper ingot/);
  const berries = await aimAt(findSlot(page, 'Stored', '7 Berries'));
  const resume = relay.stall();
  await friend.send('take', { container: 's1', itemId: 'berries', count: 1 });
  await pressAt(page, berries);
  await eventually(() => page.commands.length > 0);
  resume();
  await findSlot(page, 'Carried', '6 Berries').waitFor();
  await waitForText(page, '#toasts', 'Took 6 berries.');
  await screenshot(page, 'took');

  await chooseByKeyboard(findSlot(page, 'Stored', '2 Copper ingot'));
  await findSlot(page, 'Carried', '2 Copper ingot').waitFor();
  await page.keyboard.press('Tab');
  assert.equal(await page.locator(':focus').getAttribute('aria-label'), '3 Clay');
});

test('a tap that is made while down is not obeyed on revival', async (t) => {
  const stage = await Stage.start(t, {
    device: TALL_PHONE,
    at: BESIDE_CRAB,
    friendAt: BESIDE_CRAB,
    settings: withCrab({ damage: 100, attackDrains: 3000 }),
    friendJoinsLast: true,
  });
  const { page } = stage;
  await waitForText(page, '#warning', 'You are down');
  const friend = stage.friend = await stage.connect('Bo');
  const before = stage.position;
  await pressAt(page, stage.pixelOf(before.x - 300, before.y));
  await waitForFrames(page, 2);
  await friend.send('revive', { player: keyOf('Ada') });
  await page.locator('#warning').waitFor({ state: 'hidden' });
  await stage.waitUntilStill();
  assert.deepEqual(stage.position, before);
});

test('a workbench opens at its own recipes', async (t) => {
  const { page } = await Stage.start(t, { device: TALL_PHONE, structures: [['workbench', 1, 0]] });
  await openWithSpace(page, 'Use workbench');
  assert.ok(await isReachable(page.locator('.row', { hasText: 'Shell mail' })));
  assert.match(await page.locator('.row').first().innerText(), /^Copper/);
  await screenshot(page, 'workbench');
});

test('a crate shows all its stacks, can only be emptied, and its panel says when it is gone', async (t) => {
  const goods = { clay: 3, iron_ingot: 20 };
  const stage = await Stage.start(t, { device: TALL_PHONE, lagMs, bag: { wood: 9 }, structures: [['chest', 1, 1, goods]] });
  const { page, friend, daemon } = stage;
  // Eve empties and demolishes Bo's chest, and Cy builds in its place, so the goods have nowhere to go back to.
  const [eve, cy] = await Promise.all([stage.connect('Eve'), stage.connect('Cy')]);
  for (const [itemId, count] of Object.entries(goods)) await eve.send('take', { container: 's1', itemId, count });
  await eve.send('demolish', { instanceId: '1' });
  daemon.run('give', 'Cy', 'wood', '2');
  await cy.send('place', { structureId: 'wall', x: 1, y: 1, rotation: 0 });
  daemon.run('undo', '--player', 'Eve', '--since', '1h', '--yes');
  await waitForText(page, '#action', 'Open crate');
  await screenshot(page, 'crate');

  await page.keyboard.press('b');
  await findButton(page, 'Build Chest').waitFor();
  assert.doesNotMatch(await page.locator('#panel').innerText(), /crate/i);
  await page.keyboard.press('Escape');
  await openWithSpace(page, 'Open crate');
  const [[container, { stacks }]] = Object.entries(friend.tables.sharedStorage);
  assert.deepEqual(await countsIn(page, 'Stored'), stacks.map(({ count }) => String(count)));
  assert.equal(await findButton(page, '9 Wood').count(), 0);
  await screenshot(page, 'crate-open');

  for (const stack of stacks.filter(({ itemId }) => itemId !== 'clay')) await cy.send('take', { container, ...stack });
  await press(findSlot(page, 'Stored', '3 Clay'));
  await page.locator('#panel').waitFor({ state: 'hidden' });
  assert.equal(await page.locator('#toasts > :last-child').textContent(), 'Took 3 clay. The crate is gone.');
});
