// A TCP relay on loopback, which makes a page's connection slow, or stalls it.

import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

export class Relay {
  /** What the relay adds to a round trip. */
  lagMs = 0;
  #stall = Promise.resolve();
  #sockets = [];

  /** Starts a relay to a daemon. It ends with the test. */
  static async start(t, daemon) {
    const relay = new Relay();
    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ host: '127.0.0.1', port: daemon.address.split(':')[1], noDelay: true });
      relay.#sockets.push(near, far);
      relay.#forward(near, far);
      relay.#forward(far, near);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    relay.address = `127.0.0.1:${server.address().port}`;
    t.after(() => {
      server.close();
      relay.cut();
    });
    return relay;
  }

  /** Holds back everything in both directions. Returns a function that lets it go on. */
  stall() {
    let resume;
    this.#stall = new Promise((resolve) => (resume = resolve));
    return resume;
  }

  /** Ends every connection. What was on its way is lost. */
  cut() {
    for (const socket of this.#sockets.splice(0)) socket.destroy();
  }

  #forward(from, to) {
    let queue = Promise.resolve();
    const inOrder = (deliver) => {
      queue = Promise.all([queue, delay(this.lagMs / 2)]).then(() => this.#stall).then(deliver);
    };
    from.on('data', (data) => inOrder(() => to.write(data)));
    from.on('close', () => inOrder(() => to.end()));
    from.on('error', () => from.destroy());
  }
}
