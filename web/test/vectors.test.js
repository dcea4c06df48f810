// Plays the recorded messages of docs/message-vectors.json and docs/compact-vectors.json to the SDK.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Driftlands } from '../sdk/driftlands.js';

const read = (name) => JSON.parse(readFileSync(new URL(`../../docs/${name}-vectors.json`, import.meta.url)));
const compact = read('compact');
const sequences = [...read('message').sequences, ...compact.sequences];
assert.ok(sequences.length > 1);
const fromHex = (hex) => Uint8Array.from(hex.split(' '), (byte) => parseInt(byte, 16));

/** The tables as a fresh welcome would have them, without the made-up tables and fields. */
function knownTables(game) {
  const text = JSON.stringify(game.tables, (key, value) => (key.startsWith('future') ? undefined : value));
  const tables = JSON.parse(text);
  for (const [actorId, [, , vx, vy]] of Object.entries(tables.motion)) {
    const { x, y } = game.position(actorId);
    tables.motion[actorId] = [x, y, vx, vy];
  }
  return tables;
}

for (const { name, steps } of sequences) {
  test(`the recording of ${name} gives the recorded tables`, (t) => {
    let socket;
    const game = new Driftlands('localhost:1', {
      WebSocket: class {
        constructor() {
          socket = this;
        }
        close() {}
      },
    });
    t.after(() => game.close());
    game.connect();
    for (const step of steps) {
      for (const message of step.messages) socket.onmessage({ data: typeof message === 'string' ? fromHex(message).buffer : JSON.stringify(message) });
      assert.equal(game.drain, step.drain, step.name);
      assert.deepEqual(knownTables(game), step.tables, step.name);
    }
  });
}

test('a valid move is sent as the vectors say, and any other as JSON', async (t) => {
  const sent = [];
  let socket;
  const game = new Driftlands('localhost:1', {
    WebSocket: class {
      send = (message) => sent.push(message);
      constructor() {
        socket = this;
      }
      close() {}
    },
  });
  t.after(() => game.close());
  game.connect();
  const [welcome, , withResults] = compact.sequences[0].steps.map(({ messages }) => messages[0]);
  socket.onmessage({ data: JSON.stringify(welcome) });
  const results = Array.from({ length: 300 }, (_, i) => {
    const { dx = 0.5, dy = 0 } = compact.moves.find(({ seq }) => seq === i + 1) ?? {};
    return game.send('move', { dx, dy }).then(({ drain }) => drain, () => {});
  });
  for (const { seq, hex } of compact.moves.filter((move) => move.seq > 0)) assert.deepEqual(sent[seq - 1], fromHex(hex));
  assert.equal(typeof sent[2], 'string');
  socket.onmessage({ data: fromHex(withResults).buffer });
  assert.deepEqual([await results[6], await results[299]], [146, 146]);
});
