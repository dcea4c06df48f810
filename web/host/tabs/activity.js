// The Activity tab: who did what, on a map of home and as a list.

import { button, el, setChildren } from '../../app/dom.js';
import { get } from '../api.js';
import { colorOf, LEGEND, marksOf, runsOf, tally, textOf, tileOf } from '../entries.js';
import { HomeMap, legend } from '../map.js';
import { openTab } from '../navigation.js';
import { showPlayer } from '../player.js';
import * as sheet from '../sheet.js';
import { wayBack } from '../snapshot.js';
import { clockTime, HOUR, nowT, SPANS } from '../time.js';
import { previewUndo } from '../undo.js';
import { field, hint, loader, options, pagedList, paragraph, refreshButton, row, rowList, select, stack } from '../widgets.js';
import { nameOf } from '../words.js';

/** @import {Run} from '../entries.js' */
/** @import {Player, Tile} from '../types.js' */

const MAX_ENTRIES = 5000;
const PLAYERS_AT_FIRST = 5;

/** @type {Tile | undefined} */
let place;
const who = select([['', 'Everyone']], '');
const span = select(SPANS, `${HOUR}`);
const chat = el('input', { type: 'checkbox' });
const map = new HomeMap('Map of home, with a mark for each change in the list', setPlace);
const placeText = el('p', { className: 'hint', role: 'status' });
const clearPlace = button('Everywhere', () => setPlace(undefined));
const results = stack();
const refresh = loader(results, read, render);
who.onchange = span.onchange = chat.onchange = refresh;
showPlace();

function showPlace() {
  map.showPlace(place);
  placeText.textContent = place ? `Near ${place.x}, ${place.y}` : 'Tap the map to see who did what there.';
  clearPlace.hidden = !place;
}

/** @param {Tile | undefined} tile */
function setPlace(tile) {
  place = tile;
  showPlace();
  refresh();
}

/** @param {Player[]} players @param {string} key */
function setPlayerChoices(players, key) {
  setChildren(who, options([['', 'Everyone']]).concat(players.map((p) => el('option', { value: p.key }, nameOf(p)))));
  who.value = key;
}

/** @param {Player} player */
export function showActivityOf(player) {
  sheet.close();
  setPlayerChoices([player], player.key);
  place = undefined;
  showPlace();
  openTab(activityTab.label);
}

async function read() {
  const filter = { player: who.value || undefined, sinceT: nowT() - Number(span.value), limit: MAX_ENTRIES };
  // The changes are read without the chat, which could crowd them out.
  const [players, snapshots, picture, all, near, withChat] = await Promise.all([
    get('players'),
    get('snapshots').catch(() => []), // only for their names
    get('activity/map'),
    get('activity', { ...filter, chat: false }),
    place && get('activity', { ...filter, ...place, chat: false }),
    chat.checked ? get('activity', { ...filter, ...place }) : undefined,
  ]);
  const changes = near ?? all;
  return { players, snapshots, picture, all, changes, listed: withChat ?? changes };
}

/** @param {Awaited<ReturnType<typeof read>>} result */
function render({ players, snapshots, picture, all, changes, listed }) {
  setPlayerChoices(players, who.value);
  map.show(picture, marksOf(all));
  if (listed.length === 0) return [hint(`Nothing happened${place ? ' there' : ''} in that time. Try a longer time.`)];
  const byKey = new Map(players.map((player) => [player.key, player]));
  const totals = tally(changes).flatMap((total) => {
    const player = byKey.get(total.key);
    return player ? { ...total, player } : [];
  });
  /** @param {typeof totals[number]} total */
  const totalRow = ({ player, text, color }) =>
    row(nameOf(player), text, () => showPlayer(player, showActivityOf, span.value), color);
  /** @param {Run} run */
  const runRow = (run) => {
    const text = textOf(run.last, snapshots);
    return row(text, detailOf(run), () => showRun(text, run, byKey.get(run.last.player ?? '')), colorOf(run.last));
  };
  return [
    listed.length === MAX_ENTRIES && hint(`Only the newest ${MAX_ENTRIES} entries count here. Choose a player or a place.`),
    totals.length > 0 && el('h2', {}, 'Who changed things'),
    totals.length > 0 && pagedList(totals, totalRow, PLAYERS_AT_FIRST),
    el('h2', {}, 'What happened'),
    pagedList(runsOf(listed), runRow),
  ];
}

/** @param {Run} run */
function detailOf({ last, count }) {
  const tile = tileOf(last);
  const where = count > 1 ? `${count} times` : tile && `at ${tile.x}, ${tile.y}`;
  return [clockTime(last.t), where, last.undone && 'undone'].filter(Boolean).join(' · ');
}

/** @param {string} text @param {Run} run @param {Player | undefined} player */
function showRun(text, run, player) {
  const { first, last } = run;
  const tile = tileOf(last);
  const lookNearby = () => {
    sheet.close();
    who.value = '';
    setPlace(tile);
  };
  sheet.show({
    title: 'What happened',
    body: [
      paragraph(text),
      hint(detailOf(run)),
      rowList([
        !!tile && row('Look near this place', 'What everyone did there', lookNearby),
        !!player && !!colorOf(last)
          && row('Undo from here on…', 'This, and all that they did after it', () => previewUndo(player, first.t)),
        !!player && row(nameOf(player), 'Mute, ban, undo and more', () => showPlayer(player, showActivityOf, span.value)),
      ]),
    ],
    action: wayBack(last.undoSnapshotId),
  });
}

/** @type {import('../navigation.js').Tab} */
export const activityTab = {
  label: 'Activity',
  icon: 'M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14',
  content: [
    el('div', { className: 'filters' }, field('Player', who), field('Time', span)),
    el('div', { className: 'split' },
      stack(map.element, legend(LEGEND)),
      stack(el('div', { className: 'bar' }, placeText, clearPlace, refreshButton(refresh)),
        el('label', { className: 'check' }, chat, 'Show chat'), results)),
  ],
  refresh,
};
