// Questions about the tables that several parts of the page ask.

import { distance } from '../sdk/driftlands.js';

/** @import {Amounts, Driftlands, Item, Look, Point, Structure} from '../sdk/driftlands.js' */
/**
 * Something to act on.
 * @typedef {Point & {verb: string, name: string} & (
 *   {kind: 'enemy', id: string} | {kind: 'friend', id: string} | {kind: 'structure', id: string} | {kind: 'node', id: string, docking: string}
 * )} Target
 */

export const DEPOSIT = { x: 50, y: 50 };
/** @type {Look} */
export const RELIC = { shape: 'relic', color: '#9a94a8' };
const COATS = ['#f2555a', '#3d8bff', '#ffb627', '#b06bf2', '#ff7ab8', '#12c4c0', '#ff8440', '#f5f5f5'];

/** @param {Driftlands} game @param {string} key */
export const coatOf = (game, key) => COATS[((game.tables.sessionActors[key]?.actorId ?? 1) - 1) % COATS.length];

/** @param {Driftlands} game */
export const me = (game) => game.tables.sessionActors[game.you];

/** @param {Driftlands} game @param {string} key */
export const nameOf = (game, key) => game.tables.players[key]?.name ?? 'Someone';

/** An item, even one that the content no longer has. @param {Driftlands} game @param {string} id @returns {Item} */
export const itemOf = (game, id) => game.content.items[id] ?? { name: id.replaceAll('_', ' '), look: { shape: 'mystery', color: RELIC.color }, maxStack: 99 };

/** @param {Driftlands} game @param {Amounts} cost */
export const canAfford = (game, cost) => Object.entries(cost).every(([id, count]) => game.count(id) >= count);

/** The point of a footprint that is nearest. @param {{x: number, y: number, w: number, h: number}} s @param {Point} from */
export const edgeOf = (s, from) => ({
  x: Math.min(Math.max(from.x, s.x * 100), (s.x + s.w) * 100 - 1),
  y: Math.min(Math.max(from.y, s.y * 100), (s.y + s.h) * 100 - 1),
});

/** @param {Driftlands} game @param {Parameters<typeof edgeOf>[0]} footprint @param {Point} from */
export const inReach = (game, footprint, from) => distance(from, edgeOf(footprint, from)) <= game.content.rules.farReach;

/** @param {Driftlands} game @param {Structure} s */
export const structureName = (game, s) => game.content.structures[s.structureId]?.name ?? `Relic (${s.structureId.replaceAll('_', ' ')})`;

/** @param {number} seconds */
export function countdown(seconds) {
  const s = Math.max(Math.ceil(seconds), 0);
  return s >= 3600 ? `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min` : `${Math.floor(s / 60)}:${String(s % 60).padStart(2, '0')}`;
}

/** Everything that can be acted on, the most urgent kind first. @param {Driftlands} game @param {Point} from @param {number} drain @returns {Generator<Target>} */
export function* targets(game, from, drain) {
  const { tables, content } = game;
  for (const [id, actor] of Object.entries(tables.sessionActors)) {
    if (actor.state !== 'downed' || id === game.you) continue;
    const { x, y } = game.position(actor.actorId) ?? tables.players[id];
    yield { kind: 'friend', id, verb: 'Help up', name: nameOf(game, id), x, y };
  }
  for (const [id, enemy] of Object.entries(tables.enemies)) {
    const at = game.position(id, drain);
    if (at) yield { kind: 'enemy', id, verb: 'Fight', name: content.enemies[enemy.enemyType].name, ...at };
  }
  for (const { docking, nodes } of Object.values(tables.lands)) {
    for (const [id, { nodeType, x, y }] of Object.entries(nodes)) {
      const node = content.nodes[nodeType];
      const verb = { axe: 'Chop', pick: 'Mine' }[node.tool ?? ''] ?? 'Gather';
      if ((tables.harvestDiffs[`${docking}:${id}`]?.hits ?? 0) < node.hits) yield { kind: 'node', id, docking, verb, name: node.name, x, y };
    }
  }
  for (const [id, s] of Object.entries(tables.structures)) {
    const isStation = Object.values(content.recipes).some((recipe) => recipe.station === (content.renamed[s.structureId] ?? s.structureId));
    const verb = tables.sharedStorage[`s${id}`] ? 'Open' : isStation && 'Use';
    if (verb) yield { kind: 'structure', id, verb, name: structureName(game, s), ...edgeOf(s, from) };
  }
}
