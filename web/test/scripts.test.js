// The clients in a world with scripts. The pack is in the folder `town`.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Driftlands as ReleasedClient } from '../../e2e/testdata/releases/0.2.0/sdk.js';
import { Daemon, eventually } from './daemon.js';
import { chooseByKeyboard, holdKey, press, pressAt } from './hands.js';
import { MARKUP, pageProblems, Phone, place, SMALL_PHONE, startWorld } from './host-helpers.js';
import {
  findButton, findViolations, isReachable, screenshot, useBrowser, waitForColor, waitForFrames, waitForText,
} from './pages.js';
import { Stage, WITHOUT_HOMESTEAD } from './stage.js';

const browser = useBrowser();

const [DOOR_COLOR, OPEN_DOOR_COLOR] = ['#fe00ff', '#00feff'];
const SIDEWAYS = { width: 568, height: 320 };

async function say(page, text) {
  if (await page.locator('#chat-input').isHidden()) await page.keyboard.press('t');
  await page.locator('#chat-input').fill(text);
  await page.keyboard.press('Enter');
}

/** Keeps what the last frame has written on the canvas in `window.drawn`. */
function recordDrawnText() {
  const { fillText, setTransform } = CanvasRenderingContext2D.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    setTransform(...args) {
      if (this.canvas.id === 'scene') window.drawn = [];
      setTransform.apply(this, args);
    },
    fillText(text, ...rest) {
      window.drawn?.push(text);
      fillText.call(this, text, ...rest);
    },
  });
}

const drawnText = (page) => page.evaluate(() => window.drawn);

async function onBothSides(page, check) {
  for (const size of [SIDEWAYS, SMALL_PHONE.viewport]) {
    await page.setViewportSize(size);
    await waitForFrames(page, 2);
    await check();
  }
}

describe('a world with scripts', { concurrency: 2 }, () => {
  test('a door opens by key, a floor and a container are used by mouse, and a teleport ends a walk', async (t) => {
    const structures = [['town.door', 1, 0], ['town.plate', 3, -1], ['town.kiln', 3, 1, { wood: 1 }]];
    const stage = await Stage.start(t, { pack: 'town', structures });
    const { page, friend } = stage;
    await page.keyboard.press('b');
    await findButton(page, 'Build Door').waitFor();
    assert.equal(await findButton(page, 'Build Open door').count(), 0);
    await page.keyboard.press('Escape');

    await waitForText(page, '#action', 'Use door');
    await page.keyboard.press('e');
    await waitForColor(page, OPEN_DOOR_COLOR);
    await pressAt(page, stage.pixelOf(250, 50));
    await eventually(() => stage.position.x > 200);
    await stage.waitUntilStill();
    await pressAt(page, stage.pixelOf(150, 150)); // only the open door has this tile
    await waitForColor(page, DOOR_COLOR);
    assert.equal(friend.isOpen(1, 0), false);

    await pressAt(page, stage.pixelOf(350, -50));
    await waitForText(page, '#chat-log', 'Click.');
    await pressAt(page, stage.pixelOf(350, 150));
    await press(findButton(page, 'Use'));
    await eventually(() => friend.tables.sharedStorage.s3.stacks.length === 0);
    assert.deepEqual((await stage.sent('interact')).map(({ instanceId }) => instanceId), ['1', '1', '2', '3']);
    await page.keyboard.press('Escape');

    await page.keyboard.press('t');
    await page.locator('#chat-input').fill('/jump 0 -2');
    await page.locator('#piers button', { hasText: 'Meadow' }).first().evaluate((button) => button.click());
    await eventually(() => stage.position.x > 400);
    await page.keyboard.press('Enter');
    await eventually(() => stage.position.y === -150);
    await waitForFrames(page, 8);
    assert.deepEqual(stage.position, { x: 50, y: -150 });
  });

  test('a dialog keeps its text through a refusal and a reload of the server, and works by keyboard', async (t) => {
    const stage = await Stage.start(t, { pack: 'town' });
    const { page, daemon } = stage;
    const field = page.getByLabel('The word');
    daemon.run('mute', 'Ada');
    await say(page, '/help');
    await waitForText(page, '#chat.open', '/jump');
    assert.match(await page.locator('#chat-log').innerText(), /\/ask: Knock\n\/fail: Fail\n/);
    daemon.run('unmute', 'Ada'); // or she could not type into the dialog
    await say(page, '/ask');
    await field.waitFor();
    await holdKey(page, 'd', () => waitForFrames(page, 3));
    await page.keyboard.insertText('d'.repeat(200));
    await page.keyboard.press('Enter');
    await waitForText(page, '#dialog [role=alert]', 'That is not the word.');
    assert.deepEqual(stage.position, { x: 50, y: 50 });
    await screenshot(page, 'dialog');

    daemon.run('reload');
    await waitForText(page, '#toasts', 'The server is back');
    assert.equal(await field.inputValue(), 'd'.repeat(200));
    await field.fill('swordfish');
    await chooseByKeyboard(findButton(page, 'Say it'));
    await waitForText(page, '#dialog h2', '<b>Welcome</b>');
    assert.equal(await page.locator('#dialog :is(b, i, input, [role=alert]:visible)').count(), 0);
    await page.keyboard.press('Escape');
    await page.locator('#dialog').waitFor({ state: 'hidden' });
    assert.deepEqual((await stage.sent('answer')).map(({ button }) => button), [0, 0, -1]);
    assert.doesNotMatch(await page.locator('#chat-log').textContent(), /Ada: /);
  });

  test('labels, notes and dialogs fit a small phone, held either way', async (t) => {
    const device = { ...SMALL_PHONE, script: recordDrawnText };
    const { page } = await Stage.start(t, { device, pack: 'town', structures: [['town.kiln', 1, -1]] });
    const long = `${MARKUP}|${'Bring wood to the kiln. '.repeat(18)}The end.`;
    await say(page, '/label Hot|<b>Keep off</b>');
    await eventually(async () => (await drawnText(page)).includes('<b>Keep off</b>'));
    assert.ok(await page.locator('#read-label').isHidden());
    await say(page, `/label ${long}`);
    await findButton(page, 'Read kiln').waitFor();
    assert.match((await drawnText(page))[2], /^Bring wood to the kiln\..{0,12}…$/);
    await say(page, `/note ${long}`);
    await waitForText(page, '#note', MARKUP);
    await onBothSides(page, async () => {
      await screenshot(page, 'note');
      for (const control of await page.locator('#hud button:visible').all()) {
        assert.ok(await isReachable(control), await control.textContent());
      }
    });
    for (const id of ['#read-label', '#note']) {
      await press(page.locator(id));
      assert.equal(await page.locator('#panel .script-text').innerText(), long.replace('|', '\n'));
      await screenshot(page, 'reading');
      await page.keyboard.press('Escape');
    }
    await press(findButton(page, 'Open kiln'));
    await findButton(page, 'Use').waitFor();
    await onBothSides(page, async () => {
      await screenshot(page, 'kiln');
      assert.ok(await isReachable(findButton(page, 'Use')));
    });

    await say(page, '/ask');
    await press(findButton(page, 'Pay 5 wood'));
    await waitForText(page, '#dialog [role=alert]', /wood/i);
    await onBothSides(page, async () => {
      await screenshot(page, 'dialog');
      for (const part of await page.locator('#dialog :is(button, input, p)').all()) assert.ok(await isReachable(part));
    });
    assert.deepEqual(await findViolations(page), []);
    await page.getByLabel('The word').fill('swordfish');
    await press(findButton(page, 'Say it'));
    await findButton(page, 'Thanks').last().scrollIntoViewIfNeeded();
    await screenshot(page, 'long-dialog');
    assert.ok(await isReachable(findButton(page, 'Thanks').last()));
    await press(findButton(page, 'Close'));
    await page.locator('#dialog').waitFor({ state: 'hidden' });
  });

  test('a co-host runs a pack\'s command, and sees what scripts have done', async (t) => {
    const { daemon, key, join: joinAs, base } = await startWorld(t, WITHOUT_HOMESTEAD);
    daemon.addPack('town').run('reload');
    const ada = await joinAs('Ada');
    const phone = await Phone.open(t, browser(), 'commands', base, SMALL_PHONE);
    await phone.visit(key);
    await phone.openTab('Commands');
    await phone.inspect('list', true);
    await phone.tap(/^gift/);
    await phone.tap('Run');
    await phone.text('The script has failed');
    await phone.tap('Back');
    await phone.sheet.getByRole('textbox').fill('5');
    await phone.inspect('run');
    await phone.tap('Run');
    await phone.text('<b>Everyone</b> got 5');
    await phone.tap('Done');

    await ada.send('interact', { instanceId: await place(ada, 'town.plate', 1, 0) });
    await phone.openTab('Activity');
    await phone.text('built 1 · ran 1 script');
    await phone.text('Ada ran a script of town at the plate: +2 stone');
    assert.doesNotMatch(await findButton(phone.page, /^A script of town: \+5 wood/).textContent(), /at 0, 0/);
    await phone.inspect('activity');
    for (const name of [/^Ada ran a script/, /^Undo from here on/, 'Undo', 'Done']) await phone.tap(name);
    await phone.text('Bo destroyed 2 stone that a script had made');

    await phone.openTab('Commands');
    rmSync(join(daemon.dir, 'packs', 'town'), { recursive: true });
    daemon.run('reload');
    await phone.page.getByRole('tab', { name: 'Commands' }).waitFor({ state: 'hidden' });
    await phone.heading('1 online');
    assert.deepEqual(pageProblems, []);
  });

  test('the SDK of release 0.2.0 walks through a door that a script has opened', async (t) => {
    const daemon = await new Daemon(t).addPack('town').start();
    const game = await new ReleasedClient(daemon.link, { name: 'Ada' }).connect();
    t.after(() => game.close());
    const statuses = [];
    game.on('status', () => statuses.push(game.status));
    daemon.run('give', 'Ada', 'wood', '2');
    const instanceId = await place(game, 'town.door', 1, 0);
    assert.equal(game.isOpen(1, 0), false);
    await game.send('interact', { instanceId });
    for (const text of ['/note Hello', '/ask', '/help']) await game.send('say', { text });
    await assert.rejects(game.send('discard', { itemId: 'wood', count: 1 }), { code: 'denied', message: 'No littering.' });
    await assert.rejects(game.send('say', { text: '/fail' }), { code: 'scriptFailed' });
    assert.deepEqual(game.route(game.position(), { x: 350, y: 50 }), [{ x: 350, y: 50 }]);
    await game.send('move', { dx: 100, dy: 0 });
    await eventually(() => game.position().x > 200);
    assert.deepEqual(statuses, []);
  });
});
