// What the page says when the server has confirmed a command.

import { itemOf, structureName } from './world.js';

/** @import {Commands, Driftlands, Stack} from '../sdk/driftlands.js' */

/**
 * Text such as "5 wood" or, for gear, "stone axe".
 * @param {Driftlands} game
 * @param {Stack} stack
 */
export function describeItems(game, { itemId, count }) {
  const { name, gear } = itemOf(game, itemId);
  return gear ? name.toLowerCase() : `${count} ${name.toLowerCase()}`;
}

/** @param {Driftlands} game @param {string} instanceTag */
const gearName = (game, instanceTag) =>
  itemOf(game, game.tables.instanceMetadata[instanceTag]?.itemId ?? 'mystery_gear').name.toLowerCase();

/** @type {{[C in keyof Commands]?: (game: Driftlands, fields: Commands[C]) => string}} */
const RESULTS = {
  craft(game, { recipeId, count: times = 1 }) {
    const { item: itemId, count } = game.content.recipes[recipeId];
    return `Made ${describeItems(game, { itemId, count: count * times })}.`;
  },
  repair: (game, { instanceTag }) => `Repaired ${gearName(game, instanceTag)}.`,
  equip: (game, { instanceTag }) => `Equipped ${gearName(game, instanceTag)}.`,
  unequip: (game, { instanceTag }) => `Put ${gearName(game, instanceTag)} in your bag.`,
  use: (game, { itemId }) => `Used ${describeItems(game, { itemId, count: 1 })}.`,
  discard: (game, stack) => `Destroyed ${describeItems(game, stack)}.`,
  place: (game, { structureId }) => `Built ${game.content.structures[structureId].name.toLowerCase()}.`,
  demolish(game, { instanceId }) {
    const structure = game.tables.structures[instanceId];
    if (!structure) return '';
    const refund = Object.entries(game.content.structures[structure.structureId]?.cost ?? {})
      .map(([itemId, count]) => describeItems(game, { itemId, count }))
      .join(', ');
    return `Demolished ${structureName(game, structure).toLowerCase()}.${refund && ` You got back ${refund}.`}`;
  },
};

/**
 * Only a script knows what its command gives, so the page compares the bag. Call the result once the server has answered.
 * @param {Driftlands} game
 */
export function watchGains(game) {
  const itemIds = () => game.tables.carries[game.you].stacks.map(({ itemId }) => itemId);
  const before = new Map(itemIds().map((itemId) => [itemId, game.count(itemId)]));
  return () => {
    const gains = [...new Set(itemIds())]
      .map((itemId) => ({ itemId, count: game.count(itemId) - (before.get(itemId) ?? 0) }))
      .filter(({ count }) => count > 0);
    return gains.length > 0 ? `Got ${gains.map((stack) => describeItems(game, stack)).join(', ')}.` : '';
  };
}

/**
 * Call this before sending the command, which may remove what it names.
 * @template {keyof Commands} C
 * @param {Driftlands} game
 * @param {C} type
 * @param {Commands[C]} fields
 */
export const describeResult = (game, type, fields) => RESULTS[type]?.(game, fields) ?? '';
