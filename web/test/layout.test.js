// Everything can be read and reached. With SCREENSHOTS set to a folder, the tour of all screens leaves pictures there.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './daemon.js';
import { chooseByKeyboard, holdKey, press, pressAt, react } from './hands.js';
import {
  colorOf, DESKTOP, enterName, findButton, findSlot, findViolations, isReachable, phone, PHONE, screenshot, useBrowser,
  visit, waitForFrames, waitForText,
} from './pages.js';
import { BESIDE_CRAB, BESIDE_TREE, manyStacks, Stage, withCrab } from './stage.js';

useBrowser();

const LONG_LINE = 'Come to the eastern pier, the meadow is about to go';

/** The texts of the messages that cover a rectangle of the screen. */
const messagesOver = (page, area) => page.evaluate((area) =>
  [...document.querySelectorAll('#hint, #notice, #banner, #warning, #toasts > *')]
    .filter((message) => {
      const { left, right, top, bottom } = message.getBoundingClientRect();
      return left < area.right && right > area.left && top < area.bottom && bottom > area.top;
    })
    .map((message) => message.textContent), area);

function areaOfHero(stage) {
  const { x, y } = stage.pixelOf(stage.position.x, stage.position.y);
  return { left: x - 20, right: x + 20, top: y - 42, bottom: y + 8 };
}

test('a long chat line can be read, and a new line leaves a reader where they are', async (t) => {
  const { page, friend } = await Stage.start(t, { device: PHONE });
  await friend.send('say', { text: LONG_LINE });
  const isCutOff = await page.locator('#chat-log > *', { hasText: LONG_LINE }).evaluate((line) =>
    [line, ...line.children].some((part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight + 1));
  assert.equal(isCutOff, false);

  for (let i = 0; i < 30; i++) await friend.send('say', { text: `Line ${i}` });
  await press(findButton(page, /^Chat/));
  await waitForText(page, '#chat.open', 'Line 29');
  const log = page.locator('#chat-log');
  await log.evaluate((element) => (element.scrollTop = 40));
  await friend.send('say', { text: 'One more' });
  await waitForText(page, '#chat-log', 'One more');
  assert.equal(await log.evaluate((element) => element.scrollTop), 40);
});

test('Home stays in the tide panel while a land is leaving', async (t) => {
  const { page } = await Stage.start(t, { device: PHONE, at: BESIDE_TREE, departsIn: 55 });
  await page.locator('.leaving-soon').waitFor();
  assert.ok(await isReachable(findButton(page, 'Home')));
});

test('on a small phone, no hint or toast covers the hero or the preview', async (t) => {
  const stage = await Stage.start(t, { device: phone(375, 553), bag: { wood: 4 } });
  const { page } = stage;
  await page.locator('#hint:visible, #notice:visible').first().waitFor();
  assert.deepEqual(await messagesOver(page, areaOfHero(stage)), []);
  await press(findButton(page, /^Build/));
  await press(findButton(page, 'Build Wall'));
  await page.locator('#build-bar').waitFor();
  await page.keyboard.press('f');
  await waitForText(page, '#toasts', 'nothing to eat');
  const hero = areaOfHero(stage);
  assert.deepEqual(await messagesOver(page, { ...hero, right: hero.right + 60, bottom: hero.bottom + 15 }), []);
});

test('on a small desktop, no message covers a panel', async (t) => {
  const { page } = await Stage.start(t, { bag: { wood: 4 } });
  await press(findButton(page, 'No more hints'));
  await page.locator('#notice').waitFor();
  await press(findButton(page, /^Build/));
  await page.locator('#panel').waitFor();
  const panel = await page.locator('#panel').evaluate((element) => element.getBoundingClientRect().toJSON());
  assert.deepEqual(await messagesOver(page, panel), []);
});

test('on its side, a phone shows Equip for an item in the last row of the bag', async (t) => {
  const { page } = await Stage.start(t, { device: phone(740, 360), bag: manyStacks(), gear: [['stone_axe', 60]] });
  await press(findButton(page, /^Bag/));
  await press(findSlot(page, 'Carried', 'Stone axe'));
  assert.ok(await isReachable(findButton(page, 'Equip')));
});

/** Runs in the page. Notes the texts of each frame, and which way a player was last drawn. */
function recordDrawing() {
  const { fillText, scale, setTransform } = CanvasRenderingContext2D.prototype;
  window.drawn = { frames: [], facing: 0 };
  Object.assign(CanvasRenderingContext2D.prototype, {
    setTransform(...args) {
      if (this.canvas.id === 'scene') window.drawn.frames.push([]);
      setTransform.apply(this, args);
    },
    scale(x, y) {
      if (Math.abs(x) === 1 && y === 1) window.drawn.facing = x;
      scale.call(this, x, y);
    },
    fillText(text, x, y, maxWidth) {
      const { width, actualBoundingBoxAscent } = this.measureText(text);
      const matrix = this.getTransform();
      const from = matrix.transformPoint({ x: x - width / 2, y: y - actualBoundingBoxAscent });
      const to = matrix.transformPoint({ x: x + width / 2, y });
      window.drawn.frames.at(-1).push({ text, left: from.x, top: from.y, right: to.x, bottom: to.y });
      fillText.call(this, text, x, y, maxWidth);
    },
  });
}

test('in a close fight the hero faces the enemy, and no texts overlap', async (t) => {
  const stage = await Stage.start(t, {
    device: { ...DESKTOP, script: recordDrawing },
    at: { ...BESIDE_CRAB, x: 4950 },
    settings: withCrab({ hp: 1000, attackDrains: 25, damage: 1 }),
  });
  const { page } = stage;
  await waitForText(page, '#action', 'Fight crab');
  await holdKey(page, 'Space', () => eventually(async () => (await stage.sent('attack')).length >= 5));
  const { frames, facing } = await page.evaluate(() => window.drawn);
  assert.equal(facing, -1);
  assert.ok(frames.some((texts) => texts.length >= 4), 'two names and two numbers must have been drawn at once');
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const covered = frames.flatMap((texts) => texts.filter((a) => texts.some((b) => overlap(a, b))));
  assert.deepEqual(covered.map(({ text }) => text), []);
});

test('players keep their colors through a restart, and no two share one', async (t) => {
  const stage = await Stage.start(t);
  const { page, daemon } = stage;
  const newcomers = ['Cy', 'Di', 'Ed', 'Flo'];
  const first = [await colorOf(page, 'Ada'), await colorOf(page, 'Bo')];
  for (const name of newcomers) await stage.connect(name);
  const colors = () => Promise.all(['Ada', 'Bo', ...newcomers].map((name) => colorOf(page, name)));
  const before = await colors();
  assert.deepEqual(before.slice(0, 2), first);
  assert.equal(new Set(before).size, before.length);
  await daemon.stop();
  await waitForText(page, '#banner', 'stopped');
  await daemon.start();
  await page.locator('#banner').waitFor({ state: 'hidden' });
  await eventually(async () => await page.locator('#online li').count() === before.length);
  assert.deepEqual(await colors(), before);
});

test('a workbench can stand on a floor, and is demolished before it', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 10, stone: 4 }, structures: [['floor', 2, 0], ['floor', 3, 0]] });
  const { page, friend } = stage;
  await page.keyboard.press('b');
  await press(findButton(page, 'Build Workbench'));
  await react();
  await pressAt(page, stage.pixelOf(300, 50));
  await page.locator('#toasts > *').waitFor();
  assert.equal(await page.locator('#toasts').textContent(), 'Built workbench.');
  await eventually(() => friend.tables.structures[3]?.x === 2);
  await page.keyboard.press('b');
  await press(findButton(page, 'Demolish something'));
  await react();
  await pressAt(page, stage.pixelOf(250, 30));
  assert.deepEqual(await stage.waitForCommand('demolish'), [{ type: 'demolish', instanceId: '3' }]);
});

test('a player with only a keyboard crafts, equips, builds and stores', async (t) => {
  const stage = await Stage.start(t, { bag: { wood: 12, stone: 2 } });
  const { page, friend } = stage;
  await page.keyboard.press('c');
  await chooseByKeyboard(findButton(page, 'Make Stone axe'));
  await page.keyboard.press('i');
  await chooseByKeyboard(findSlot(page, 'Carried', 'Stone axe'));
  await chooseByKeyboard(findButton(page, 'Equip'));
  await findSlot(page, 'Equipped', 'Stone axe').waitFor();
  await page.keyboard.press('b');
  await chooseByKeyboard(findButton(page, 'Build Chest'));
  await page.keyboard.press('Space');
  await waitForText(page, '#action', 'Open chest');
  await page.keyboard.press('Space');
  await chooseByKeyboard(findSlot(page, 'Carried', '1 Wood'));
  await eventually(() => friend.tables.sharedStorage.s1.stacks.length === 1);
});

test('with reduced motion, a still world is a still picture', async (t) => {
  const isStill = async (reducedMotion) => {
    const { page } = await Stage.start(t, { device: { ...DESKTOP, reducedMotion }, at: { ...BESIDE_TREE, x: 3050, y: 50 } });
    const picture = async () => {
      await waitForFrames(page, 5);
      return page.evaluate(() => document.getElementById('scene').toDataURL());
    };
    return await picture() === await picture();
  };
  assert.equal(await isStill('reduce'), true);
  assert.equal(await isStill('no-preference'), false);
});

test('the chat field stays above an on-screen keyboard', async (t) => {
  // A keyboard shrinks only the visual viewport, which Chromium's emulation cannot do.
  const script = () => {
    window.openKeyboard = (height) => {
      Object.defineProperty(visualViewport, 'height', { value: innerHeight - height });
      visualViewport.dispatchEvent(new Event('resize'));
    };
  };
  for (const [width, height, keyboard] of [[320, 568, 300], [740, 360, 220]]) {
    const { page, friend } = await Stage.start(t, { device: { ...phone(width, height), script } });
    await press(findButton(page, 'Chat'));
    await page.evaluate((keyboard) => window.openKeyboard(keyboard), keyboard);
    await friend.send('say', { text: 'Hello' });
    for (const control of [page.getByLabel('Say something'), findButton(page, 'Send'), page.getByText('Hello')]) {
      assert.ok(await isReachable(control), String(control));
      const box = await control.boundingBox();
      assert.ok(box.y + box.height <= height - keyboard, String(control));
    }
  }
});

/** Runs in the page. Lists the controls that are off the screen, covered, or too small for a finger. */
function findUnreachable(minSize) {
  const sheet = document.querySelector('#join:not([hidden]), #panel:not([hidden]), #chat.open') ?? document.body;
  return [...sheet.querySelectorAll('button, input')].filter((control) => {
    if (!control.offsetParent) return false;
    control.scrollIntoView({ block: 'nearest' });
    const { left, right, top, bottom, width, height } = control.getBoundingClientRect();
    const isOnScreen = left >= 0 && top >= -1 && right <= innerWidth && bottom <= innerHeight + 1;
    const isInFront = control.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    return !isOnScreen || !isInFront || Math.min(width, height) < minSize;
  }).map((control) => control.outerHTML);
}

for (const device of [phone(320, 568), phone(568, 320), PHONE, phone(740, 360), DESKTOP]) {
  const size = `${device.viewport.width}x${device.viewport.height}`;
  test(`every screen passes axe-core and has its controls in reach, at ${size}`, async (t) => {
    const stage = await Stage.start(t, {
      device,
      bag: manyStacks(30).slice(0, 22),
      gear: [['stone_axe', 9]],
      structures: [['chest', 1, 0, manyStacks(9)]],
    });
    const { page, friend } = stage;
    const inspect = async (screen, page = stage.page) => {
      await waitForFrames(page, 2);
      await screenshot(page, screen);
      assert.deepEqual(await page.evaluate(findUnreachable, page.isTouch ? 38 : 24), [], screen);
      assert.deepEqual(await findViolations(page), [], screen);
    };
    await press(findButton(page, 'No more hints'));
    await page.locator('#notice').waitFor();
    await inspect('notice');
    assert.deepEqual(await messagesOver(page, areaOfHero(stage)), []);
    await press(findButton(page, 'Set a passphrase'));
    await inspect('passphrase');
    await page.keyboard.press('m');
    await press(findButton(page, 'Show my link'));
    await inspect('link');
    await page.keyboard.press('m');
    await chooseByKeyboard(findButton(page, 'Turn hints on'));
    await page.keyboard.press('Escape');
    await friend.send('say', { text: LONG_LINE });
    await inspect('hint');
    assert.deepEqual(await messagesOver(page, areaOfHero(stage)), []);
    await press(findButton(page, /Open chest/));
    await findSlot(page, 'Stored', '9 Wood').waitFor();
    await inspect('chest');
    await page.keyboard.press('i');
    await press(findSlot(page, 'Carried', 'Stone axe'));
    await inspect('bag');
    await press(findButton(page, 'Discard'));
    await inspect('discard');
    for (const [key, screen] of [['c', 'craft'], ['m', 'menu'], ['b', 'build']]) {
      await page.keyboard.press(key);
      await inspect(screen);
    }
    await press(findButton(page, 'Build Workbench'));
    await inspect('placing');
    await page.keyboard.press('t');
    await inspect('chat');

    const newcomer = await visit(t, device, stage.daemon.link);
    await enterName(newcomer, 'Ada');
    await waitForText(newcomer, '#join', 'called Ada already');
    await inspect('join', newcomer);
  });
}
