// The list of all settings, and the screen that changes one.

import { button, el, setChildren } from '../app/dom.js';
import { get, post } from '../host/api.js';
import * as sheet from '../host/sheet.js';
import { field, hint, paragraph, row, rowList, select, stack, warning } from '../host/widgets.js';
import { forPage, sentence } from '../host/words.js';
import { attempt, serverWarning } from './attempt.js';

/** @import {Child} from '../app/dom.js' */
/** @import {Setting} from './types.js' */

/** Returns '' for a setting that has its default. @param {Setting[]} settings @param {string} key */
export const valueOf = (settings, key) => settings.find((each) => each.key === key && each.isSet)?.value ?? '';

/**
 * Calls `next` once the change has been made, and its warnings have been read.
 * @param {string} title
 * @param {{set?: Record<string, string>, unset?: string[]}} change
 * @param {() => void} next
 * @param {Child[]} ifFailed
 */
export async function changeSettings(title, change, next, ...ifFailed) {
  const result = await attempt(title, post('settings', change), ...ifFailed);
  if (!result) return;
  const notes = [...result.warnings, ...result.needsRestart.map((key) => `${key} takes effect when you start Driftlands again`)];
  if (notes.length === 0) return next();
  sheet.show({ title: 'Saved, with a warning', body: notes.map(serverWarning), action: { label: 'Go on', run: next }, closeLabel: 'Close' });
}

/** @param {Setting} setting */
function describeValue({ type, value, isSet, isSecret, fixedBy }) {
  let text = value || 'not set';
  if (type === 'boolean') text = value === 'true' ? 'on' : 'off';
  if (isSecret && isSet) text = 'set, and secret';
  return fixedBy ? `${text} · fixed by ${fixedBy}` : text;
}

/** @param {Setting} setting @param {() => void} back */
export function askForSetting(setting, back) {
  const { key, help, type, value, isSet, isSecret, fixedBy, needsRestart } = setting;
  const about = paragraph(forPage(sentence(help)));
  if (fixedBy || needsRestart) {
    const why = warning(fixedBy
      ? `The server was started with ${fixedBy}, so this cannot be changed here.`
      : `A mistake in this could keep the server from starting, and so this page from opening. Change it in ${setting.file}.`);
    return sheet.show({ title: key, body: [about, hint(describeValue(setting)), why], back });
  }
  const control = type === 'boolean'
    ? select([['true', 'On'], ['false', 'Off']], value)
    : el('input', { value, required: isSecret, autocomplete: 'off', autocapitalize: 'off', spellcheck: false });
  const reset = () => changeSettings(`Resetting ${key}`, { unset: [key] }, back);
  const save = () => (control.value || !isSet ? changeSettings(`Changing ${key}`, { set: { [key]: control.value } }, back) : reset());
  sheet.show({
    title: key,
    body: [
      about,
      field(isSecret && isSet ? 'New value (the present one is secret)' : 'Value', control),
      isSet && button('Use the default', reset),
      hint('Players reconnect by themselves. If the change does not work, everything stays as it was.'),
    ],
    back,
    action: { label: 'Save', run: save },
  });
}

/** @param {Setting[]} settings @param {() => void} back */
export const settingRows = (settings, back) => rowList(settings.map((setting) => row(
  setting.key, `${describeValue(setting)} — ${forPage(setting.help)}`, () => askForSetting(setting, back), setting.isSet ? 'yellow' : '')));

export async function showSettings(wanted = '') {
  const settings = await sheet.load('Settings', get('settings'));
  if (!settings) return;
  /** The game's own settings come first, and those that the page cannot change come last. @param {Setting} setting */
  const rankOf = ({ key, file, needsRestart }) => (needsRestart ? 2 : Number(key !== 'maxPlayers' && /^(host|save)\./.test(file)));
  settings.sort((a, b) => rankOf(a) - rankOf(b));
  const list = stack();
  const search = el('input', { type: 'search', value: wanted });
  const filter = () => {
    const words = search.value.toLowerCase().split(' ');
    const found = settings.filter(({ key, help }) => words.every((word) => `${key} ${help}`.toLowerCase().includes(word)));
    setChildren(list, [found.length > 0 ? settingRows(found, () => showSettings(search.value)) : hint('No setting has those words.')]);
  };
  search.oninput = filter;
  filter();
  sheet.show({ title: 'Settings', body: [field('Search', search), list] });
}
