import { button, el } from '../dom.js';
import { canAfford } from '../world.js';
import { costLine, icon, row } from './parts.js';

/** @import {Driftlands} from '../../sdk/driftlands.js' */
/** @import {Page} from './parts.js' */

/** @param {Driftlands} game @param {(structureId?: string) => void} start Without a structure, to demolish. @returns {() => Page} */
export const buildPanel = (game, start) => () => {
  /** What is made of raw materials comes first. @param {Record<string, number>} cost */
  const effort = (cost) => Object.entries(cost).reduce((sum, [id, count]) => sum + count + 100 * (game.content.recipes[id]?.tier ?? 0), 0);
  return {
    title: 'Build at home',
    state: game.tables.carries[game.you].stacks,
    build: () => [
      el('div', { className: 'choices' }, button('Demolish something', () => start())),
      ...Object.entries(game.content.structures).sort(([, a], [, b]) => effort(a.cost) - effort(b.cost)).map(([id, kind]) => {
        const makes = Object.values(game.content.recipes).filter((recipe) => recipe.station === id).map((recipe) => game.content.items[recipe.item].name.toLowerCase());
        const purpose = kind.stacks ? `Holds ${kind.stacks} stacks` : makes.length > 0 && `For ${makes.join(', ')}`;
        const choose = button('Build', () => start(id), { name: id, ariaLabel: `Build ${kind.name}`, className: 'primary', disabled: !canAfford(game, kind.cost) });
        return row(icon(kind.look, kind), kind.name, [costLine(game, kind.cost), purpose], choose);
      }),
    ],
  };
};
