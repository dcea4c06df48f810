import { button, el } from '../dom.js';
import { inReach, structureName } from '../world.js';
import { slots, wearOf } from './parts.js';

/** @import {Stack} from '../../sdk/driftlands.js' */
/** @import {Hero} from '../hero.js' */
/** @import {Page} from './parts.js' */

/** A container beside the bag. There is no page once it is gone or out of reach. @param {Hero} hero @param {string} instanceId @returns {() => Page | undefined} */
export function chestPanel(hero, instanceId) {
  const { game } = hero;
  const container = `s${instanceId}`;
  let singly = false;
  /** @param {'store' | 'take'} way @returns {(stack: Stack, event: MouseEvent) => void} */
  const move = (way) => (stack, event) => hero.do(way, { ...stack, container, count: singly || event.shiftKey ? 1 : stack.count });

  return () => {
    const [structure, held, carried] = [game.tables.structures[instanceId], game.tables.sharedStorage[container]?.stacks, game.tables.carries[game.you].stacks];
    if (!structure || !held || !inReach(game, structure, hero.walker.at)) return undefined;
    const size = game.content.structures[structure.structureId]?.stacks ?? 0;
    /** Only the rows in use and one more, so that both grids fit a phone. @param {Stack[]} stacks @param {number} limit */
    const shown = (stacks, limit) => Math.min((Math.floor(stacks.length / 6) + 1) * 6, limit);
    return {
      title: structureName(game, structure),
      state: [held, carried, singly, wearOf(game, [...held, ...carried].map((stack) => stack.instanceTag))],
      build: () => [
        el('h3', {}, `Stored, for everyone · ${held.length}/${size}`),
        slots(game, 'Stored', held, shown(held, size), move('take')),
        el('h3', {}, `Your bag · ${carried.length}/${game.content.rules.bagStacks}`),
        slots(game, 'Carried', carried, shown(carried, game.content.rules.bagStacks), move('store')),
        el('div', { className: 'choices' }, button('One at a time', () => (singly = !singly), { ariaPressed: String(singly) })),
        el('small', {}, 'Choose a stack to move it across.'),
      ],
    };
  };
}
