// The packs in use: adding one, its settings, and removing it.

import { button, el } from '../app/dom.js';
import { get, post } from '../host/api.js';
import * as sheet from '../host/sheet.js';
import { hint, paragraph, row, rowList, warning } from '../host/widgets.js';
import { sentence } from '../host/words.js';
import { attempt, serverWarning } from './attempt.js';
import { settingRows } from './settings.js';

/** @import {Pack, PackResult} from './types.js' */

const MAX_ZIP_BYTES = 64 * 2 ** 20; // the server closes the connection over more, and a browser then shows no reason

/** @param {Pack} pack */
const nameOf = (pack) => pack.name || pack.prefix;

/** @param {string} title Like "Add orchard.zip". @param {(isConfirmed: boolean) => Promise<PackResult>} send */
async function changePack(title, send, isConfirmed = false) {
  const result = await attempt(title, send(isConfirmed));
  if (!result) return;
  sheet.show(result.doubt ? {
    title: `${title}?`,
    body: [paragraph('Before you go ahead:'), serverWarning(result.doubt)],
    back: showPacks,
    action: { label: 'Go ahead', style: 'danger', run: () => changePack(title, send, true) },
  } : { title: 'Done', body: [paragraph(sentence(result.done ?? ''))], back: showPacks });
}

/** @param {File | undefined} file */
export function addPack(file) {
  if (!file) return;
  if (file.size > MAX_ZIP_BYTES || !/\.zip$/i.test(file.name)) {
    sheet.show({ title: 'That is no pack', body: [warning('A pack is a zip file of at most 64 MiB. Do not unpack it.')], back: showPacks });
  } else {
    changePack(`Add ${file.name}`, (isConfirmed) => post(isConfirmed ? 'packs?confirmed' : 'packs', file));
  }
}

/** @param {Pack} pack */
function askToRemove(pack) {
  const run = () => changePack(`Remove ${nameOf(pack)}`, (confirmed) => post('packs/remove', { prefix: pack.prefix, confirmed }));
  sheet.show({
    title: `Remove ${nameOf(pack)}?`,
    body: [paragraph('What players have made with it is kept, and works again if you add the pack again.')],
    back: sheet.bookmark(),
    action: { label: 'Remove', style: 'danger', run },
  });
}

/** @param {Pack} pack */
async function showPack(pack) {
  const settings = await sheet.load(nameOf(pack), get('settings'));
  if (!settings) return;
  // A setting of the same name turns the built-in pack off.
  const own = settings.filter(({ key }) => key.startsWith(`${pack.prefix}.`) || (pack.builtIn && key === pack.prefix));
  sheet.show({
    title: `${nameOf(pack)} ${pack.version}`,
    body: [
      pack.description && paragraph(pack.description),
      own.length > 0 ? settingRows(own, () => showPack(pack)) : hint('It has no settings.'),
      !pack.builtIn && button('Remove…', () => askToRemove(pack)),
    ],
    back: showPacks,
  });
}

export async function showPacks() {
  const packs = await sheet.load('Packs', get('packs'));
  if (!packs) return;
  const picker = el('input', { type: 'file', accept: '.zip' });
  picker.onchange = () => addPack(picker.files?.[0]);
  sheet.show({
    title: 'Packs',
    body: [
      el('label', { className: 'drop' }, 'Drop a pack’s zip file here, or click to choose one', picker),
      rowList(packs.map((pack) => row(nameOf(pack), pack.builtIn ? 'Built in' : pack.version, () => showPack(pack)))),
    ],
  });
}
