// Tells a player who comes back what is different. It names no cause that the server has not given, because the player
// may have played on elsewhere.

import { notify, toast } from './notices.js';
import { getStored, setStored } from './storage.js';
import { landName, ownActor } from './world.js';

/** @import {Driftlands} from '../sdk/driftlands.js' */
/**
 * What the player last saw. It is stored, so it also serves after the page was closed.
 * @typedef {object} Seen
 * @property {string} you
 * @property {string} runId
 * @property {string} docking The land that they were on, or ''.
 * @property {string} land Its name.
 */

/** @param {Driftlands} game @param {string} docking */
const findLand = (game, docking) => Object.values(game.tables.lands).find((land) => land.docking === docking);

/** @param {Driftlands} game @returns {Seen} */
function currentState(game) {
  const docking = ownActor(game).onLand;
  const land = findLand(game, docking);
  return { you: game.you, runId: game.runId, docking, land: land ? landName(game, land) : '' };
}

/**
 * The bag, and what is built and stored at home, as JSON.
 * @param {Driftlands} game
 */
const belongingsOf = ({ tables, you }) => ({
  bag: JSON.stringify(tables.carries[you]),
  home: JSON.stringify(Object.entries(tables.structures).map(([id, row]) => [row, tables.sharedStorage[`s${id}`]])),
});

/** @param {Driftlands} game It must be online. */
export function reportReturns(game) {
  let stored = getStored('seen');
  /**
   * Belongings are compared only across a reconnect. During a longer absence, they change as a matter of course.
   * @type {ReturnType<typeof belongingsOf> | undefined}
   */
  let atDisconnect;
  const remember = () => {
    const text = JSON.stringify(currentState(game));
    if (text !== stored) setStored('seen', text);
    stored = text;
  };
  const report = () => {
    /** @type {Seen | null} */ const before = JSON.parse(stored || 'null');
    remember();
    if (before?.you !== game.you) return;
    const isNewRun = before.runId !== game.runId;
    const news = [];
    if (isNewRun && game.restored) {
      news.push('Since you last played here, the host has taken the world back to an earlier moment.');
    } else if (isNewRun && atDisconnect) {
      const { bag, home } = belongingsOf(game);
      if (bag !== atDisconnect.bag) news.push('The server is back, and your bag is not as you last saw it here.');
      else if (home !== atDisconnect.home) news.push('The server is back, and home is not as you last saw it here.');
      else toast('The server is back, and your bag is as you left it.');
    }
    if (before.docking && !findLand(game, before.docking) && !ownActor(game).onLand) {
      news.push(`${before.land} has left since you last played here. You are at home.`);
    }
    if (news.length > 0) notify({ text: news.join(' ') });
  };
  report();
  game.on('welcome', report);
  game.on('tick', remember);
  game.on('status', () => {
    if (game.status === 'reconnecting') atDisconnect = belongingsOf(game);
  });
}
