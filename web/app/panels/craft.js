import { button, el } from '../dom.js';
import { canAfford, inReach, itemOf } from '../world.js';
import { costLine, icon, row, virtues } from './parts.js';

/** @import {Hero} from '../hero.js' */
/** @import {Page} from './parts.js' */

/** @param {Hero} hero @returns {() => Page} */
export const craftPanel = (hero) => () => {
  const { tables, content } = hero.game;
  const stations = new Set(Object.values(tables.structures).filter((s) => inReach(hero.game, s, hero.walker.at)).map((s) => content.renamed[s.structureId] ?? s.structureId));

  /** @param {string} recipeId */
  function entry(recipeId) {
    const { item: itemId, cost, count, station } = content.recipes[recipeId];
    const item = itemOf(hero.game, itemId);
    if (!tables.knownRecipes[recipeId]) {
      const teacher = Object.values(content.lands).find((land) => land.unlocks.includes(recipeId));
      return Object.assign(row(icon(item.look), item.name, [teacher && `Set foot on ${teacher.name} to learn this`]), { className: 'row locked' });
    }
    const far = station && !stations.has(station) && el('span', { className: 'short' }, `Needs a nearby ${content.structures[station].name.toLowerCase()}`);
    const make = button('Make', () => hero.do('craft', { recipeId }), {
      name: recipeId, ariaLabel: `Make ${item.name}`, className: 'primary', disabled: Boolean(far) || !canAfford(hero.game, cost),
    });
    return row(icon(item.look), count > 1 ? `${count} × ${item.name}` : item.name, [costLine(hero.game, cost), far || virtues(item)], make);
  }

  const ids = Object.keys(content.recipes).sort((a, b) => content.recipes[a].tier - content.recipes[b].tier);
  /** @param {string} id */ const isTool = (id) => Number(Boolean(content.items[content.recipes[id].item].gear?.tool));
  const unknown = ids.filter((id) => !tables.knownRecipes[id]);
  return {
    title: 'Craft',
    state: [tables.carries[hero.game.you].stacks, unknown, [...stations]],
    build: () => [
      ...ids.filter((id) => tables.knownRecipes[id]).sort((a, b) => content.recipes[a].tier - content.recipes[b].tier || isTool(b) - isTool(a)).map(entry),
      unknown.length > 0 && el('h3', {}, 'Yet to be discovered'),
      ...unknown.map(entry),
    ],
  };
};
