// Requests to the co-hosts' API. No other module sends the key.

import { key } from './key.js';
import { setServerTime } from './time.js';

/** @import {Commands, Queries} from './types.js' */

/**
 * Why a request failed. After `unanswered`, a command may have run. After `unreachable`, it was not sent.
 * @typedef {'unsafe' | 'wrongKey' | 'forbidden' | 'noCoHosts' | 'unreachable' | 'unanswered' | 'refused'} Failure
 */

const QUERY_TIMEOUT_MS = 15_000;
const COMMAND_TIMEOUT_MS = 120_000;
/** After this long without an answer, the page says so. It still waits for the answer. */
const SLOW_MS = 4000;
const POLL_MS = 2000;
const RETRY_DELAY_MS = 400;
const RETRY_FOR_MS = 1500; // longer than the usual pause of a restore
/** A phone that has been silent for longer may be on another network, so the channel is checked again. */
const CHANNEL_TRUST_MS = 10_000;

let channelSafeUntil = 0;
addEventListener('online', () => (channelSafeUntil = 0));

export class ApiError extends Error {
  /** @param {Failure} failure @param {string} [message] The server's own words. */
  constructor(failure, message) {
    super(message ?? failure);
    this.failure = failure;
  }
}

/** @param {unknown} error @returns {Failure | undefined} */
export const failureOf = (error) => (error instanceof ApiError ? error.failure : undefined);

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const sentAt = Date.now();
  let response;
  try {
    // A tunnel may hide from the server at which address, and how safely, this page was opened.
    const headers = { ...options.headers, 'Driftlands-Page': location.origin };
    response = await fetch(`api/${path}`, { ...options, headers, cache: 'no-store', redirect: 'error' });
  } catch {
    channelSafeUntil = 0;
    throw new ApiError('unanswered');
  }
  if (response.headers.get('Content-Type') === 'application/zip') {
    return new File([await response.blob()], response.headers.get('Content-Disposition')?.split('=')[1] ?? '');
  }
  // Any other answer that is not JSON is a proxy's error page, or the server's 404 while it has no co-host.
  const body = await response.json().catch(() => undefined);
  const isSafe = body !== undefined && response.status !== 403 && response.status < 500;
  channelSafeUntil = isSafe ? Date.now() + CHANNEL_TRUST_MS : 0;
  if (body === undefined) throw new ApiError(response.status === 404 ? 'noCoHosts' : 'unanswered');
  if (body?.nowT) setServerTime(body.nowT, sentAt);
  if (response.ok) return body;
  if (response.status === 403) throw new ApiError('forbidden', body?.error);
  if (response.status === 401) throw new ApiError('wrongKey');
  throw new ApiError(isSafe ? 'refused' : 'unanswered', body?.error);
}

/** Throws unless a key may be sent. The server answers a request without a key with 401 only on a safe channel. */
export async function checkChannel() {
  if (Date.now() < channelSafeUntil) return;
  const error = await request('status', { signal: AbortSignal.timeout(QUERY_TIMEOUT_MS) }).catch((e) => e);
  const failure = failureOf(error);
  if (failure === 'wrongKey') return;
  channelSafeUntil = 0;
  if (failure === 'forbidden') throw new ApiError('unsafe', error.message);
  throw failure === 'noCoHosts' ? error : new ApiError('unreachable');
}

/** @param {string} path @param {RequestInit} options */
async function requestWithKey(path, options) {
  await checkChannel();
  if (!/^[!-~]+$/.test(key)) throw new ApiError('wrongKey'); // fetch would refuse it as a header
  const type = typeof options.body === 'string' ? { 'Content-Type': 'application/json' } : undefined;
  return request(path, { ...options, headers: { Authorization: `Bearer ${key}`, ...type } });
}

/**
 * Reads from the server, and retries for a moment if it does not answer.
 * @template {keyof Queries} Route
 * @param {Route} route
 * @param {Record<string, string | number | boolean | undefined>} [parameters] Undefined values are left out.
 * @returns {Promise<Queries[Route]>}
 */
export async function get(route, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  const path = pairs.length > 0 ? `${route}?${new URLSearchParams(pairs)}` : route;
  const giveUpAt = Date.now() + RETRY_FOR_MS;
  for (;;) {
    try {
      return await requestWithKey(path, { signal: AbortSignal.timeout(QUERY_TIMEOUT_MS) });
    } catch (error) {
      if (failureOf(error) !== 'unanswered' && failureOf(error) !== 'unreachable') throw error;
      if (Date.now() > giveUpAt) throw new ApiError('unreachable');
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
    }
  }
}

/**
 * Sends a command once, and never retries it.
 * @template {keyof Commands} Route
 * @param {Route} route
 * @param {object} body A file goes as it is.
 * @returns {Promise<Commands[Route]>}
 */
export function post(route, body) {
  const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
  return requestWithKey(route, { method: 'POST', body: body instanceof File ? body : JSON.stringify(body), signal });
}

/**
 * Returns a request's result, and calls `onSlow` if that is long in coming.
 * @template T
 * @param {Promise<T>} pending
 * @param {() => void} onSlow
 */
export function ifSlow(pending, onSlow) {
  const timer = setTimeout(onSlow, SLOW_MS);
  return pending.finally(() => clearTimeout(timer));
}

/** Waits until it is time to ask the server again. A hidden page does not ask. */
export async function nextPoll() {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  if (document.hidden) await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
}
