// The browser client's entry point. It joins the world, creates the parts of the page, and runs the frame loop.
//
// Throughout the client:
// - positions are in units, 100 to a tile, and y grows downwards;
// - `now` is the page's clock, in milliseconds;
// - `drain` is the number of the server's simulation step, of which there are `game.tickRate` a second;
// - `t` is the tide's clock, in Unix seconds.

import './browser-check.js';
import { Builder } from './builder.js';
import { SmoothClock } from './clock.js';
import { Controls } from './controls.js';
import { trackVisibleArea } from './device.js';
import { Hints } from './hints.js';
import { Input } from './input.js';
import { joinWorld } from './join.js';
import { LandAnimation } from './land-animation.js';
import { LocalPlayer } from './player.js';
import { guardPresses } from './press.js';
import { reportReturns } from './returning.js';
import { Scene } from './scene.js';
import { Status } from './status.js';
import { drawMinimap, updatePierList, updateWarning } from './tide.js';

const HUD_INTERVAL_MS = 80;
const MAX_FRAME_MS = 2000; // the server stops a player this long after their last move command

guardPresses();
trackVisibleArea();
const game = await joinWorld();
const drainClock = new SmoothClock(game.tickRate, 15);
const tideClock = new SmoothClock(1, 2);
function syncClocks() {
  drainClock.sync(game.drain, performance.now());
  tideClock.sync(game.t, performance.now());
}
syncClocks();
game.on('welcome', syncClocks);
game.on('tick', syncClocks);

const player = new LocalPlayer(game);
const scene = new Scene(player);
const landAnimation = new LandAnimation(game);
const status = new Status(player);
const builder = new Builder(player, scene);
const hints = new Hints(player);
const controls = new Controls(player, builder, hints);
const input = new Input(player, builder, scene, controls.shortcuts);
reportReturns(game);

let lastFrameAt = performance.now();
let lastHudAt = -Infinity;

/** @param {number} now */
function frame(now) {
  requestAnimationFrame(frame);
  // The server sends a tick at least once a second, so extrapolate no further than a second past the last tick.
  const maxDrain = game.drain + (game.status === 'online' ? game.tickRate : 0);
  const drain = Math.min(drainClock.read(now), maxDrain);
  const t = tideClock.read(now);
  const lands = landAnimation.visibleLands(t);
  input.steer(now);
  player.update(now, Math.min(Math.max(now - lastFrameAt, 0), MAX_FRAME_MS), drain);
  lastFrameAt = now;
  input.followMouse(); // the camera has moved under it
  scene.draw({ now, drain, lands, preview: builder.preview, arrowTarget: hints.arrowTarget });

  if (now - lastHudAt < HUD_INTERVAL_MS) return;
  lastHudAt = now;
  status.update(now);
  controls.update();
  updatePierList(player, t, status.isLive);
  updateWarning(game, t, drain, status.isLive);
  drawMinimap(player, lands);
  hints.update();
}
requestAnimationFrame(frame);
