// The tide panel, with its minimap and a countdown for each pier, and the red warning at the top of the page.

import { distance } from '../sdk/driftlands.js';
import { byId, colorDot, el, renderIfChanged, setText } from './dom.js';
import { coastOf, HOME_LOOK, SEA_COLOR } from './terrain.js';
import { compassOf, downedFriends, formatCountdown, ownActor, pierEnd, playerColor, SPAWN_POINT } from './world.js';

/** @import {Driftlands, Point} from '../sdk/driftlands.js' */
/** @import {VisibleLand} from './land-animation.js' */
/** @import {LocalPlayer} from './player.js' */

/**
 * @param {LocalPlayer} player
 * @param {number} t
 * @param {boolean} isLive Whether the server is answering. If not, the page does not know what the tide does.
 */
export function updatePierList(player, t, isLive) {
  const { game } = player;
  const piers = Object.entries(game.tables.upcoming).map(([socket, next]) => {
    const land = game.tables.lands[socket];
    const template = game.content.lands[(land ?? next).templateId];
    return { socket, docked: Boolean(land), template, until: land?.departsT ?? next.arrivesT, next };
  });
  /** @param {string} color @param {string} text */
  const label = (color, text) => el('span', { className: 'truncate' }, colorDot(color), text);
  renderIfChanged(byId('piers'), piers.map((pier) => [pier.template.name, pier.until]), () => [
    el('button', { name: 'home', title: 'Walk home', onclick: () => player.approach(SPAWN_POINT) },
      label(HOME_LOOK.color, 'Home')),
    el('div', { className: 'scroll', role: 'group', ariaLabel: 'Lands', tabIndex: 0 },
      ...piers.map(({ socket, docked, template }) => {
        const onclick = () => player.approach(pierEnd(game, socket));
        return el('button', { name: socket, disabled: !docked, title: docked ? 'Walk there' : '', onclick },
          label(template.look.color, template.name),
          el('small', {}, el('span'), el('span', { className: 'next' })));
      })),
  ]);
  // The countdowns change in place, so that the buttons are not replaced every second.
  byId('piers').querySelectorAll('small').forEach((line, i) => {
    if (!piers[i]) return; // the list is rendered again when the press on it has ended
    const { socket, docked, until, next } = piers[i];
    const [timeText, nextText] = line.querySelectorAll('span');
    const leavingSoon = isLive && docked && until - t <= game.content.tide.warningSecs;
    const countdown = `${docked ? 'leaves' : 'arrives'} ${isLive ? formatCountdown(until - t) : '–:––'}`;
    setText(timeText, `${compassOf(game, socket).letters} · ${countdown}`);
    setText(nextText, leavingSoon ? `, then ${game.content.lands[next.templateId].name}` : '');
    line.parentElement?.classList.toggle('leaving-soon', leavingSoon);
  });
}

/**
 * Warns the player while they are downed, or on a land that is about to leave.
 * @param {Driftlands} game
 * @param {number} t
 * @param {number} drain
 * @param {boolean} isLive
 */
export function updateWarning(game, t, drain, isLive) {
  const { onLand, state, bleedOutDrain } = ownActor(game);
  const land = Object.values(game.tables.lands).find(({ docking }) => docking === onLand);
  let text = '';
  if (isLive && state === 'downed') {
    const secs = Math.min((bleedOutDrain - drain) / game.tickRate, (land?.departsT ?? Infinity) - t);
    text = `You are down! A friend can help you up, or you wash ashore at home in ${formatCountdown(secs)}.`;
  } else if (isLive && land && land.departsT - t <= game.content.tide.warningSecs) {
    text = `The tide takes this land in ${formatCountdown(land.departsT - t)}!`;
  }
  setText(byId('warning'), text);
  byId('vignette').classList.toggle('on', Boolean(text));
}

/** @param {LocalPlayer} player @param {VisibleLand[]} lands */
export function drawMinimap({ game, movement }, lands) {
  const { home } = game.content;
  const canvas = /** @type {HTMLCanvasElement} */ (byId('minimap'));
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const mapRadius = Math.max(...home.piers.map((pier) => distance(pier, { x: 0, y: 0 }))) * 100 + 1700;
  const scale = canvas.width / 2 / mapRadius;
  /** @param {string} color @param {Path2D} path */
  const fill = (color, path, offset = { x: 0, y: 0 }) => {
    ctx.setTransform(scale, 0, 0, scale, (mapRadius + offset.x) * scale, (mapRadius + offset.y) * scale);
    ctx.fillStyle = color;
    ctx.fill(path);
  };
  /** @param {string} color @param {Point} centre @param {number} radius */
  const fillCircle = (color, centre, radius) => {
    const path = new Path2D();
    path.arc(0, 0, radius, 0, 7);
    fill(color, path, centre);
  };
  fillCircle(SEA_COLOR, SPAWN_POINT, 2 * mapRadius);
  const piers = new Path2D();
  for (const [y, row] of home.tiles.entries()) {
    for (const [x, tile] of [...row].entries()) {
      if (tile === '=') piers.rect((home.x + x) * 100, (home.y + y) * 100, 100, 100);
    }
  }
  fill('#c4955f', piers);
  fill(HOME_LOOK.color, coastOf(home));
  for (const { land, offset } of lands) fill(game.content.lands[land.templateId].look.color, coastOf(land), offset);
  const structures = new Path2D();
  for (const { x, y, w, h } of Object.values(game.tables.structures)) {
    structures.rect(x * 100, y * 100, w * 100, h * 100);
  }
  fill('#6f4b2e', structures);
  for (const [key, actor] of Object.entries(game.tables.sessionActors)) {
    const position = key === game.you ? movement.displayPosition : game.position(actor.actorId);
    if (!position) continue;
    fillCircle(key === game.you ? '#fff' : '#10293a', position, 270);
    fillCircle(playerColor(game, key), position, 190);
  }
  for (const friend of downedFriends(game)) {
    fillCircle('#fff', friend, 560);
    fillCircle('#c4302b', friend, 480);
    fill('#fff', new Path2D('M-90-320h180v230h230v180H90v230H-90V90h-230V-90h230z'), friend);
  }
}
