// The Driftlands SDK: one module, without dependencies, for browsers and Node.
// It joins a world, mirrors its tables, and stays connected.

/**
 * @typedef {{x: number, y: number}} Point In units, 100 to a tile.
 * @typedef {{x: number, y: number, tiles: string[]}} TileMap
 * @typedef {{shape: string, color: string}} Look
 * @typedef {Record<string, number>} Amounts
 * @typedef {{itemId: string, count: number, instanceTag?: string}} Stack
 * @typedef {{structureId: string, x: number, y: number, rotation: number, w: number, h: number, builtBy: string}} Structure
 * @typedef {{actorId: number, connected: boolean, hp: number, maxHp: number, state: 'alive' | 'downed', bleedOutDrain: number, onLand: string}} SessionActor
 * @typedef {TileMap & {docking: string, templateId: string, departsT: number, nodes: Record<string, Point & {nodeType: string}>}} Land
 * @typedef {{slot: 'weapon' | 'armor', durability: number, repair: Amounts, tool?: string, toolBonus?: number, damage?: number, armor?: number}} Gear
 * @typedef {{name: string, look: Look, maxStack: number, heals?: number, gear?: Gear}} Item
 *
 * @typedef {object} Tables
 * @property {Record<string, {}>} knownLandTemplates
 * @property {Record<string, {}>} knownRecipes
 * @property {Record<string, {hits: number}>} harvestDiffs
 * @property {Record<string, Structure>} structures
 * @property {Record<string, {itemId: string, durability: number, craftedBy: string}>} instanceMetadata
 * @property {Record<string, {stacks: Stack[], equipment: [string, string]}>} carries
 * @property {Record<string, {stacks: Stack[]}>} sharedStorage
 * @property {Record<string, Point & {name: string, docking: string}>} players
 * @property {Record<string, SessionActor>} sessionActors
 * @property {Record<string, [number, number, number, number]>} motion As sent; `position` carries a row forward.
 * @property {Record<string, Land>} lands
 * @property {Record<string, {docking: string, templateId: string, arrivesT: number}>} upcoming
 * @property {Record<string, {enemyType: string, hp: number, maxHp: number, docking: string}>} enemies
 *
 * @typedef {object} Content
 * @property {{startingLands: string[], startingRecipes: string[]} & Record<'configVersion' | 'bagStacks' | 'maxHp' | 'walkSpeed' | 'nearReach' | 'farReach' | 'harvestDrains' | 'attackDrains' | 'useDrains' | 'fistDamage' | 'enemyReach' | 'bleedOutDrains' | 'reviveHp', number>} rules
 * @property {TileMap & {piers: (Point & {rotation: number})[]}} home
 * @property {Record<string, Item>} items
 * @property {Record<string, {name: string, look: Look, item: string, yield: number, hits: number, tool?: string}>} nodes
 * @property {Record<string, {tier: number, cost: Amounts, item: string, count: number, station?: string}>} recipes
 * @property {Record<string, {name: string, look: Look, w: number, h: number, solid: boolean, cost: Amounts, stacks?: number}>} structures
 * @property {Record<string, {name: string, look: Look, hp: number, damage: number, speed: number, sight: number, attackDrains: number, loot: Amounts}>} enemies
 * @property {Record<string, {name: string, look: Look, weight: number, unlocks: string[], nodes: Record<string, string>, enemies: Record<string, string>, tiles: string[]}>} lands
 * @property {Record<string, string>} renamed Old ids, which rows may still have. `items` and `structures` answer to them too.
 * @property {string[]} packs
 * @property {{socketCount: number, cycleSecs: number, dockedSecs: number, warningSecs: number}} tide
 *
 * @typedef {{itemId: string, count: number, instanceTag?: string}} Selection
 * @typedef {object} Commands
 * @property {{dx: number, dy: number}} move
 * @property {{text: string}} say
 * @property {{docking: string, nodeId: string}} harvest
 * @property {{recipeId: string, count?: number}} craft
 * @property {{instanceTag: string}} repair
 * @property {{instanceTag: string}} equip
 * @property {{instanceTag: string}} unequip
 * @property {Selection & {container: string}} store
 * @property {Selection & {container: string}} take
 * @property {Selection} discard
 * @property {{structureId: string, x: number, y: number, rotation: number}} place
 * @property {{instanceId: string}} demolish
 * @property {{target: number}} attack
 * @property {{player: string}} revive
 * @property {{itemId: string}} use
 *
 * @typedef {{runId: string, drain: number, instanceId?: string, instanceTag?: string}} Result
 * @typedef {{type: string} & Record<'by' | 'player' | 'docking' | 'templateId' | 'nodeId' | 'recipeId' | 'itemId' | 'instanceId' | 'structureId' | 'text', string> & Record<'count' | 'enemy' | 'damage', number>} GameEvent Each type has only some of these.
 * @typedef {'new' | 'connecting' | 'online' | 'reconnecting' | 'closed'} Status
 * @typedef {{welcome: undefined, tick: Partial<Record<keyof Tables, object>>, event: GameEvent, status: DriftlandsError | undefined}} Signals
 *
 * @typedef {object} Options
 * @property {string} [name] Needed the first time.
 * @property {string} [token] Instead of the link's, or the one kept.
 * @property {{getItem(key: string): string | null, setItem(key: string, value: string): void}} [storage] Keeps the token. By default a page's localStorage.
 * @property {typeof WebSocket} [WebSocket] For a Node without its own.
 */

const TILE = 100;
const SILENCE_MS = 10_000; // a tick comes every second
const WELCOME_MS = 120_000; // a welcome can be as large as the save

/** Its `code` is a refusal such as `outOfReach`, a close reason such as `NotInvited`, or `disconnected`, `restarted` or `noRoute`. */
export class DriftlandsError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Splits an invite link or a personal link. The `url` keeps its sub-path. @param {string | URL} link */
export function parseLink(link) {
  const url = new URL(String(link).includes('://') ? link : `http://${link}`);
  const secrets = new URLSearchParams(url.hash.slice(1).replaceAll('+', '%2B'));
  const folder = url.pathname.replace(/\/(index\.html|ws)$/, '').replace(/\/?$/, '/');
  return { url: url.origin.replace(/^ws/, 'http') + folder, invite: secrets.get('invite') ?? '', token: secrets.get('token') ?? '' };
}

/** The velocity that the server gives a direction. @param {Point} direction @param {number} speed @returns {Point} */
export function velocityOf({ x, y }, speed) {
  /** @param {number} d */
  const part = (d) => {
    let v = d === 0 ? 0 : speed;
    while (v > 0 && (2 * v - 1) ** 2 * (x * x + y * y) > 4 * (speed * d) ** 2) v--;
    return d < 0 ? 0 - v : v;
  };
  return { x: part(x), y: part(y) };
}

/** One drain's step, as the server makes it. @param {Point} from @param {Point} velocity @param {(x: number, y: number) => boolean} isOpen Takes a tile. @returns {Point} */
export function slide({ x, y }, velocity, isOpen) {
  if (isOpen(tileOf(x + velocity.x), tileOf(y))) x += velocity.x;
  if (isOpen(tileOf(x), tileOf(y + velocity.y))) y += velocity.y;
  return { x, y };
}

/** The `dx` and `dy` of a move from one point towards another. @param {Point} from @param {Point} to */
export function heading(from, to) {
  const scale = 100 / (distance(from, to) || 1);
  return { dx: Math.round((to.x - from.x) * scale), dy: Math.round((to.y - from.y) * scale) };
}

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
/** @param {number} units */
export const tileOf = (units) => Math.floor(units / TILE);
/** A tile's character: `~` is water. @param {TileMap} map @param {number} x @param {number} y */
export const tileAt = (map, x, y) => map.tiles[y - map.y]?.[x - map.x] ?? '~';

/** Ids come from saves, so none may meet a member of Object, such as `constructor`. @param {Record<string, object>} groups */
function bare(groups) {
  for (const group of Object.values(groups)) if (group && !Array.isArray(group)) Object.setPrototypeOf(group, null);
  return Object.setPrototypeOf(groups, null);
}

/** A page's localStorage, unless the browser forbids it. */
function pageStorage() {
  try {
    return globalThis.document?.defaultView?.localStorage;
  } catch {
    return undefined;
  }
}

/** One player in one world. Until the first welcome, there are no tables and no content. */
export class Driftlands {
  /** @type {Status} */ status = 'new';
  tables = /** @type {Tables} */ ({});
  content = /** @type {Content} */ ({});
  you = '';
  worldName = '';
  runId = '';
  tickRate = 50;
  drain = 0;
  durable = 0;
  /** The drain of the last change to a saved row that this client has seen. */
  changed = 0;
  t = 0;
  saveFailing = false;

  #options;
  #invite;
  #connectionId = '';
  #seq = 0;
  #failures = 0;
  #forgotten = false;
  /** @type {WebSocket | undefined} */ #socket;
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #timer;
  /** @typedef {{resolve: (result: Result) => void, reject: (error: Error) => void}} Waiter */
  /** @type {Map<number, Waiter>} */ #inFlight = new Map();
  /** @type {Set<Waiter & {result: Result}>} */ #notDurable = new Set();
  /** @type {Set<{signal: string, listener: (value: any) => void}>} */ #listeners = new Set();
  /** @type {Record<string, number>} */ #motionDrain = {};
  /** @type {Set<string> | undefined} */ #solid;

  /** @param {string | URL} link An invite link, a personal link or the server's address. @param {Options} [options] */
  constructor(link, options = {}) {
    const { url, invite, token } = parseLink(link);
    this.url = url;
    this.#invite = invite;
    this.#options = { storage: pageStorage(), ...options };
    this.token = options.token || token || this.#options.storage?.getItem(`driftlands token ${url}`) || '';
    if (!this.token) {
      // Kept before it is sent, so that a crash during the first join loses nobody.
      this.token = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
      this.#keepToken();
    }
  }

  /** Whoever opens this link is this player. */
  get personalLink() {
    return `${this.url}#token=${encodeURIComponent(this.token)}`;
  }

  /** Returns a function that stops listening. @template {keyof Signals} S @param {S} signal @param {(value: Signals[S]) => void} listener */
  on(signal, listener) {
    const entry = { signal, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** Resolves at the welcome. Rejects if the server is out of reach, or says no for good. @returns {Promise<this>} */
  async connect() {
    if (!(this.#options.WebSocket ??= globalThis.WebSocket)) {
      throw new Error('There is no WebSocket here. Use Node 22, or node --experimental-websocket, or pass one in the options.');
    }
    if (this.status === 'new' || this.status === 'closed') {
      this.#connectionId = '';
      this.#failures = 0;
      this.#open();
      this.#setStatus('connecting');
    }
    return new Promise((resolve, reject) => {
      if (this.status === 'online') return resolve(this);
      const stop = this.on('status', (error) => {
        if (this.status === 'online') resolve(this);
        else if (this.status === 'closed') reject(error);
        else return;
        stop();
      });
    });
  }

  /** Leaves the game. */
  close() {
    this.#end(new DriftlandsError('disconnected', 'The client was closed.'), false);
  }

  /**
   * Sends a command, once. Resolves when it is confirmed, with the tables up to date, or with `durable` when it is on disk.
   * @template {keyof Commands} C @param {C} type @param {Commands[C]} fields @param {{durable?: boolean}} [options] @returns {Promise<Result>}
   */
  send(type, fields, { durable = false } = {}) {
    /** @type {Promise<Result>} */
    const confirmed = new Promise((resolve, reject) => {
      if (this.status !== 'online') throw new DriftlandsError('disconnected', 'Not connected.');
      const text = JSON.stringify({ ...fields, type, seq: ++this.#seq });
      if (new TextEncoder().encode(text).length > 8192) throw new DriftlandsError('badCommand', 'That is too long.'); // it would cost the connection
      this.#socket?.send(text);
      this.#inFlight.set(this.#seq, { resolve, reject });
    });
    return durable ? confirmed.then((result) => this.whenDurable(result)) : confirmed;
  }

  /** Resolves when a result is on disk. The wait outlasts a reconnect, but not a restart. @param {Result} result @returns {Promise<Result>} */
  whenDurable(result) {
    return new Promise((resolve, reject) => {
      this.#notDurable.add({ result, resolve, reject });
      this.#settleDurable();
    });
  }

  /** Where an actor is at a drain, which may have a fraction. By default, you at the last tick. @param {number | string} [actorId] @returns {Point | undefined} */
  position(actorId = this.tables.sessionActors[this.you].actorId, drain = this.drain) {
    const row = this.tables.motion[actorId];
    const elapsed = drain - this.#motionDrain[actorId];
    return row && { x: row[0] + row[2] * elapsed, y: row[1] + row[3] * elapsed };
  }

  /** How many of an item your bag holds. @param {string} itemId */
  count(itemId) {
    return this.tables.carries[this.you].stacks.reduce((sum, stack) => sum + (stack.itemId === itemId || this.content.renamed[stack.itemId] === itemId ? stack.count : 0), 0);
  }

  /** Whether a player can stand on a tile. @param {number} x @param {number} y */
  isOpen = (x, y) => {
    if (tileAt(this.content.home, x, y) === '~') return Object.values(this.tables.lands).some((land) => tileAt(land, x, y) !== '~');
    return (x === 0 && y === 0) || !(this.#solid ??= this.#solidTiles()).has(`${x},${y}`);
  };

  /** The points to walk through, in order, to come within `reach` of a goal; none if there is no way. @param {Point} from @param {Point} goal @returns {Point[]} */
  route(from, goal, reach = 0) {
    /** @typedef {{x: number, y: number, before?: Step}} Step */
    /** @type {Step[]} */ const steps = [{ x: tileOf(from.x), y: tileOf(from.y) }];
    const seen = new Set();
    /** @param {Step} step */ const centre = ({ x, y }) => ({ x: x * TILE + 50, y: y * TILE + 50 });
    for (const step of steps) {
      const onGoal = step.x === tileOf(goal.x) && step.y === tileOf(goal.y);
      if (onGoal || distance(centre(step), goal) <= reach) {
        const points = onGoal ? [goal] : [];
        for (let s = /** @type {Step | undefined} */ (step); s; s = s.before) points.unshift(centre(s));
        return this.#straighten(from, points);
      }
      for (const [x, y] of [[step.x + 1, step.y], [step.x - 1, step.y], [step.x, step.y + 1], [step.x, step.y - 1]]) {
        if (seen.size < seen.add(`${x},${y}`).size && this.isOpen(x, y)) steps.push({ x, y, before: step });
      }
    }
    return [];
  }

  /** Walks, around water and walls, and stops within `reach` of a goal, or as near as the latency allows. For scripts. @param {Point} goal */
  async walkTo(goal, reach = 50) {
    await this.send('move', { dx: 0, dy: 0 });
    let stride = 0; // how far the player gets in one round trip
    for (let at = this.position() ?? goal; !(distance(at, goal) <= Math.max(reach, stride)); ) {
      const [next] = this.route(at, goal, reach / 2);
      const { drain } = this;
      await this.send('move', heading(at, next ?? at));
      if (!next) throw new DriftlandsError('noRoute', 'There is no way there.');
      stride = Math.min(this.drain - drain, this.tickRate / 2) * this.content.rules.walkSpeed;
      at = this.position(undefined, this.drain + stride / this.content.rules.walkSpeed - 1) ?? goal; // where the next command finds them
      if (!this.isOpen(tileOf(at.x), tileOf(at.y))) at = this.position() ?? goal;
    }
    await this.send('move', { dx: 0, dy: 0 });
  }

  /** Leaves out the points that a straight line can skip. @param {Point} from @param {Point[]} points */
  #straighten(from, points) {
    const kept = [from];
    points.forEach((point, i) => {
      if (i === points.length - 1 || !this.#isClear(kept[kept.length - 1], points[i + 1])) kept.push(point);
    });
    return kept.slice(1);
  }

  /** @param {Point} a @param {Point} b */
  #isClear(a, b) {
    const length = distance(a, b);
    for (let along = 0; along < length; along += 15) {
      const x = a.x + ((b.x - a.x) * along) / length;
      const y = a.y + ((b.y - a.y) * along) / length;
      const margin = Math.min(20, along / 3, (length - along) / 3); // the ends may lie against a wall
      for (const dx of [-margin, margin]) for (const dy of [-margin, margin]) if (!this.isOpen(tileOf(x + dx), tileOf(y + dy))) return false;
    }
    return true;
  }

  #solidTiles() {
    const { home, structures } = this.content;
    const solid = new Set();
    for (const s of Object.values(this.tables.structures)) {
      if (structures[s.structureId]?.solid === false) continue;
      for (let y = Math.max(s.y, home.y); y < Math.min(s.y + s.h, home.y + home.tiles.length); y++) {
        for (let x = Math.max(s.x, home.x); x < Math.min(s.x + s.w, home.x + home.tiles[0].length); x++) solid.add(`${x},${y}`);
      }
    }
    return solid;
  }

  #keepToken() {
    this.#options.storage?.setItem(`driftlands token ${this.url}`, this.token);
  }

  #open() {
    const socket = new (/** @type {typeof WebSocket} */ (this.#options.WebSocket))(`${this.url.replace(/^http/, 'ws')}ws`);
    this.#socket = socket;
    this.#expectNewsWithin(SILENCE_MS);
    socket.onopen = () => {
      // A reconnect must not undo a change of name, but a crash may have lost the first join.
      const name = !this.#connectionId ? this.#options.name : this.#forgotten ? this.tables.players[this.you].name : '';
      socket.send(JSON.stringify({ type: 'hello', protocol: 1, token: this.token, name, invite: this.#invite, resume: this.#connectionId }));
      this.#expectNewsWithin(WELCOME_MS);
    };
    socket.onmessage = ({ data }) => {
      this.#expectNewsWithin(SILENCE_MS);
      const message = JSON.parse(data);
      if (message.type === 'welcome') this.#welcome(message);
      else if (message.type === 'tick') this.#tick(message);
    };
    socket.onclose = ({ code, reason }) => this.#lost(code, reason);
    socket.onerror = () => this.#lost(1006, '');
  }

  /** A dead network closes nothing by itself. @param {number} ms */
  #expectNewsWithin(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lost(1006, ''), ms);
  }

  /** @param {number} code @param {string} reason */
  #lost(code, reason) {
    const error = reason
      ? new DriftlandsError(reason.split(':')[0], `The server closed the connection: ${reason}`)
      : new DriftlandsError('disconnected', code === 1009 ? 'A message was too large.' : `No connection to ${this.url}`);
    const neverReached = this.status === 'connecting' && !reason;
    const needsName = Boolean(this.#connectionId) && !this.#forgotten && reason.endsWith('needs a name');
    this.#forgotten ||= needsName;
    const retry = code >= 4000 ? needsName || [4004, 4006, 4007].includes(code) : code !== 1009 && !neverReached;
    const pause = code === 4007 ? 10_000 : Math.min(250 * 2 ** this.#failures++, 5000);
    this.#end(error, retry, pause * (0.75 + Math.random() / 2));
  }

  /** @param {DriftlandsError} error @param {boolean} retry */
  #end(error, retry, pause = 0) {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror() {} }).close();
    this.#socket = undefined;
    if (retry) this.#timer = setTimeout(() => this.#open(), pause);
    for (const waiter of this.#inFlight.values()) waiter.reject(new DriftlandsError('disconnected', 'The connection was lost; the command may or may not have run.'));
    this.#inFlight.clear();
    this.#setStatus(retry ? 'reconnecting' : 'closed', error);
  }

  /** @param {any} message */
  #welcome(message) {
    const isFirst = !this.#connectionId;
    this.tables = bare(message.snapshot.tables);
    this.content = bare(message.content);
    for (const [old, id] of Object.entries(this.content.renamed ?? {})) {
      for (const kind of [this.content.items, this.content.structures]) Object.defineProperty(kind, old, { value: kind[id] });
    }
    this.worldName = message.snapshot.worldName;
    ({ you: this.you, runId: this.runId, connectionId: this.#connectionId, tickRate: this.tickRate, drain: this.changed } = message);
    this.#motionDrain = Object.fromEntries(Object.keys(this.tables.motion).map((id) => [id, message.drain]));
    this.#solid = undefined;
    this.#failures = 0;
    this.#forgotten = false;
    if (isFirst) this.#keepToken(); // not again, as another tab may have switched characters since
    this.#progress(message);
    this.status = 'online';
    this.#emit('welcome', undefined);
    if (this.status === 'online') this.#setStatus('online');
  }

  /** @param {any} message */
  #tick({ changes = {}, events = [], results = [], ...progress }) {
    const tables = /** @type {Record<string, Record<string, unknown>>} */ (this.tables);
    for (const [id, rows] of Object.entries(changes)) {
      for (const [key, row] of Object.entries(rows)) {
        if (row === null) delete tables[id]?.[key];
        else (tables[id] ??= Object.create(null))[key] = row;
        if (id === 'motion') this.#motionDrain[key] = progress.drain;
      }
      if (!['sessionActors', 'motion', 'lands', 'upcoming', 'enemies'].includes(id)) this.changed = progress.drain;
    }
    if (changes.structures) this.#solid = undefined;
    this.#progress(progress);
    for (const { seq, ok, error, message, ...made } of results) {
      if (ok) this.#inFlight.get(seq)?.resolve({ ...made, runId: this.runId, drain: this.drain });
      else this.#inFlight.get(seq)?.reject(new DriftlandsError(error, message));
      this.#inFlight.delete(seq);
    }
    this.#emit('tick', changes);
    for (const event of events) this.#emit('event', event);
  }

  /** @param {{drain: number, durable: number, t: number, saveFailing?: boolean}} progress */
  #progress({ drain, durable, t, saveFailing = false }) {
    Object.assign(this, { drain, durable, t, saveFailing });
    this.#settleDurable();
  }

  #settleDurable() {
    for (const waiter of this.#notDurable) {
      if (waiter.result.runId !== this.runId) waiter.reject(new DriftlandsError('restarted', 'The server restarted before it said that this was saved.'));
      else if (waiter.result.drain <= this.durable) waiter.resolve(waiter.result);
      else if (this.status === 'closed') waiter.reject(new DriftlandsError('disconnected', 'The connection ended before this was saved.'));
      else continue;
      this.#notDurable.delete(waiter);
    }
  }

  /** @param {Status} status @param {DriftlandsError} [error] */
  #setStatus(status, error) {
    this.status = status;
    this.#settleDurable();
    this.#emit('status', error);
  }

  /** @template {keyof Signals} S @param {S} signal @param {Signals[S]} value */
  #emit(signal, value) {
    for (const entry of [...this.#listeners]) {
      try {
        if (entry.signal === signal) entry.listener(value);
      } catch (error) {
        queueMicrotask(() => { throw error; }); // reported, without stopping the others
      }
    }
  }
}
