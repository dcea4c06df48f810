// Chooses a folder of the server's machine, because a browser's own dialog tells a page no path.

import { el } from '../app/dom.js';
import { get } from '../host/api.js';
import * as sheet from '../host/sheet.js';
import { field, hint, pagedList, row } from '../host/widgets.js';

/**
 * @typedef {object} Choice
 * @property {string} title
 * @property {string} label Of the button.
 * @property {boolean} [withZips] A zip file can be chosen too.
 * @property {(path: string) => void} onChosen
 * @property {(() => void) | undefined} back
 */

/** @param {Choice} choice */
export async function chooseFolder(choice, path = '') {
  const folder = await sheet.load(choice.title, get('folders', { path }));
  if (!folder) return;
  const typed = el('input', { value: path, required: true, placeholder: 'Choose below, or type a path', spellcheck: false });
  const entries = folder.entries.filter(({ isZip }) => choice.withZips || !isZip);
  if (path) entries.unshift({ name: '↑ Up', path: folder.parent, isZip: false });
  sheet.show({
    title: choice.title,
    body: [
      field('Folder', typed),
      folder.hasArchives && hint('This folder has backups.'),
      pagedList(entries, (entry) => row(entry.name, '', () => (entry.isZip ? choice.onChosen(entry.path) : chooseFolder(choice, entry.path)))),
    ],
    back: choice.back,
    action: { label: choice.label, run: () => choice.onChosen(typed.value.replace(/^"(.*)"$/, '$1')) }, // Windows copies a path in quotes
  });
}
