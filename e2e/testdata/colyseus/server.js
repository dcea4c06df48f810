// The least that a Colyseus game can be: no rules and no saving, only a spot for
// each client, which all are sent every $PATCH_MS. It listens on $PORT.
import * as colyseus from '@colyseus/core';
import * as state from '@colyseus/schema';
import * as ws from '@colyseus/ws-transport';

const Spot = state.schema({ x: 'number', y: 'number' });
const Island = state.schema({ spots: { map: Spot } });
state.Encoder.BUFFER_SIZE = 1 << 16; // a joiner's state must fit

class IslandRoom extends colyseus.Room {
  state = new Island();

  onCreate() {
    this.setPatchRate(Number(process.env.PATCH_MS));
    this.onMessage('go', (client, to) => client.userData.assign(to));
  }

  onJoin(client) {
    client.userData = new Spot();
    this.state.spots.set(client.sessionId, client.userData);
  }

  onLeave({ sessionId }) {
    this.state.spots.delete(sessionId);
  }
}

const game = new colyseus.Server({ greet: false, transport: new ws.WebSocketTransport() });
game.define('island', IslandRoom);
game.listen(Number(process.env.PORT), '127.0.0.1');
