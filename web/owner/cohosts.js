// The co-hosts, who look after the world from a phone.

import { el } from '../app/dom.js';
import { get, post } from '../host/api.js';
import { perform } from '../host/command.js';
import { sharePanel } from '../host/share.js';
import * as sheet from '../host/sheet.js';
import { bullets, field, paragraph, row, rowList } from '../host/widgets.js';

/** @import {CoHost} from './types.js' */

/** Also gives a retired co-host a new key. @param {string} name */
export async function addCoHost(name) {
  const added = await perform('Making the link', post('cohosts', { name }));
  if (!added) return;
  sheet.show({
    title: `The link for ${added.name}`,
    body: [paragraph('Send it to them alone. It is shown only this once.'), sharePanel(added.link)],
    closeLabel: 'Done',
  });
}

/** @param {CoHost} coHost */
function askToRemove({ name }) {
  const run = async () => {
    const removed = await perform(`Removing ${name}`, post('cohosts/remove', { name }));
    if (!removed) return;
    sheet.show({
      title: `${name} is no longer a co-host`,
      body: [
        paragraph('Their link and their open invites no longer work.'),
        bullets('They made a return link for, and so may be able to play as', removed.relinked.map((player) => player.name), 'warning'),
      ],
      back: showCoHosts,
    });
  };
  sheet.show({
    title: `Remove ${name}?`,
    body: [paragraph('Their link stops working. If they have only lost it, remove them and add them again.')],
    back: showCoHosts,
    action: { label: 'Remove', style: 'danger', run },
  });
}

export async function showCoHosts() {
  const coHosts = await sheet.load('Co-hosts', get('cohosts'));
  if (!coHosts) return;
  const name = el('input', { required: true, maxLength: 32, autocomplete: 'off' });
  sheet.show({
    title: 'Co-hosts',
    body: [
      paragraph('A co-host can invite, mute and ban, and undo damage, from a phone. They cannot change settings or stop the server.'),
      rowList(coHosts.map((each) => row(each.name, each.readOnly ? 'Read-only · Remove…' : 'Remove…', () => askToRemove(each)))),
      field('Name of a new co-host', name),
    ],
    closeLabel: 'Close',
    action: { label: 'Add', run: () => addCoHost(name.value) },
  });
}
