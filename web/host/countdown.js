// A restore's countdown, which runs on the server. Every co-host sees it in a banner, and can call it off.

import { byId, el, setText } from '../app/dom.js';
import { get, post } from './api.js';
import { perform } from './command.js';
import { textOf } from './entries.js';
import * as sheet from './sheet.js';
import { restoredScreen } from './snapshot.js';
import { clockTime, MINUTE, minutesAndSeconds, nowT } from './time.js';
import { hint, paragraph, warning } from './widgets.js';

/** @import {Countdown, Entry} from './types.js' */

const TICK_MS = 200;
const RESTORE_ACTIONS = ['countdown', 'restoreCancelled', 'restoreFailed', 'restored'];

/** @type {Countdown | undefined} As of the latest status. */
let running;

/** Returns an element that counts down for as long as it is in the page. @param {Countdown} countdown */
function clockOf({ endsT }) {
  const clock = el('span', { role: 'timer' });
  const tick = () => setText(clock, endsT > nowT() ? `in ${minutesAndSeconds(endsT - nowT())}` : 'is due');
  const ticker = setInterval(() => (clock.isConnected ? tick() : clearInterval(ticker)), TICK_MS);
  tick();
  return clock;
}

/** @param {Countdown | undefined} countdown */
export function showBanner(countdown) {
  if (countdown?.endsT !== running?.endsT) byId('banner-clock').replaceChildren(countdown ? clockOf(countdown) : '');
  byId('banner').hidden = !countdown;
  running = countdown;
}

async function callOff() {
  if (!await perform('Calling off the restore', post('snapshots/restore/cancel', {}))) return;
  showBanner(undefined);
  sheet.show({ title: 'The restore is called off', body: [paragraph('The world stays as it is.')] });
}

/** @param {Countdown} countdown @returns {sheet.Screen} */
const runningScreen = (countdown) => ({
  title: 'A restore is counting down',
  body: [
    el('p', { className: 'countdown' }, 'Restore ', clockOf(countdown)),
    paragraph(`The whole world goes back to ${clockTime(countdown.snapshotT)}.`),
    hint('Begun by ', el('bdi', {}, countdown.by), '. The players see the countdown. It goes on if you close this page.'),
  ],
  closeLabel: 'Close',
  action: { label: 'Call it off', run: callOff },
});

/** @param {Entry | undefined} entry The log's last word on the restore. @returns {sheet.Screen} */
function outcomeScreen(entry) {
  switch (entry?.action) {
    case 'restored':
      return restoredScreen(entry.snapshotT ?? 0, entry.undoSnapshotId);
    case 'restoreCancelled':
      return { title: 'The restore is called off', body: [paragraph('The world stays as it is.'), hint(textOf(entry))] };
    case 'restoreFailed':
      return { title: 'The restore failed', body: [warning('The host finds the reason in the server’s log.'), hint(textOf(entry))] };
    default:
      return { title: 'The countdown is over', body: [warning('The server has not said yet whether the world was restored.')] };
  }
}

/** Shows the countdown to a snapshot, and then how it ended. @param {number} snapshotId */
export async function showCountdown(snapshotId) {
  const sinceT = nowT() - MINUTE;
  /** @returns {Promise<{countdown?: Countdown, entry?: Entry}>} */
  const read = async () => {
    const { countdown } = await get('status');
    showBanner(countdown);
    if (countdown?.snapshotId === snapshotId) return { countdown };
    const entries = await get('activity', { sinceT, chat: false });
    return { entry: entries.filter((entry) => entry.snapshotId === snapshotId && RESTORE_ACTIONS.includes(entry.action)).at(-1) };
  };
  const state = running?.snapshotId === snapshotId ? { countdown: running } : await sheet.load('The countdown has begun', read());
  if (state) sheet.follow(state, read, ({ countdown, entry }) => (countdown ? runningScreen(countdown) : outcomeScreen(entry)));
}

byId('banner-button').onclick = () => running && showCountdown(running.snapshotId);
