// How friends reach the server.

import { button, el } from '../app/dom.js';
import { get } from '../host/api.js';
import * as sheet from '../host/sheet.js';
import { field, hint, paragraph, row, rowList } from '../host/widgets.js';
import { externalLink } from './attempt.js';
import { changeSettings, valueOf } from './settings.js';

/** @import {Child} from '../app/dom.js' */
/** @import {Step} from './first-run.js' */
/** @import {Setting} from './types.js' */

/**
 * Sets some of KEYS, and gives the others their defaults.
 * @typedef {(title: string, values: Record<string, string>, ...ifFailed: Child[]) => void} Choose
 */

const KEYS = ['https', 'openRouter', 'tunnel', 'publicUrl', 'trustedProxies'];
export const ON_THIS_NETWORK = 'On this network only';

/** @param {Setting[]} settings */
export function describeWay(settings) {
  if (valueOf(settings, 'tunnel')) return 'Through Tailscale Funnel';
  if (valueOf(settings, 'https') || valueOf(settings, 'openRouter')) return 'Through the router';
  return valueOf(settings, 'publicUrl') ? 'Through a proxy or tunnel of your own' : ON_THIS_NETWORK;
}

/** @param {string} value @param {string} placeholder */
const addressInput = (value, placeholder) => el('input', { value, placeholder, autocapitalize: 'off', spellcheck: false });

/** @param {string} typed */
const asURL = (typed) => (!typed || typed.includes('://') ? typed : `https://${typed}`);

/** @param {Setting[]} settings */
const portOf = (settings) => settings.find(({ key }) => key === 'listen')?.value.split(':').at(-1);

/** @param {Setting[]} settings @param {Choose} choose */
function askForRouter(settings, choose) {
  const back = sheet.bookmark();
  const agree = el('input', { type: 'checkbox', required: true, checked: Boolean(valueOf(settings, 'acmeAgree')) });
  const isForwarded = el('input', { type: 'checkbox' });
  const name = addressInput(valueOf(settings, 'https') && valueOf(settings, 'publicUrl'), 'play.example.org');
  const authority = valueOf(settings, 'acmeDirectory');
  const terms = authority ? `the terms of ${authority}` : externalLink('https://letsencrypt.org/repository/', 'its terms');
  isForwarded.onchange = () => (name.required = isForwarded.checked);
  // The server takes a spelled-out port as the sign that it leads here.
  const publicUrl = () => asURL(name.value).replace(/^(https:\/\/[^/:]+)\/?$/, isForwarded.checked ? '$1:443' : '$1');
  const run = () => choose('Opening the way and getting a certificate',
    { https: 'true', acmeAgree: 'true', openRouter: isForwarded.checked ? '' : 'true', publicUrl: publicUrl() },
    paragraph('Many routers do not allow this. Tailscale Funnel works behind any of them, and needs no change to yours.'),
    button('Use Tailscale Funnel…', () => askForTailscale(choose, back), { className: 'primary' }));
  sheet.show({
    title: 'Through the router',
    body: [
      paragraph('The server asks your router to let friends in. It also gets a free certificate from Let’s Encrypt, '
        + 'so that their connection is private. Your address then appears in a public list of certificates.'),
      el('label', { className: 'check' }, agree, el('span', {}, 'I accept ', terms)),
      el('details', {}, el('summary', {}, 'If you have a name, or manage the router yourself'),
        field('A name that leads to this machine', name),
        el('label', { className: 'check' }, isForwarded, `Port 443 leads to port ${portOf(settings)} here already`)),
    ],
    back,
    action: { label: 'Try it', run },
  });
}

/** @param {Choose} choose */
function askForTailscale(choose, back = sheet.bookmark()) {
  sheet.show({
    title: 'Through Tailscale Funnel',
    body: [
      paragraph('Install ', externalLink('https://tailscale.com/download', 'Tailscale'), ' on this machine, and sign in. '
        + 'The server then opens a Funnel whenever it runs.'),
      hint('Friends install nothing, and need only your link. The link stays the same when your home’s address changes.'),
    ],
    back,
    action: { label: 'Try it', run: () => choose('Opening the Funnel', { tunnel: 'tailscale' }) },
  });
}

/** @param {Setting[]} settings @param {Choose} choose */
function askForProxy(settings, choose) {
  const address = Object.assign(addressInput(valueOf(settings, 'publicUrl'), 'https://play.example.org'), { required: true });
  const proxy = addressInput(valueOf(settings, 'trustedProxies') || '127.0.0.1, ::1', '');
  const run = () => choose('Trying the address', { publicUrl: asURL(address.value), trustedProxies: proxy.value });
  sheet.show({
    title: 'Through a proxy or tunnel of your own',
    body: [
      paragraph(`Make it forward HTTPS and WebSockets to port ${portOf(settings)} of this machine.`),
      field('The address at which friends reach it', address),
      field('The addresses from which it connects', proxy),
    ],
    back: sheet.bookmark(),
    action: { label: 'Try it', run },
  });
}

/** @param {Step} step */
export async function askForWay({ title, next, skip }) {
  const settings = await sheet.load(title, get('settings'));
  if (!settings) return;
  /** @type {Choose} */
  const choose = (doing, values, ...ifFailed) => {
    const set = Object.fromEntries(Object.entries(values).filter(([key, value]) => value && value !== valueOf(settings, key)));
    const unset = KEYS.filter((key) => !values[key] && valueOf(settings, key));
    if (Object.keys(set).length + unset.length > 0) changeSettings(doing, { set, unset }, next, ...ifFailed);
    else next();
  };
  sheet.show({
    title,
    body: [
      rowList([
        row(ON_THIS_NETWORK, 'For friends on your Wi-Fi', () => choose('Closing the way from the internet', {})),
        row('Through the router', 'For friends anywhere. Works in most homes', () => askForRouter(settings, choose)),
        row('Through Tailscale Funnel', 'For friends anywhere. Needs a free account', () => askForTailscale(choose)),
        row('Through a proxy or tunnel of your own', 'If you run one already', () => askForProxy(settings, choose)),
      ]),
      !skip && hint(`Now: ${describeWay(settings)}.`),
    ],
    action: skip,
    closeLabel: 'Close',
  });
}
