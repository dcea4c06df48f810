// Read-only queries on the game's tables and content, which several modules share.

import { distance } from '../sdk/driftlands.js';

/** @import {Amounts, Driftlands, Item, Look, Point, Structure} from '../sdk/driftlands.js' */
/**
 * Something that the player can act on. A `friend` is a downed player, and a `node` is a tree, a rock or the like.
 * @typedef {Point & {verb: string, name: string} & (
 *   | {kind: 'enemy', id: string}
 *   | {kind: 'friend', id: string}
 *   | {kind: 'structure', id: string}
 *   | {kind: 'node', id: string, docking: string}
 * )} Target
 */

/** Where players wash ashore at home. */
export const SPAWN_POINT = { x: 50, y: 50 };
/**
 * A relic is a structure of a kind that the content no longer has.
 * @type {Look}
 */
export const RELIC_LOOK = { shape: 'relic', color: '#9a94a8' };
const PLAYER_COLORS = ['#f2555a', '#3d8bff', '#ffb627', '#b06bf2', '#ff7ab8', '#12c4c0', '#ff8440', '#f5f5f5'];

/** @param {Driftlands} game @param {string} key */
export const playerColor = (game, key) =>
  PLAYER_COLORS[((game.tables.sessionActors[key]?.actorId ?? 1) - 1) % PLAYER_COLORS.length];

/** @param {Driftlands} game */
export const ownActor = (game) => game.tables.sessionActors[game.you];

/** @param {Driftlands} game @param {string} key */
export const playerName = (game, key) => game.tables.players[key]?.name ?? 'Someone';

/**
 * An item's definition, or a placeholder if the content no longer has the item.
 * @param {Driftlands} game
 * @param {string} id
 * @returns {Item}
 */
export const itemOf = (game, id) =>
  game.content.items[id]
  ?? { name: id.replaceAll('_', ' '), look: { shape: 'mystery', color: RELIC_LOOK.color }, maxStack: 99 };

/** @param {Driftlands} game @param {Amounts} cost */
export const canAfford = (game, cost) => Object.entries(cost).every(([id, count]) => game.count(id) >= count);

/**
 * The point of a footprint that is nearest to `from`.
 * @param {{x: number, y: number, w: number, h: number}} footprint In tiles.
 * @param {Point} from
 */
export const nearestPoint = ({ x, y, w, h }, from) => ({
  x: Math.min(Math.max(from.x, x * 100), (x + w) * 100 - 1),
  y: Math.min(Math.max(from.y, y * 100), (y + h) * 100 - 1),
});

/**
 * Whether a player at `from` is near enough to build on a footprint, or to use the structure there.
 * @param {Driftlands} game
 * @param {Parameters<typeof nearestPoint>[0]} footprint
 * @param {Point} from
 */
export const inReach = (game, footprint, from) =>
  distance(from, nearestPoint(footprint, from)) <= game.content.rules.farReach;

/** @param {Driftlands} game @param {Structure} structure */
export const structureName = (game, { structureId }) =>
  game.content.structures[structureId]?.name ?? `Relic (${structureId.replaceAll('_', ' ')})`;

/**
 * Formats a time as `4:05`, or from an hour up as `1 h 20 min`.
 * @param {number} seconds
 */
export function formatCountdown(seconds) {
  const secs = Math.max(Math.ceil(seconds), 0);
  if (secs >= 3600) return `${Math.floor(secs / 3600)} h ${Math.floor(secs / 60) % 60} min`;
  return `${Math.floor(secs / 60)}:${String(secs % 60).padStart(2, '0')}`;
}

/**
 * Every target in the world, the most urgent kind first: downed players, enemies, nodes, structures.
 * @param {Driftlands} game
 * @param {Point} from A structure's position is given as its nearest point to this.
 * @param {number} drain
 * @returns {Generator<Target>}
 */
export function* targets(game, from, drain) {
  const { tables, content } = game;
  for (const [id, actor] of Object.entries(tables.sessionActors)) {
    if (actor.state !== 'downed' || id === game.you) continue;
    const { x, y } = game.position(actor.actorId) ?? tables.players[id];
    yield { kind: 'friend', id, verb: 'Help up', name: playerName(game, id), x, y };
  }
  for (const [id, enemy] of Object.entries(tables.enemies)) {
    const position = game.position(id, drain);
    if (position) yield { kind: 'enemy', id, verb: 'Fight', name: content.enemies[enemy.enemyType].name, ...position };
  }
  for (const { docking, nodes } of Object.values(tables.lands)) {
    for (const [id, { nodeType, x, y }] of Object.entries(nodes)) {
      const node = content.nodes[nodeType];
      const verb = { axe: 'Chop', pick: 'Mine' }[node.tool ?? ''] ?? 'Gather';
      const hits = tables.harvestDiffs[`${docking}:${id}`]?.hits ?? 0;
      if (hits < node.hits) yield { kind: 'node', id, docking, verb, name: node.name, x, y };
    }
  }
  for (const [id, structure] of Object.entries(tables.structures)) {
    const structureId = content.renamed[structure.structureId] ?? structure.structureId;
    const isStation = Object.values(content.recipes).some((recipe) => recipe.station === structureId);
    const verb = tables.sharedStorage[`s${id}`] ? 'Open' : isStation && 'Use';
    if (!verb) continue;
    yield { kind: 'structure', id, verb, name: structureName(game, structure), ...nearestPoint(structure, from) };
  }
}
