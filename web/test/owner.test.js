// A host with no terminal: from a double click to a friend who plays, and then the same world on a new machine.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from './daemon.js';
import { pageProblems, Phone } from './host-helpers.js';
import { enterName, PHONE, scanQR, useBrowser, visit, waitForText } from './pages.js';

const browser = useBrowser();
const { UNPACKED, ACME_DIRECTORY, PORT } = process.env;
const LAPTOP = { viewport: { width: 1100, height: 720 }, hasTouch: true };

/** A computer with an empty home folder. Its browser only writes down the link that it is asked to open. */
function newComputer(t) {
  const home = mkdtempSync(join(tmpdir(), 'driftlands-home-'));
  const opened = join(home, '.opened');
  mkdirSync(join(home, '.bin'));
  writeFileSync(join(home, '.bin', 'xdg-open'), `#!/bin/sh\necho "$1" >'${opened}.new' && mv '${opened}.new' '${opened}'`, { mode: 0o755 });
  const env = {
    HOME: home,
    PATH: `${join(home, '.bin')}:/usr/bin:/bin`,
    SSL_CERT_FILE: process.env.SSL_CERT_FILE,
    DRIFTLANDS_ACME_DIRECTORY: ACME_DIRECTORY,
    DRIFTLANDS_LISTEN: `127.0.0.1:${PORT}`,
  };
  const windows = [];
  t.after(async () => {
    for (const { child, exited } of windows) {
      if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
      await exited;
    }
    rmSync(home, { recursive: true, maxRetries: 5 });
  });
  async function doubleClick(name) {
    rmSync(opened, { force: true });
    const child = spawn(join(UNPACKED, 'Start Driftlands.sh'), { env, cwd: '/', detached: true, stdio: 'ignore' });
    const exited = once(child, 'exit');
    windows.push({ child, exited });
    await eventually(() => existsSync(opened));
    const link = readFileSync(opened, 'utf8').trim();
    const owner = await Phone.open(t, browser(), name, new URL('/', link).href, LAPTOP);
    await owner.page.goto(link);
    return Object.assign(owner, { link, exited });
  }
  return { home, doubleClick };
}

/** A new screen ignores clicks for a moment. */
const waitForRest = (owner) => owner.sheet.locator('.sheet-buttons [aria-disabled="false"]').first().waitFor();

async function chooseHTTPS(owner) {
  await owner.tap(/^Through the router/);
  await waitForRest(owner);
  await owner.page.getByLabel(/I accept/).check();
  await owner.page.getByText('If you have a name').click();
  await owner.page.getByLabel('A name that leads to this machine').fill(`lan.test:${PORT}`);
  await owner.page.getByLabel(/Port 443 leads/).check(); // so that no router is asked
  await owner.inspect('router');
  await owner.tap('Try it');
}

async function stop(owner) {
  await owner.tap(/^Stop the server/);
  await owner.tap('Stop');
  await owner.heading('The server has stopped');
  assert.deepEqual(await owner.exited, [0, null]);
}

test('a world is set up, played and restored with no command typed', async (t) => {
  const first = newComputer(t);
  mkdirSync(join(first.home, 'Dropbox'));
  const backups = join(first.home, 'Dropbox', 'Driftlands backups');
  const owner = await first.doubleClick('owner');
  await owner.heading('1 of 3: Which world?');
  await owner.inspect('first-question', true);
  await owner.tap(/^A new world/);
  await owner.heading('2 of 3: How do friends reach it?');
  await owner.inspect('second-question');
  await owner.tap(/^Through Tailscale/);
  await owner.tap('Try it');
  await owner.text(/Tailscale is not installed[^]*The settings are as they were/);
  await owner.inspect('no-tailscale', true);
  await owner.tap('Back');
  await owner.tap('Back');
  await chooseHTTPS(owner);
  await owner.heading('3 of 3: Where do backups go?');
  await owner.inspect('third-question');
  await owner.tap(/^A synced folder/);
  await owner.tap('Home folder');
  await owner.text('Dropbox');
  await owner.inspect('folders', true);
  await owner.tap('Dropbox');
  await eventually(async () => (await owner.page.getByLabel('Folder', { exact: true }).inputValue()).endsWith('Dropbox'));
  await owner.tap('Back up here');
  await owner.heading('Invite your friends');
  const invite = await scanQR(owner.page);
  assert.match(invite, new RegExp(`^https://lan.test:${PORT}/#invite=`));
  assert.notDeepEqual(readdirSync(backups), []);
  await owner.inspect('invite');
  await owner.tap('Done');

  const friend = await enterName(await visit(t, { ...PHONE, ignoreHTTPSErrors: true }, invite), 'Ada');
  await waitForText(friend, '#online', 'Ada');

  await owner.inspect('server', true);
  await owner.tap(/^Co-hosts/);
  await owner.page.getByLabel('Name of a new co-host').fill('Bo');
  await owner.tap('Add');
  const coHostLink = await scanQR(owner.page);
  await owner.tap('Done');
  const coHost = await Phone.open(t, browser(), 'co-host', new URL('/', invite).href);
  await coHost.page.goto(coHostLink);
  await coHost.text('The world is saved and backed up.');

  const zip = join(first.home, 'orchard.zip');
  execFileSync('zip', ['-qr', zip, 'orchard'], { cwd: new URL('../../examples/packs', import.meta.url) });
  await owner.tap(/^Packs/);
  await owner.page.getByLabel(/Drop a pack/).setInputFiles({ name: 'holiday.zip', mimeType: 'application/zip', buffer: Buffer.from('photos') });
  await owner.heading('That did not work');
  await owner.inspect('not-a-pack');
  await owner.tap('Back');
  await owner.page.getByLabel(/Drop a pack/).setInputFiles(zip);
  await owner.page.getByRole('heading', { name: /^(Done|Add orchard.zip\?)$/ }).waitFor();
  await owner.inspect('pack-added');
  if (await owner.page.getByRole('button', { name: 'Go ahead' }).isVisible()) await owner.tap('Go ahead');
  await owner.heading('Done');
  await owner.tap('Back');
  await owner.text(/^orchard/);
  await owner.inspect('packs', true);
  await owner.tap(/^orchard/);
  await owner.text('Remove…');
  await owner.inspect('pack');
  await owner.page.keyboard.press('Escape');

  await owner.tap(/^Settings/);
  await owner.text(/fixed by DRIFTLANDS_LISTEN/);
  await owner.inspect('settings', true);
  await waitForRest(owner);
  await owner.page.getByLabel('Search').fill('max players');
  await owner.tap(/^maxPlayers/);
  await owner.page.getByLabel('Value').fill('6');
  await owner.tap('Save');
  await owner.text(/^6 — /);
  await owner.tap('Close');
  await owner.tap(/^Recent log/);
  await owner.text(/the operator changed settings/);
  await owner.inspect('log');
  await owner.tap('Close');
  await owner.tap(/^Backups/);
  const downloading = owner.page.waitForEvent('download');
  await owner.tap(/^Download a backup/);
  const download = await downloading;
  assert.match(download.suggestedFilename(), /^[\w.-]+\.zip$/);
  const downloaded = join(first.home, download.suggestedFilename());
  await download.saveAs(downloaded);
  execFileSync(process.env.DRIFTLANDSD, ['backup', 'verify', '--from', downloaded]);
  await owner.tap('Done');

  const again = await first.doubleClick('second-click');
  await again.heading('Your server');
  assert.deepEqual(await again.exited, [0, null]);
  await again.page.evaluate(() => localStorage.clear());
  await again.page.goto(again.link);
  await again.heading('This page needs a new link');
  await again.page.close();
  await Promise.all([friend.goto('about:blank'), coHost.page.goto('about:blank')]);
  await stop(owner);
  await owner.page.close();

  const heir = await newComputer(t).doubleClick('restore');
  await heir.tap(/^One from a backup/);
  await heir.page.getByLabel('Folder', { exact: true }).fill(`"${join(first.home, 'Dropbox')}"`);
  await heir.tap('Look here');
  await heir.text(/the newest/);
  await heir.inspect('archives');
  await heir.tap(/the newest/);
  await heir.tap('Restore');
  await heir.heading('The world is restored');
  await heir.inspect('restored');
  await heir.tap('Go on');
  await heir.heading('2 of 3: How do friends reach it?');
  await chooseHTTPS(heir);
  await heir.heading('3 of 3: Where do backups go?');
  await heir.tap('Skip');
  await heir.heading('Invite your friends');
  await friend.goto(await scanQR(heir.page));
  await waitForText(friend, '#online', 'Ada');
  await heir.tap('Done');
  await heir.text('1 co-host');
  await heir.tap(/^Packs/);
  await heir.text(/^orchard/);
  await heir.tap('Close');
  await friend.close();
  await stop(heir);
  assert.deepEqual(pageProblems, []);
});
