// The craft panel: the recipes of the station that was opened, if any, then the known recipes, and then those that are
// yet to be discovered.

import { button, el } from '../dom.js';
import { busyDuring } from '../press.js';
import { canAfford, inReach, itemOf } from '../world.js';
import { costLine, icon, itemStats, row, scrollArea } from './parts.js';

/** @import {LocalPlayer} from '../player.js' */
/** @import {Page} from './parts.js' */

/** A second button makes a recipe so many times, when the bag has enough. */
const BATCH = 10;

/** @param {LocalPlayer} player @param {string} [stationId] @returns {() => Page} */
export const craftPanel = (player, stationId = '') => () => {
  const { game } = player;
  const { tables, content } = game;
  const openedStation = content.renamed[stationId] ?? stationId;
  const nearbyStations = new Set(Object.values(tables.structures)
    .filter((structure) => inReach(game, structure, player.movement.position))
    .map(({ structureId }) => content.renamed[structureId] ?? structureId));

  /** @param {string} recipeId */
  function recipeRow(recipeId) {
    const { item: itemId, cost, count, station } = content.recipes[recipeId];
    const item = itemOf(game, itemId);
    if (!tables.knownRecipes[recipeId]) {
      const unlockedBy = Object.values(content.lands).find((land) => land.unlocks.includes(recipeId));
      const locked = row(icon(item.look), item.name, [unlockedBy ? `Set foot on ${unlockedBy.name} to learn this` : item.description]);
      locked.className = 'row locked';
      return locked;
    }
    const stationWarning = station && !nearbyStations.has(station)
      && el('span', { className: 'missing' }, `Needs a nearby ${content.structures[station].name.toLowerCase()}`);
    const makeButton = button('Make', busyDuring(() => player.send('craft', { recipeId })), {
      name: recipeId,
      ariaLabel: `Make ${item.name}`,
      className: item.gear ? 'primary' : 'primary repeatable',
      ariaDisabled: String(Boolean(stationWarning) || !canAfford(game, cost)),
    });
    const batchCost = Object.fromEntries(Object.entries(cost).map(([id, n]) => [id, n * BATCH]));
    const batchButton = !item.gear && !stationWarning && canAfford(game, batchCost)
      && button(`×${BATCH}`, busyDuring(() => player.send('craft', { recipeId, count: BATCH })), {
        name: `${recipeId} batch`,
        ariaLabel: `Make ${item.name} ${BATCH} times`,
        className: 'repeatable',
      });
    const title = el('span', { className: 'heading' },
      el('span', { className: 'truncate' }, count > 1 ? `${count} × ${item.name}` : item.name),
      game.count(itemId) > 0 && el('span', { className: 'owned' }, `${game.count(itemId)} in bag`));
    return row(icon(item.look), title, [costLine(game, cost), stationWarning || itemStats(item), item.description], batchButton, makeButton);
  }

  /** @param {string} a @param {string} b */
  const byTier = (a, b) => content.recipes[a].tier - content.recipes[b].tier;
  /** @param {string} id */
  const isTool = (id) => Number(Boolean(content.items[content.recipes[id].item].gear?.tool));
  /** @param {string} id */
  const isKnown = (id) => Number(Boolean(tables.knownRecipes[id]));
  const ids = Object.keys(content.recipes)
    .sort((a, b) => isKnown(b) - isKnown(a) || byTier(a, b) || isTool(b) - isTool(a));
  const madeHere = ids.filter((id) => content.recipes[id].station === openedStation);
  const others = ids.filter((id) => !madeHere.includes(id));
  const unknown = others.filter((id) => !isKnown(id));
  return {
    title: content.structures[openedStation]?.name ?? 'Craft',
    state: [tables.carries[game.you].stacks, ids.filter(isKnown), [...nearbyStations]],
    render: () => [scrollArea('Recipes',
      ...madeHere.map(recipeRow),
      madeHere.length > 0 && el('h3', {}, 'Other recipes'),
      ...others.filter(isKnown).map(recipeRow),
      unknown.length > 0 && el('h3', {}, 'Yet to be discovered'),
      ...unknown.map(recipeRow))],
  };
};
