// The three questions of the first run, which end with the invite.

import { get, post } from '../host/api.js';
import { sharePanel } from '../host/share.js';
import * as sheet from '../host/sheet.js';
import { hint, paragraph, row, rowList } from '../host/widgets.js';
import { askForBackup, askForPlace } from './backups.js';
import { askForWay, describeWay, ON_THIS_NETWORK } from './reach.js';

/**
 * A question that is asked in the first run, and by itself later.
 * @typedef {{title: string, next: () => void, skip?: sheet.Screen['action']}} Step
 */

/** @param {string} title @param {() => void} next @returns {Step} */
const step = (title, next) => ({ title, next, skip: { label: 'Skip', style: 'plain', run: next } });

async function findInvite() {
  const invites = await get('invites');
  return invites.find((each) => each.standing && each.state === 'open' && each.link) ?? post('invites', {});
}

export async function showStandingInvite() {
  const found = await sheet.load('Invite your friends', Promise.all([findInvite(), get('settings')]));
  if (!found) return;
  const [{ link }, settings] = found;
  sheet.show({
    title: 'Invite your friends',
    body: [
      paragraph('Whoever opens this link can play, in a browser. ',
        describeWay(settings) === ON_THIS_NETWORK && 'It works only on your own network, such as your Wi-Fi.'),
      sharePanel(link),
      hint('The world runs while the server’s window is open and this machine is awake. You can close this page.'),
    ],
    closeLabel: 'Done',
    action: { label: 'Play now', run: () => open(link, '_blank', 'noopener') },
  });
}

export function startFirstRun() {
  const third = () => askForPlace(step('3 of 3: Where do backups go?', showStandingInvite));
  const second = () => askForWay(step('2 of 3: How do friends reach it?', third));
  const { title, skip } = step('1 of 3: Which world?', second);
  sheet.show({
    title,
    body: [
      paragraph('Welcome to Driftlands. Three questions, and your friends can play. You can change each answer later.'),
      rowList([
        row('A new world', 'It is ready', second),
        row('One from a backup', 'If you have hosted before', () => askForBackup(second)),
      ]),
    ],
    action: skip,
    closeLabel: 'Close',
  });
}
