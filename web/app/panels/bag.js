import { button, el } from '../dom.js';
import { itemOf, me, nameOf } from '../world.js';
import { costLine, icon, row, slots, virtues, wearOf } from './parts.js';

/** @import {Stack} from '../../sdk/driftlands.js' */
/** @import {Hero} from '../hero.js' */
/** @import {Page} from './parts.js' */

/** The bag and the equipment. @param {Hero} hero @returns {() => Page} */
export function bagPanel(hero) {
  const { game } = hero;
  let choice = '';
  let doomed = ''; // discarding takes a second click
  /** Gear goes by its tag, and other stacks by their place among those of their item. @param {Stack} stack */
  const keyOf = (stack) => stack.instanceTag ?? `${stack.itemId} ${places.get(stack)}`;
  /** @type {WeakMap<Stack, number>} */ const places = new WeakMap();
  /** @param {Stack} stack */ const choose = (stack) => ([choice, doomed] = [keyOf(stack), '']);

  /** @param {Stack} stack @param {boolean} worn */
  function details(stack, worn) {
    const [item, instanceTag] = [itemOf(game, stack.itemId), stack.instanceTag ?? ''];
    const metadata = game.tables.instanceMetadata[instanceTag];
    const gear = metadata && item.gear;
    const damaged = gear && metadata.durability < gear.durability;
    const discard = () => {
      if (doomed === choice) hero.do('discard', stack);
      doomed = doomed === choice ? '' : choice;
    };
    return [
      row(icon(item.look), item.name, [
        instanceTag && !gear ? 'Nobody knows any more what this is for.' : virtues(item),
        gear && `${metadata.durability || 'Worn out: 0'}/${gear.durability}, made by ${nameOf(game, metadata.craftedBy)}`,
        damaged && el('span', {}, 'To repair: ', costLine(game, gear.repair)),
      ]),
      el('div', { className: 'choices' },
        worn ? button('Unequip', () => hero.do('unequip', { instanceTag })) : gear && button('Equip', () => hero.do('equip', { instanceTag }), { className: 'primary' }),
        Boolean(item.heals) && button('Use', () => hero.do('use', { itemId: stack.itemId }), { className: 'primary' }),
        damaged && button('Repair', () => hero.do('repair', { instanceTag })),
        !worn && button(doomed === choice ? `Really discard ${stack.count}?` : 'Discard', discard, { name: 'discard' })),
    ];
  }

  return () => {
    const { stacks, equipment } = game.tables.carries[game.you];
    const worn = equipment.filter(Boolean).map((tag) => ({ itemId: game.tables.instanceMetadata[tag]?.itemId ?? 'mystery_gear', count: 1, instanceTag: tag }));
    stacks.forEach((stack, i) => places.set(stack, stacks.slice(0, i).filter((other) => other.itemId === stack.itemId).length));
    const chosen = [...worn, ...stacks].findLast((stack) => keyOf(stack) === choice);
    return {
      title: `Bag · ${me(game).hp}/${me(game).maxHp} health`,
      state: [stacks, worn, choice, doomed, wearOf(game, [...worn, ...stacks].map((stack) => stack.instanceTag))],
      build: () => [
        ...(chosen ? details(chosen, equipment.includes(choice)) : [el('small', {}, stacks.length > 0 ? 'Choose something to use, equip or repair it.' : 'Nothing yet. The lands have plenty.')]),
        el('h3', {}, 'Equipped'),
        slots(game, 'Equipped', worn, 2, choose, chosen),
        el('h3', {}, 'Carried'),
        slots(game, 'Carried', stacks, game.content.rules.bagStacks, choose, chosen),
      ],
    };
  };
}

/** The food that heals the most without waste, or else the least. @param {Hero} hero */
export function bestFood({ game }) {
  const missing = me(game).maxHp - me(game).hp;
  const foods = game.tables.carries[game.you].stacks
    .map(({ itemId }) => ({ itemId, heals: itemOf(game, itemId).heals ?? 0 }))
    .filter(({ heals }) => heals > 0)
    .sort((a, b) => a.heals - b.heals);
  return (foods.findLast(({ heals }) => heals <= missing) ?? foods[0])?.itemId;
}
