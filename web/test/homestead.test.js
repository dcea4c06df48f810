// The built-in pack, from the first bed to the guardian. The host gives the materials.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { eventually } from './daemon.js';
import { aimAt, press, pressAt, react } from './hands.js';
import { findButton, findSlot, findViolations, PHONE, screenshot, useBrowser, waitForText } from './pages.js';
import { keyOf, Stage } from './stage.js';

useBrowser();

/** Beside the eastern shore. */
const SHORE = { x: 2250, y: -350, docking: '' };
const FAST_GROWTH = { 'pack-settings': { homestead: { growthPercent: 3000 } } };

class Homestead {
  constructor(stage) {
    Object.assign(this, { stage, page: stage.page, game: stage.friend });
  }

  give(goods) {
    for (const [item, count] of Object.entries(goods)) this.stage.daemon.run('give', 'Ada', item, String(count));
  }

  kindAt(x, y) {
    return Object.values(this.game.tables.structures).find((built) => built.x === x && built.y === y)?.structureId;
  }

  async pressTile(x, y) {
    await this.stage.waitUntilStill();
    await react();
    await pressAt(this.page, this.stage.pixelOf(x * 100 + 50, y * 100 + 50));
  }

  async build(name, x, y) {
    await press(findButton(this.page.locator('#toolbar'), /^Build/));
    await findButton(this.page, `Build ${name}`).scrollIntoViewIfNeeded();
    await screenshot(this.page, `build ${name}`);
    await press(findButton(this.page, `Build ${name}`));
    await this.pressTile(x, y);
    if (this.page.isTouch) await press(findButton(this.page, 'Place'));
    await waitForText(this.page, '#toasts', 'Built');
    await this.page.locator('#build-bar').waitFor({ state: 'hidden' }); // the bag has no more than one costs
  }

  async look(screen) {
    await screenshot(this.page, screen);
    assert.deepEqual(await findViolations(this.page), []);
  }
}

describe('homestead', { concurrency: 2 }, () => {
  test('a player lands a catch, picks a crop and fires glass, on a phone', async (t) => {
    const bag = { wood: 10, fiber: 2, rope: 2, clay: 12, stone: 16, coal: 1, 'homestead.sea_glass': 5 };
    const home = new Homestead(await Stage.start(t, { device: PHONE, at: SHORE, bag, settings: FAST_GROWTH }));
    const { page } = home;
    await waitForText(page, '#note', 'Logbook 0/13: Make a stone axe');
    await home.look('first minute');

    await home.build('Fishing rod', 25, -3);
    await home.pressTile(25, -3);
    await eventually(() => home.kindAt(25, -3) === 'homestead.rod_cast');

    // The action button keeps its place while the line is out, so an impatient thumb never hits the ground below.
    const thumb = await aimAt(page.locator('#action'));
    await home.stage.waitUntilStill();
    const spot = home.stage.position;
    await eventually(async () => {
      await pressAt(page, thumb);
      return (await page.locator('#toasts').textContent()).includes('Got 1 ');
    });
    assert.deepEqual(home.stage.position, spot);
    await home.look('catch');

    await home.build('Flax bed', 21, -5);
    await eventually(() => home.kindAt(21, -5) === 'homestead.flax_ripe');
    await home.pressTile(21, -5);
    await waitForText(page, '#toasts', 'Got 2 flax.');
    await waitForText(page, '#chat-log', 'Logbook: ✓ Pick flax');
    const hasCaughtFish = (await page.locator('#chat-log').textContent()).includes('✓ Catch a fish');
    await waitForText(page, '#note', `Logbook ${hasCaughtFish ? 2 : 1}/13`);
    await home.look('picked');

    await home.build('Kiln', 22, -2);
    await home.pressTile(22, -2);
    await press(findSlot(page, 'Carried', /Sea glass/));
    await press(findSlot(page, 'Carried', /Coal/));
    await findSlot(page, 'Stored', /\bGlass/).waitFor();
    await home.look('kiln');
    await press(findButton(page, 'What it fires'));
    await waitForText(page, '#dialog', 'Lens: 1 lens blank and 20 coal');
    await home.look('firings');
    await press(findButton(page, 'OK'));
  });

  test('the beacon wakes the guardian, and home shows its fall', async (t) => {
    const gear = [['tide_blade', 300], ['tide_plate', 220]];
    const settings = { patch: { enemies: { 'homestead.guardian': { hp: 600 } } } };
    const structures = [['beacon', 20, -6]];
    const home = new Homestead(await Stage.start(t, { at: SHORE, bag: { 'homestead.fish': 5 }, gear, structures, settings }));
    const { page, game } = home;
    await press(findButton(page.locator('#toolbar'), /^Bag/));
    for (const piece of [/Tide blade/, /Tide plate/]) {
      await press(findSlot(page, 'Carried', piece));
      await press(findButton(page, 'Equip'));
      await findSlot(page, 'Equipped', piece).waitFor();
    }
    await press(findButton(page, 'Close'));
    home.give({ stone: 300, brick: 160, plank: 160, rope: 40, resin: 20, copper_ingot: 20 });
    home.give({ 'homestead.linen': 48, 'homestead.glass': 26, 'homestead.oil': 12, 'homestead.lens': 1, 'homestead.chowder': 20 });

    await home.pressTile(21, -5);
    await waitForText(page, '#dialog', 'Lens: 0 of 1');
    await home.look('needs');
    await press(findButton(page, 'Hand over what I carry'));
    await eventually(() => home.kindAt(20, -6) === 'homestead.beacon_lit');
    await home.pressTile(21, -5);
    await waitForText(page, '#dialog', 'Where shall it rise?');
    await home.look('call');
    await press(findButton(page.locator('#dialog'), /^Meadow \(east\)/));

    const guardian = () => Object.values(game.tables.enemies).find(({ enemyType }) => enemyType === 'homestead.guardian');
    const health = () => game.tables.sessionActors[keyOf('Ada')].hp;
    await press(findButton(page.locator('#piers'), /Meadow/));
    await waitForText(page, '#action', 'Fight tide guardian');
    await page.keyboard.down('Space');
    await eventually(() => guardian()?.hp < 500);
    await screenshot(page, 'guardian');
    await eventually(async () => {
      if (health() <= 50) await page.keyboard.press('f');
      return !guardian();
    });
    await page.keyboard.up('Space');
    const [firstMeal] = await home.stage.sent('use');
    assert.equal(firstMeal.itemId, 'homestead.chowder'); // at half health, a raw fish would be too little

    await press(findButton(page.locator('#piers'), /Home/));
    await eventually(() => home.stage.position.x < 2350);
    await page.keyboard.press('a');
    await waitForText(page, '#chat-log', 'A trader has seen it');
    assert.equal(home.kindAt(20, -6), 'homestead.beacon_golden');
    await screenshot(page, 'reward');
  });
});
