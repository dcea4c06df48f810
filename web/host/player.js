// The screens about one player: what can be done, and kick, ban and unban.

import { button } from '../app/dom.js';
import { post } from './api.js';
import { askForReturnLink } from './invite.js';
import { sharePanel } from './share.js';
import * as sheet from './sheet.js';
import { askWhatToUndo } from './undo.js';
import { hint, paragraph, row, rowList } from './widgets.js';
import { nameOf } from './words.js';

/** @import {Player} from './types.js' */

/** @param {Player} player */
export const stateOf = (player) => (player.banned ? 'Banned' : player.online ? 'Online' : 'Offline');

/**
 * @param {Player} player
 * @param {(player: Player) => void} showActivity
 * @param {string} [span] The time to offer for an undo, as one of SPANS.
 */
export function showPlayer(player, showActivity, span) {
  sheet.show({
    title: nameOf(player),
    body: [
      hint(stateOf(player)),
      rowList([
        row('See activity', 'What they did, and where', () => showActivity(player)),
        row('Undo…', 'Reverse what they did', () => askWhatToUndo(player, span)),
        !player.banned && row('Return link…', 'For a new phone or browser', () => askForReturnLink(player)),
        player.online && row('Kick…', 'They can come straight back', () => askToKick(player)),
        player.banned
          ? row('Unban', 'Let them play again', () => unban(player))
          : row('Ban…', 'Keep them out', () => askToBan(player, span)),
      ]),
    ],
  });
}

/** @param {Player} player */
function askToKick(player) {
  const name = nameOf(player);
  const run = async () => {
    if (!await sheet.perform(`Kicking ${name}`, post('kick', { player: player.key }))) return;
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
  const run = async () => {
    const banned = await sheet.perform(`Banning ${name}`, post('ban', { player: player.key }));
    if (!banned) return;
    sheet.show({
      title: `${name} is banned`,
      body: [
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
      paragraph('They are sent out of the game, and cannot join until someone unbans them. Their character is kept.'),
      paragraph('The invite that they came by is closed, so that they cannot come back with it under another name.'),
    ],
    back: sheet.bookmark(),
    action: { label: 'Ban', style: 'danger', run },
  });
}

/** @param {Player} player */
async function unban(player) {
  const name = nameOf(player);
  if (!await sheet.perform(`Unbanning ${name}`, post('unban', { player: player.key }))) return;
  sheet.show({ title: `${name} is no longer banned`, body: [paragraph('They can join again, with the same character.')] });
}
