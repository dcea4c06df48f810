// Read-only queries on the game's tables and content, which several modules share.

import { distance } from '../sdk/driftlands.js';

/** @import {Amounts, Driftlands, Item, Look, Point, Structure} from '../sdk/driftlands.js' */
/**
 * Names something in the world. A `friend` is a downed player, and a `node` is a tree, a rock or the like. Only a node
 * has a `docking`, because node ids repeat from land to land.
 * @typedef {{kind: 'enemy' | 'friend' | 'structure' | 'node', id: string, docking?: string}} Thing
 */
/** @typedef {Thing & Point & {verb: string, name: string}} Target A thing that the player can act on. */

/** Where players wash ashore at home. */
export const SPAWN_POINT = { x: 50, y: 50 };
/**
 * A relic is a structure of a kind that the content no longer has.
 * @type {Look}
 */
const RELIC_LOOK = { shape: 'relic', color: '#9a94a8' };
/** @type {Look} */
const CRATE_LOOK = { shape: 'crate', color: '#d9a862' };
const PLAYER_COLORS = [
  '#f2555a', '#3d8bff', '#ffb627', '#b06bf2', '#ff7ab8', '#12c4c0', '#ff8440', '#f5f5f5', '#3b4bc8', '#b5326e', '#d8e64a',
  '#5c6773',
];
/** @type {Map<string, string>} */ const colorsByPlayer = new Map();

/**
 * A color that follows from the player's key, so it is the same after a restart. A player whose color is taken gets
 * the next free one. No color changes while the page is open.
 * @param {Driftlands} game
 * @param {string} key
 */
export function playerColor({ tables: { players } }, key) {
  if (players[key] && !colorsByPlayer.has(key)) {
    for (const other of Object.keys(players).sort()) {
      if (!colorsByPlayer.has(other)) colorsByPlayer.set(other, freeColor(other));
    }
  }
  return colorsByPlayer.get(key) ?? PLAYER_COLORS[0];
}

/** @param {string} key */
function freeColor(key) {
  const first = parseInt(key.slice(-4), 16) % PLAYER_COLORS.length;
  const candidates = [...PLAYER_COLORS.slice(first), ...PLAYER_COLORS];
  const taken = [...colorsByPlayer.values()];
  return candidates.find((color) => !taken.includes(color)) ?? candidates[0];
}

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

/**
 * An undo leaves goods in a crate if they have no container to go back to. No content defines it.
 * @param {Structure} structure
 */
export const isCrate = ({ structureId }) => structureId === '_crate';

/** @param {Driftlands} game @param {Structure} structure */
export function structureName(game, structure) {
  const { structureId } = structure;
  if (isCrate(structure)) return 'Crate';
  return game.content.structures[structureId]?.name ?? `Relic (${structureId.replaceAll('_', ' ')})`;
}

/** @param {Driftlands} game @param {Structure} structure */
export const structureLook = (game, structure) =>
  (isCrate(structure) ? CRATE_LOOK : game.content.structures[structure.structureId]?.look ?? RELIC_LOOK);

/**
 * A tile can hold one floor and one other structure.
 * @param {Driftlands} game
 * @param {{structureId: string}} structure
 */
export function isFloor(game, { structureId }) {
  const kind = game.content.structures[structureId];
  return kind?.floor ?? (kind?.look.shape === 'floor' && !kind.solid && !kind.stacks);
}

/**
 * Whether a script handles the use of a structure.
 * @param {Driftlands} game
 * @param {Structure} structure
 */
export const isInteractive = ({ content }, { structureId }) =>
  content.interactive?.includes(content.renamed[structureId] ?? structureId) ?? false;

/** @param {Driftlands} game @param {Structure} structure */
export const verbOf = (game, { structureId }) => game.content.structures[structureId]?.verb ?? 'Use';

/**
 * The point where a pier meets its land.
 * @param {Driftlands} game
 * @param {number | string} socket The pier's index.
 * @returns {Point}
 */
export function pierEnd(game, socket) {
  const pier = game.content.home.piers[Number(socket)];
  return { x: pier.x * 100 + 50, y: pier.y * 100 + 50 };
}

/**
 * The direction from home to a pier.
 * @param {Driftlands} game
 * @param {number | string} socket
 */
export function compassOf(game, socket) {
  const { x, y } = pierEnd(game, socket);
  const index = Math.round(Math.atan2(y, x) / (Math.PI / 4));
  return {
    letters: ['E', 'SE', 'S', 'SW', 'W', 'NW', 'N', 'NE'].at(index),
    word: ['east', 'south-east', 'south', 'south-west', 'west', 'north-west', 'north', 'north-east'].at(index),
  };
}

/**
 * Text such as "Meadow (east)", because two lands of one kind can be docked at once.
 * @param {Driftlands} game
 * @param {{docking: string, templateId: string}} land
 */
export const landName = (game, { docking, templateId }) =>
  `${game.content.lands[templateId].name} (${compassOf(game, docking.split(':')[1]).word})`;

/**
 * Text such as "on Meadow (east)" or "at home".
 * @param {Driftlands} game
 * @param {string} key
 */
export function whereIs(game, key) {
  const land = Object.values(game.tables.lands).find(({ docking }) => docking === game.tables.sessionActors[key].onLand);
  return land ? `on ${landName(game, land)}` : 'at home';
}

/**
 * The other players who are down, whether they are connected or not.
 * @param {Driftlands} game
 * @returns {(Point & {id: string})[]}
 */
export const downedFriends = (game) => Object.entries(game.tables.sessionActors)
  .filter(([id, actor]) => actor.state === 'downed' && id !== game.you)
  .map(([id, actor]) => {
    const { x, y } = game.position(actor.actorId) ?? game.tables.players[id];
    return { id, x, y };
  });

/** @param {Thing} a @param {Thing} b */
export const isSameThing = (a, b) => a.kind === b.kind && a.id === b.id && a.docking === b.docking;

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
  for (const friend of downedFriends(game)) {
    yield { kind: 'friend', verb: 'Help up', name: playerName(game, friend.id), ...friend };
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
    const verb = tables.sharedStorage[`s${id}`] ? 'Open' : (isStation || isInteractive(game, structure)) && verbOf(game, structure);
    if (!verb) continue;
    yield { kind: 'structure', id, verb, name: structureName(game, structure), ...nearestPoint(structure, from) };
  }
}
