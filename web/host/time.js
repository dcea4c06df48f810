// Times, by the server's clock and in the phone's time zone. A phone whose clock is wrong must not undo the wrong hour.

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @type {[string, string][]} The spans of time to look at or to undo: their length in seconds, and their label. */
export const SPANS = [
  [`${15 * MINUTE}`, 'Last 15 min'],
  [`${HOUR}`, 'Last hour'],
  [`${6 * HOUR}`, 'Last 6 hours'],
  [`${DAY}`, 'Last 24 hours'],
  [`${7 * DAY}`, 'Last 7 days'],
  [`${30 * DAY}`, 'Last 30 days'],
];

let serverAheadMs = 0;

/**
 * The server read its clock, in whole seconds, at some moment between the request and now.
 * The estimate moves only as far as that requires, so a late answer does not make a countdown jump.
 * @param {number} serverT
 * @param {number} sentAt When the request was sent, by the phone's clock.
 */
export function setServerTime(serverT, sentAt) {
  const least = serverT * 1000 - Date.now();
  const most = (serverT + 1) * 1000 - sentAt;
  serverAheadMs = Math.min(Math.max(serverAheadMs, least), most);
}

export const nowT = () => Math.floor((Date.now() + serverAheadMs) / 1000);

/** Like "5 minutes". @param {number} secs */
export function duration(secs) {
  /** @type {[number, string]} */
  const [length, unit] = secs >= 2 * DAY ? [DAY, 'day'] : secs >= HOUR ? [HOUR, 'hour'] : [MINUTE, 'minute'];
  const count = Math.max(1, Math.round(secs / length));
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** Like "4:05". @param {number} secs */
export const minutesAndSeconds = (secs) => `${Math.floor(secs / MINUTE)}:${`${secs % MINUTE}`.padStart(2, '0')}`;

/** Like "5 minutes ago". @param {number} t */
export const ago = (t) => (nowT() - t < MINUTE ? 'just now' : `${duration(nowT() - t)} ago`);

/** Like "19:05 today" or "19:05 on Mon, Dec 28". @param {number} t */
export function clockTime(t) {
  const date = new Date(t * 1000);
  const today = new Date(nowT() * 1000);
  const time = date.toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' });
  if (date.toDateString() === today.toDateString()) return `${time} today`;
  const year = date.getFullYear() === today.getFullYear() ? undefined : 'numeric';
  return `${time} on ${date.toLocaleDateString([], { weekday: 'short', day: 'numeric', month: 'short', year })}`;
}

/** The value of a datetime-local field. @param {number} t */
export function fieldTime(t) {
  const offsetSecs = new Date(t * 1000).getTimezoneOffset() * MINUTE;
  return new Date((t - offsetSecs) * 1000).toISOString().slice(0, 16);
}
