// The Server tab, which leads to all that only the owner may do.

import { el } from '../app/dom.js';
import { get, post } from '../host/api.js';
import { askForReturnLink } from '../host/invite.js';
import * as sheet from '../host/sheet.js';
import { headingBar, loader, paragraph, refreshButton, row, rowList, stack, warning } from '../host/widgets.js';
import { countOf, nameOf } from '../host/words.js';
import { attempt, showDone } from './attempt.js';
import { showBackups } from './backups.js';
import { addCoHost, showCoHosts } from './cohosts.js';
import { showStandingInvite, startFirstRun } from './first-run.js';
import { addPack, showPacks } from './packs.js';
import { askForWay, describeWay, ON_THIS_NETWORK } from './reach.js';
import { showSettings, valueOf } from './settings.js';

const read = () => Promise.all([get('status'), get('players'), get('settings'), get('cohosts')]);
let isFirstLook = true;

async function showLog() {
  const lines = await sheet.load('Recent log', get('log'));
  if (lines) sheet.show({ title: 'Recent log, newest first', body: [el('div', { className: 'log' }, lines.reverse().join('\n'))] });
}

function askToStop() {
  const run = async () => {
    if (!await attempt('Stopping', post('stop', {}))) return;
    showDone('The server has stopped', 'The world is saved. To play on, start Driftlands again.');
  };
  sheet.show({
    title: 'Stop the server?',
    body: [paragraph('The world is saved first. Nobody can play until you start Driftlands again.')],
    action: { label: 'Stop', style: 'danger', run },
  });
}

/** @param {Awaited<ReturnType<typeof read>>} state */
function render([status, players, settings, coHosts]) {
  const way = describeWay(settings);
  const place = valueOf(settings, 'backupTo');
  const isNew = players.length === 0 && way === ON_THIS_NETWORK && !place;
  if (isNew && isFirstLook) startFirstRun();
  isFirstLook = false;
  const hasMoved = status.notices.some(({ check }) => check === 'newAddress');
  return [
    hasMoved && warning('The server’s address has changed, and the old links no longer work. Send everyone the link under '
      + '“Invite your friends”. With it, those who have a passphrase choose “I have played here”.'),
    rowList([
      ...players.filter((player) => player.needsReturnLink)
        .map((player) => row(`Return link for ${nameOf(player)}…`, 'They have no passphrase', () => askForReturnLink(player), 'yellow')),
      ...coHosts.filter((each) => each.retired && !each.readOnly)
        .map(({ name }) => row(`New link for the co-host ${name}`, 'Theirs was for the old address', () => addCoHost(name), 'yellow')),
      isNew && row('Set up step by step', 'Three questions', startFirstRun, 'yellow'),
      row('Invite your friends', 'The link and its QR code', showStandingInvite),
      row('How friends reach it', `${way} · ${status.url}`, () => askForWay({ title: 'How friends reach it', next: showStandingInvite })),
      row('Backups', place || 'Off', () => showBackups(place)),
      row('Co-hosts', countOf(coHosts.length, 'co-host'), showCoHosts),
      row('Packs', 'Add things and rules to the game', showPacks),
      row('Settings', 'Everything else', () => showSettings()),
      row('Recent log', 'What the server has been doing', showLog),
      row('Stop the server…', 'It saves first', askToStop),
    ]),
  ];
}

const results = stack();
const refresh = loader(results, read, render);

// Or else a file that is dropped beside the target would take the place of the page.
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  addPack(event.dataTransfer.files[0]);
});

/** @type {import('../host/navigation.js').Tab} */
export const serverTab = {
  label: 'Server',
  icon: 'M4 5h16v6H4zM4 13h16v6H4zM8 8h.01M8 16h.01',
  content: [headingBar('Your server', refreshButton(refresh)), results],
  refresh,
};
