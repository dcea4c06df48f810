// The Commands tab: what the packs' scripts have added for the operator. Without any, the tab is hidden.

import { el, renderIfChanged } from '../../app/dom.js';
import { post } from '../api.js';
import { perform } from '../command.js';
import { setTabHidden } from '../navigation.js';
import * as sheet from '../sheet.js';
import { field, headingBar, hint, paragraph, row, rowList, stack } from '../widgets.js';

/** @import {ScriptCommand} from '../types.js' */

const list = stack();

/** @param {ScriptCommand[]} commands */
export function updateCommands(commands) {
  setTabHidden(commandsTab.label, commands.length === 0);
  renderIfChanged(list, commands, () => [rowList(commands.map((each) => row(each.name, each.help, () => askToRun(each))))]);
}

/** @param {ScriptCommand} command */
function askToRun({ name, help, pack }) {
  const text = el('input', { maxLength: 500, autocomplete: 'off', autocapitalize: 'off', enterKeyHint: 'go' });
  const run = async () => {
    const result = await perform(`Running ${name}`, post('run', { name, text: text.value }));
    if (!result) return;
    const lines = result.output.map((line) => el('p', { className: 'output' }, line));
    sheet.show({ title: `Ran ${name}`, body: lines.length > 0 ? lines : [hint('It printed nothing.')], closeLabel: 'Done' });
  };
  sheet.show({
    title: `Run ${name}`,
    body: [help && paragraph(help), field('Text, if the command needs any', text), hint(`From the pack ${pack}.`)],
    action: { label: 'Run', run },
  });
}

/** @type {import('../navigation.js').Tab} */
export const commandsTab = {
  label: 'Commands',
  icon: 'M5 7l5 5-5 5M13 17h6',
  content: [headingBar('Commands of packs'), list],
  refresh() {}, // the page's poll keeps the list up to date
};
