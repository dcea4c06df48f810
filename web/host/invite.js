// The screens that make, show and revoke an invite or a return link.

import { button, el } from '../app/dom.js';
import { get, post } from './api.js';
import { perform } from './command.js';
import { sharePanel } from './share.js';
import * as sheet from './sheet.js';
import { DAY, duration, HOUR, nowT } from './time.js';
import { field, hint, limitOf, paragraph, select } from './widgets.js';
import { nameOf } from './words.js';

/** @import {Invite, Player} from './types.js' */

const CLOSED_STATES = { revoked: 'Revoked', replaced: 'Replaced', spent: 'Used up', expired: 'Expired' };

/** The number is the one by which the activity log knows the invite. @param {Invite} invite */
export function titleOf(invite) {
  if (invite.player) return `Return link ${invite.id} for ${nameOf({ key: invite.player, name: invite.name ?? '' })}`;
  return `${invite.standing ? 'Standing invite' : 'Invite'} ${invite.id}`;
}

/** @param {Invite} invite */
export function termsOf({ state, used, uses, expiresT, coHost }) {
  const expiry = expiresT ? `expires in ${duration(expiresT - nowT())}` : 'never expires';
  const use = uses ? `${used} of ${uses} used` : `${used} joined`;
  const parts = state === 'open' ? [use, expiry] : [CLOSED_STATES[state], use];
  return [...parts, `by ${coHost ?? 'the host'}`].join(' · ');
}

const expiryChoice = () => select([[`${HOUR}`, '1 hour'], [`${DAY}`, '1 day'], [`${7 * DAY}`, '7 days'], ['', 'No limit']], `${DAY}`);

/** @param {object} terms */
async function create(terms) {
  const invite = await perform('Making the link', post('invites', terms));
  if (invite) showInvite(invite);
}

export function askForInvite() {
  const uses = select([['1', '1 friend'], ['5', 'Up to 5 friends'], ['20', 'Up to 20 friends'], ['', 'Any number']], '1');
  const expiry = expiryChoice();
  sheet.show({
    title: 'Invite a friend',
    body: [field('Lets in', uses), field('Works for', expiry)],
    action: { label: 'Make invite', run: () => create({ uses: limitOf(uses), expiresInSecs: limitOf(expiry) }) },
  });
}

/** @param {Player} player */
export function askForReturnLink(player) {
  const name = nameOf(player);
  const expiry = expiryChoice();
  const replace = el('input', { type: 'checkbox' });
  const make = () => create({ player: player.key, expiresInSecs: limitOf(expiry), replace: replace.checked });
  const askToReplace = () => sheet.show({
    title: `Shut out the devices of ${name}?`,
    body: [paragraph('They are sent out of the game, and their present devices stop working. The new link is their way back in.')],
    back: sheet.bookmark(),
    action: { label: 'Shut them out', style: 'danger', run: make },
  });
  sheet.show({
    title: `Return link for ${name}`,
    body: [
      paragraph(`The link works once. Whoever opens it plays as ${name}, so give it to nobody else.`),
      field('Works for', expiry),
      el('label', { className: 'check' }, replace, 'Shut out their other devices, if one was lost or stolen'),
    ],
    back: sheet.bookmark(),
    action: { label: 'Make link', run: () => (replace.checked ? askToReplace() : make()) },
  });
}

/** @param {Invite} invite */
export function showInvite(invite) {
  const read = async () => (await get('invites')).find(({ id }) => id === invite.id) ?? invite;
  sheet.follow(invite, read, inviteScreen);
}

/** @param {Invite} invite @returns {sheet.Screen} */
function inviteScreen(invite) {
  const isOpen = invite.state === 'open';
  const noLink = isOpen ? 'This link works, but cannot be shown here. You can make another.' : 'This link no longer works.';
  return {
    title: titleOf(invite),
    body: [hint(termsOf(invite)), isOpen && invite.link ? sharePanel(invite.link) : paragraph(noLink)],
    closeLabel: 'Done',
    action: isOpen ? { label: 'Revoke…', style: 'plain', run: () => askToRevoke(invite, sheet.bookmark()) } : undefined,
  };
}

/** @param {Invite} invite @param {(() => void) | undefined} back */
export function askToRevoke(invite, back) {
  const run = async () => {
    if (!await perform('Revoking the link', post('invites/revoke', { code: `${invite.id}` }))) return;
    sheet.show({
      title: 'The link is revoked',
      body: [
        paragraph('Nobody can join with it now.'),
        invite.player ? hint('You can make a new return link under Players.') : button('Make a new invite…', askForInvite),
      ],
    });
  };
  sheet.show({
    title: 'Revoke this link?',
    body: [
      hint(`${titleOf(invite)} · ${termsOf(invite)}`),
      paragraph('The link stops working for good, but you can make a new one. Players who have joined with it stay.'),
    ],
    back,
    action: { label: 'Revoke', style: 'danger', run },
  });
}
