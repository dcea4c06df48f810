// Lands in motion. The server only says that one is docked or is not; here each
// sails in over the seconds before, and away over those after.

/** @import {Content, Driftlands, Land, Point} from '../sdk/driftlands.js' */
/** @typedef {{land: Land, shift: Point, opacity: number}} Drifter */

const DRIFT_SECS = 14;
const DRIFT_UNITS = 1500;

/** Turns a point by quarter turns clockwise. @param {Point} point @param {number} turns @returns {Point} */
export const turned = (point, turns) => (turns === 0 ? point : turned({ x: -point.y, y: point.x }, turns - 1));

/** The land that an upcoming row will become. @param {Content} content @param {number} socket @param {{docking: string, templateId: string}} row @returns {Land} */
function foresee(content, socket, { docking, templateId }) {
  const [template, pier] = [content.lands[templateId], content.home.piers[socket]];
  const cells = template.tiles.flatMap((row, y) =>
    [...row].map((letter, x) => {
      const offset = turned({ x, y: y - Math.floor(template.tiles.length / 2) }, pier.rotation);
      return { letter, x: pier.x + offset.x, y: pier.y + offset.y };
    }));
  const [first, last] = [cells[0], cells[cells.length - 1]];
  const [x, y] = [Math.min(first.x, last.x), Math.min(first.y, last.y)];
  /** @type {string[][]} */ const grid = [];
  /** @type {Land['nodes']} */ const nodes = {};
  for (const [i, cell] of cells.entries()) {
    (grid[cell.y - y] ??= [])[cell.x - x] = cell.letter;
    if (template.nodes[cell.letter]) nodes[i] = { nodeType: template.nodes[cell.letter], x: cell.x * 100 + 50, y: cell.y * 100 + 50 };
  }
  return { docking, templateId, departsT: 0, x, y, tiles: grid.map((row) => row.join('')), nodes };
}

export class Drift {
  /** @type {Map<string, {land: Land, socket: number}>} By docking. */ #coming = new Map();
  /** @type {Map<string, {land: Land, socket: number}>} */ #going = new Map();

  /** @param {Driftlands} game */
  constructor(game) {
    this.game = game;
    game.on('welcome', () => [this.#coming, this.#going].forEach((map) => map.clear()));
  }

  /** Every land in sight at the tide's time `t`. @param {number} t @returns {Drifter[]} */
  at(t) {
    const { tables, content } = this.game;
    /** @type {Drifter[]} */ const drifters = [];
    /** @param {{land: Land, socket: number}} stay @param {number} secs From the pier. */
    const add = ({ land, socket }, secs) => {
      const away = Math.max(secs, 0) / DRIFT_SECS;
      const shift = turned({ x: away ** 2 * DRIFT_UNITS, y: 0 }, content.home.piers[socket].rotation);
      drifters.push({ land, shift, opacity: Math.min((1 - away) * 3, 1) });
    };
    for (const [socket, land] of Object.entries(tables.lands)) {
      this.#coming.delete(land.docking);
      this.#going.set(land.docking, { land, socket: Number(socket) });
    }
    for (const [docking, stay] of this.#going) {
      const gone = tables.lands[stay.socket]?.docking === docking ? 0 : t - stay.land.departsT;
      if (gone < DRIFT_SECS) add(stay, gone);
      else this.#going.delete(docking);
    }
    for (const [socket, row] of Object.entries(tables.upcoming)) {
      if (row.arrivesT - t >= DRIFT_SECS || tables.lands[socket]) continue;
      const stay = this.#coming.get(row.docking) ?? { land: foresee(content, Number(socket), row), socket: Number(socket) };
      this.#coming.set(row.docking, stay);
      add(stay, row.arrivesT - t);
    }
    return drifters;
  }
}
