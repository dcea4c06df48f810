// Where backups go, and how a world comes back from one.

import { el } from '../app/dom.js';
import { get, post } from '../host/api.js';
import * as sheet from '../host/sheet.js';
import { ago, clockTime } from '../host/time.js';
import { bullets, hint, pagedList, paragraph, row, rowList, warning } from '../host/widgets.js';
import { attempt, showDone } from './attempt.js';
import { chooseFolder } from './folders.js';
import { changeSettings } from './settings.js';

/** @import {Step} from './first-run.js' */
/** @import {Archive} from './types.js' */

/** @param {string} place @param {boolean} isSynced @param {() => void} next */
async function sendBackupsTo(place, isSynced, next) {
  const chooser = sheet.bookmark();
  const folder = place.includes('://') ? { path: place } : await attempt('Making the folder', post('folders', { path: place }));
  if (!folder) return;
  chooser?.(); // so that a failure leads back there
  // A synced folder keeps every pruned archive in its trash.
  const set = { backupTo: folder.path, backupInterval: isSynced ? '5m' : '10s' };
  await changeSettings('Making the first backup', { set }, next);
}

/** @param {Step} step */
export function askForPlace({ title, next, skip }) {
  /** @param {boolean} isSynced */
  const choose = (isSynced) => chooseFolder({
    title: 'Choose a folder',
    label: 'Back up here',
    onChosen: (path) => sendBackupsTo(path, isSynced, next),
    back: sheet.bookmark(),
  });
  sheet.show({
    title,
    body: [
      paragraph('While friends play, the server keeps a copy of the world in a second place. If this machine is lost, the world is not.'),
      rowList([
        row('A synced folder…', 'Such as Dropbox, OneDrive or iCloud. Every five minutes', () => choose(true)),
        row('Another drive…', 'Such as a USB disk or a network drive. Every ten seconds', () => choose(false)),
      ]),
    ],
    action: skip,
    closeLabel: 'Close',
  });
}

/** @param {Archive} archive @param {() => void} [next] */
function askToRestore({ from, worldName, createdT }, next) {
  const run = async () => {
    const restored = await attempt('Restoring the world', post('backups/restore', { from }));
    if (!restored) return;
    sheet.show({
      title: 'The world is restored',
      body: [
        paragraph('On a new computer, send your friends the new link, and turn backups on again. '
          + 'If the address is new, they need their passphrase or a return link.'),
        restored.passedOver > 0 && warning('Other backups in that place have play that this one lacks. They are still there.'),
        bullets('Settings and packs that have changed', restored.settingsChanges),
        bullets('Settings that the backup does not hold', restored.omittedSettings),
        bullets('Co-hosts who came with it', restored.coHosts.map(({ name }) => name)),
      ],
      closeLabel: 'Close',
      action: next && { label: 'Go on', run: next },
    });
  };
  sheet.show({
    title: `Restore ${worldName}?`,
    body: [
      paragraph(`The world goes back to ${clockTime(createdT)}, with its characters, packs and settings.`),
      hint('If this server has that world now, a snapshot keeps it, but not its settings and packs. A downloaded backup keeps all three.'),
    ],
    back: sheet.bookmark(),
    action: { label: 'Restore', style: 'danger', run },
  });
}

/** @param {string} from @param {() => void} [next] */
async function chooseArchive(from, next) {
  const back = sheet.bookmark();
  const archives = await sheet.load('Reading the backups', get('backups', { from }));
  if (!archives) return;
  /** @param {Archive} archive */
  const archiveRow = (archive) => {
    const facts = [ago(archive.createdT), archive.isNewest && 'the newest', archive.lastPlayers.join(', ')];
    const title = `${archive.worldName}, ${clockTime(archive.createdT)}`;
    return row(title, facts.filter(Boolean).join(' · '), () => askToRestore(archive, next), archive.isNewest ? 'green' : '');
  };
  sheet.show({ title: 'Choose a backup', body: [archives.length > 0 ? pagedList(archives, archiveRow, 8) : hint('That folder has no backups. Look for one called “Driftlands backups”.')], back });
}

/** @param {() => void} [next] */
export const askForBackup = (next) => chooseFolder(
  { title: 'Where is the backup?', label: 'Look here', withZips: true, onChosen: (from) => chooseArchive(from, next), back: sheet.bookmark() });

async function download() {
  const file = await attempt('Making the backup', post('backups/download', {}));
  if (!file) return;
  el('a', { href: URL.createObjectURL(file), download: file.name }).click();
  showDone('The backup is in your downloads', `${file.name} has the whole world. Keep it somewhere else than on this machine.`);
}

/** @param {string} place '' while backups are off. */
export function showBackups(place) {
  const placed = () => showDone('Backups are on', 'The server makes them by itself from now on.');
  const turnOff = () => changeSettings('Turning backups off', { unset: ['backupTo'] },
    () => showDone('Backups are off', 'Those that were made are still there.'));
  sheet.show({
    title: 'Backups',
    body: [rowList([
      row(place ? 'Change the place…' : 'Turn backups on…', place, () => askForPlace({ title: 'Backups', next: placed })),
      row('Download a backup', 'The whole world as it is now, in one file', download),
      Boolean(place) && row('List the backups…', 'To restore one', () => chooseArchive(place)),
      row('Restore from elsewhere…', 'A file or another folder', () => askForBackup()),
      Boolean(place) && row('Turn backups off', '', turnOff),
    ])],
  });
}
