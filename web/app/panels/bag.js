// The bag panel: what the player carries and has equipped, with buttons for the selected stack.

import { button, el } from '../dom.js';
import { itemOf, ownActor, playerName } from '../world.js';
import { costLine, durabilities, icon, itemStats, row, slotGrid } from './parts.js';

/** @import {Stack} from '../../sdk/driftlands.js' */
/** @import {LocalPlayer} from '../player.js' */
/** @import {Page} from './parts.js' */

/** @param {LocalPlayer} player @returns {() => Page} */
export function bagPanel(player) {
  const { game } = player;
  let selectedKey = '';
  let discardKey = ''; // the stack whose Discard button has had the first of its two clicks
  /**
   * Each stack's index among the stacks of the same item.
   * @type {WeakMap<Stack, number>}
   */
  const indexes = new WeakMap();
  /**
   * A key that still finds a stack after the server has replaced the bag's row.
   * @param {Stack} stack
   */
  const keyOf = (stack) => stack.instanceTag ?? `${stack.itemId} ${indexes.get(stack)}`;
  /** @param {Stack} stack */
  const select = (stack) => {
    selectedKey = keyOf(stack);
    discardKey = '';
  };

  /** @param {Stack} stack @param {boolean} isEquipped */
  function details(stack, isEquipped) {
    const item = itemOf(game, stack.itemId);
    const instanceTag = stack.instanceTag ?? '';
    const metadata = game.tables.instanceMetadata[instanceTag];
    const gear = metadata && item.gear;
    const damaged = gear && metadata.durability < gear.durability;
    const discardLabel = discardKey === selectedKey ? `Really discard ${stack.count}?` : 'Discard';
    const discard = () => {
      if (discardKey === selectedKey) player.send('discard', stack);
      discardKey = discardKey === selectedKey ? '' : selectedKey;
    };
    const primary = { className: 'primary' };
    return [
      row(icon(item.look), item.name, [
        instanceTag && !gear ? 'Nobody knows any more what this is for.' : itemStats(item),
        gear && `${metadata.durability || 'Worn out: 0'}/${gear.durability}, `
          + `made by ${playerName(game, metadata.craftedBy)}`,
        damaged && el('span', {}, 'To repair: ', costLine(game, gear.repair)),
      ]),
      el('div', { className: 'buttons' },
        isEquipped && button('Unequip', () => player.send('unequip', { instanceTag })),
        !isEquipped && gear && button('Equip', () => player.send('equip', { instanceTag }), primary),
        Boolean(item.heals) && button('Use', () => player.send('use', { itemId: stack.itemId }), primary),
        damaged && button('Repair', () => player.send('repair', { instanceTag })),
        !isEquipped && button(discardLabel, discard, { name: 'discard' })),
    ];
  }

  return () => {
    const { stacks, equipment } = game.tables.carries[game.you];
    const equipped = equipment.filter(Boolean).map((tag) =>
      ({ itemId: game.tables.instanceMetadata[tag]?.itemId ?? 'mystery_gear', count: 1, instanceTag: tag }));
    for (const [i, stack] of stacks.entries()) {
      indexes.set(stack, stacks.slice(0, i).filter((other) => other.itemId === stack.itemId).length);
    }
    const selected = [...equipped, ...stacks].findLast((stack) => keyOf(stack) === selectedKey);
    const help = stacks.length > 0
      ? 'Choose something to use, equip or repair it.'
      : 'Nothing yet. The lands have plenty.';
    return {
      title: `Bag · ${ownActor(game).hp}/${ownActor(game).maxHp} health`,
      state: [stacks, equipped, selectedKey, discardKey, durabilities(game, [...equipped, ...stacks])],
      render: () => [
        ...(selected ? details(selected, equipment.includes(selectedKey)) : [el('small', {}, help)]),
        el('h3', {}, 'Equipped'),
        slotGrid(game, 'Equipped', equipped, 2, select, selected),
        el('h3', {}, 'Carried'),
        slotGrid(game, 'Carried', stacks, game.content.rules.bagStacks, select, selected),
      ],
    };
  };
}

/**
 * The id of the food in the bag that heals the most without waste. If all would be wasteful, the weakest food.
 * @param {LocalPlayer} player
 */
export function bestFood({ game }) {
  const missingHp = ownActor(game).maxHp - ownActor(game).hp;
  const foods = game.tables.carries[game.you].stacks
    .map(({ itemId }) => ({ itemId, heals: itemOf(game, itemId).heals ?? 0 }))
    .filter(({ heals }) => heals > 0)
    .sort((a, b) => a.heals - b.heals);
  return (foods.findLast(({ heals }) => heals <= missingHp) ?? foods[0])?.itemId;
}
