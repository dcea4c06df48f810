// The sentence at the top, on whether the world is saved and backed up, and the details behind it.
// Its card has room for the longest sentence, so that a change moves nothing below it.

import { button, byId, el, setText } from '../app/dom.js';
import { get } from './api.js';
import { forgetKey, isOwner } from './key.js';
import * as sheet from './sheet.js';
import { ago } from './time.js';
import { bullets, hint, paragraph } from './widgets.js';
import { countOf, forPage, sentence } from './words.js';

/** @import {Finding, Status} from './types.js' */
/** @typedef {[level: 'good' | 'fair' | 'bad', sentence: string, note: string]} Summary */

/** @type {Status | undefined} */
let latest;

/** @param {Status} status @param {string} name Of one of the server's health checks. */
function fails({ problems, notices }, name) {
  return [...problems, ...notices].some(({ check }) => check === name);
}

/** @param {string} forCoHost */
const advise = (forCoHost) => (isOwner ? 'Open this to see what to do' : forCoHost);

/** @param {Status} status @returns {Summary} */
function summarize(status) {
  const { backup } = status;
  if (fails(status, 'saving')) return ['bad', 'The world is not being saved.', advise('Tell the host now')];
  if (fails(status, 'backupsOff')) return ['fair', 'The world is saved, but backups are off.', isOwner ? 'Turn them on under Server' : 'The host can turn them on'];
  if (fails(status, 'backup')) return ['bad', 'The world is saved, but backups are failing.', advise('Tell the host')];
  if (fails(status, 'backupDiverged')) return ['bad', 'The world is saved, but its backups disagree.', advise('Tell the host')];
  if (!backup.lastSentT) return ['fair', 'The world is saved, but not backed up yet.', 'The first backup is coming'];
  return ['good', 'The world is saved and backed up.', `Last backup ${ago(backup.lastSentT)}`];
}

/** @param {Summary} summary */
function render([level, text, note]) {
  byId('health').className = `card ${level}`;
  setText(byId('health-sentence'), text);
  setText(byId('health-note'), note);
}

/** @param {Status} status */
export function showHealth(status) {
  latest = status;
  setText(byId('world-name'), status.worldName || 'Driftlands');
  const [level, text, note] = summarize(status);
  const hasOtherProblems = level !== 'bad' && status.problems.length > 0;
  const problems = `${countOf(status.problems.length, 'problem')} for ${isOwner ? 'you' : 'the host'}`;
  render(hasOtherProblems ? ['fair', text, problems] : [level, text, note]);
}

export function showNoAnswer() {
  render(['bad', 'The server does not answer. Trying again…', isOwner ? 'If this lasts, start it again' : 'If this lasts, tell the host']);
}

/** @param {Status} status */
function detailsOf(status) {
  const { backup } = status;
  const facts = [
    ['Last saved', status.lastSavedT ? ago(status.lastSavedT) : 'not since the start'],
    ['Last backup', fails(status, 'backupsOff') ? 'backups are off' : backup.lastSentT ? ago(backup.lastSentT) : 'none yet'],
    ['Online', `${status.playersOnline} of at most ${status.maxPlayers}`],
    ['Started', ago(status.startedT)],
    ['Version', status.version],
  ];
  /** @param {Finding} finding */
  const describe = ({ text, advice }) => (isOwner && advice ? forPage(`${sentence(text)} ${sentence(advice)}`) : sentence(text));
  return { facts, problems: status.problems.map(describe), notices: status.notices.map(describe) };
}

function askToSignOut() {
  sheet.show({
    title: 'Sign out?',
    body: [paragraph('This browser forgets your key. To come back you need your link, or a new one from the host.')],
    back: sheet.bookmark(),
    action: { label: 'Sign out', style: 'danger', run: forgetKey },
  });
}

/** @param {ReturnType<typeof detailsOf>} details */
const detailsScreen = ({ facts, problems, notices }) => ({
  title: 'The server',
  body: [
    el('dl', {}, ...facts.flatMap(([term, value]) => [el('dt', {}, term), el('dd', {}, value)])),
    bullets('Problems', problems, 'warning'),
    bullets('Notices', notices),
    !isOwner && problems.length + notices.length > 0 && hint('Ask the host to run ', el('code', {}, 'driftlandsd status --check'), '.'),
    !isOwner && button('Sign out on this device…', askToSignOut),
  ],
});

byId('health-details').onclick = () => latest && sheet.follow(detailsOf(latest), () => get('status').then(detailsOf), detailsScreen);
