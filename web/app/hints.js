// The tutorial for a new player: gather, craft an axe, build a chest. It works out each hint from what the player has.

import { distance } from '../sdk/driftlands.js';
import { isTouchScreen } from './device.js';
import { byId, setText } from './dom.js';
import { getStored, setStored } from './storage.js';
import { ownActor, pierEnd, SPAWN_POINT } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {LocalPlayer} from './player.js' */

/** Shows the hints until the player has finished them or turned them off. */
export class Hints {
  /** @type {Point | undefined} */ arrowTarget;
  #isOn;

  /** @param {LocalPlayer} player */
  constructor(player) {
    this.player = player;
    this.#isOn = getStored('hints off') !== player.game.you;
    byId('hint-close').onclick = () => (this.isOn = false);
  }

  get isOn() {
    return this.#isOn;
  }

  set isOn(isOn) {
    this.#isOn = isOn;
    setStored('hints off', isOn ? '' : this.player.game.you);
  }

  /** Whether the player has done all that the hints teach. */
  get isFinished() {
    return !nextHint(this.player.game, this.player.movement.position);
  }

  update() {
    const hint = this.isOn ? nextHint(this.player.game, this.player.movement.position) : undefined;
    if (this.isOn && !hint) this.isOn = false;
    const shown = byId('warning').hidden && byId('banner').hidden ? hint : undefined;
    this.arrowTarget = shown?.arrowTarget;
    byId('hint').hidden = !shown;
    setText(byId('hint-text'), shown?.text ?? '');
  }
}

/** @param {string} panel @param {string} key */
const howToOpen = (panel, key) => (isTouchScreen ? `Tap ${panel}` : `Press ${key}`);

/**
 * The hint to show now, or undefined once the tutorial is over.
 * @param {Driftlands} game
 * @param {Point} position
 * @returns {{text: string, arrowTarget?: Point} | undefined}
 */
function nextHint(game, position) {
  const { tables, content, you } = game;
  const axe = content.recipes.stone_axe;
  const chest = content.structures.chest;
  if (!axe || !chest || chest.hidden) return undefined;
  const { stacks, equipment } = tables.carries[you];
  const armed = equipment[0] !== '';
  const hasChest = Object.entries(tables.structures)
    .some(([id, { builtBy }]) => builtBy === you && tables.sharedStorage[`s${id}`]);
  if (armed && hasChest) return undefined;
  const cost = armed ? chest.cost : axe.cost;
  const missing = Object.entries(cost).filter(([id, count]) => game.count(id) < count);

  // A player whose weapon is better than the first tools needs no tutorial.
  if (armed && (content.recipes[tables.instanceMetadata[equipment[0]]?.itemId]?.tier ?? 1) > 1) return undefined;
  if (!armed && stacks.some((stack) => content.items[stack.itemId]?.gear?.slot === 'weapon')) {
    return { text: `${howToOpen('Bag', 'I')} and equip your tool.` };
  }
  if (missing.length === 0) {
    if (!armed) return { text: `${howToOpen('Craft', 'C')} and make a stone axe.` };
    if (ownActor(game).onLand) return { text: 'Head home, and build a chest there.', arrowTarget: SPAWN_POINT };
    return { text: `${howToOpen('Build', 'B')} and place a chest. After that, the islands are yours.` };
  }
  if (ownActor(game).onLand) {
    const needs = missing.map(([id, count]) => `${count - game.count(id)} ${content.items[id].name.toLowerCase()}`);
    const howToGather = isTouchScreen ? 'Tap a tree or rock.' : 'Click a tree or rock, or hold Space beside it.';
    return { text: `Gather ${needs.join(' and ')} for ${armed ? 'a chest' : 'an axe'}. ${howToGather}` };
  }
  const [arrowTarget] = Object.entries(tables.lands)
    .filter(([, land]) => land.departsT - game.t > 30)
    .map(([socket]) => pierEnd(game, socket))
    .sort((a, b) => distance(position, a) - distance(position, b));
  if (!arrowTarget) return { text: 'The tide will bring a land soon. Watch the countdown.' };
  const howToWalk = isTouchScreen ? 'Tap or hold to walk.' : 'Walk with WASD, or click.';
  return { text: `Follow the arrow to a land that the tide has brought. ${howToWalk}`, arrowTarget };
}
