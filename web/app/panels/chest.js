// The chest panel: a container's stacks above the bag's. A click moves a stack from one to the other.

import { button, el } from '../dom.js';
import { inReach, structureName } from '../world.js';
import { durabilities, slotGrid } from './parts.js';

/** @import {Stack} from '../../sdk/driftlands.js' */
/** @import {LocalPlayer} from '../player.js' */
/** @import {Page} from './parts.js' */

/**
 * How many slots to show: only the rows of six up to the first free slot, so that both grids fit a phone.
 * @param {Stack[]} stacks
 * @param {number} capacity
 */
const visibleSlots = (stacks, capacity) => Math.min((Math.floor(stacks.length / 6) + 1) * 6, capacity);

/**
 * The panel closes when the container is demolished or out of reach.
 * @param {LocalPlayer} player
 * @param {string} instanceId
 * @returns {() => Page | undefined}
 */
export function chestPanel(player, instanceId) {
  const { game } = player;
  const container = `s${instanceId}`;
  let oneAtATime = false;
  /** @param {'store' | 'take'} command @returns {(stack: Stack, event: MouseEvent) => void} */
  const transfer = (command) => (stack, event) =>
    player.send(command, { ...stack, container, count: oneAtATime || event.shiftKey ? 1 : stack.count });

  return () => {
    const structure = game.tables.structures[instanceId];
    const stored = game.tables.sharedStorage[container]?.stacks;
    const carried = game.tables.carries[game.you].stacks;
    if (!structure || !stored || !inReach(game, structure, player.movement.position)) return undefined;
    const capacity = game.content.structures[structure.structureId]?.stacks ?? 0;
    return {
      title: structureName(game, structure),
      state: [stored, carried, oneAtATime, durabilities(game, [...stored, ...carried])],
      render: () => [
        el('h3', {}, `Stored, for everyone · ${stored.length}/${capacity}`),
        slotGrid(game, 'Stored', stored, visibleSlots(stored, capacity), transfer('take')),
        el('h3', {}, `Your bag · ${carried.length}/${game.content.rules.bagStacks}`),
        slotGrid(game, 'Carried', carried, visibleSlots(carried, game.content.rules.bagStacks), transfer('store')),
        el('div', { className: 'buttons' },
          button('One at a time', () => (oneAtATime = !oneAtATime), { ariaPressed: String(oneAtATime) })),
        el('small', {}, 'Choose a stack to move it across.'),
      ],
    };
  };
}
