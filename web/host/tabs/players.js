// The Players tab. Its list is the only one that refreshes by itself, and it never moves a row then: a row changes
// in place, and a newcomer goes at the end. The list is sorted when the tab opens, and on request.

import { button, el, setText } from '../../app/dom.js';
import { get, post } from '../api.js';
import { perform } from '../command.js';
import { showPlayer, stateOf } from '../player.js';
import * as sheet from '../sheet.js';
import { field, headingBar, hint, paragraph, refreshButton, row, rowList } from '../widgets.js';
import { nameOf } from '../words.js';
import { showActivityOf } from './activity.js';

/** @import {Player} from '../types.js' */

/** A longer list gets a search field. */
const SHORT_LIST = 8;

/** @type {Map<string, {player: Player, item: HTMLElement}>} */
const rows = new Map();
const heading = el('span');
const list = rowList([]);
const nobody = hint('Nobody has joined yet. Make a link under Invites.');
const search = el('input', { type: 'search', ariaLabel: 'Find a player', placeholder: 'Find a player', hidden: true });
search.oninput = () => rows.forEach(filter);

/** @param {{player: Player, item: HTMLElement}} shown */
function filter({ player, item }) {
  item.hidden = !search.hidden && !nameOf(player).toLowerCase().includes(search.value.trim().toLowerCase());
}

/** @param {Player} player */
function addRow(player) {
  const shown = { player, item: el('li') };
  shown.item.append(row('', '', () => showPlayer(shown.player, showActivityOf), ''));
  filter(shown);
  rows.set(player.key, shown);
  list.append(shown.item);
  return shown;
}

/** @param {Player[]} players */
export function updatePlayers(players) {
  for (const shown of rows.values()) shown.player = { ...shown.player, online: false }; // in case the player is gone
  for (const player of players) (rows.get(player.key) ?? addRow(player)).player = player;
  for (const { player, item } of rows.values()) {
    const [dot, name, state] = ['.dot', 'bdi', 'small'].map((part) => /** @type {HTMLElement} */ (item.querySelector(part)));
    dot.className = `dot ${player.banned ? 'red' : player.online ? 'green' : ''}`;
    setText(name, nameOf(player));
    setText(state, stateOf(player) + (player.muted ? ' · muted' : ''));
  }
  setText(heading, `${players.filter((player) => player.online).length} online`);
  nobody.hidden = rows.size > 0;
}

function sortRows() {
  const order = ['Online', 'Banned', 'Offline'];
  const sorted = [...rows.values()].sort((a, b) => order.indexOf(stateOf(a.player)) - order.indexOf(stateOf(b.player))
    || a.player.name.localeCompare(b.player.name));
  search.hidden = rows.size <= SHORT_LIST;
  sorted.forEach(filter);
  list.replaceChildren(...sorted.map(({ item }) => item));
}

function refresh() {
  sortRows();
  get('players').then(updatePlayers, () => {}); // the poll reports a failure
}

function askWhatToSay() {
  const text = el('input', { required: true, maxLength: 500, autocomplete: 'off', enterKeyHint: 'send' });
  const run = async () => {
    const said = await perform('Sending', post('say', { text: text.value }));
    if (said) sheet.show({ title: 'Sent to everyone online', body: [paragraph(said.text)] });
  };
  sheet.show({
    title: 'Say something to everyone',
    body: [field('Message', text), hint('It appears in the chat, as a message from the host.')],
    action: { label: 'Send', run },
  });
  text.focus();
}

/** @type {import('../navigation.js').Tab} */
export const playersTab = {
  label: 'Players',
  icon: 'M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M2.5 20a6.5 6 0 0 1 13 0M16 4.3a3.5 3.5 0 0 1 0 6.4M18 14.7a6 6 0 0 1 3.5 5.3',
  content: [headingBar(heading, button('Say…', askWhatToSay), refreshButton(refresh)), search, nobody, list],
  refresh,
};
