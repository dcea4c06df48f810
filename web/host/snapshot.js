// The screens that make a snapshot, show one, and restore it.

import { el } from '../app/dom.js';
import { get, post } from './api.js';
import { perform } from './command.js';
import { showCountdown } from './countdown.js';
import { HomeMap } from './map.js';
import * as sheet from './sheet.js';
import { ago, clockTime } from './time.js';
import { bullets, field, hint, paragraph, select, stack } from './widgets.js';
import { countOf, snapshotTitle } from './words.js';

/** @import {Snapshot} from './types.js' */

/** @type {[string, string][]} */
const COUNTDOWNS = [['', 'No countdown'], ['10', '10 seconds'], ['30', '30 seconds'], ['60', '1 minute'], ['300', '5 minutes']];

/** @param {Snapshot} snapshot */
const contentsOf = ({ summary }) => `${countOf(summary.structures, 'structure')} · ${countOf(summary.players, 'player')}`;

/** With `migrate`, a snapshot from before an upgrade of the content can be restored too. @param {number} id */
const referenceTo = (id) => ({ id, migrate: true });

/**
 * The action that takes back an undo or a restore.
 * @param {number | undefined} id The snapshot of the world as it was before.
 * @returns {sheet.Screen['action']}
 */
export const wayBack = (id) => (id ? { label: 'Take it back…', style: 'plain', run: () => showSnapshot(id) } : undefined);

export function askForSnapshot() {
  const name = el('input', { maxLength: 64, autocomplete: 'off', placeholder: 'Before the big build' });
  const run = async () => {
    const made = await perform('Making a snapshot', post('snapshots', { name: name.value || undefined }));
    if (made) sheet.show({ title: 'The snapshot is made', body: [paragraph(snapshotTitle(made)), hint(contentsOf(made))] });
  };
  sheet.show({
    title: 'Make a snapshot',
    body: [paragraph('It keeps the world as it is now. Nobody is interrupted.'), field('Name (optional)', name)],
    action: { label: 'Make snapshot', run },
  });
}

/** @param {number} id */
export async function showSnapshot(id) {
  const back = sheet.bookmark();
  const view = await sheet.load('Snapshot', get('snapshots/view', referenceTo(id)));
  if (!view) return;
  const { snapshot } = view;
  sheet.show({
    title: snapshotTitle(snapshot),
    body: [
      hint(`Snapshot ${snapshot.id} · ${clockTime(snapshot.createdT)} · ${contentsOf(snapshot)}`),
      el('div', { className: 'split' },
        new HomeMap('Home in this snapshot').show(view.map).element,
        stack(bullets('What a restore would change', view.changes)
          || paragraph('Its structures, players and items are the same as now.'))),
    ],
    back,
    closeLabel: back ? 'Back' : 'Close',
    action: { label: 'Restore…', run: () => askToRestore(snapshot) },
  });
}

/** @param {Snapshot} snapshot */
function askToRestore(snapshot) {
  const countdown = select(COUNTDOWNS, '10');
  sheet.show({
    title: 'Restore this snapshot?',
    body: [
      paragraph(`The whole world goes back to ${clockTime(snapshot.createdT)} (${ago(snapshot.createdT)}). `,
        el('strong', {}, 'Everyone loses what they have done since.')),
      paragraph('Players reconnect by themselves, and bans and invites stay as they are. '
        + 'The present world is kept as a snapshot, so you can take this back.'),
      field('Warn the players first', countdown),
    ],
    back: sheet.bookmark(),
    action: { label: 'Restore', style: 'danger', run: () => restore(snapshot, Number(countdown.value)) },
  });
}

/** @param {Snapshot} snapshot @param {number} inSecs */
async function restore({ id, createdT }, inSecs) {
  if (inSecs > 0) {
    if (await perform('Starting the countdown', post('snapshots/restore', { ...referenceTo(id), inSecs, detach: true }))) showCountdown(id);
    return;
  }
  const result = await perform('Restoring the world', post('snapshots/restore', referenceTo(id)));
  if (result) sheet.show(restoredScreen(createdT, result.undo?.id, result.changes));
}

/**
 * @param {number} snapshotT
 * @param {number | undefined} undoId The snapshot of the world before the restore.
 * @param {string[]} [changes]
 * @returns {sheet.Screen}
 */
export const restoredScreen = (snapshotT, undoId, changes = []) => ({
  title: 'The world is restored',
  body: [
    paragraph(`It is as it was at ${clockTime(snapshotT)}.`),
    bullets('What changed', changes),
    !!undoId && hint('The world as it was is kept under Snapshots, as “Before a restore”.'),
  ],
  closeLabel: 'Done',
  action: wayBack(undoId),
});
