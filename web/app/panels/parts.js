// The elements that several panels use.

import { el } from '../dom.js';
import { itemPicture, whenImageArrives } from '../shapes/art.js';
import { itemShape } from '../shapes/items.js';
import { paint } from '../shapes/paint.js';
import { structureShape } from '../shapes/structures.js';
import { itemOf } from '../world.js';

/** @import {Amounts, Driftlands, Item, Look} from '../../sdk/driftlands.js' */
/** @import {Child} from '../dom.js' */
/**
 * What the panel shows. `render` is called again only when `state` has changed.
 * @typedef {{title: string, state: unknown, render: () => Child[], onClose?: () => void}} Page
 */

/**
 * A picture of an item or, if a footprint is given, of a structure.
 * @param {Look} look
 * @param {{w: number, h: number}} [footprint]
 */
export function icon(look, footprint) {
  const canvas = el('canvas', { className: 'icon', ariaHidden: 'true', width: 96, height: 96 });
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const draw = () => {
    ctx.resetTransform();
    ctx.clearRect(0, 0, canvas.width, canvas.height);
    ctx.translate(48, 48);
    const picture = itemPicture(look);
    if (picture || !footprint) return paint(ctx, picture ?? itemShape(look.shape), look.color);
    const scale = 96 / Math.max(footprint.w * 100, footprint.h * 150);
    ctx.transform(scale, 0, 0, scale, -footprint.w * 50 * scale, -footprint.h * 32 * scale);
    paint(ctx, structureShape(look.shape, footprint.w, footprint.h), look.color);
  };
  draw();
  whenImageArrives(look, draw);
  return canvas;
}

/**
 * A part of a page that scrolls by itself, also by keyboard.
 * @param {string} label
 * @param {Child[]} children
 */
export const scrollArea = (label, ...children) =>
  el('div', { className: 'scroll', role: 'group', ariaLabel: label, tabIndex: 0 }, ...children);

/** @param {Node} picture @param {Child} name @param {Child[]} lines @param {Child[]} actions */
export const row = (picture, name, lines, ...actions) =>
  el('div', { className: 'row' },
    picture,
    el('div', {}, el('b', {}, name), ...lines.map((line) => line && el('small', {}, line))),
    ...actions);

/**
 * Lists a cost, and marks the items of which the bag has too few.
 * @param {Driftlands} game
 * @param {Amounts} cost
 */
export const costLine = (game, cost) =>
  el('span', {}, ...Object.entries(cost).flatMap(([id, count], i) => {
    const have = game.count(id);
    const text = `${count} ${itemOf(game, id).name.toLowerCase()}`;
    return [i > 0 && ', ', have < count ? el('span', { className: 'missing' }, `${have}/${text}`) : text];
  }));

/**
 * Text such as "4 damage, +1 yield".
 * @param {Item} item
 */
export const itemStats = ({ heals, gear }) => [
  heals && `heals ${heals}`,
  gear?.damage && `${gear.damage} damage`,
  gear?.armor && `${gear.armor} armor`,
  gear?.toolBonus && `+${gear.toolBonus} yield`,
].filter(Boolean).join(', ');
