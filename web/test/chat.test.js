// The chat, and what the host tells a player.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Daemon, eventually } from './daemon.js';
import { PHONE, screenshot, useBrowser, visit, waitForText } from './pages.js';
import { Stage } from './stage.js';

useBrowser();

const MARKUP = '<img src=x>';

/** The lines that someone has said, without joins and leaves. */
const linesOf = (page) => page.locator('#chat-log p:has(b, mark)').allTextContents();

test('someone who joins sees the last lines, and sees each once after a reconnect', async (t) => {
  const { page, friend, daemon, relay } = await Stage.start(t, { device: PHONE, lagMs: 300 });
  await friend.send('say', { text: 'Hello' });
  daemon.run('say', MARKUP);
  await waitForText(page, '#chat-log', MARKUP);
  relay.lagMs = 0; // or the page's many files take long to load
  await page.reload();
  await waitForText(page, '#chat-log', MARKUP);
  relay.lagMs = 300;
  await friend.send('say', { text: 'ok' });
  await waitForText(page, '#chat-log', 'Bo: ok');

  // The same words again, while the page hears nothing.
  const resume = relay.stall();
  await friend.send('say', { text: 'ok' });
  await friend.send('say', { text: 'Bye' });
  relay.cut();
  resume();
  await waitForText(page, '#chat-log', 'Bye');
  assert.equal(page.hellos.length, 3);
  assert.deepEqual(await linesOf(page), ['Bo: Hello', MARKUP, 'Bo: ok', 'Bo: ok', 'Bo: Bye']);
});

test('a muted player is told for how long and keeps their words, and a banned one is told why', async (t) => {
  const { page, daemon, relay } = await Stage.start(t, { device: PHONE, lagMs: 300 });
  daemon.run('mute', 'Ada', '--for', '10m');
  await waitForText(page, '#chat-log > *', /^Only to you: You are muted for 10 min/);
  await page.keyboard.press('t');
  await page.getByText('which the host and co-hosts can read').waitFor();
  await page.keyboard.type('Let me explain\n');
  await waitForText(page, '#toasts', /You are muted for \d+ min/);
  await page.keyboard.press('t');
  assert.equal(await page.getByLabel('Say something').inputValue(), 'Let me explain');
  await screenshot(page, 'muted');

  daemon.run('ban', 'Ada', '--for', '2d', '--reason', MARKUP);
  await waitForText(page, '#join', /banned .* for 2 days.*<img src=x>/);
  relay.lagMs = 0;
  await page.reload();
  await waitForText(page, '#join', MARKUP);
});

test('an expired invite is called expired', async (t) => {
  const daemon = await new Daemon(t).start();
  const { link, id } = daemon.run('invite', 'create', '--expires', '1s');
  await eventually(() => daemon.run('invite', 'list').find((invite) => invite.id === id).state === 'expired');
  await waitForText(await visit(t, PHONE, link), '#join', 'This invite has expired');
});

test('stacked accents stay in their own line', async (t) => {
  const { page, friend } = await Stage.start(t, { device: PHONE });
  await page.keyboard.press('t');
  const pictureOfLineAbove = async (text) => {
    await friend.send('say', { text: 'Can you read this?' });
    await friend.send('say', { text });
    await waitForText(page, '#chat-log p:last-child', text);
    return page.locator('#chat-log p:nth-last-child(2)').screenshot();
  };
  const plain = await pictureOfLineAbove('aaaa');
  assert.ok(plain.equals(await pictureOfLineAbove(`a${'\u0301\u0302'.repeat(20)}`.repeat(4))));
});
