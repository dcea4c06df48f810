// The chest panel: a container's stacks and the bag's. A press moves a stack from one to the other.
// A crate or a relic has room for nothing, so its panel offers only taking.

import { button, el } from '../dom.js';
import { describeRefusal } from '../messages.js';
import { toast } from '../notices.js';
import { busyDuring } from '../press.js';
import { describeItems } from '../results.js';
import { inReach, isInteractive, itemOf, structureName, verbOf } from '../world.js';
import { scrollArea } from './parts.js';
import { durabilities, SlotGrid } from './slots.js';

/** @import {Driftlands, DriftlandsError, Stack} from '../../sdk/driftlands.js' */
/** @import {LocalPlayer} from '../player.js' */
/** @import {Page} from './parts.js' */
/** @import {Slot} from './slots.js' */
/** @typedef {{stacks: Stack[], capacity: number}} Inventory */

/**
 * How many items like those of a stack fit into an inventory.
 * @param {Driftlands} game
 * @param {Inventory} inventory
 * @param {Stack} stack
 */
function roomFor(game, { stacks, capacity }, { itemId, instanceTag }) {
  const freeSlots = Math.max(capacity - stacks.length, 0);
  if (instanceTag) return freeSlots;
  const { maxStack } = itemOf(game, itemId);
  return stacks
    .filter((other) => other.itemId === itemId && !other.instanceTag)
    .reduce((room, other) => room + Math.max(maxStack - other.count, 0), freeSlots * maxStack);
}

/**
 * The panel closes when the container is gone or out of reach.
 * @param {LocalPlayer} player
 * @param {string} instanceId
 * @returns {() => Page | undefined}
 */
export function chestPanel(player, instanceId) {
  const { game } = player;
  const container = `s${instanceId}`;
  let title = structureName(game, game.tables.structures[instanceId]);
  let oneAtATime = false;
  let isGoneAnnounced = false;
  const isGone = () => !game.tables.structures[instanceId] || !game.tables.sharedStorage[container];
  /** @returns {Inventory} */
  const chest = () => ({
    stacks: game.tables.sharedStorage[container]?.stacks ?? [],
    capacity: game.content.structures[game.tables.structures[instanceId]?.structureId]?.stacks ?? 0,
  });
  /** @returns {Inventory} */
  const bag = () => ({ stacks: game.tables.carries[game.you].stacks, capacity: game.content.rules.bagStacks });

  /**
   * Shows what a press did. If the container has gone, the same toast says so, because a phone shows only one.
   * @param {string} text
   */
  function report(text) {
    isGoneAnnounced = isGone();
    toast(isGone() ? `${text} The ${title.toLowerCase()} is gone.`.trim() : text);
  }

  /**
   * Moves as much of a stack as there is, and as there is room for.
   * @param {'store' | 'take'} command
   * @param {Stack} stack As the grid shows it.
   * @param {number} limit
   */
  async function transfer(command, stack, limit) {
    const isTaking = command === 'take';
    const measure = () => {
      storedGrid.update(chest().stacks);
      carriedGrid.update(bag().stacks);
      const wanted = Math.min(stack.count, limit);
      // With no room at all, the server says so.
      return { wanted, count: Math.min(wanted, roomFor(game, isTaking ? bag() : chest(), stack)) || wanted };
    };
    const { wanted, count } = measure();
    if (count <= 0) return report('That stack is used up.');
    try {
      await game.send(command, { ...stack, container, count });
      stack.count -= count;
      const moved = `${isTaking ? 'Took' : 'Stored'} ${describeItems(game, { ...stack, count })}.`;
      report(count < wanted ? `${moved} Only ${count} fit, and ${isTaking ? 'your bag' : 'it'} is full now.` : moved);
    } catch (error) {
      // A refusal arrives together with what a friend has changed meanwhile.
      const refusal = /** @type {DriftlandsError} */ (error);
      const left = measure().count;
      if (left > 0 && left < count) await transfer(command, stack, limit);
      else report(isTaking && refusal.code === 'missingItems' ? 'Someone else took that first.' : describeRefusal(refusal));
    }
  }

  // Each transfer waits for the one before, so that it sees the stacks as that one left them.
  let queue = Promise.resolve();
  /** @param {'store' | 'take'} command @returns {(slot: Slot, event: MouseEvent) => Promise<void>} */
  const enqueue = (command) => ({ stack }, { shiftKey }) => {
    const limit = oneAtATime || shiftKey ? 1 : Infinity;
    queue = queue.then(() => transfer(command, stack, limit));
    return queue;
  };
  const storedGrid = new SlotGrid(game, 'Stored', enqueue('take'));
  const carriedGrid = new SlotGrid(game, 'Carried', enqueue('store'));

  /** @param {string} heading @param {SlotGrid} grid @param {Inventory} inventory */
  function side(heading, grid, { stacks, capacity }) {
    const slots = grid.render(capacity);
    slots.classList.toggle('repeatable', oneAtATime);
    return scrollArea(heading, el('h3', {}, capacity ? `${heading} · ${stacks.length}/${capacity}` : heading), slots);
  }

  return () => {
    const structure = game.tables.structures[instanceId]; // a script can change its kind, also to one that holds nothing
    if (!structure && !isGoneAnnounced) report('');
    if (isGone() || !inReach(game, structure, player.movement.position)) return undefined;
    title = structureName(game, structure);
    const canUse = isInteractive(game, structure);
    const canStore = chest().capacity > 0;
    const slots = [storedGrid.update(chest().stacks), carriedGrid.update(bag().stacks)];
    return {
      title,
      state: [slots, chest(), bag(), oneAtATime, canUse, durabilities(game, [...chest().stacks, ...bag().stacks])],
      render: () => [
        side(canStore ? 'Stored' : 'To take, for everyone', storedGrid, chest()),
        canStore && side('Your bag', carriedGrid, bag()),
        el('div', { className: 'footer' },
          !canUse && el('small', {}, canStore ? 'Choose a stack to move it across.' : 'Choose a stack to take it.'),
          canUse && button(verbOf(game, structure), busyDuring(() => player.send('interact', { instanceId })), { className: 'primary' }),
          button('One at a time', () => (oneAtATime = !oneAtATime), { ariaPressed: String(oneAtATime) })),
      ],
    };
  };
}
