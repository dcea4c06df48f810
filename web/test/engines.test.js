// Plays a short game, and uses the host page, in each browser engine. scripts/browser-engines runs this.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually } from './daemon.js';
import { react } from './hands.js';
import { TREE } from './stage.js';
import { Browser, ENGINES } from './webdriver.js';

async function join(browser, link, name) {
  await browser.open(link);
  await browser.waitForText('What do they call you?');
  await browser.type(`${name}\n`);
  await browser.waitForText('Home');
}

for (const [name, engine] of Object.entries(ENGINES)) {
  test(`a short game and the host page, in ${name}`, async (t) => {
    const daemon = await new Daemon(t).start();
    const browser = await Browser.start(t, name, engine);
    await join(browser, daemon.link, 'Ada');
    const friend = await new Driftlands(daemon.link, { name: 'Bo' }).connect();
    t.after(() => friend.close());
    const waitUntilStill = (hasArrived) => eventually(async () => {
      const before = friend.position(1);
      await react();
      return hasArrived(before) && before.x === friend.position(1).x && before.y === friend.position(1).y;
    });
    const clickInWorld = async (x, y) => {
      const [width, height] = await browser.run(() => [innerWidth, innerHeight]);
      const zoom = Math.max(Math.min(width, height) / 1400, 0.46);
      const hero = friend.position(1);
      await browser.clickAt({ x: width / 2 + (x - hero.x) * zoom, y: height / 2 + (y - hero.y) * zoom });
    };

    await browser.press('Meadow', 1200); // long enough for the countdown on the button to change
    await waitUntilStill(({ x }) => x > 3000);
    await clickInWorld(TREE.x, TREE.y - 90);
    await eventually(() => Object.values(friend.tables.harvestDiffs)[0]?.hits === 6);
    await browser.screenshot('meadow');
    await browser.press('Menu');
    await browser.press('Show my link');
    await browser.waitForText('Add to Home Screen');
    await browser.screenshot('link');

    daemon.run('give', 'Ada', 'stone', '2');
    await browser.type('c');
    await browser.press('Make Stone axe');
    await browser.press('Bag');
    await browser.press('Stone axe');
    await browser.screenshot('bag');
    await browser.press('Equip');
    await browser.waitForText('Unequip');
    await browser.press('Close');
    await browser.press('Home');
    await waitUntilStill(({ x }) => x < 200);
    await browser.press('Build');
    await browser.press('Build Chest');
    await react();
    await clickInWorld(150, -50);
    await browser.press('Open chest');
    await browser.press('1 Wood');
    await eventually(() => friend.tables.sharedStorage.s1.stacks.length === 1);
    await browser.screenshot('chest');

    const heard = new Promise((resolve) => friend.on('event', ({ text }) => text && resolve(text)));
    await browser.type('t');
    await browser.type('hello there\n');
    assert.equal(await heard, 'hello there');
    await daemon.stop();
    await browser.waitForText('The server has stopped');
    await daemon.start();
    await browser.waitForText('The server is back');
    assert.equal(await browser.problems(), '');

    await browser.open(daemon.run('cohost', 'add', 'Cy').link);
    await browser.waitForText('saved');
    await browser.screenshot('host');
    await browser.press('Activity');
    await browser.waitForText('chest');
    await browser.screenshot('host-activity');
    await browser.press('Snapshots');
    await browser.screenshot('host-snapshots');
    assert.equal(await browser.problems(), '');

    await browser.open(daemon.link.split('#')[0]);
    await browser.waitForText('Open chest');
    assert.deepEqual(daemon.run('players').map((player) => player.name).sort(), ['Ada', 'Bo']);
  });
}

test('Firefox with storage turned off plays, warns, and survives a reload', async (t) => {
  const daemon = await new Daemon(t).start();
  const engine = structuredClone(ENGINES.Firefox);
  engine.capabilities['moz:firefoxOptions'].prefs = { 'dom.storage.enabled': false };
  const browser = await Browser.start(t, 'Firefox', engine);
  await join(browser, daemon.link, 'Ada');
  await browser.waitForText('This browser blocks storage');
  await browser.call('POST', '/refresh', {});
  await browser.waitForText('Home');
  assert.equal(daemon.run('players').length, 1);
});
