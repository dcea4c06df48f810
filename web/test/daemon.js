// Runs the real binary, which DRIFTLANDSD names. `go test ./e2e` builds it and runs these tests.

import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export const keyOf = (token) => createHash('sha256').update(token).digest('hex').slice(0, 32);

export async function eventually(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`never came true: ${condition}`);
  }
}

async function end(child, signal) {
  if (!child || child.exitCode !== null || child.signalCode) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** A new world whose first land, at the eastern pier, is a meadow. */
export class Daemon {
  address = '127.0.0.1:0';

  constructor(t, settings = {}) {
    this.dir = mkdtempSync(join(tmpdir(), 'driftlands-'));
    mkdirSync(join(this.dir, 'config'));
    for (const [name, values] of Object.entries(settings)) writeFileSync(join(this.dir, 'config', `${name}.json`), JSON.stringify(values));
    this.folder = this.run('world', 'create', '--seed', '7').path;
    t.after(async () => {
      await Promise.all([end(this.proxy, 'SIGTERM'), this.stop('SIGKILL')]);
      rmSync(this.dir, { recursive: true });
    });
  }

  run(...args) {
    return JSON.parse(execFileSync(process.env.DRIFTLANDSD, [...args, '--data-dir', this.dir, '--json']));
  }

  editSave(edit) {
    const save = JSON.parse(readFileSync(join(this.folder, 'save.json')));
    edit(save);
    writeFileSync(join(this.folder, 'save.json'), JSON.stringify(save));
    return this;
  }

  /** A restart takes the same port. */
  async start() {
    this.child = spawn(process.env.DRIFTLANDSD, ['serve', '--data-dir', this.dir, '--listen', this.address, '--log-level', 'error'], { stdio: ['ignore', 'pipe', 'inherit'] });
    for await (const line of createInterface(this.child.stdout)) {
      if (!line.startsWith('http')) continue;
      [this.link, this.address] = [line, new URL(line).host];
      return this;
    }
    throw new Error('the daemon printed no link');
  }

  stop(signal = 'SIGTERM') {
    return end(this.child, signal);
  }

  /** Puts nginx in front, with the docs' own lines, and returns the link through it. */
  async startProxy() {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    const [, location] = readFileSync(new URL('../../docs/getting-started.md', import.meta.url), 'utf8').match(/```nginx\n([^`]+)```/);
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`).join(' ');
    writeFileSync(join(this.dir, 'nginx.conf'), `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${temporary} proxy_read_timeout 3s; server { listen 127.0.0.1:${port}; ${location.replace('127.0.0.1:7780', this.address)} } }`);
    this.proxy = spawn('nginx', ['-p', this.dir, '-c', 'nginx.conf', '-e', 'nginx.log'], { stdio: 'inherit' });
    await eventually(() => once(connect(port, '127.0.0.1').unref().end(), 'connect').then(() => true, () => false));
    return `http://127.0.0.1:${port}/game/${new URL(this.link).hash}`;
  }
}
