// Tests the SDK and the client's movement code, against a fake server and against the real one.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { LocalPlayer } from '../app/player.js';
import { MovementPredictor } from '../app/prediction.js';
import { distance, Driftlands, parseLink, slide, velocityOf } from '../sdk/driftlands.js';
import { Daemon, eventually, playerKeyOf } from './daemon.js';

const point = ([x, y]) => ({ x, y });
const TOKEN = 'the-token-of-a-player-with-wood';
const withWood = (save) => {
  save.tables.carries[playerKeyOf(TOKEN)] = { stacks: [{ itemId: 'wood', count: 50 }], equipment: ['', ''] };
};
const WALL = { structureId: 'wall', x: 1, y: 0, rotation: 0 };

function join(t, link, options) {
  const game = new Driftlands(link, options);
  t.after(() => game.close());
  return game.connect();
}

/** A class that wraps a real WebSocket and delays it in both directions. It adds each instance to `sockets`. */
function slowSocket(delayMs, sockets = []) {
  return class {
    constructor(url) {
      this.real = new WebSocket(url);
      this.real.binaryType = 'arraybuffer';
      sockets.push(this);
      for (const type of ['open', 'message', 'close', 'error']) {
        this.real[`on${type}`] = (event) => setTimeout(() => this[`on${type}`]?.(event), delayMs);
      }
    }
    send(text) {
      setTimeout(() => this.real.readyState === WebSocket.OPEN && this.real.send(text), delayMs);
    }
    close() {
      this.real.close();
    }
  };
}

test('movement matches the vectors that the server is tested with', () => {
  const vectors = JSON.parse(readFileSync(new URL('../../docs/movement-vectors.json', import.meta.url)));
  for (const { direction, velocity } of vectors.velocities) {
    assert.deepEqual(velocityOf(point(direction), vectors.speed), point(velocity));
  }
  for (const { from, velocity, closed, drains, to } of vectors.walks) {
    let at = point(from);
    const isOpen = (x, y) => !closed.some((tile) => tile[0] === x && tile[1] === y);
    for (let i = 0; i < drains; i++) at = slide(at, point(velocity), isOpen);
    assert.deepEqual(at, point(to));
  }
});

test('a link keeps its sub-path', () => {
  const links = ['https://host/game', 'https://host/game/', 'https://host/game/index.html?x', 'wss://host/game/ws'];
  for (const link of links) {
    assert.deepEqual(parseLink(`${link}#invite=a%20b+c`), { url: 'https://host/game/', invite: 'a b+c', token: '' });
  }
});

/** Connects a game to a fake server with mock timers, for cases that the real server cannot be made to produce. */
function fakeServer(t, tiles = ['.'.repeat(50)]) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const sockets = [];
  const game = new Driftlands('host:1', {
    name: 'Ada',
    WebSocket: class {
      sent = [];
      constructor() {
        sockets.push(this);
      }
      send(text) {
        this.sent.push(JSON.parse(text));
      }
      close() {}
    },
  });
  game.connect();
  const serverSends = (message) => sockets.at(-1).onmessage({ data: JSON.stringify(message) });
  const content = { rules: { walkSpeed: 10, nearReach: 200 }, structures: {}, home: { x: 0, y: 0, tiles } };
  const tables = {
    players: { k: { name: 'Ida' } },
    sessionActors: { k: { actorId: 1, state: 'alive' } },
    motion: { 1: [50, 50, 0, 0] },
    structures: {},
    lands: {},
    enemies: {},
  };
  const snapshot = { tables };
  serverSends({ type: 'welcome', you: 'k', runId: 'r', connectionId: 'c', drain: 1, tickRate: 50, content, snapshot });
  return { game, sockets, serverSends };
}

// The protocol's table of close codes says after which of them a client reconnects.
const protocolDoc = readFileSync(new URL('../../docs/clients/protocol.md', import.meta.url), 'utf8');
const closeCodeRows = [...protocolDoc.matchAll(/^\| (\d{4})\b.*\| (Yes|No)[^|]*\|$/gm)];
assert.equal(closeCodeRows.length, 13);
for (const [, code, answer] of [...closeCodeRows, ['', 1006, 'Yes'], ['', 1011, 'Yes'], ['', 4321, 'No']]) {
  test(`after ${code}, reconnects: ${answer}`, (t) => {
    const { sockets } = fakeServer(t);
    sockets[0].onclose({ code: Number(code), reason: 'Why' });
    t.mock.timers.tick(13_000);
    assert.equal(sockets.length > 1, answer === 'Yes');
  });
}

test('a closing message explains the close that follows it, and no later one', (t) => {
  const { game, sockets, serverSends } = fakeServer(t);
  const errors = [];
  game.on('status', (error) => error && errors.push([error.code, error.message, error.explanation]));
  serverSends({ type: 'closing', message: 'Come back at noon.' });
  sockets[0].onclose({ code: 4004, reason: 'Full' });
  t.mock.timers.tick(1000);
  sockets[1].onclose({ code: 4003, reason: 'Banned' });
  assert.deepEqual(errors, [
    ['Full', 'The server closed the connection: Full', 'Come back at noon.'],
    ['Banned', 'The server closed the connection: Banned', ''],
  ]);
});

test('silence counts as a lost connection, and the name goes along only to a server that has lost it', (t) => {
  const { game, sockets } = fakeServer(t);
  t.mock.timers.tick(9999);
  assert.equal(game.status, 'online');
  t.mock.timers.tick(1);
  t.mock.timers.tick(1000);
  sockets[1].onopen();
  sockets[1].onclose({ code: 4000, reason: 'Protocol: a new player needs a name' });
  t.mock.timers.tick(1000);
  sockets[2].onopen();
  assert.deepEqual(sockets.slice(1).map(({ sent: [hello] }) => [hello.name, hello.resume]), [['', 'c'], ['Ida', 'c']]);
});

test('with 100 ms of latency, a walk is shown without a hitch', async (t) => {
  const { game, sockets, serverSends } = fakeServer(t);
  const movement = new MovementPredictor(game);
  for (let frame = 1; frame <= 20; frame++) {
    // The move reaches the server in drain 4, and each tick takes as long to come back.
    if (frame === 6) {
      const results = [{ seq: sockets[0].sent[0].seq, ok: true }];
      serverSends({ type: 'tick', drain: 4, changes: { motion: { 1: [60, 50, 10, 0] } }, results });
    } else if (frame > 6) {
      serverSends({ type: 'tick', drain: frame - 2 });
    }
    await Promise.resolve();
    movement.update(20, { dx: 100, dy: 0 });
    assert.equal(movement.displayPosition.x, 50 + 10 * frame);
  }
});

/**
 * Puts a LocalPlayer on a fake server that moves players as the real one does. The returned function walks to a goal,
 * in frames that each last a seeded random number of drains, from 1 to `maxFrameDrains`.
 */
function walkSimulator(t, tiles) {
  const { game, sockets: [{ sent }], serverSends } = fakeServer(t, tiles);
  const player = new LocalPlayer(game);
  let at = game.position();
  let velocity = { x: 0, y: 0 };
  let drain = 1;
  let random = 7;
  return async function walk(goal, maxFrameDrains) {
    let drains = 0;
    assert.ok(player.walkTo(goal));
    const limit = drain + 3000;
    while (player.route.length > 0) {
      assert.ok(drain < limit, `stuck at ${at.x},${at.y} with frames of up to ${maxFrameDrains} drains`);
      random = (random * 48271) % 2147483647;
      drains = 1 + (random % maxFrameDrains);
      for (let i = 0; i < drains; i++) {
        const moves = sent.splice(0);
        for (const { dx, dy } of moves) velocity = velocityOf({ x: dx, y: dy }, 10);
        const from = at;
        at = slide(from, velocity, game.isOpen);
        drain++;
        const motion = { 1: [at.x, at.y, at.x - from.x, at.y - from.y] };
        const results = moves.map(({ seq }) => ({ seq, ok: true }));
        serverSends({ type: 'tick', drain, changes: { motion }, results });
      }
      await Promise.resolve();
      player.update(drain * 20, drains * 20, drain);
    }
    assert.deepEqual([sent.at(-1).dx, sent.at(-1).dy], [0, 0]);
    return { at, lastFrameDistance: drains * 10 };
  };
}

test('with uneven frames of up to a second, a walk ends at its goal or within a frame past it', async (t) => {
  const walk = walkSimulator(t);
  for (let maxFrameDrains = 1; maxFrameDrains <= 50; maxFrameDrains++) {
    for (const [x, direction] of [[3000, 1], [1000, -1]]) {
      const { at, lastFrameDistance } = await walk({ x, y: 50 }, maxFrameDrains);
      const past = (at.x - x) * direction;
      assert.ok(past >= -20 && past <= lastFrameDistance,
        `ended ${past} past the goal with frames of up to ${maxFrameDrains} drains`);
    }
  }
});

test('with slow frames, a walk gets around a wall', async (t) => {
  const walk = walkSimulator(t, Array.from({ length: 12 }, (_, y) => (y < 5 ? '..~.........' : '............')));
  for (let maxFrameDrains = 1; maxFrameDrains <= 15; maxFrameDrains++) {
    for (const goal of [{ x: 950, y: 450 }, { x: 150, y: 50 }]) {
      const { at, lastFrameDistance } = await walk(goal, maxFrameDrains);
      assert.ok(distance(at, goal) <= lastFrameDistance * 1.2 + 20,
        `ended at ${at.x},${at.y} with frames of up to ${maxFrameDrains} drains`);
    }
  }
});

describe('against the daemon', { concurrency: true }, () => {
  test('a new walk ends the one that is under way', async (t) => {
    const ada = await join(t, (await new Daemon(t).start()).link, { name: 'Ada' });
    const first = ada.walkTo({ x: 450, y: 50 });
    const second = ada.walkTo({ x: -350, y: 50 });
    assert.deepEqual(await Promise.all([first, second]), [false, true]);
    assert.ok(ada.position().x < 0);
  });

  test('commands are confirmed, refused or durable, and the mirror equals a fresh welcome', async (t) => {
    const { link } = await new Daemon(t).editSave(withWood).start();
    const ada = await join(t, link, { name: 'Ada', token: TOKEN });
    const placed = await ada.send('place', WALL, { durable: true });
    assert.ok(ada.durable >= placed.drain && ada.tables.structures[placed.instanceId]);
    await assert.rejects(ada.send('place', WALL), { code: 'occupied' });
    await assert.rejects(ada.send('say', { text: 'a'.repeat(9000) }), { code: 'badCommand' });
    assert.ok(ada.changed >= placed.drain);
    await ada.walkTo({ x: 350, y: 50 }); // around the wall
    assert.ok(distance(ada.position(), { x: 350, y: 50 }) < 100);
    await ada.walkTo({ x: WALL.x * 100 + 50, y: WALL.y * 100 + 50 }, 150);
    for (const goal of [{ x: 9000, y: 9000 }, { x: 0 }]) {
      await assert.rejects(ada.walkTo(goal), { code: 'noRoute' });
    }
    await ada.walkTo({ x: 333, y: 222 }, 0);

    await ada.send('move', { dx: 0, dy: 100 });
    const bo = new Driftlands(link, { name: 'Bo' });
    t.after(() => bo.close());
    const { drain, tables, at } = await new Promise((resolve) => {
      bo.on('welcome', () => {
        resolve({ drain: bo.drain, tables: JSON.parse(JSON.stringify(bo.tables)), at: bo.position(1) });
      });
      bo.connect();
    });
    await eventually(() => ada.drain >= drain);
    assert.deepEqual(ada.position(1, drain), at);
    for (const id of ['structures', 'players', 'sessionActors', 'lands', 'enemies']) {
      assert.deepEqual({ ...ada.tables[id] }, tables[id]);
    }
  });

  test('the token is kept for each server, and a final close is not retried', async (t) => {
    const { link } = await new Daemon(t).start();
    const kept = new Map();
    const storage = { getItem: (key) => kept.get(key) ?? null, setItem: (key, value) => kept.set(key, value) };
    const first = await join(t, link, { name: 'Ada', storage });
    const second = await join(t, parseLink(link).url, { storage });
    assert.equal(second.you, first.you);
    await eventually(() => first.status === 'closed');
    assert.notEqual(new Driftlands(`${parseLink(link).url}other/`, { storage }).token, first.token);
    await assert.rejects(join(t, parseLink(link).url, { name: 'Eve' }), { code: 'NotInvited' });
    await assert.rejects(join(t, link, { name: 'ADA' }), { code: 'NameTaken' });
    assert.equal((await join(t, first.personalLink)).you, first.you);
  });

  test('a crash rejects what was in flight or not yet durable, and nothing is sent twice', async (t) => {
    const daemon = await new Daemon(t, { save: { saveDebounceMs: 1000 } }).editSave(withWood).start();
    const ada = await join(t, daemon.link, { name: 'Ada', token: TOKEN });
    const saved = await ada.whenDurable(await ada.send('say', { text: 'hello' }));
    const neverDurable = { runId: ada.runId, drain: ada.drain + 1e6 };
    const waiting = assert.rejects(ada.whenDurable(neverDurable), { code: 'restarted' });
    daemon.child.kill('SIGSTOP');
    const inFlight = assert.rejects(ada.send('place', WALL), { code: 'disconnected' });
    await daemon.stop('SIGKILL');
    await inFlight;
    await assert.rejects(ada.send('place', WALL), { code: 'disconnected' });
    await assert.rejects(join(t, daemon.link, { name: 'Bo' }), { code: 'disconnected' });
    await daemon.start();
    await waiting;
    assert.equal(await ada.whenDurable(saved), saved);
    assert.equal((await ada.send('place', WALL)).instanceId, '1');
    assert.equal(ada.count('wood'), 48);
  });

  test('a wait for durability outlasts a lost connection, and a waking phone yields to the laptop', async (t) => {
    const { link } = await new Daemon(t, { save: { saveDebounceMs: 1000 } }).editSave(withWood).start();
    const sockets = [];
    const phone = await join(t, link, { name: 'Ada', token: TOKEN, WebSocket: slowSocket(0, sockets) });
    const durable = phone.whenDurable(await phone.send('place', WALL));
    sockets[0].onerror();
    await durable;
    assert.equal(sockets.length, 2);

    // The phone sleeps, so it does not see the close when the laptop takes over.
    const wake = sockets[1].onerror;
    Object.assign(sockets[1], { onclose: null, onerror: null });
    const laptop = await join(t, link, { token: TOKEN });
    wake();
    await eventually(() => phone.status === 'closed');
    await laptop.send('say', { text: 'still here' });
  });

  test('a full server is tried again until there is room', async (t) => {
    const { link } = await new Daemon(t, { host: { maxPlayers: 1 } }).start();
    const ada = await join(t, link, { name: 'Ada' });
    const bo = new Driftlands(link, { name: 'Bo' });
    t.after(() => bo.close());
    bo.on('status', (error) => error?.code === 'Full' && ada.close());
    await bo.connect();
    assert.equal(ada.status, 'closed');
  });

  test('a banned player who comes back is told why', async (t) => {
    const daemon = await new Daemon(t).start();
    const eve = await join(t, daemon.link, { name: 'Eve', token: TOKEN });
    daemon.run('ban', 'Eve', '--for', '2d', '--reason', 'took the roof');
    await eventually(() => eve.status === 'closed');
    await assert.rejects(join(t, daemon.link, { name: 'Eve', token: TOKEN }), { code: 'Banned', explanation: /took the roof/ });
  });

  test('at 100 ms of latency, walking shows in the first frame and ends where the server says', async (t) => {
    const { link } = await new Daemon(t).editSave(withWood).start();
    const game = await join(t, link, { name: 'Ada', token: TOKEN, WebSocket: slowSocket(50), compact: true });
    await game.send('place', { ...WALL, x: 3 });
    const movement = new MovementPredictor(game);
    movement.update(16, { dx: 100, dy: 0 });
    assert.deepEqual([movement.displayPosition, game.position()], [{ x: 58, y: 50 }, { x: 50, y: 50 }]);

    let last = performance.now();
    const frame = (direction) => {
      const now = performance.now();
      movement.update(now - last, direction);
      last = now;
    };
    const steerUntil = (direction, condition) => eventually(() => {
      frame(direction);
      return condition();
    });
    await steerUntil({ dx: 100, dy: 0 }, () => game.position().x === 290);
    await steerUntil({ dx: 0, dy: -100 }, () => game.position().y < -100);
    frame({ dx: 0, dy: 0 });
    await game.send('say', { text: 'stopped' });
    await steerUntil({ dx: 0, dy: 0 }, () => distance(movement.displayPosition, game.position()) < 0.5);
    assert.equal(game.position().x, 290);
  });

  test('the example harvests, in under 40 lines', async (t) => {
    const { link } = await new Daemon(t).start();
    const example = fileURLToPath(new URL('../../examples/harvest.js', import.meta.url));
    const args = ['--experimental-websocket', example, link, 'Woodpecker'];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    assert.match(stdout, /^12 wood/m);
    assert.ok(readFileSync(example, 'utf8').split('\n').length < 40);
  });
});
