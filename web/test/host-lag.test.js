// Uses the host page over a connection that lags, stalls and loses answers. The page must say only what is true.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { eventually } from './daemon.js';
import { MARKUP, pageProblems, Phone, place, startLaggyProxy, startWorld, structuresIn, waitForStructures } from './host-helpers.js';
import { findButton, launch, phone as phoneOfSize } from './pages.js';

const UNKNOWN = 'this may or may not have been done';
const STALE = 'This may be out of date.';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Opens the host page through a laggy proxy of its own. */
async function openPage(t, daemon, key) {
  const network = await startLaggyProxy(t, daemon);
  const phone = await Phone.open(t, browser, 'lag', network.base, phoneOfSize(390, 844));
  await phone.visit(key);
  return { phone, network };
}

/** A time as the phone shows it, in the time zone of Phone.open. */
const localTime = (t) => new Date(t * 1000).toLocaleTimeString('en-GB', { hour: 'numeric', minute: '2-digit', timeZone: 'Asia/Kolkata' });

/** Makes the snapshot "Empty". Then Ada joins, and builds a wall. */
async function buildAfterSnapshot({ daemon, join }) {
  const snapshot = daemon.run('snapshot', 'create', '--name', 'Empty');
  const ada = await join('Ada');
  daemon.run('give', 'Ada', 'wood', '2');
  await place(ada, 'wall', 1, 3);
  return { snapshot, ada };
}

async function startCountdown(phone, length) {
  await phone.openTab('Snapshots');
  await phone.tap(/^Empty/);
  await phone.tap('Restore…');
  await phone.sheet.getByLabel('Warn the players first').selectOption(length);
  await phone.tap('Restore');
  await phone.heading('A restore is counting down');
}

describe('the host page on a bad connection', { concurrency: true }, () => {
  test('a stalled "Call it off" claims nothing, and the page then tells of the restore', async (t) => {
    const world = await startWorld(t);
    const { snapshot, ada } = await buildAfterSnapshot(world);
    (await world.join('Cy')).close();
    const { phone, network } = await openPage(t, world.daemon, world.key);
    await startCountdown(phone, '10 seconds');
    const resume = network.stall();
    await phone.tap('Call it off');
    await phone.text(UNKNOWN);
    await phone.text(STALE);
    await phone.inspect('stalled');
    await waitForStructures(ada, []);
    assert.doesNotMatch(await phone.sheet.innerText(), /called off|stays as it is/);

    resume();
    const line = `Bo restored the snapshot from ${localTime(snapshot.createdT)}`;
    await phone.heading('Calling off the restore: failed');
    await phone.text(line);
    await phone.inspect('too-late');
    await phone.tap('Back');
    await phone.heading('The world is restored');
    await phone.tap('Done');

    await phone.openTab('Activity');
    await phone.text(`Bo restored “Empty”, from ${localTime(snapshot.createdT)}`);
    assert.doesNotMatch(await phone.page.locator('#activity').innerText(), /UTC|snapshot \d/);
    await phone.page.getByText('Bo restored').scrollIntoViewIfNeeded();
    await phone.inspect('restore-lines');
    await phone.tap(/^Bo restored/);
    await phone.tap('Take it back…');
    await phone.heading('Before a restore');
    await phone.text('1 wall new');

    // Cy joined after the snapshot, and has not been back.
    await phone.page.reload();
    await findButton(phone.page, 'Cy Offline').waitFor();
  });

  test('a countdown outlasts its page, and another co-host sees it and calls it off', async (t) => {
    const world = await startWorld(t);
    const { ada } = await buildAfterSnapshot(world);
    const { phone: bo } = await openPage(t, world.daemon, world.key);
    const { phone: mia } = await openPage(t, world.daemon, world.daemon.run('cohost', 'add', 'Mia').key);
    await mia.heading('1 online');
    await mia.page.clock.setSystemTime(Date.now() + 3_600_000); // her phone's clock is wrong
    const box = await findButton(mia.page, 'Say…').boundingBox();
    await startCountdown(bo, '5 minutes');
    await bo.page.reload();
    await bo.tap('Call it off…');
    await bo.text('Begun by Bo.');
    await bo.inspect('countdown');

    await mia.text(/Restore in [34]:\d\d/);
    assert.deepEqual(await findButton(mia.page, 'Say…').boundingBox(), box);
    await mia.inspect('banner', true);
    await mia.tap('Call it off…');
    await mia.tap('Call it off');
    await mia.heading('The restore is called off');
    assert.equal(world.daemon.run('status').countdown, undefined);
    await bo.text('Mia called off the restore');
    await bo.inspect('called-off');
    assert.equal(await bo.page.locator('#banner').isVisible(), false);
    assert.deepEqual(structuresIn(ada), ['wall 1,3']);
  });

  test('a countdown that ends without a restore is not reported as one', async (t) => {
    const world = await startWorld(t);
    const { daemon, key } = world;
    const { snapshot, ada } = await buildAfterSnapshot(world);
    const { phone } = await openPage(t, daemon, daemon.run('cohost', 'add', 'Mia').key);
    await fetch(`http://${daemon.address}/host/api/snapshots/restore`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' },
      body: JSON.stringify({ id: snapshot.id, inSecs: 300, detach: true }),
    });
    await phone.tap('Call it off…');
    await phone.heading('A restore is counting down');
    daemon.run('cohost', 'remove', 'Bo');
    await phone.heading('The restore failed');
    assert.deepEqual(structuresIn(ada), ['wall 1,3']);
  });

  test('a late answer is shown, and a lost one gives way to the state of the server', async (t) => {
    const { daemon, key, join } = await startWorld(t);
    await join('Eve');
    const { phone, network } = await openPage(t, daemon, key);
    await phone.tap('Eve Online');
    await phone.tap(/^Kick/);
    const resume = network.stall();
    await phone.tap('Kick');
    await phone.text(UNKNOWN);
    await phone.tap('Close');
    await phone.text('The server does not answer. Trying again…');
    resume();
    await phone.heading('Eve was kicked');
    await phone.tap('Close');

    network.loseAnswersTo('ban');
    await phone.tap('Eve Offline');
    await phone.tap(/^Ban/);
    await phone.tap('Ban');
    await phone.text(UNKNOWN);
    await phone.text('Bo banned Eve');
    await phone.inspect('lost');
    assert.equal(phone.requests.filter(({ url }) => url.endsWith('/api/ban')).length, 1);
  });

  test('an open sheet follows the server, and says when it cannot', async (t) => {
    const { daemon, key, join } = await startWorld(t);
    const { phone, network } = await openPage(t, daemon, key);
    await phone.openTab('Invites');
    await phone.tap('New invite');
    await phone.tap('Make invite');
    await phone.sheet.getByText('0 of 1 used').waitFor();
    const link = await phone.sheet.getByRole('textbox', { name: 'Link' }).inputValue();
    const resume = network.stall();
    const cy = await join('Cy', `http://${daemon.address}/${new URL(link).hash}`);
    await phone.text(STALE);
    await phone.inspect('stale');
    resume();
    await phone.sheet.getByText('Used up · 1 of 1 used').waitFor();
    assert.equal(await phone.sheet.getByText(STALE).isVisible(), false);
    await phone.tap('Done');
    await phone.text('Used up · 1 of 1 used');

    await phone.openTab('Players');
    await phone.tap('Cy Online');
    await findButton(phone.sheet, /^Kick/).waitFor();
    cy.close();
    await findButton(phone.sheet, /^Kick/).waitFor({ state: 'detached' });
  });

  test('harm to other people comes first, until it is undone', async (t) => {
    const { daemon, key, join } = await startWorld(t);
    const [ada, bob, eve] = [await join('Ada'), await join('Bob'), await join('Eve')];
    daemon.run('give', 'Ada', 'wood', '130');
    daemon.run('give', 'Bob', 'wood', '8');
    for (let i = 0; i < 4; i++) await bob.send('demolish', { instanceId: await place(bob, 'wall', 4, 3) });
    await place(ada, 'chest', 0, 1);
    const [container] = Object.keys(ada.tables.sharedStorage);
    await ada.send('store', { container, itemId: 'wood', count: 110 });
    await ada.send('take', { container, itemId: 'wood', count: 110 });
    await ada.send('store', { container, itemId: 'wood', count: 110 });
    await eve.send('take', { container, itemId: 'wood', count: 110 });
    for (const x of [1, 2, 3]) await eve.send('demolish', { instanceId: await place(ada, 'wall', x, 3) });
    const { phone } = await openPage(t, daemon, key);
    const totals = phone.page.locator('h2:text("Who changed things") + * .row');
    await phone.openTab('Activity');
    await phone.text('Bob took down 4 of their own · built 4');
    await phone.text('Ada took 110 items from their own storage');
    assert.equal(await totals.first().textContent(), 'Eve demolished 3 · took 110 items');
    assert.equal(await phone.page.locator('.mark.red').count(), 3);
    await totals.last().scrollIntoViewIfNeeded();
    await phone.inspect('harm');

    await totals.first().tap();
    await phone.tap(/^Undo/);
    await phone.tap('Preview');
    await phone.tap('Undo');
    await phone.heading('The undo is done');
    await phone.tap('Done');
    await phone.text('undid what Eve');
    assert.deepEqual((await totals.locator('bdi').allTextContents()).sort(), ['Ada', 'Bob']);
  });

  test('blanks are not sent, Back closes the sheet, and chat is shown as text', async (t) => {
    const { daemon, key, join } = await startWorld(t);
    await (await join('Ada')).send('say', { text: MARKUP });
    const { phone } = await openPage(t, daemon, key);
    const { page, sheet } = phone;
    await phone.tap('Say…');
    await sheet.getByLabel('Message').fill('   ');
    await phone.tap('Send');
    await sheet.locator('input:invalid').waitFor();
    assert.deepEqual(phone.requests.filter(({ method }) => method === 'POST'), []);
    await page.goBack();
    await sheet.waitFor({ state: 'hidden' });

    await phone.openTab('Activity');
    await phone.text('Ada joined');
    assert.equal(await page.getByText(MARKUP).count(), 0);
    await page.getByLabel('Show chat').check();
    await phone.text(MARKUP);
    assert.equal(await page.locator('#panels img').count(), 0);
    await phone.inspect('chat');

    // A sheet that is closed by its button leaves nothing in the history, so Back then leaves the page.
    await phone.tap(/^Ada joined/);
    await phone.tap('Close');
    await page.waitForFunction(() => !history.state.isSheet);
    await page.goBack();
    assert.equal(page.url(), 'about:blank');
  });

  test('a co-host mutes and unmutes a player, and bans them for a time and with a reason', async (t) => {
    const { daemon, key, join } = await startWorld(t);
    const eve = await join('Eve');
    const { phone } = await openPage(t, daemon, key);
    /** Checks that the server ends something about `secs` from now, and returns that time as the phone shows it. */
    const endOf = (field, secs) => {
      const endT = daemon.run('players')[0][field];
      assert.ok(Math.abs(endT - secs - Date.now() / 1000) < 120, field);
      return localTime(endT);
    };
    await phone.tap('Eve Online');
    await phone.tap(/^Mute/);
    await phone.inspect('mute');
    await phone.tap('Mute');
    await phone.heading('Eve is muted');
    await phone.text(`Muted until ${endOf('mutedUntilT', 600)}`);
    await assert.rejects(eve.send('say', { text: 'hello' }));
    await phone.tap('Close');
    await phone.tap('Eve Online · muted');
    await phone.inspect('muted');
    await phone.tap(/^Unmute/);
    await phone.heading('Eve is no longer muted');
    await eve.send('say', { text: 'hello' });
    await phone.tap('Close');

    await phone.tap('Eve Online');
    await phone.tap(/^Ban/);
    await phone.sheet.getByLabel('How long').selectOption('1 day');
    await phone.sheet.getByLabel('Reason').fill(MARKUP);
    await phone.inspect('ban');
    await phone.tap('Ban');
    await phone.heading('Eve is banned');
    await eventually(() => eve.status === 'closed');
    await phone.tap('Done');
    await phone.tap('Eve Banned');
    await phone.text(`Banned until ${endOf('bannedUntilT', 24 * 3600)}`);
    await phone.text(`Reason: ${MARKUP}`);
    await phone.inspect('banned');
  });
});

test('no page had a script error, a CSP violation or a request to another address', () => assert.deepEqual(pageProblems, []));
