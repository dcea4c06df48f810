// The bag panel: what the player carries and has equipped, with buttons for the selected stack.

import { button, el } from '../dom.js';
import { busyDuring } from '../press.js';
import { describeItems } from '../results.js';
import { itemOf, ownActor, playerName } from '../world.js';
import { costLine, icon, itemStats, row, scrollArea } from './parts.js';
import { durabilities, SlotGrid } from './slots.js';

/** @import {LocalPlayer} from '../player.js' */
/** @import {Page} from './parts.js' */
/** @import {Slot} from './slots.js' */

/** @param {LocalPlayer} player @returns {() => Page} */
export function bagPanel(player) {
  const { game } = player;
  let selectedKey = '';
  let isAskingToDiscard = false;
  /** @param {string} key */
  const select = (key) => {
    selectedKey = key;
    isAskingToDiscard = false;
  };
  const equippedGrid = new SlotGrid(game, 'Equipped', ({ key }) => select(key));
  const carriedGrid = new SlotGrid(game, 'Carried', ({ key }) => select(key));

  /**
   * "Keep it" takes the place and the focus of Discard, so that repeating a press never destroys anything.
   * @param {Slot} slot
   */
  function discardQuestion({ stack }) {
    const item = itemOf(game, stack.itemId);
    const destroy = async () => {
      const { count } = stack;
      if (await player.send('discard', stack)) stack.count -= count;
    };
    return [
      row(icon(item.look), `Destroy ${describeItems(game, stack)}?`, ['You cannot get it back.']),
      el('div', { className: 'buttons' },
        button('Destroy', busyDuring(destroy), { name: `destroy ${selectedKey}`, className: 'danger' }),
        button('Keep it', () => (isAskingToDiscard = false), { name: 'discard or keep', className: 'last' })),
    ];
  }

  /** @param {Slot} slot @param {boolean} isEquipped */
  function details({ stack }, isEquipped) {
    const item = itemOf(game, stack.itemId);
    const instanceTag = stack.instanceTag ?? '';
    const metadata = game.tables.instanceMetadata[instanceTag];
    const gear = metadata && item.gear;
    const damaged = gear && metadata.durability < gear.durability;
    const use = async () => {
      if (await player.send('use', { itemId: stack.itemId })) stack.count--;
    };
    /** @param {'equip' | 'unequip' | 'repair'} command */
    const sending = (command) => busyDuring(() => player.send(command, { instanceTag }));
    const askToDiscard = () => (isAskingToDiscard = true);
    return [
      row(icon(item.look), item.name, [
        instanceTag && !gear ? 'Nobody knows any more what this is for.' : itemStats(item),
        item.description,
        gear && `${metadata.durability || 'Worn out: 0'}/${gear.durability}, `
          + `made by ${playerName(game, metadata.craftedBy)}`,
        damaged && el('span', {}, 'To repair: ', costLine(game, gear.repair)),
      ]),
      el('div', { className: 'buttons' },
        isEquipped && button('Unequip', sending('unequip'), { name: 'equip or unequip' }),
        !isEquipped && gear && button('Equip', sending('equip'), { name: 'equip or unequip', className: 'primary' }),
        Boolean(item.heals) && button('Use', busyDuring(use), { className: 'primary repeatable' }),
        gear && button('Repair', sending('repair'), { ariaDisabled: String(!damaged) }),
        !isEquipped && button('Discard', askToDiscard, { name: 'discard or keep', className: 'last' })),
    ];
  }

  return () => {
    const { stacks, equipment } = game.tables.carries[game.you];
    const equipped = equipment.filter(Boolean).map((tag) =>
      ({ itemId: game.tables.instanceMetadata[tag]?.itemId ?? 'mystery_gear', count: 1, instanceTag: tag }));
    const slots = [...equippedGrid.update(equipped), ...carriedGrid.update(stacks)];
    const selected = slots.find(({ key }) => key === selectedKey);
    if (!selected) select('');
    const help = stacks.length > 0
      ? 'Choose something to use, equip or repair it.'
      : 'Nothing yet. The lands have plenty.';
    const describe = () => {
      if (!selected) return [el('small', {}, help)];
      return isAskingToDiscard ? discardQuestion(selected) : details(selected, equipment.includes(selectedKey));
    };
    return {
      title: `Bag · ${ownActor(game).hp}/${ownActor(game).maxHp} health`,
      state: [slots, equipment, selectedKey, isAskingToDiscard, durabilities(game, [...equipped, ...stacks])],
      render: () => [
        scrollArea('Your things',
          el('h3', {}, 'Equipped'),
          equippedGrid.render(2, selectedKey),
          el('h3', {}, 'Carried'),
          carriedGrid.render(game.content.rules.bagStacks, selectedKey)),
        el('div', { className: 'details', role: 'group', ariaLabel: 'The chosen item' }, ...describe()),
      ],
    };
  };
}

/**
 * The id of the food in the bag whose healing is closest to the missing health. Of two such foods, it is the weaker.
 * @param {LocalPlayer} player
 */
export function bestFood({ game }) {
  const missingHp = ownActor(game).maxHp - ownActor(game).hp;
  const foods = game.tables.carries[game.you].stacks
    .map(({ itemId }) => ({ itemId, heals: itemOf(game, itemId).heals ?? 0 }))
    .filter(({ heals }) => heals > 0)
    .sort((a, b) => Math.abs(a.heals - missingHp) - Math.abs(b.heals - missingHp) || a.heals - b.heals);
  return foods[0]?.itemId;
}
