// Joins the world, and runs a frame whenever the browser asks for one.

import { Clock } from './clock.js';
import { Controls } from './controls.js';
import { byId, setText } from './dom.js';
import { Drift } from './drift.js';
import { enter } from './gate.js';
import { Hero } from './hero.js';
import { nextStep } from './hints.js';
import { Input } from './input.js';
import { Scene } from './scene.js';
import { Status } from './status.js';
import { drawChart, showPiers, showWarning } from './tide.js';

const HUD_MS = 80;
const LAPSE_MS = 2000; // the server walks no longer than this without a new move

const game = await enter();
const [drains, tide] = [new Clock(game.tickRate, 15), new Clock(1, 2)];
function hear() {
  drains.hear(game.drain, performance.now());
  tide.hear(game.t, performance.now());
}
hear();
game.on('welcome', hear);
game.on('tick', hear);

const hero = new Hero(game);
const [scene, drift, status, controls] = [new Scene(hero), new Drift(game), new Status(game), new Controls(hero)];
const input = new Input(hero, controls.builder, scene, controls.shortcuts);
byId('hud').hidden = false;

let [lastFrame, lastHud] = [performance.now(), -Infinity];
/** @type {ReturnType<typeof nextStep>} */ let hint;
let wantsHints = true;
byId('hint').onclick = () => (wantsHints = false);

/** @param {number} now */
function frame(now) {
  requestAnimationFrame(frame);
  // A tick comes every second. Without one, everyone else soon stands still.
  const drain = Math.min(drains.read(now), game.drain + (game.status === 'online' ? game.tickRate : 0));
  const t = tide.read(now);
  const drifters = drift.at(t);
  input.update(now);
  hero.update(now, Math.min(Math.max(now - lastFrame, 0), LAPSE_MS), drain);
  lastFrame = now;
  scene.draw({ now, drain, drifters, ghost: controls.builder.ghost, signpost: hint?.signpost });

  if (now - lastHud < HUD_MS) return;
  lastHud = now;
  status.update(now);
  controls.update();
  showPiers(hero, t);
  showWarning(game, t, drain);
  drawChart(hero, drifters);
  const step = wantsHints ? nextStep(game, hero.walker.at) : undefined;
  wantsHints = Boolean(step);
  hint = byId('warning').hidden && byId('banner').hidden ? step : undefined;
  setText(byId('hint'), hint?.text ?? '');
}
requestAnimationFrame(frame);
