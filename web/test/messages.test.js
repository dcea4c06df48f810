// The page says what happened, and what to do.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ADVICE, CLOSES, REPLACEMENTS } from '../app/messages.js';
import { Driftlands } from '../sdk/driftlands.js';
import { builtIn, Daemon, eventually } from './daemon.js';
import { aimAt, holdKey, press, pressAt, pressRepeatedly, react } from './hands.js';
import {
  enterName, findButton, findColor, findSlot, PHONE, useBrowser, visit, waitForFrames, waitForText,
} from './pages.js';
import { BESIDE_CRAB, BESIDE_TREE, keyOf, Stage, withCrab } from './stage.js';

useBrowser();

const ONE_DEADLY_BITE = withCrab({ damage: 100, attackDrains: 3000 });
const toastsOf = async (page) => {
  await waitForFrames(page, 4);
  return page.locator('#toasts').textContent();
};
const stateOf = (stage, name) => stage.friend.tables.sessionActors[keyOf(name)];

/** Closes the game's page while something happens, and opens it again. */
async function beAway(stage, meanwhile) {
  const address = stage.page.url();
  await waitForFrames(stage.page, 12); // a tick arrives at least once a second
  await stage.page.goto('about:blank');
  await eventually(() => !stateOf(stage, 'Ada').connected);
  await meanwhile();
  await stage.page.goto(address);
}

test('every close and every refusal of the protocol has a message', () => {
  const protocol = readFileSync(new URL('../../docs/clients/protocol.md', import.meta.url), 'utf8');
  const closes = [...protocol.matchAll(/^\| \d{4}[^|]*\| `(\w+)/gm)].map(([, reason]) => reason);
  assert.deepEqual(Object.keys(CLOSES).sort(), closes.sort());
  const codes = readFileSync(new URL('../../internal/protocol/codes.go', import.meta.url), 'utf8');
  const refusals = [...codes.matchAll(/Refusal = "(\w+)"/g)].map(([, code]) => code);
  assert.deepEqual(Object.keys({ ...ADVICE, ...REPLACEMENTS }).sort(), [...refusals, 'disconnected'].sort());
});

test('a banned player gets no button that leads nowhere', async (t) => {
  const { page, daemon } = await Stage.start(t);
  daemon.run('ban', 'Ada');
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await waitForText(page, '#join', 'banned you');
    assert.equal(await page.getByRole('button').count(), 0);
  }
});

test('a wrong or spent invite is refused before the page asks for a name', async (t) => {
  const daemon = await new Daemon(t).start();
  const spent = daemon.run('invite', 'create', '--uses', '1').link;
  (await new Driftlands(spent, { name: 'Ada' }).connect()).close();
  for (const [link, text] of [[spent, 'This invite has been used up'], [daemon.link.slice(0, -1), 'This invite does not work']]) {
    const page = await visit(t, PHONE, link);
    await page.locator('#join input').waitFor();
    assert.equal(await page.getByLabel('Your name').count(), 0);
    await waitForText(page, '#join', text);
  }
});

test('a name that is sent while the server is down is sent again', async (t) => {
  const daemon = await new Daemon(t).start();
  const page = await visit(t, PHONE, daemon.link);
  await page.getByLabel('Your name').waitFor();
  await daemon.stop();
  await enterName(page, 'Ada');
  await waitForText(page, '#join', 'does not answer');
  await daemon.start();
  await waitForText(page, '#online', 'Ada');
});

test('a restart that lost work says so', async (t) => {
  const { page, daemon } = await Stage.start(t, { bag: { wood: 3, stone: 2 } });
  daemon.run('save');
  const repairSaving = daemon.breakSaving();
  await page.keyboard.press('c');
  await press(findButton(page, 'Make Stone axe'));
  await waitForText(page, '#panel', /Stone axe\s*1 in bag/);
  await waitForText(page, '#banner', 'cannot save');
  await daemon.stop('SIGKILL');
  repairSaving();
  await daemon.start();
  await waitForText(page, '#notices', 'your bag is not as you last saw it');
});

test('a restore says that the world has gone back', async (t) => {
  const { page, daemon } = await Stage.start(t);
  const { id } = daemon.run('snapshot', 'create');
  daemon.run('snapshot', 'restore', String(id), '--live', '--yes');
  await waitForText(page, '#notices', 'taken the world back');
});

test('after a restore of a stopped world, the page says that home has changed', async (t) => {
  const { page, daemon, friend } = await Stage.start(t, { structures: [['wall', -2, -3], ['chest', 1, 0, { clay: 1 }]] });
  const { id } = daemon.run('snapshot', 'create');
  await daemon.stop();
  await daemon.start();
  await waitForText(page, '#toasts', 'The server is back');
  await eventually(() => friend.status === 'online');
  await friend.send('demolish', { instanceId: '1' });
  await daemon.stop();
  daemon.run('snapshot', 'restore', String(id), '--yes');
  await daemon.start();
  await waitForText(page, '#notices', 'home is not as you last saw it');
});

test('a phone says where a friend is down, and the minimap marks them', async (t) => {
  const stage = await Stage.start(t, { device: PHONE, friendAt: BESIDE_CRAB, settings: ONE_DEADLY_BITE });
  const { page } = stage;
  await waitForText(page, '#online', /Bo\s*is down on Meadow \(east\)/);
  assert.ok((await findColor(page, 'minimap', '#c4302b')).pixels > 100);
  await press(findButton(page, /^Bo/));
  await eventually(() => stateOf(stage, 'Bo').state === 'alive');
});

test('a player who comes back is told that their land has left', async (t) => {
  const stage = await Stage.start(t, { at: BESIDE_TREE });
  await beAway(stage, async () => {
    await stage.daemon.stop();
    await stage.daemon.setDeparture(-1).start();
  });
  await waitForText(stage.page, '#notices', /^\s*Meadow \(east\) has left since you last played here. You are at home.OK/);
});

test('a player who comes back is told of no help or loss that the page did not see', async (t) => {
  const stage = await Stage.start(t, { at: BESIDE_CRAB, friendAt: BESIDE_TREE, settings: ONE_DEADLY_BITE });
  const { page, daemon } = stage;
  await waitForText(page, '#warning', 'You are down');
  const repairSaving = daemon.breakSaving();
  await stage.connect('Cy');
  await waitForText(page, '#banner', 'cannot save');
  await beAway(stage, async () => {
    repairSaving();
    await daemon.stop();
    await daemon.start();
  });
  await waitForText(page, '#online', 'Ada');
  assert.equal(await toastsOf(page), '');
  assert.equal(await page.locator('#notice').textContent(), '');
});

test('no countdown runs while the server is down', async (t) => {
  const { page, daemon } = await Stage.start(t, { at: BESIDE_TREE, departsIn: 55 });
  await waitForText(page, '#warning', 'The tide takes this land in 0:');
  await daemon.stop();
  await waitForText(page, '#banner', 'The server has stopped');
  assert.doesNotMatch(await page.locator('#hud').innerText(), /\d:\d\d/);
});

test('the warning says which of two meadows is leaving', async (t) => {
  const { meadow } = builtIn('lands');
  const { page, friend } = await Stage.start(t, { departsIn: 68, settings: { 'content/lands': { meadow } } });
  assert.ok(Object.keys(friend.tables.lands).length > 1);
  await waitForText(page, '#toasts', 'about to leave');
  assert.match(await toastsOf(page), /Meadow \(east\) is about to leave/);
});

test('loot that just fits brings no warning, and loot that does not fit does', async (t) => {
  for (const [freeSlots, expected] of [[2, false], [1, true]]) {
    const bag = Array.from({ length: 24 - freeSlots }, () => ({ itemId: 'clay', count: 99 }));
    const stage = await Stage.start(t, { at: BESIDE_CRAB, bag, settings: withCrab({ hp: 4 }) });
    await waitForText(stage.page, '#action', 'Fight crab');
    const crabs = () => Object.values(stage.friend.tables.enemies).filter(({ docking }) => docking === '0:0:0');
    await holdKey(stage.page, 'Space', () => eventually(() => crabs().length === 0));
    assert.equal(/bag is full/.test(await toastsOf(stage.page)), expected);
  }
});

test('a double tap on Place builds once, and complains of nothing', async (t) => {
  const stage = await Stage.start(t, { device: PHONE, bag: { wood: 20 } });
  const { page } = stage;
  await press(findButton(page, /^Build/));
  await press(findButton(page, 'Build Wall'));
  await react();
  await pressAt(page, stage.pixelOf(250, -50));
  await pressRepeatedly(page, await aimAt(findButton(page, 'Place')), 2);
  assert.equal((await stage.waitForCommand('place')).length, 1);
  await page.locator('#toasts > *').waitFor();
  assert.equal(await toastsOf(page), 'Built wall.');
});

test('a player who loses the race for a stack is told so', async (t) => {
  const stage = await Stage.start(t, { structures: [['chest', 1, 0, { clay: 5 }]] });
  const { page, friend } = stage;
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  const slot = await aimAt(findSlot(page, 'Stored', '5 Clay'));
  // The friend's command overtakes the page's on the way to the server.
  await page.exposeFunction('overtake', () => friend.send('take', { container: 's1', itemId: 'clay', count: 5 }));
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = async function sendLate(text) {
      if (String(text).includes('"take"')) await window.overtake();
      send.call(this, text);
    };
  });
  await pressAt(page, slot);
  await page.locator('#toasts > *').waitFor();
  assert.equal(await toastsOf(page), 'Someone else took that first.');
});

test('taking 99 with room for 62 takes 62', async (t) => {
  const bag = [...Array.from({ length: 23 }, () => ({ itemId: 'clay', count: 99 })), { itemId: 'wood', count: 37 }];
  const { page, friend } = await Stage.start(t, { bag, structures: [['chest', 1, 0, { wood: 99 }]] });
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  await press(findSlot(page, 'Stored', '99 Wood'));
  await page.locator('#toasts > *').waitFor();
  assert.match(await toastsOf(page), /Only 62 fit/);
  assert.deepEqual(friend.tables.sharedStorage.s1.stacks, [{ itemId: 'wood', count: 37 }]);
});
