// The pieces that panels share.

import { bar, el } from '../dom.js';
import { itemShape } from '../shapes/items.js';
import { paint } from '../shapes/paint.js';
import { structureShape } from '../shapes/structures.js';
import { itemOf } from '../world.js';

/** @import {Amounts, Driftlands, Item, Look, Stack} from '../../sdk/driftlands.js' */
/** @import {Child} from '../dom.js' */
/** @typedef {{title: string, state: unknown, build: () => Child[]}} Page What a panel shows now. It is built anew when its state changes. */

/** An item's picture, or with a footprint a structure's. @param {Look} look @param {{w: number, h: number}} [footprint] */
export function icon(look, footprint) {
  const canvas = el('canvas', { className: 'icon', width: 96, height: 96 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.translate(48, 48);
  if (footprint) {
    const scale = 96 / Math.max(footprint.w * 100, footprint.h * 150);
    pen.transform(scale, 0, 0, scale, -footprint.w * 50 * scale, -footprint.h * 32 * scale);
  }
  paint(pen, footprint ? structureShape(look.shape, footprint.w, footprint.h) : itemShape(look.shape), look.color);
  return canvas;
}

/** @param {Node} picture @param {string} name @param {Child[]} lines @param {Child} [action] */
export const row = (picture, name, lines, action) =>
  el('div', { className: 'row' }, picture, el('div', {}, el('b', {}, name), ...lines.map((line) => line && el('small', {}, line))), action);

/** A cost, with what the bag lacks marked. @param {Driftlands} game @param {Amounts} cost */
export const costLine = (game, cost) =>
  el('span', {}, ...Object.entries(cost).flatMap(([id, count], i) => {
    const [have, name] = [game.count(id), itemOf(game, id).name.toLowerCase()];
    return [i > 0 && ', ', have < count ? el('span', { className: 'short' }, `${have}/${count} ${name}`) : `${count} ${name}`];
  }));

/** What an item is good for. @param {Item} item */
export const virtues = ({ heals, gear }) =>
  [heals && `heals ${heals}`, gear?.damage && `${gear.damage} damage`, gear?.armor && `${gear.armor} armor`, gear?.toolBonus && `+${gear.toolBonus} yield`].filter(Boolean).join(', ');

/** The wear of some gear, for a panel's state. @param {Driftlands} game @param {(string | undefined)[]} tags */
export const wearOf = (game, tags) => tags.map((tag) => game.tables.instanceMetadata[tag ?? '']?.durability);

/**
 * A grid of stacks, filled up with empty slots.
 * @param {Driftlands} game @param {string} group @param {Stack[]} stacks @param {number} size
 * @param {(stack: Stack, event: MouseEvent) => void} onclick @param {Stack} [chosen]
 */
export function slots(game, group, stacks, size, onclick, chosen) {
  const filled = stacks.map((stack, i) => {
    const [item, metadata] = [itemOf(game, stack.itemId), game.tables.instanceMetadata[stack.instanceTag ?? '']];
    const label = stack.instanceTag ? item.name : `${stack.count} ${item.name}`;
    return el('button', { className: 'slot', name: `${group} ${i}`, title: label, ariaLabel: label, ariaPressed: String(stack === chosen), onclick: (event) => onclick(stack, event) },
      icon(item.look), !stack.instanceTag && el('b', {}, String(stack.count)), metadata && item.gear && bar(metadata.durability / item.gear.durability));
  });
  const empty = Array.from({ length: Math.max(size - stacks.length, 0) }, () => el('span', { className: 'slot' }));
  return el('div', { className: 'slots', role: 'group', ariaLabel: group }, ...filled, ...empty);
}
