// The first minutes: one next step at a time, read from what the player has.

import { distance } from '../sdk/driftlands.js';
import { landingOf } from './tide.js';
import { DEPOSIT, me } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */

export const touch = matchMedia('(pointer: coarse)').matches;

/** @param {Driftlands} game @param {Point} at @returns {{text: string, signpost?: Point} | undefined} */
export function nextStep(game, at) {
  const { tables, content, you } = game;
  const [axe, chest] = [content.recipes.stone_axe, content.structures.chest];
  if (!axe || !chest || Object.values(tables.structures).some((s) => s.builtBy === you)) return undefined;
  const { stacks, equipment } = tables.carries[you];
  const armed = equipment[0] !== '';
  const cost = armed ? chest.cost : axe.cost;
  const lacking = Object.entries(cost).filter(([id, count]) => game.count(id) < count);
  /** @param {string} panel @param {string} key */ const open = (panel, key) => (touch ? `Tap ${panel}` : `Press ${key}`);

  // Someone with better gear than the first tools needs no telling.
  if (armed && (content.recipes[tables.instanceMetadata[equipment[0]]?.itemId]?.tier ?? 1) > 1) return undefined;
  if (!armed && stacks.some((stack) => content.items[stack.itemId]?.gear?.slot === 'weapon')) return { text: `${open('Bag', 'I')} and equip your tool.` };
  if (lacking.length === 0 && !armed) return { text: `${open('Craft', 'C')} and make a stone axe.` };
  if (lacking.length === 0) {
    return me(game).onLand ? { text: 'Head home, and build a chest there.', signpost: DEPOSIT } : { text: `${open('Build', 'B')} and place a chest. After that, the islands are yours.` };
  }
  if (me(game).onLand) {
    const needs = lacking.map(([id, count]) => `${count - game.count(id)} ${content.items[id].name.toLowerCase()}`).join(' and ');
    return { text: `Gather ${needs} for ${armed ? 'a chest' : 'an axe'}. ${touch ? 'Tap a tree or rock.' : 'Click a tree or rock, or hold Space beside it.'}` };
  }
  const [signpost] = Object.entries(tables.lands)
    .filter(([, land]) => land.departsT - game.t > 30)
    .map(([socket]) => landingOf(game, socket))
    .sort((a, b) => distance(at, a) - distance(at, b));
  if (!signpost) return { text: 'The tide will bring a land soon. Watch the countdown.' };
  return { text: `Follow the arrow to a land that the tide has brought. ${touch ? 'Tap or hold to walk.' : 'Walk with WASD, or click.'}`, signpost };
}
