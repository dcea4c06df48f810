// The tide panel: a chart, a line for each pier, and the warning.

import { distance } from '../sdk/driftlands.js';
import { byId, dot, el, refresh, setText, toast } from './dom.js';
import { coastOf, HOME, SEA } from './terrain.js';
import { coatOf, countdown, DEPOSIT, me } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {Drifter} from './drift.js' */
/** @import {Hero} from './hero.js' */

/** @param {Driftlands} game @param {number | string} socket @returns {Point} */
export function landingOf(game, socket) {
  const pier = game.content.home.piers[Number(socket)];
  return { x: pier.x * 100 + 50, y: pier.y * 100 + 50 };
}

/** @param {Point} point */
const compass = ({ x, y }) => ['E', 'SE', 'S', 'SW', 'W', 'NW', 'N', 'NE'].at(Math.round(Math.atan2(y, x) / (Math.PI / 4)));

/** @param {Hero} hero @param {number} t */
export function showPiers(hero, t) {
  const { game } = hero;
  const piers = Object.entries(game.tables.upcoming).map(([socket, next]) => {
    const land = game.tables.lands[socket];
    return { socket, docked: Boolean(land), template: game.content.lands[(land ?? next).templateId], until: land?.departsT ?? next.arrivesT, next };
  });
  /** @param {Point} goal */ const go = (goal) => hero.walkTo(goal) || toast('There is no way there.');
  /** @param {string} color @param {string} text */ const title = (color, text) => el('span', { className: 'clip' }, dot(color), text);
  refresh(byId('piers'), piers.map((pier) => [pier.template.name, pier.until]), () => [
    ...piers.map(({ socket, docked, template }) =>
      el('button', { name: socket, disabled: !docked, title: docked ? 'Walk there' : '', onclick: () => go(landingOf(game, socket)) },
        title(template.look.color, template.name), el('small'))),
    el('button', { name: 'home', title: 'Walk home', onclick: () => go(DEPOSIT) }, title(HOME.color, 'Home')),
  ]);
  byId('piers').querySelectorAll('small').forEach((line, i) => {
    const { socket, docked, until, next } = piers[i];
    const soon = docked && until - t <= game.content.tide.warningSecs;
    const then = soon ? `, then ${game.content.lands[next.templateId].name}` : '';
    setText(line, `${compass(landingOf(game, socket))} · ${docked ? 'leaves' : 'arrives'} ${countdown(until - t)}${then}`);
    line.parentElement?.classList.toggle('soon', soon);
  });
}

/** Only for the land under the player's feet, and for being down. @param {Driftlands} game @param {number} t @param {number} drain */
export function showWarning(game, t, drain) {
  const { onLand, state, bleedOutDrain } = me(game);
  const land = Object.values(game.tables.lands).find(({ docking }) => docking === onLand);
  let text = '';
  if (state === 'downed') {
    const secs = Math.min((bleedOutDrain - drain) / game.tickRate, (land?.departsT ?? Infinity) - t);
    text = `You are down! A friend can help you up, or you wash ashore at home in ${countdown(secs)}.`;
  } else if (land && land.departsT - t <= game.content.tide.warningSecs) {
    text = `The tide takes this land in ${countdown(land.departsT - t)}!`;
  }
  setText(byId('warning'), text);
  byId('vignette').classList.toggle('on', Boolean(text));
}

/** @param {Hero} hero @param {Drifter[]} drifters */
export function drawChart({ game, walker }, drifters) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId('chart'));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const reach = Math.max(...game.content.home.piers.map((pier) => distance(pier, { x: 0, y: 0 }))) * 100 + 1700;
  const scale = canvas.width / 2 / reach;
  /** @param {string} color @param {Path2D} path */
  const fill = (color, path, shift = { x: 0, y: 0 }) => {
    pen.setTransform(scale, 0, 0, scale, (reach + shift.x) * scale, (reach + shift.y) * scale);
    pen.fillStyle = color;
    pen.fill(path);
  };
  /** @param {string} color @param {Point} at @param {number} radius */
  const spot = (color, at, radius) => {
    const path = new Path2D();
    path.arc(0, 0, radius, 0, 7);
    fill(color, path, at);
  };
  spot(SEA, DEPOSIT, 2 * reach);
  const planks = new Path2D();
  const { home } = game.content;
  home.tiles.forEach((row, y) => [...row].forEach((c, x) => c === '=' && planks.rect((home.x + x) * 100, (home.y + y) * 100, 100, 100)));
  fill('#c4955f', planks);
  fill(HOME.color, coastOf(home));
  for (const { land, shift } of drifters) fill(game.content.lands[land.templateId].look.color, coastOf(land), shift);
  const built = new Path2D();
  for (const s of Object.values(game.tables.structures)) built.rect(s.x * 100, s.y * 100, s.w * 100, s.h * 100);
  fill('#6f4b2e', built);
  for (const [key, actor] of Object.entries(game.tables.sessionActors)) {
    const at = key === game.you ? walker.shown : game.position(actor.actorId);
    if (!at) continue;
    spot(key === game.you ? '#fff' : '#10293a', at, 270);
    spot(coatOf(game, key), at, 190);
  }
}
