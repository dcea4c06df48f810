// A grid of stacks, in which a stack keeps its slot for as long as the panel is open.

import { el, meter } from '../dom.js';
import { busyDuring } from '../press.js';
import { itemOf } from '../world.js';
import { icon } from './parts.js';

/** @import {Driftlands, Stack} from '../../sdk/driftlands.js' */
/**
 * A stack as the grid shows it. `key` is the tag of gear, and otherwise tells the stack from all others of the grid.
 * @typedef {{key: string, stack: Stack}} Slot
 */

/** @param {Stack} stack */
const kindOf = ({ itemId, instanceTag = '' }) => `${itemId} ${instanceTag}`;
/** @param {Stack[]} stacks */
const totalOf = (stacks) => stacks.reduce((sum, { count }) => sum + count, 0);

/**
 * The durability of each stack of gear. A page puts these in its state, so that it renders again as gear wears.
 * @param {Driftlands} game
 * @param {Stack[]} stacks
 */
export const durabilities = (game, stacks) =>
  stacks.map((stack) => game.tables.instanceMetadata[stack.instanceTag ?? '']?.durability);

/**
 * The server takes items from the last stack of their kind, whichever one the player pressed. So the grid keeps its own
 * stacks, whose totals are the server's. When the server confirms that items are gone, lower the pressed stack's `count`.
 */
export class SlotGrid {
  /**
   * An emptied slot stays in the list, with a count of 0.
   * @type {Slot[]}
   */
  #slots = [];
  #stacksAdded = 0;

  /**
   * @param {Driftlands} game
   * @param {string} name
   * @param {(slot: Slot, event: MouseEvent) => unknown} onPress The slot is busy until its result has resolved.
   */
  constructor(game, name, onPress) {
    this.game = game;
    this.name = name;
    this.onPress = onPress;
  }

  /**
   * Brings the totals in line with the server's stacks, and returns the slots that hold something.
   * @param {Stack[]} stacks
   */
  update(stacks) {
    const filled = () => this.#slots.filter(({ stack }) => stack.count > 0);
    const shown = filled().map(({ stack }) => stack);
    const shownKinds = new Set(shown.map(kindOf));
    for (const kind of shownKinds) {
      const isOfKind = (/** @type {Stack} */ stack) => kindOf(stack) === kind;
      this.#setTotal(shown.filter(isOfKind), totalOf(stacks.filter(isOfKind)));
    }
    for (const stack of stacks) {
      if (!shownKinds.has(kindOf(stack))) this.#add({ ...stack });
    }
    return filled();
  }

  /**
   * Takes from the last stacks, or fills the first ones, as the server does.
   * @param {Stack[]} stacks All of one kind.
   * @param {number} total
   */
  #setTotal(stacks, total) {
    const { maxStack } = itemOf(this.game, stacks[0].itemId);
    let lacking = total - totalOf(stacks);
    for (const stack of lacking < 0 ? [...stacks].reverse() : stacks) {
      const change = Math.max(Math.min(lacking, Math.max(maxStack - stack.count, 0)), -stack.count);
      stack.count += change;
      lacking -= change;
    }
    for (; lacking > 0; lacking -= maxStack) this.#add({ ...stacks[0], count: Math.min(lacking, maxStack) });
  }

  /** @param {Stack} stack */
  #add(stack) {
    const free = this.#slots.findIndex((slot) => slot.stack.count <= 0);
    const key = stack.instanceTag ?? `stack ${++this.#stacksAdded}`;
    this.#slots[free < 0 ? this.#slots.length : free] = { key, stack };
  }

  /**
   * @param {number} size How many slots to show at least.
   * @param {string} [selectedKey] Leave it out if stacks cannot be selected.
   */
  render(size, selectedKey) {
    const slots = this.#slots.map((slot, i) => {
      // The focus follows a button's name, so it stays in a slot that is emptied.
      const place = { className: 'slot', name: `${this.name} ${i}` };
      if (slot.stack.count > 0) return this.#button(slot, place, selectedKey);
      return el('button', { ...place, ariaLabel: 'Empty', ariaDisabled: 'true', tabIndex: -1 });
    });
    const unused = Array.from({ length: size - slots.length }, () => el('span', { className: 'slot' }));
    return el('div', { className: 'slots', role: 'group', ariaLabel: this.name }, ...slots, ...unused);
  }

  /** @param {Slot} slot @param {Partial<HTMLButtonElement>} place @param {string | undefined} selectedKey */
  #button(slot, place, selectedKey) {
    const { key, stack } = slot;
    const item = itemOf(this.game, stack.itemId);
    const metadata = this.game.tables.instanceMetadata[stack.instanceTag ?? ''];
    const label = stack.instanceTag ? item.name : `${stack.count} ${item.name}`;
    const count = !stack.instanceTag && el('b', {}, String(stack.count));
    const durability = metadata && item.gear && meter(metadata.durability / item.gear.durability, 'Durability');
    return el('button', {
      ...place,
      value: key,
      title: label,
      ariaLabel: label,
      ariaPressed: selectedKey === undefined ? null : String(key === selectedKey),
      onclick: busyDuring((event) => this.onPress(slot, event)),
    }, icon(item.look), count, ' ', el('small', { className: 'truncate' }, item.name), durability);
  }
}
