// A press does only what the player aimed at.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { builtIn, eventually } from './daemon.js';
import { aimAt, chooseByKeyboard, holdKey, press, pressAt, pressRepeatedly, react, tapWithSecondFinger } from './hands.js';
import { findButton, findColor, findSlot, PHONE, useBrowser, waitForFrames, waitForText } from './pages.js';
import { BESIDE_TREE, manyStacks, Stage, TREE } from './stage.js';

useBrowser();

const HIGHLIGHT_COLOR = '#c4302b';

async function startBuilding(page, buttonName) {
  await page.keyboard.press('b');
  await press(findButton(page, buttonName));
  await page.locator('#build-bar').waitFor();
  await react();
}

async function rest(page, { x, y }) {
  await page.mouse.move(x, y, { steps: 5 });
  await react();
}

test('the tap that opens a chest or a workbench presses nothing in it', async (t) => {
  const stage = await Stage.start(t, {
    device: PHONE,
    settings: { 'content/rules': { ...builtIn('rules'), startingRecipes: Object.keys(builtIn('recipes')) } },
    bag: manyStacks(9),
    structures: [['chest', 0, 1, manyStacks(9)], ['workbench', 2, -1], ['workbench', 2, 0], ['workbench', 2, 1]],
  });
  const { page } = stage;
  let buttonsUnderFinger = 0;
  for (const [ms, x, y] of [[60, 50, 150], [150, 30, 130], [150, 70, 175], [100, 370, -60], [150, 370, 40], [150, 370, 120]]) {
    const point = stage.pixelOf(x, y);
    await react();
    await pressAt(page, point, { ms });
    await page.locator('#panel').waitFor();
    buttonsUnderFinger += await page.evaluate(({ x, y }) => !!document.elementFromPoint(x, y).closest('button'), point);
    assert.deepEqual(await stage.sent('take', 'store', 'craft'), []);
    await page.keyboard.press('Escape');
  }
  assert.ok(buttonsUnderFinger >= 2, 'the panels must open with a button under the finger');

  await react();
  await pressRepeatedly(page, stage.pixelOf(50, 150), 3);
  await page.locator('#panel').waitFor();
  assert.deepEqual(await stage.sent('take', 'store'), []);
});

test('repeating a press on Discard or Repair destroys nothing', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 9, stone: 9 }, gear: [['stone_axe', 5]] });
  const { page } = stage;
  await page.keyboard.press('i');
  for (const [slot, buttonName] of [['9 Wood', 'Discard'], ['Stone axe', 'Repair']]) {
    for (const gapMs of [90, 700]) {
      await press(findSlot(page, 'Carried', slot));
      const button = findButton(page, buttonName);
      await pressRepeatedly(page, await aimAt(button), 4, gapMs);
      assert.deepEqual(await stage.sent('discard'), []);
    }
  }
  await press(findSlot(page, 'Carried', '8 Wood'));
  await findButton(page, 'Discard').focus();
  await holdKey(page, 'Enter', react);
  await page.keyboard.press('Enter');
  assert.deepEqual(await stage.sent('discard'), []);

  await press(findButton(page, 'Discard'));
  await press(findButton(page, 'Destroy'));
  assert.deepEqual(await stage.waitForCommand('discard'), [{ type: 'discard', itemId: 'wood', count: 8 }]);
});

test('pressing one slot of a chest again and again moves only that stack', async (t) => {
  const stacks = manyStacks();
  const stage = await Stage.start(t, { bag: stacks.slice(0, 5), structures: [['chest', 1, 0, stacks.slice(5, 17)]] });
  const { page } = stage;
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  await pressRepeatedly(page, await aimAt(findSlot(page, 'Stored', '5 Shell')), 5, 400);
  const moved = await stage.sent('take', 'store');
  assert.deepEqual(moved, [{ type: 'take', container: 's1', itemId: 'shell', count: 5 }]);
});

test('of several stacks of one item, the pressed one goes', async (t) => {
  const wood = [99, 99, 40].map((count) => ({ itemId: 'wood', count }));
  const stage = await Stage.start(t, { structures: [['chest', 1, 0, wood]] });
  const { page } = stage;
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  const slot = await aimAt(findSlot(page, 'Stored', '99 Wood').first());
  await pressRepeatedly(page, slot, 2);
  await pressRepeatedly(page, slot, 2, 900);
  assert.equal((await stage.waitForCommand('take')).length, 1);
  const texts = await page.getByRole('group', { name: 'Stored', exact: true }).locator('.slot').allTextContents();
  assert.deepEqual(texts.slice(0, 3), ['', '99 Wood', '40 Wood']);
});

test('a double press makes one axe, and with One at a time it takes two items', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 20, stone: 20 }, structures: [['chest', 1, 0, { clay: 5 }]] });
  const { page } = stage;
  await page.keyboard.press('c');
  await pressRepeatedly(page, await aimAt(findButton(page, 'Make Stone axe')), 2, 200);
  assert.equal((await stage.waitForCommand('craft')).length, 1);
  await page.keyboard.press('Escape');
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  await press(findButton(page, 'One at a time'));
  await pressRepeatedly(page, await aimAt(findSlot(page, 'Stored', '5 Clay')), 2, 200);
  await findSlot(page, 'Stored', '3 Clay').waitFor();
});

test('a double click that drifts demolishes a wall, and not the floor under it', async (t) => {
  const stage = await Stage.start(t, { structures: [['floor', 2, 0], ['wall', 2, 0]] });
  const { page } = stage;
  await startBuilding(page, /^Demolish/);
  const { x, y } = stage.pixelOf(220, 50);
  await rest(page, { x, y });
  await pressAt(page, { x, y }, { ms: 150, drift: 26 });
  await pressAt(page, { x: x + 26, y });
  assert.deepEqual(await stage.waitForCommand('demolish'), [{ type: 'demolish', instanceId: '2' }]);
});

test('a second finger presses a button while the first one steers', async (t) => {
  const stage = await Stage.start(t, { device: PHONE });
  const { page } = stage;
  await tapWithSecondFinger(page, stage.pixelOf(250, 50), await aimAt(findButton(page, /^Bag/)));
  await waitForText(page, '#panel-title', 'Bag');
});

test('Place and Demolish act where the mouse has aimed', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 20 }, structures: [['wall', 0, 5], ['wall', 1, 5], ['wall', -2, 1]] });
  const { page } = stage;
  const pressAfterAiming = async (x, y, buttonName) => {
    await rest(page, stage.pixelOf(x, y));
    const button = await aimAt(findButton(page, buttonName));
    await page.mouse.move(button.x, button.y, { steps: 6 });
    await pressAt(page, button);
  };
  await startBuilding(page, 'Build Wall');
  await pressAfterAiming(250, -150, 'Place');
  assert.deepEqual(await stage.waitForCommand('place'), [{ type: 'place', structureId: 'wall', x: 2, y: -2, rotation: 0 }]);
  await startBuilding(page, /^Demolish something/);
  await pressAfterAiming(-150, 150, 'Demolish');
  assert.deepEqual(await stage.waitForCommand('demolish'), [{ type: 'demolish', instanceId: '3' }]);
});

test('after a walk with the keys, a click demolishes what is highlighted', async (t) => {
  const stage = await Stage.start(t, { structures: Array.from({ length: 12 }, (_, x) => ['wall', x - 2, 2]) });
  const { page, friend } = stage;
  await startBuilding(page, /^Demolish/);
  const mouse = stage.pixelOf(50, 240);
  await rest(page, mouse);
  await holdKey(page, 'KeyD', () => eventually(() => stage.position.x > 160));
  await stage.waitUntilStill();
  const highlighted = stage.tileAt(await findColor(page, 'scene', HIGHLIGHT_COLOR));
  const before = structuredClone(friend.tables.structures);
  await page.mouse.down();
  await page.mouse.up();
  const [{ instanceId }] = await stage.waitForCommand('demolish');
  assert.deepEqual({ x: before[instanceId].x, y: before[instanceId].y }, highlighted);
});

test('a tree is hit by its crown', async (t) => {
  const stage = await Stage.start(t, { at: BESIDE_TREE });
  await pressAt(stage.page, stage.pixelOf(TREE.x, TREE.y - 125));
  const [{ nodeId }] = await stage.waitForCommand('harvest');
  assert.deepEqual(stage.friend.tables.lands[0].nodes[nodeId], { nodeType: 'tree', ...TREE });
});

test('the upper of two chests is hit by its foot, and a wall by its top', async (t) => {
  const structures = [['chest', 1, -1, { clay: 1 }], ['chest', 1, 0, { kelp: 1 }], ['wall', -2, 1]];
  const stage = await Stage.start(t, { structures });
  const { page } = stage;
  await pressAt(page, stage.pixelOf(150, -16));
  await page.locator('#panel').waitFor();
  assert.equal(await findSlot(page, 'Stored', '1 Clay').count(), 1);
  await startBuilding(page, /^Demolish/);
  await pressAt(page, stage.pixelOf(-150, 80));
  assert.deepEqual(await stage.waitForCommand('demolish'), [{ type: 'demolish', instanceId: '3' }]);
});

test('Space gathers after a land was chosen by keyboard', async (t) => {
  const stage = await Stage.start(t, { at: { ...BESIDE_TREE, x: 3250 } });
  const { page } = stage;
  await chooseByKeyboard(findButton(page, /^Meadow E/));
  await stage.waitUntilStill();
  await holdKey(page, 'KeyD', () => waitForText(page, '#action', /Chop|Mine/));
  await holdKey(page, 'Space', () => stage.waitForCommand('harvest'));
});

test('a player who is kicked while holding Space does not join again by it', async (t) => {
  const { page, daemon } = await Stage.start(t);
  await page.evaluate(() => addEventListener('submit', () => sessionStorage.setItem('pressed', 'yes'), true));
  await holdKey(page, 'Space', async () => {
    await react();
    daemon.run('kick', 'Ada');
    await page.locator('#join').waitFor();
    await react();
  });
  await react();
  await page.waitForLoadState();
  assert.equal(await page.evaluate(() => sessionStorage.getItem('pressed')), null);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await eventually(() => page.hellos.length === 2);
  await waitForText(page, '#online', 'Ada'); // or else the server would end while the page is still loading
  await page.waitForLoadState('networkidle');
});

test('a refused meal does not end the work', async (t) => {
  const stage = await Stage.start(t, { at: BESIDE_TREE, bag: { berries: 5 } });
  await pressAt(stage.page, stage.pixelOf(TREE.x, TREE.y - 40));
  const [{ docking, nodeId }] = await stage.waitForCommand('harvest');
  await stage.page.keyboard.press('f');
  await stage.page.keyboard.press('f');
  await waitForText(stage.page, '#toasts', /health/);
  await eventually(() => stage.friend.tables.harvestDiffs[`${docking}:${nodeId}`].hits === 6);
});

test('the hints outlast a click on them and a first wall, and end by their own button', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 2 } });
  const { page } = stage;
  const hint = page.locator('#hint');
  await press(hint);
  await stage.waitUntilStill();
  assert.ok(await hint.isVisible());
  await startBuilding(page, 'Build Wall');
  const { x, y } = stage.position;
  await pressAt(page, stage.pixelOf(x + 200, y + 100));
  await eventually(() => stage.friend.tables.structures[1]);
  await waitForFrames(page, 4);
  assert.ok(await hint.isVisible());
  await press(findButton(page, 'No more hints'));
  await hint.waitFor({ state: 'hidden' });
});
