// Starts the page, for a co-host or for the owner, and polls the server.

import '../app/browser-check.js';
import { byId } from '../app/dom.js';
import { checkChannel, failureOf, get, ifSlow, nextPoll } from './api.js';
import { showBanner } from './countdown.js';
import { hideGate, showGate, showNoKey } from './gate.js';
import { showHealth, showNoAnswer } from './health.js';
import { key, storeKey } from './key.js';
import { addTabs, keepFocus, openTab, refreshTab } from './navigation.js';
import { changes } from './sheet.js';
import { activityTab } from './tabs/activity.js';
import { commandsTab, updateCommands } from './tabs/commands.js';
import { invitesTab } from './tabs/invites.js';
import { playersTab, updatePlayers } from './tabs/players.js';
import { snapshotsTab } from './tabs/snapshots.js';

/** @import {Tab} from './navigation.js' */

let hasStarted = false;

/** @param {Tab[]} ownTabs */
function start(ownTabs) {
  hasStarted = true;
  storeKey();
  const tabs = [...ownTabs, playersTab, activityTab, invitesTab, snapshotsTab, commandsTab];
  addTabs(tabs);
  openTab(tabs[0].label);
  changes.addEventListener('change', refreshTab);
  byId('sheet').addEventListener('close', keepFocus);
}

/** Returns false if asking again is of no use. @param {Tab[]} ownTabs */
async function poll(ownTabs) {
  try {
    await checkChannel();
    if (!key) {
      showNoKey();
      return false;
    }
    const [status, players, commands] = await Promise.all([get('status'), get('players'), get('commands')]);
    showHealth(status);
    showBanner(status.countdown);
    updatePlayers(players);
    hideGate();
    if (!hasStarted) start(ownTabs);
    updateCommands(commands);
  } catch (error) {
    const failure = failureOf(error);
    if (!failure) throw error;
    if (hasStarted && (failure === 'unreachable' || failure === 'refused')) showNoAnswer();
    else showGate(error);
    return failure !== 'wrongKey';
  }
  return true;
}

/** @param {Tab[]} ownTabs They come before the tabs that every such page has. */
export async function runPage(ownTabs) {
  while (await ifSlow(poll(ownTabs), showNoAnswer)) await nextPoll();
}
