// Test helpers for the host page: a world, proxies, a phone, and the checks that every screen must pass.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer, request as httpRequest } from 'node:http';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Driftlands } from '../sdk/driftlands.js';
import { Daemon, eventually } from './daemon.js';
import { findButton, findViolations, phone, PHONE } from './pages.js';

export const SMALL_PHONE = phone(320, 568);
export const MARKUP = '<img src=x onerror=alert(1)>';

/** Starts a world with one co-host. `base` is its address without a proxy. */
export async function startWorld(t, settings) {
  const daemon = await new Daemon(t, settings).start();
  const { key } = daemon.run('cohost', 'add', 'Bo');
  const join = async (name, link = daemon.link) => {
    const game = new Driftlands(link, { name });
    t.after(() => game.close());
    return game.connect();
  };
  return { daemon, key, join, base: `http://${daemon.address.replace('127.0.0.1', 'lan.test')}/` };
}

export const place = async (game, structureId, x, y) => (await game.send('place', { structureId, x, y, rotation: 0 })).instanceId;

export const structuresIn = (game) => Object.values(game.tables.structures).map((s) => `${s.structureId} ${s.x},${s.y}`).sort();

export const waitForStructures = (game, expected) =>
  eventually(() => game.status === 'online' && structuresIn(game).join() === expected.join());

/**
 * Starts nginx in front of a daemon, and returns its addresses. `secure` and `plain` report their scheme to the daemon,
 * and `silent` does not. `framer` is a page of the same origin as `secure`, with the host page in a frame.
 */
export async function startNginx(t, daemon) {
  const probes = [0, 1].map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const [tlsPort, plainPort] = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  const dir = mkdtempSync(join(tmpdir(), 'driftlands-nginx-'));
  const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const pass = `proxy_pass http://${daemon.address}/; proxy_http_version 1.1;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;`;
  writeFileSync(join(dir, 'nginx.conf'), `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${tempPaths.join(' ')}
      server {
        listen 127.0.0.1:${tlsPort} ssl; listen 127.0.0.1:${plainPort};
        ssl_certificate ${process.env.CERTIFICATE}; ssl_certificate_key ${process.env.CERTIFICATE};
        location /game/ { ${pass} proxy_set_header X-Forwarded-Proto $scheme; }
        location /silent/ { ${pass} }
        location /framer { default_type text/html; return 200 '<iframe src="/game/host/"></iframe>'; }
      }
    }`);
  const nginx = spawn('nginx', ['-p', dir, '-c', 'nginx.conf', '-e', 'nginx.log'], { stdio: 'inherit' });
  const exited = once(nginx, 'exit');
  t.after(async () => {
    nginx.kill();
    await exited;
    rmSync(dir, { recursive: true });
  });
  await eventually(() => once(connect(plainPort, '127.0.0.1').unref().end(), 'connect').then(() => true, () => false));
  return {
    secure: `https://lan.test:${tlsPort}/game/`,
    plain: `http://lan.test:${plainPort}/game/`,
    silent: `https://lan.test:${tlsPort}/silent/`,
    framer: `https://lan.test:${tlsPort}/framer`,
  };
}

const LAG_MS = 300;

/**
 * Starts a proxy that behaves like a phone's connection, and returns its controls. `base` is its address.
 * Each request to the API takes LAG_MS longer.
 */
export async function startLaggyProxy(t, daemon) {
  let flowing = Promise.resolve();
  let routeToLose;
  const travel = () => delay(LAG_MS / 2).then(() => flowing);
  const forward = async (request, response) => {
    const { url, method, headers } = request;
    const isApi = url.includes('/api/');
    const body = await buffer(request);
    if (isApi) await travel();
    const [answer] = await once(httpRequest(`http://${daemon.address}${url}`, { method, headers, agent: false }).end(body), 'response');
    const answerBody = await buffer(answer);
    if (isApi) await travel();
    if (method === 'POST' && url.endsWith(`/api/${routeToLose}`)) throw new Error('the answer is lost');
    response.writeHead(answer.statusCode, answer.headers).end(answerBody);
  };
  const proxy = createHttpServer((request, response) => forward(request, response).catch(() => response.writeHead(502).end()));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => proxy.close().closeAllConnections());
  return {
    base: `http://lan.test:${proxy.address().port}/`,
    /** Holds everything in both directions. Returns a function that lets it go on. */
    stall() {
      let resume;
      flowing = new Promise((resolve) => (resume = resolve));
      return resume;
    },
    /** From now on the server gets a route's commands, but the phone gets an error page. */
    loseAnswersTo(route) {
      routeToLose = route;
    },
  };
}

/** The browser logs each failed request, such as the check of the channel, and a header that works only over HTTPS. */
const EXPECTED_NOTICES = /^(Failed to load resource|The Cross-Origin-Opener-Policy header has been ignored)/;

/** The script errors, CSP violations and requests outside `base` of every phone. */
export const pageProblems = [];

/** A browser with the host page. */
export class Phone {
  /** Every request so far, as `{method, url, authorization}`. */
  requests = [];

  /** `name` starts the names of the screenshots. */
  static async open(t, browser, name, base, device = PHONE) {
    const context = await browser.newContext({ ...device, ignoreHTTPSErrors: true, locale: 'en-GB', timezoneId: 'Asia/Kolkata' });
    const page = await context.newPage();
    const opened = Object.assign(new Phone(), { name, base, page, sheet: page.getByRole('dialog') });
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => pageProblems.push(error.stack));
    page.on('console', (message) => {
      if (message.type() === 'error' && !EXPECTED_NOTICES.test(message.text())) pageProblems.push(message.text());
    });
    page.on('request', (request) => {
      const url = request.url();
      opened.requests.push({ method: request.method(), url, authorization: request.headers().authorization });
      if (!url.startsWith(base) && !url.startsWith('data:')) pageProblems.push(url);
    });
    t.after(() => context.close());
    return opened;
  }

  visit(key) {
    return this.page.goto(`${this.base}host/${key ? `#key=${key}` : ''}`);
  }

  openTab(name) {
    return this.page.getByRole('tab', { name }).tap();
  }

  /** Taps the first button with a name, in the sheet if that is open. */
  async tap(name) {
    const scope = await this.sheet.isVisible() ? this.sheet : this.page;
    await findButton(scope, name).first().tap();
  }

  heading(name) {
    return this.page.getByRole('heading', { name, exact: true }).waitFor();
  }

  text(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Checks the layout of the present screen. With `isThorough`, it also checks it on its side, and with axe-core. */
  async inspect(screen, isThorough = this.isThorough) {
    const { page } = this;
    const { width, height } = page.viewportSize();
    const folder = process.env.SCREENSHOTS;
    const check = async (name) => {
      assert.deepEqual(await page.evaluate(findLayoutFaults, page.viewportSize().width), [], name);
      if (!folder) return;
      await page.locator('dialog [aria-disabled="true"]').first().waitFor({ state: 'detached' });
      await page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' });
    };
    await check(`${this.name}-${screen}`);
    if (!isThorough) return;
    await page.setViewportSize({ width: height, height: width });
    await check(`${this.name}-sideways-${screen}`);
    await page.setViewportSize({ width, height });
    assert.deepEqual(await findViolations(page), [], screen);
  }
}

/** Runs in the page. Lists the controls that are too small for a finger, and whatever is wider than the screen. */
function findLayoutFaults(screenWidth) {
  const faults = [];
  for (const control of document.querySelectorAll('button, select, input')) {
    const { width, height } = (control.closest('label.check') ?? control).getBoundingClientRect();
    if (width > 0 && Math.min(width, height) < 44) faults.push(`too small: ${control.outerHTML}`);
  }
  for (const element of document.querySelectorAll('html, .card, .sheet-body, .sheet-buttons, button')) {
    if (element.scrollWidth > Math.min(element.clientWidth + 1, screenWidth)) faults.push(`too wide: ${element.cloneNode().outerHTML}`);
  }
  return faults;
}
