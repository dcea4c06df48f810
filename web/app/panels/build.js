// The build panel: every kind of structure that players can build, with its cost and a button that starts build mode.

import { button, el } from '../dom.js';
import { canAfford, isFloor } from '../world.js';
import { costLine, icon, row, scrollArea } from './parts.js';

/** @import {Amounts, Content, Driftlands} from '../../sdk/driftlands.js' */
/** @import {Page} from './parts.js' */

/**
 * @param {Driftlands} game
 * @param {(structureId?: string) => void} startBuilding Called without a structure to start demolishing.
 * @returns {() => Page}
 */
export const buildPanel = (game, startBuilding) => () => {
  /**
   * The sort key. Crafted ingredients weigh far more, so structures of raw materials come first.
   * @param {Amounts} cost
   */
  const effort = (cost) =>
    Object.entries(cost).reduce((sum, [id, count]) => sum + count + 100 * (game.content.recipes[id]?.tier ?? 0), 0);

  /** @param {[string, Content['structures'][string]]} entry */
  function structureRow([id, kind]) {
    const products = Object.values(game.content.recipes)
      .filter((recipe) => recipe.station === id)
      .map((recipe) => game.content.items[recipe.item].name.toLowerCase());
    let purpose = products.length > 0 && `For ${products.join(', ')}`;
    if (kind.stacks) purpose = `Holds ${kind.stacks} stacks`;
    else if (isFloor(game, { structureId: id })) purpose = 'Walls and furniture can stand on it';
    const buildButton = button('Build', () => startBuilding(id), {
      name: id,
      ariaLabel: `Build ${kind.name}`,
      className: 'primary',
      disabled: !canAfford(game, kind.cost),
    });
    return row(icon(kind.look, kind), kind.name, [costLine(game, kind.cost), kind.description ?? purpose], buildButton);
  }

  return {
    title: 'Build at home',
    state: game.tables.carries[game.you].stacks,
    render: () => [scrollArea('Structures',
      el('div', { className: 'buttons' }, button('Demolish something', () => startBuilding())),
      ...Object.entries(game.content.structures)
        .filter(([, kind]) => !kind.hidden)
        .sort(([, a], [, b]) => effort(a.cost) - effort(b.cost))
        .map(structureRow))],
  };
};
