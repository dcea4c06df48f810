// Test helpers that run the real server binary, whose path is in DRIFTLANDSD.
// `go test ./e2e/cli` builds the binary and runs these tests.

import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a test waits for anything. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export const playerKeyOf = (token) => createHash('sha256').update(token).digest('hex').slice(0, 32);

/** A content file as it is built into the server. */
export const builtIn = (name) => JSON.parse(readFileSync(new URL(`../../configs/content/${name}.json`, import.meta.url)));

/** Polls until a condition is true, and throws if that takes too long. */
export async function eventually(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`never came true: ${condition}`);
    await sleep(20);
  }
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function stopProcess(child, signal) {
  if (!child || child.exitCode !== null || child.signalCode) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** A server with a new world, which is removed after the test. The first land, at the eastern pier, is a meadow. */
export class Daemon {
  address = '127.0.0.1:0';

  constructor(t, settings = {}) {
    this.dir = mkdtempSync(join(tmpdir(), 'driftlands-'));
    mkdirSync(join(this.dir, 'config', 'content'), { recursive: true });
    for (const [name, values] of Object.entries(settings)) {
      writeFileSync(join(this.dir, 'config', `${name}.json`), JSON.stringify(values));
    }
    this.folder = this.run('world', 'create', '--seed', '7').path;
    t.after(async () => {
      await Promise.all([stopProcess(this.proxy, 'SIGTERM'), this.stop('SIGKILL')]);
      rmSync(this.dir, { recursive: true });
    });
  }

  /** Runs a command of the binary, and returns its JSON output. */
  run(...args) {
    return JSON.parse(execFileSync(process.env.DRIFTLANDSD, [...args, '--data-dir', this.dir, '--json']));
  }

  /** Returns the tables of the running world. */
  savedTables() {
    this.run('save');
    return JSON.parse(readFileSync(join(this.folder, 'save.json'))).tables;
  }

  /** Makes every flush fail, by putting a folder in the save's place. Returns a function that ends that. */
  breakSaving() {
    const save = join(this.folder, 'save.json');
    renameSync(save, `${save}.away`);
    mkdirSync(save);
    return () => {
      rmSync(save, { recursive: true });
      renameSync(`${save}.away`, save);
    };
  }

  /** Moves the tide on, so that the first land leaves in some seconds. The server must be stopped. */
  setDeparture(secs) {
    return this.editSave(({ tide }) => (tide.epochActivationT = Math.floor(Date.now() / 1000) + secs - 900));
  }

  /** Installs a pack from a folder beside the tests. */
  addPack(name) {
    cpSync(new URL(name, import.meta.url), join(this.dir, 'packs', name), { recursive: true });
    return this;
  }

  editSave(edit) {
    const save = JSON.parse(readFileSync(join(this.folder, 'save.json')));
    edit(save);
    writeFileSync(join(this.folder, 'save.json'), JSON.stringify(save));
    return this;
  }

  /** Starts the server, and waits for its invite link. A restart uses the same port. */
  async start(...flags) {
    const args = ['serve', '--data-dir', this.dir, '--listen', this.address, '--log-level', 'error', ...flags];
    this.child = spawn(process.env.DRIFTLANDSD, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    for await (const line of createInterface(this.child.stdout)) {
      if (!line.startsWith('http')) continue;
      this.link = line;
      this.address = new URL(line).host;
      return this;
    }
    throw new Error('the daemon printed no link');
  }

  stop(signal = 'SIGTERM') {
    return stopProcess(this.child, signal);
  }

  /** Starts nginx with the configuration from the docs, and returns the invite link that goes through it. */
  async startProxy() {
    const port = await freePort();
    const docs = readFileSync(new URL('../../docs/host/internet.md', import.meta.url), 'utf8');
    const [, location] = docs.match(/```nginx\n([^`]+)```/);
    const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
    writeFileSync(join(this.dir, 'nginx.conf'), `daemon off; master_process off; pid nginx.pid; events {}
      http {
        access_log off; ${tempPaths.join(' ')} proxy_read_timeout 3s;
        server { listen 127.0.0.1:${port}; ${location.replace('127.0.0.1:7780', this.address)} }
      }`);
    this.proxy = spawn('nginx', ['-p', this.dir, '-c', 'nginx.conf', '-e', 'nginx.log'], { stdio: 'inherit' });
    await eventually(() => once(connect(port, '127.0.0.1').unref().end(), 'connect').then(() => true, () => false));
    return `http://127.0.0.1:${port}/game/${new URL(this.link).hash}`;
  }
}
