// The screens about one player: what can be done, and mute, kick and ban.

import { button, el } from '../app/dom.js';
import { get, post } from './api.js';
import { perform } from './command.js';
import { askForReturnLink } from './invite.js';
import { sharePanel } from './share.js';
import * as sheet from './sheet.js';
import { clockTime, DAY, HOUR, MINUTE } from './time.js';
import { askWhatToUndo } from './undo.js';
import { field, hint, limitOf, paragraph, row, rowList, select } from './widgets.js';
import { nameOf } from './words.js';

/** @import {Player} from './types.js' */

/** @type {[string, string][]} How long a mute or a ban lasts: its length in seconds, and its label. */
const LENGTHS = [
  [`${10 * MINUTE}`, '10 minutes'],
  [`${HOUR}`, '1 hour'],
  [`${DAY}`, '1 day'],
  [`${7 * DAY}`, '7 days'],
  ['', 'Until someone lifts it'],
];

/** @param {Player} player */
export const stateOf = (player) => (player.banned ? 'Banned' : player.online ? 'Online' : 'Offline');

/** @param {number | undefined} t */
const until = (t) => (t ? `until ${clockTime(t)}` : 'until someone lifts it');

/** The terms of a player's ban and mute, as the server has them. @param {Player} player */
const termsOf = (player) => [
  player.banned && paragraph(`Banned ${until(player.bannedUntilT)}.`),
  player.banned && player.banReason && paragraph('Reason: ', el('bdi', {}, player.banReason)),
  player.muted && paragraph(`Muted ${until(player.mutedUntilT)}.`),
];

/**
 * @param {Player} known
 * @param {(player: Player) => void} showActivity
 * @param {string} [span] The time to offer for an undo, as one of SPANS.
 */
export function showPlayer(known, showActivity, span) {
  const read = async () => (await get('players')).find(({ key }) => key === known.key) ?? known;
  sheet.follow(known, read, (player) => ({
    title: nameOf(player),
    body: [
      !player.banned && hint(stateOf(player)),
      ...termsOf(player),
      rowList([
        row('See activity', 'What they did, and where', () => showActivity(player)),
        row('Undo…', 'Reverse what they did', () => askWhatToUndo(player, span)),
        !player.banned && row('Return link…', 'For a new phone or browser', () => askForReturnLink(player)),
        player.muted
          ? row('Unmute', 'Let them chat again', () => unmute(player))
          : !player.banned && row('Mute…', 'They can play, but not chat', () => askToMute(player)),
        player.online && row('Kick…', 'They can come straight back', () => askToKick(player)),
        player.banned
          ? row('Unban', 'Let them play again', () => unban(player))
          : row('Ban…', 'Keep them out', () => askToBan(player, span)),
      ]),
    ],
  }));
}

/** @param {Player} player */
function askToMute(player) {
  const name = nameOf(player);
  const length = select(LENGTHS, `${10 * MINUTE}`);
  const run = async () => {
    const muted = await perform(`Muting ${name}`, post('mute', { player: player.key, forSecs: limitOf(length) }));
    if (muted) sheet.show({ title: `${name} is muted`, body: termsOf(muted) });
  };
  sheet.show({
    title: `Mute ${name}?`,
    body: [paragraph('They can play, but not chat. They are told for how long.'), field('How long', length)],
    back: sheet.bookmark(),
    action: { label: 'Mute', style: 'danger', run },
  });
}

/** @param {Player} player */
async function unmute(player) {
  const name = nameOf(player);
  if (!await perform(`Unmuting ${name}`, post('unmute', { player: player.key }))) return;
  sheet.show({ title: `${name} is no longer muted`, body: [paragraph('They can chat again.')] });
}

/** @param {Player} player */
function askToKick(player) {
  const name = nameOf(player);
  const run = async () => {
    if (!await perform(`Kicking ${name}`, post('kick', { player: player.key }))) return;
    sheet.show({ title: `${name} was kicked`, body: [paragraph('They can join again whenever they like.')] });
  };
  sheet.show({
    title: `Kick ${name}?`,
    body: [paragraph('They are sent out of the game now. They keep everything, and can join again at once.')],
    back: sheet.bookmark(),
    action: { label: 'Kick', style: 'danger', run },
  });
}

/** @param {Player} player @param {string} [span] */
function askToBan(player, span) {
  const name = nameOf(player);
  const length = select(LENGTHS, '');
  const reason = el('input', { maxLength: 200, autocomplete: 'off' });
  const run = async () => {
    const request = { player: player.key, forSecs: limitOf(length), reason: reason.value || undefined };
    const banned = await perform(`Banning ${name}`, post('ban', request));
    if (!banned) return;
    sheet.show({
      title: `${name} is banned`,
      body: [
        ...termsOf(banned),
        paragraph('What they built, broke or took is still as they left it.'),
        button('Undo what they did…', () => askWhatToUndo(banned, span), { className: 'primary' }),
        banned.closedInviteId !== undefined && paragraph('The invite that they came by is closed. '
          + 'Those who have played need no new link.'),
        banned.standingLink !== undefined && paragraph('New friends now join with this link.'),
        banned.standingLink !== undefined && sharePanel(banned.standingLink),
      ],
      closeLabel: 'Done',
      action: { label: 'Unban', style: 'plain', run: () => unban(banned) },
    });
  };
  sheet.show({
    title: `Ban ${name}?`,
    body: [
      paragraph('They are sent out of the game, and cannot join while the ban lasts. Their character is kept.'),
      paragraph('The invite that they came by is closed, so that they cannot come back with it under another name.'),
      field('How long', length),
      field('Reason, which they are told (optional)', reason),
    ],
    back: sheet.bookmark(),
    action: { label: 'Ban', style: 'danger', run },
  });
}

/** @param {Player} player */
async function unban(player) {
  const name = nameOf(player);
  if (!await perform(`Unbanning ${name}`, post('unban', { player: player.key }))) return;
  sheet.show({ title: `${name} is no longer banned`, body: [paragraph('They can join again, with the same character.')] });
}
