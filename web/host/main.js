// The host page, on which a co-host looks after the world from a phone. This module starts it, and polls the server.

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

let hasStarted = false;

function start() {
  hasStarted = true;
  storeKey();
  addTabs([playersTab, activityTab, invitesTab, snapshotsTab, commandsTab]);
  openTab(playersTab.label);
  changes.addEventListener('change', refreshTab);
  byId('sheet').addEventListener('close', keepFocus);
}

/** Returns false if asking again is of no use. */
async function poll() {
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
    if (!hasStarted) start();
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

while (await ifSlow(poll(), showNoAnswer)) await nextPoll();
