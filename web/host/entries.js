// Turns entries of the activity log into what a co-host can take in: marks, a tally for each player, and fewer lines.

import { clockTime } from './time.js';
import { countOf } from './words.js';

/** @import {Mark} from './map.js' */
/** @import {Entry, Snapshot, Tile} from './types.js' */

/** @type {Record<string, string>} What someone did, up to the words for the snapshot. */
const SNAPSHOT_DEEDS = {
  countdown: 'began a countdown to restore',
  restoreCancelled: 'called off the restore of',
  restoreFailed: 'could not restore',
  restored: 'restored',
};

/**
 * An entry in words. The server's own text knows a snapshot by its number and in UTC, so the page words those itself.
 * @param {Entry} entry
 * @param {Snapshot[]} [snapshots] For their names.
 */
export function textOf({ action, by, text, snapshotId, snapshotT }, snapshots = []) {
  if (action === 'snapshotCreated') return `${by} made a snapshot`;
  if (action === 'scripted' && by) return text.replace(`${by} ran a script`, `A script of ${by.replace('pack ', '')}`);
  if (!snapshotT || !SNAPSHOT_DEEDS[action]) return text;
  const name = snapshots.find(({ id }) => id === snapshotId)?.name;
  return `${by} ${SNAPSHOT_DEEDS[action]} ${name ? `“${name}”, from` : 'the snapshot from'} ${clockTime(snapshotT)}`;
}

/** @type {Record<string, {color: string, words: (count: number) => string}>} The kinds of change that a player makes. */
const KINDS = {
  demolished: { color: 'red', words: (count) => `demolished ${count}` },
  took: { color: 'yellow', words: (count) => `took ${countOf(count, 'item')}` },
  discarded: { color: 'yellow', words: (count) => `discarded ${countOf(count, 'item')}` },
  scripted: { color: 'yellow', words: (count) => `took from others by script ${countOf(count, 'time')}` },
  demolishedOwn: { color: 'blue', words: (count) => `took down ${count} of their own` },
  tookOwn: { color: 'blue', words: (count) => `took ${countOf(count, 'item')} from their own storage` },
  placed: { color: 'blue', words: (count) => `built ${count}` },
  stored: { color: 'blue', words: (count) => `stored ${countOf(count, 'item')}` },
  scriptedOwn: { color: 'blue', words: (count) => `ran ${countOf(count, 'script')}` },
};

/** @type {[color: string, label: string][]} From the most harmful to the least. */
export const LEGEND = [['red', 'Demolished'], ['yellow', 'Took, discarded'], ['blue', 'Own work']];

/** The kind of a player's change to the world that still stands, or '' for any other entry. @param {Entry} entry */
function kindOf({ action, player, builtBy, by, undone, moves }) {
  if (undone || by || !KINDS[action]) return '';
  const isOwn = moves?.every((move) => move.count > 0 || (move.player ?? move.builtBy) === player) ?? builtBy === player;
  return isOwn && KINDS[`${action}Own`] ? `${action}Own` : action;
}

/** @param {Entry} entry */
export const colorOf = (entry) => KINDS[kindOf(entry)]?.color ?? '';

/** @param {Entry} entry @returns {Tile | undefined} */
export function tileOf({ x, y }) {
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** The more harmful marks come later, so that they cover the others. @param {Entry[]} entries @returns {Mark[]} */
export const marksOf = (entries) => [...LEGEND].reverse().flatMap(([color]) => entries.flatMap((entry) => {
  const tile = tileOf(entry);
  return tile && colorOf(entry) === color ? { ...tile, w: entry.w, h: entry.h, color } : [];
}));

/**
 * Sums up each player's changes that still stand. Whoever did the most harm to other people's work comes first.
 * @param {Entry[]} entries
 */
export function tally(entries) {
  /** @type {Map<string, Record<string, number>>} */
  const totals = new Map();
  for (const entry of entries) {
    const kind = kindOf(entry);
    if (!entry.player || !kind) continue;
    const total = totals.get(entry.player) ?? Object.fromEntries(Object.keys(KINDS).map((each) => [each, 0]));
    total[kind] += entry.count ?? 1;
    totals.set(entry.player, total);
  }
  return [...totals]
    .sort(([, a], [, b]) => b.demolished - a.demolished || b.took - a.took || b.discarded - a.discarded)
    .map(([key, total]) => {
      const kinds = Object.keys(KINDS).filter((kind) => total[kind] > 0);
      return { key, color: KINDS[kinds[0]].color, text: kinds.map((kind) => KINDS[kind].words(total[kind])).join(' · ') };
    });
}

/** @typedef {{first: Entry, last: Entry, count: number}} Run Entries in a row that say the same. */

const MAX_RUN_GAP_SECS = 60;

/** @param {Entry[]} entries Oldest first. @returns {Run[]} Newest first. */
export function runsOf(entries) {
  /** @type {Run[]} */
  const runs = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    const isSame = run?.last.text === entry.text && run.last.player === entry.player
      && run.last.undone === entry.undone && kindOf(run.last) === kindOf(entry);
    if (isSame && entry.t - run.last.t <= MAX_RUN_GAP_SECS) {
      run.last = entry;
      run.count++;
    } else {
      runs.push({ first: entry, last: entry, count: 1 });
    }
  }
  return runs.reverse();
}
