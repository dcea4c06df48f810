// The Driftlands SDK: one module, without dependencies, for browsers and Node.
// It joins a world, keeps a copy of the world's tables up to date, and reconnects when the connection is lost.
//
// The server runs the game in numbered steps, called drains, and reports what they changed in `tick` messages.
// A command is confirmed once the server has run it, and durable once the server has saved its effect.
// A socket is a place where lands dock, and a docking is one stay of one land there.

/**
 * @typedef {{x: number, y: number}} Point In units, 100 to a tile.
 * @typedef {{x: number, y: number, tiles: string[]}} TileMap
 * @typedef {{shape: string, color: string, image?: string}} Look `image` is a PNG's path, relative to the server's `url`.
 * @typedef {Record<string, number>} Amounts
 * @typedef {{itemId: string, count: number, instanceTag?: string}} Stack
 * @typedef {{
 *   structureId: string, x: number, y: number, rotation: number, w: number, h: number, builtBy: string
 * }} Structure
 * @typedef {{
 *   actorId: number, connected: boolean, hp: number, maxHp: number,
 *   state: 'alive' | 'downed', bleedOutDrain: number, onLand: string
 * }} SessionActor
 * @typedef {TileMap & {
 *   docking: string, templateId: string, departsT: number, nodes: Record<string, Point & {nodeType: string}>
 * }} Land
 * @typedef {{
 *   slot: 'weapon' | 'armor', durability: number, repair: Amounts,
 *   tool?: string, toolBonus?: number, damage?: number, armor?: number
 * }} Gear
 * @typedef {{name: string, look: Look, maxStack: number, heals?: number, gear?: Gear, description?: string}} Item
 * @typedef {{id: string, title: string, text: string, buttons: string[], field?: string}} Dialog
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
 * @property {Record<string, [number, number, number, number]>} motion
 *   Each row is `[x, y, vx, vy]` as last sent. Call `position` for where the actor is now.
 * @property {Record<string, Land>} lands
 * @property {Record<string, {docking: string, templateId: string, arrivesT: number}>} upcoming
 * @property {Record<string, {enemyType: string, hp: number, maxHp: number, docking: string}>} enemies
 * @property {Record<string, {text: string}>} labels
 * @property {Record<string, {text: string}>} notes
 * @property {Record<string, Dialog>} dialogs
 *
 * @typedef {object} Content
 * @property {{startingLands: string[], startingRecipes: string[]} & Record<
 *   'configVersion' | 'bagStacks' | 'maxHp' | 'walkSpeed' | 'nearReach' | 'farReach' | 'harvestDrains' |
 *   'attackDrains' | 'useDrains' | 'fistDamage' | 'enemyReach' | 'bleedOutDrains' | 'reviveHp',
 *   number
 * >} rules
 * @property {TileMap & {piers: (Point & {rotation: number})[]}} home
 * @property {Record<string, Item>} items
 * @property {Record<string, {
 *   name: string, look: Look, item: string, yield: number, hits: number, tool?: string
 * }>} nodes
 * @property {Record<string, {tier: number, cost: Amounts, item: string, count: number, station?: string}>} recipes
 * @property {Record<string, {
 *   name: string, look: Look, w: number, h: number, solid: boolean, cost: Amounts, stacks?: number, floor?: boolean,
 *   hidden?: boolean, description?: string, verb?: string, outline?: number, costOf?: string
 * }>} structures Players cannot build a `hidden` one.
 * @property {string[]} [interactive] The current ids of the structures that take the command `interact`.
 * @property {Record<string, {
 *   name: string, look: Look, hp: number, damage: number, speed: number, sight: number,
 *   attackDrains: number, loot: Amounts, recovery?: number, scale?: number
 * }>} enemies
 * @property {Record<string, {
 *   name: string, look: Look, weight: number, unlocks: string[],
 *   nodes: Record<string, string>, enemies: Record<string, string>, tiles: string[]
 * }>} lands
 * @property {Record<string, string>} renamed
 *   Maps old ids, which rows may still have, to current ids. `items` and `structures` can be indexed by either.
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
 * @property {{instanceId: string}} interact
 * @property {{dialog: string, button: number, text?: string}} answer
 * @property {{passphrase: string}} setPassphrase
 *
 * @typedef {{runId: string, drain: number, instanceId?: string, instanceTag?: string}} Result
 * @typedef {{type: string} & Record<
 *   'by' | 'player' | 'docking' | 'templateId' | 'nodeId' | 'recipeId' | 'itemId' | 'instanceId' | 'structureId' |
 *   'text',
 *   string
 * > & Record<'count' | 'enemy' | 'damage', number>} GameEvent Each type of event has only some of these fields.
 * @typedef {{t: number, by?: string, name?: string, text: string}} ChatLine A line of the host has no `by` or `name`.
 * @typedef {'new' | 'connecting' | 'online' | 'reconnecting' | 'closed'} Status
 * @typedef {{
 *   welcome: undefined, tick: Partial<Record<keyof Tables, object>>,
 *   event: GameEvent, status: DriftlandsError | undefined
 * }} Signals
 *
 * @typedef {object} Options
 * @property {string} [name] The player's name. Required when a player first joins.
 * @property {string} [token] The player's secret. Overrides the link's token and the stored token.
 * @property {string} [passphrase] With `name`, an invite and a new token, joins as the character who has set it.
 * @property {{getItem(key: string): string | null, setItem(key: string, value: string): void}} [storage]
 *   Where to store the token. In a browser, the default is localStorage.
 * @property {typeof WebSocket} [WebSocket] A class to use in place of the global WebSocket, which Node 20 lacks.
 * @property {boolean} [compact] Whether to use the binary form for motion. By default, only with the global WebSocket.
 */

const TILE = 100;
const SILENCE_TIMEOUT_MS = 10_000; // the server sends a tick at least once a second
const WELCOME_TIMEOUT_MS = 120_000; // a welcome can be as large as the whole saved world

/**
 * An error whose `code` is a command's refusal such as `outOfReach`, a close reason such as `NotInvited`,
 * or one of the SDK's own: `disconnected`, `restarted` or `noRoute`.
 */
export class DriftlandsError extends Error {
  /** After some closes, the server's own words for the player, such as why they are banned. */
  explanation = '';

  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * Splits a link into the server's `url`, with any sub-path, and the `invite` and `token` of its fragment.
 * @param {string | URL} link
 */
export function parseLink(link) {
  const url = new URL(String(link).includes('://') ? link : `http://${link}`);
  const secrets = new URLSearchParams(url.hash.slice(1).replaceAll('+', '%2B'));
  const folder = url.pathname.replace(/\/(index\.html|ws)$/, '').replace(/\/?$/, '/');
  return {
    url: url.origin.replace(/^ws/, 'http') + folder,
    invite: secrets.get('invite') ?? '',
    token: secrets.get('token') ?? '',
  };
}

/**
 * The velocity that the server computes for a direction, in whole units per drain.
 * @param {Point} direction
 * @param {number} speed
 * @returns {Point}
 */
export function velocityOf({ x, y }, speed) {
  /**
   * Rounds speed × d / hypot(x, y), with halves away from zero. It uses only integers, to match the server exactly.
   * @param {number} d
   */
  const component = (d) => {
    let v = d === 0 ? 0 : speed;
    while (v > 0 && (2 * v - 1) ** 2 * (x * x + y * y) > 4 * (speed * d) ** 2) v--;
    return d < 0 ? 0 - v : v;
  };
  return { x: component(x), y: component(y) };
}

/**
 * Moves a point by one drain, as the server does. Each axis moves separately, so the point slides along a wall.
 * @param {Point} from
 * @param {Point} velocity
 * @param {(x: number, y: number) => boolean} isOpen Whether a player can stand on the tile at x, y.
 * @returns {Point}
 */
export function slide({ x, y }, velocity, isOpen) {
  if (isOpen(tileOf(x + velocity.x), tileOf(y))) x += velocity.x;
  if (isOpen(tileOf(x), tileOf(y + velocity.y))) y += velocity.y;
  return { x, y };
}

/**
 * The `dx` and `dy` of a move from one point towards another.
 * @param {Point} from
 * @param {Point} to
 */
export function heading(from, to) {
  const scale = 100 / (distance(from, to) || 1);
  return { dx: Math.round((to.x - from.x) * scale), dy: Math.round((to.y - from.y) * scale) };
}

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
/** @param {number} units */
export const tileOf = (units) => Math.floor(units / TILE);
/**
 * A tile's character: `~` is water.
 * @param {TileMap} map
 * @param {number} x
 * @param {number} y
 */
export const tileAt = (map, x, y) => map.tiles[y - map.y]?.[x - map.x] ?? '~';

/**
 * Removes the prototype of an object and of its members, so that an id such as `constructor` finds nothing inherited.
 * @param {Record<string, object>} groups
 */
function removePrototypes(groups) {
  for (const group of Object.values(groups)) {
    if (group && !Array.isArray(group)) Object.setPrototypeOf(group, null);
  }
  return Object.setPrototypeOf(groups, null);
}

/**
 * Turns a binary tick into the JSON tick that says the same. Returns undefined for a kind of message that it does not know.
 * @param {ArrayBuffer} data
 * @param {(actorId: number, drain: number) => Point | undefined} positionOf By the rows before this tick.
 */
function decodeTick(data, positionOf) {
  const bytes = new Int8Array(data);
  let at = 0;
  const byte = () => bytes[at++];
  const unsigned = () => {
    for (let n = 0, weight = 1; ; weight *= 128) {
      const next = byte();
      n += (next & 127) * weight;
      if (!(next < 0)) return n;
    }
  };
  const signed = () => {
    const n = unsigned();
    return n % 2 === 0 ? n / 2 : -(n + 1) / 2;
  };

  const kind = byte();
  if (kind !== 1 && kind !== 2) return undefined;
  const drain = unsigned();
  const progress = { type: 'tick', drain, durable: drain - unsigned(), t: unsigned(), saveFailing: kind === 2 };
  /** @type {Tables['motion']} Each row as it is at the tick's drain. */
  const motion = {};
  for (let age = unsigned() - 1; age >= 0; age--) {
    for (let left = unsigned(), actorId = 0; left > 0; left--) {
      const head = unsigned();
      actorId += Math.floor(head / 2);
      const [vx, vy] = [byte(), byte()];
      const row = motion[actorId];
      // Where the actor was one drain before this row.
      let from = row ? { x: row[0] - row[2] * (age + 1), y: row[1] - row[3] * (age + 1) } : positionOf(actorId, drain - age - 1);
      if (head % 2 === 1) from = { x: signed() - vx, y: signed() - vy };
      if (from) motion[actorId] = [from.x + vx * (age + 1), from.y + vy * (age + 1), vx, vy];
    }
  }
  const results = [];
  while (at < bytes.length) results.push({ seq: unsigned(), ok: true });
  return { ...progress, results, changes: Object.keys(motion).length > 0 ? { motion } : {} };
}

/**
 * Returns undefined unless the fields are a valid move, so that the server can refuse the JSON.
 * @param {Record<string, unknown>} fields
 * @param {number} seq
 */
function encodeMove({ dx, dy, ...others }, seq) {
  const bytes = [1, dx, dy].filter((n) => Number.isInteger(n) && Math.abs(Number(n)) <= 100).map(Number);
  if (bytes.length < 3 || Object.keys(others).length > 0) return undefined;
  for (; seq >= 128; seq = Math.floor(seq / 128)) bytes.push(128 + (seq % 128));
  return Uint8Array.of(...bytes, seq);
}

/** The page's localStorage. Undefined in Node, or if the browser forbids storage. */
function pageStorage() {
  try {
    return globalThis.document?.defaultView?.localStorage ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * One player's connection to one world. `tables` and `content` are empty until the first welcome.
 *
 * Each connection starts with a welcome from the server, which replaces the tables. Each tick then updates rows and
 * settles the promises of the commands that it answers. If the connection is lost, unanswered commands are rejected
 * and never resent, and the client reconnects with backoff unless the close code forbids it.
 */
export class Driftlands {
  /** @type {Status} */ status = 'new';
  tables = /** @type {Tables} */ ({});
  content = /** @type {Content} */ ({});
  /** This player's key in the tables. */
  you = '';
  worldName = '';
  /** Changes when the server restarts. */
  runId = '';
  /** Whether this run began with a restore of a snapshot while the server kept running. */
  restored = false;
  /**
   * The last lines that were said before the welcome, oldest first.
   * @type {ChatLine[]}
   */
  chat = [];
  /** Drains per second. */
  tickRate = 50;
  /** The drain of the last tick. */
  drain = 0;
  /** The last drain that the server has saved. */
  durable = 0;
  /** The drain of the last change to a saved row that this client has seen. */
  changed = 0;
  /** The tide's clock, in Unix seconds. */
  t = 0;
  saveFailing = false;

  #options;
  #invite;
  #connectionId = '';
  #isCompact = false;
  #seq = 0;
  #walks = 0;
  #failedAttempts = 0;
  /** Set when a reconnect finds that the server has lost this player, as a crash just after their first join can. */
  #serverLostPlayer = false;
  /** @type {WebSocket | undefined} */ #socket;
  /**
   * The silence timeout while there is a connection, and otherwise the wait before the next attempt.
   * @type {ReturnType<typeof setTimeout> | undefined}
   */
  #timer;
  /** @typedef {{resolve: (result: Result) => void, reject: (error: Error) => void}} Waiter */
  /**
   * Commands that have no result yet, by `seq`.
   * @type {Map<number, Waiter>}
   */
  #inFlight = new Map();
  /** @type {Set<Waiter & {result: Result}>} */ #durableWaiters = new Set();
  /** @type {Map<string, number>} The last durable drain of each run that this client has seen. */
  #durableByRun = new Map();
  /** @type {Set<{signal: string, listener: (value: any) => void}>} */ #listeners = new Set();
  /**
   * The drain in which each motion row arrived, by actor id.
   * @type {Record<string, number>}
   */
  #motionDrain = {};
  /**
   * The tiles under solid structures, as `x,y`. Cleared when a structure changes.
   * @type {Set<string> | undefined}
   */
  #solidTileCache;

  /**
   * @param {string | URL} link An invite link, a personal link or the server's address.
   * @param {Options} [options]
   */
  constructor(link, options = {}) {
    const { url, invite, token } = parseLink(link);
    this.url = url;
    this.#invite = invite;
    this.#options = { storage: pageStorage(), ...options };
    this.token = options.token || token || this.#options.storage?.getItem(`driftlands token ${url}`) || '';
    if (!this.token) {
      const bytes = crypto.getRandomValues(new Uint8Array(16));
      this.token = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
      // Store the token before sending it, so that a crash during the first join cannot lose the new player.
      this.#storeToken();
    }
  }

  /** A link with the token in it. Anyone who opens it plays as this player. */
  get personalLink() {
    return `${this.url}#token=${encodeURIComponent(this.token)}`;
  }

  /**
   * Adds a listener, and returns a function that removes it.
   * @template {keyof Signals} S
   * @param {S} signal
   * @param {(value: Signals[S]) => void} listener
   */
  on(signal, listener) {
    const entry = { signal, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /**
   * Resolves at the welcome. Rejects if the first attempt cannot reach the server, or if a close is final.
   * @returns {Promise<this>}
   */
  async connect() {
    this.#options.WebSocket ??= globalThis.WebSocket;
    if (!this.#options.WebSocket) {
      throw new Error('There is no WebSocket here. '
        + 'Use Node 22, or node --experimental-websocket, or pass one in the options.');
    }
    if (this.status === 'new' || this.status === 'closed') {
      this.#connectionId = '';
      this.#failedAttempts = 0;
      this.#openConnection();
      this.#setStatus('connecting');
    }
    return new Promise((resolve, reject) => {
      if (this.status === 'online') return resolve(this);
      const stopListening = this.on('status', (error) => {
        if (this.status === 'online') resolve(this);
        else if (this.status === 'closed') reject(error);
        else return;
        stopListening();
      });
    });
  }

  /** Leaves the game. */
  close() {
    this.#disconnect(new DriftlandsError('disconnected', 'The client was closed.'), false);
  }

  /**
   * Sends a command, and never resends it. Resolves when the command is confirmed and the tables show its effect.
   * With the `durable` option, it resolves only when the server has also saved that effect.
   * @template {keyof Commands} C
   * @param {C} type
   * @param {Commands[C]} fields
   * @param {{durable?: boolean}} [options]
   * @returns {Promise<Result>}
   */
  send(type, fields, { durable = false } = {}) {
    /** @type {Promise<Result>} */
    const confirmed = new Promise((resolve, reject) => {
      if (this.status !== 'online') throw new DriftlandsError('disconnected', 'Not connected.');
      const text = JSON.stringify({ ...fields, type, seq: ++this.#seq });
      // The server would close the connection over a message this large.
      if (new TextEncoder().encode(text).length > 8192) throw new DriftlandsError('badCommand', 'That is too long.');
      const binary = type === 'move' && this.#isCompact && encodeMove({ ...fields }, this.#seq);
      this.#socket?.send(binary || text);
      this.#inFlight.set(this.#seq, { resolve, reject });
    });
    return durable ? confirmed.then((result) => this.whenDurable(result)) : confirmed;
  }

  /**
   * Resolves when the server has saved a command's result. Keeps waiting across a reconnect, but rejects on a restart.
   * @param {Result} result
   * @returns {Promise<Result>}
   */
  whenDurable(result) {
    return new Promise((resolve, reject) => {
      this.#durableWaiters.add({ result, resolve, reject });
      this.#settleDurable();
    });
  }

  /**
   * Where an actor is, extrapolated from its motion row.
   * @param {number | string} [actorId] By default, this player.
   * @param {number} [drain] May have a fraction. By default, the drain of the last tick.
   * @returns {Point | undefined}
   */
  position(actorId = this.tables.sessionActors[this.you].actorId, drain = this.drain) {
    const row = this.tables.motion[actorId];
    const elapsed = drain - this.#motionDrain[actorId];
    return row && { x: row[0] + row[2] * elapsed, y: row[1] + row[3] * elapsed };
  }

  /**
   * How many of an item your bag holds.
   * @param {string} itemId
   */
  count(itemId) {
    return this.tables.carries[this.you].stacks
      .filter((stack) => stack.itemId === itemId || this.content.renamed[stack.itemId] === itemId)
      .reduce((sum, stack) => sum + stack.count, 0);
  }

  /**
   * Whether a player can stand on a tile.
   * @param {number} x
   * @param {number} y
   */
  isOpen = (x, y) => {
    if (tileAt(this.content.home, x, y) === '~') {
      return Object.values(this.tables.lands).some((land) => tileAt(land, x, y) !== '~');
    }
    if (x === 0 && y === 0) return true; // players wash ashore here, so nothing blocks it
    this.#solidTileCache ??= this.#findSolidTiles();
    return !this.#solidTileCache.has(`${x},${y}`);
  };

  /**
   * Finds waypoints that lead to within `reach` of a goal. The list is empty if there is no route.
   * @param {Point} from
   * @param {Point} goal
   * @returns {Point[]}
   */
  route(from, goal, reach = 0) {
    // A breadth-first search over tiles. The loop also visits the steps that it appends to the queue.
    /** @typedef {{x: number, y: number, previous?: Step}} Step */
    /** @type {Step[]} */ const queue = [{ x: tileOf(from.x), y: tileOf(from.y) }];
    const seen = new Set();
    /** @param {Step} step */
    const centre = ({ x, y }) => ({ x: x * TILE + 50, y: y * TILE + 50 });
    for (const step of queue) {
      const onGoal = step.x === tileOf(goal.x) && step.y === tileOf(goal.y);
      if (onGoal || distance(centre(step), goal) <= reach) {
        const points = onGoal ? [goal] : [];
        for (let s = /** @type {Step | undefined} */ (step); s; s = s.previous) points.unshift(centre(s));
        return this.#straighten(from, points);
      }
      for (const [x, y] of [[step.x + 1, step.y], [step.x - 1, step.y], [step.x, step.y + 1], [step.x, step.y - 1]]) {
        const key = `${x},${y}`;
        if (seen.has(key)) continue;
        seen.add(key);
        if (this.isOpen(x, y)) queue.push({ x, y, previous: step });
      }
    }
    return [];
  }

  /**
   * For scripts: walks around water and walls to within `reach` of a goal, or as near as the latency allows.
   * Resolves to true there, or to false as soon as a newer walk has taken over.
   * @param {Point} goal
   */
  async walkTo(goal, reach = 50) {
    const walk = ++this.#walks;
    await this.send('move', { dx: 0, dy: 0 });
    let roundTripDistance = 0; // how far the player walks while a command travels to the server and back
    let position = this.position() ?? goal;
    // The test is negated so that a goal with a missing coordinate, whose distance is NaN, fails with `noRoute`.
    while (walk === this.#walks && !(distance(position, goal) <= Math.max(reach, roundTripDistance))) {
      // The second route is for a goal inside something solid.
      const next = this.route(position, goal, reach / 2)[0] ?? this.route(position, goal, reach)[0];
      const sentAt = this.drain;
      await this.send('move', heading(position, next ?? position));
      if (!next) throw new DriftlandsError('noRoute', 'There is no way there.');
      const { walkSpeed } = this.content.rules;
      roundTripDistance = Math.min(this.drain - sentAt, this.tickRate / 2) * walkSpeed;
      // Plan from where the player will be when the next command arrives, unless that tile is blocked.
      position = this.position(undefined, this.drain + roundTripDistance / walkSpeed - 1) ?? goal;
      if (!this.isOpen(tileOf(position.x), tileOf(position.y))) position = this.position() ?? goal;
    }
    if (walk !== this.#walks) return false;
    await this.send('move', { dx: 0, dy: 0 });
    return true;
  }

  /**
   * Leaves out the points that a straight line can skip.
   * @param {Point} from
   * @param {Point[]} points
   */
  #straighten(from, points) {
    const kept = [from];
    points.forEach((point, i) => {
      if (i === points.length - 1 || !this.#isClear(kept[kept.length - 1], points[i + 1])) kept.push(point);
    });
    return kept.slice(1);
  }

  /**
   * Whether a player can walk straight from a to b, with a margin on every side.
   * @param {Point} a
   * @param {Point} b
   */
  #isClear(a, b) {
    const length = distance(a, b);
    for (let along = 0; along < length; along += 15) {
      const x = a.x + ((b.x - a.x) * along) / length;
      const y = a.y + ((b.y - a.y) * along) / length;
      const margin = Math.min(20, along / 3, (length - along) / 3); // the ends may lie against a wall
      for (const dx of [-margin, margin]) {
        for (const dy of [-margin, margin]) {
          if (!this.isOpen(tileOf(x + dx), tileOf(y + dy))) return false;
        }
      }
    }
    return true;
  }

  #findSolidTiles() {
    const { home, structures } = this.content;
    const solid = new Set();
    for (const { structureId, x: left, y: top, w, h } of Object.values(this.tables.structures)) {
      if (structures[structureId]?.solid === false) continue;
      const right = Math.min(left + w, home.x + home.tiles[0].length);
      const bottom = Math.min(top + h, home.y + home.tiles.length);
      for (let y = Math.max(top, home.y); y < bottom; y++) {
        for (let x = Math.max(left, home.x); x < right; x++) solid.add(`${x},${y}`);
      }
    }
    return solid;
  }

  #storeToken() {
    this.#options.storage?.setItem(`driftlands token ${this.url}`, this.token);
  }

  #openConnection() {
    const WebSocketClass = /** @type {typeof WebSocket} */ (this.#options.WebSocket);
    const socket = new WebSocketClass(`${this.url.replace(/^http/, 'ws')}ws`);
    this.#socket = socket;
    const { compact = WebSocketClass === globalThis.WebSocket } = this.#options; // another class may expect only text
    if (compact) socket.binaryType = 'arraybuffer';
    let explanation = '';
    this.#resetTimeout(SILENCE_TIMEOUT_MS);
    socket.onopen = () => {
      // A reconnect sends no name, so as not to undo a rename, unless the server has lost the player and needs one.
      let { name } = this.#options;
      if (this.#connectionId) name = this.#serverLostPlayer ? this.tables.players[this.you].name : '';
      socket.send(JSON.stringify({
        type: 'hello',
        protocol: 1,
        token: this.token,
        name,
        invite: this.#invite,
        passphrase: this.#options.passphrase,
        resume: this.#connectionId,
        compact,
      }));
      this.#resetTimeout(WELCOME_TIMEOUT_MS);
    };
    socket.onmessage = ({ data }) => {
      this.#resetTimeout(SILENCE_TIMEOUT_MS);
      const message = data instanceof ArrayBuffer ? decodeTick(data, (id, drain) => this.position(id, drain)) ?? {} : JSON.parse(data);
      if (message.type === 'welcome') this.#onWelcome(message);
      else if (message.type === 'tick') this.#onTick(message);
      else if (message.type === 'closing') explanation = message.message;
    };
    socket.onclose = ({ code, reason }) => this.#onConnectionLost(code, reason, explanation);
    socket.onerror = () => this.#onConnectionLost(1006, '');
  }

  /**
   * Treats the connection as lost if no message arrives in time, because a dead network causes no close event.
   * @param {number} ms
   */
  #resetTimeout(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#onConnectionLost(1006, ''), ms);
  }

  /**
   * Decides whether to reconnect, and after how long.
   * @param {number} code
   * @param {string} reason
   */
  #onConnectionLost(code, reason, explanation = '') {
    const fallback = code === 1009 ? 'A message was too large.' : `No connection to ${this.url}`;
    const error = reason
      ? new DriftlandsError(reason.split(':')[0], `The server closed the connection: ${reason}`)
      : new DriftlandsError('disconnected', fallback);
    error.explanation = explanation;
    const neverReached = this.status === 'connecting' && !reason;
    const needsName = Boolean(this.#connectionId) && !this.#serverLostPlayer && reason.endsWith('needs a name');
    this.#serverLostPlayer ||= needsName;
    // The game's own close codes start at 4000. Only Full (4004), TooSlow (4006) and Flooding (4007) are temporary.
    const retry = code >= 4000 ? needsName || [4004, 4006, 4007].includes(code) : code !== 1009 && !neverReached;
    const backoffMs = code === 4007 ? 10_000 : Math.min(250 * 2 ** this.#failedAttempts++, 5000);
    this.#disconnect(error, retry, backoffMs * (0.75 + Math.random() / 2));
  }

  /**
   * Closes the connection, rejects the commands in flight, and schedules a reconnect if `retry` is set.
   * @param {DriftlandsError} error
   * @param {boolean} retry
   */
  #disconnect(error, retry, delayMs = 0) {
    clearTimeout(this.#timer);
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null, onerror() {} });
      this.#socket.close();
    }
    this.#socket = undefined;
    if (retry) this.#timer = setTimeout(() => this.#openConnection(), delayMs);
    for (const { reject } of this.#inFlight.values()) {
      reject(new DriftlandsError('disconnected', 'The connection was lost; the command may or may not have run.'));
    }
    this.#inFlight.clear();
    this.#setStatus(retry ? 'reconnecting' : 'closed', error);
  }

  /** @param {any} message */
  #onWelcome(message) {
    const isFirst = !this.#connectionId;
    this.tables = removePrototypes(message.snapshot.tables);
    this.content = removePrototypes(message.content);
    // Make each old id an alias of the current one. It is not enumerable, so lists show each thing once.
    for (const [oldId, id] of Object.entries(this.content.renamed ?? {})) {
      for (const definitions of [this.content.items, this.content.structures]) {
        Object.defineProperty(definitions, oldId, { value: definitions[id] });
      }
    }
    this.worldName = message.snapshot.worldName;
    this.you = message.you;
    this.runId = message.runId;
    this.restored = message.restored ?? false;
    this.chat = message.chat ?? [];
    this.#connectionId = message.connectionId;
    this.#isCompact = message.compact ?? false;
    this.tickRate = message.tickRate;
    this.changed = message.drain;
    this.#motionDrain = Object.fromEntries(Object.keys(this.tables.motion).map((id) => [id, message.drain]));
    this.#solidTileCache = undefined;
    this.#failedAttempts = 0;
    this.#serverLostPlayer = false;
    this.#options.passphrase = undefined; // the token is enough from now on
    if (isFirst) this.#storeToken(); // not on a reconnect: another tab may have stored a different token since
    this.#updateProgress(message);
    this.status = 'online';
    this.#emit('welcome', undefined);
    if (this.status === 'online') this.#setStatus('online'); // unless a listener has closed the client
  }

  /** @param {any} message */
  #onTick({ changes = {}, events = [], results = [], ...progress }) {
    const tables = /** @type {Record<string, Record<string, unknown>>} */ (this.tables);
    for (const [table, rows] of Object.entries(changes)) {
      for (const [key, row] of Object.entries(rows)) {
        if (row === null) {
          delete tables[table]?.[key];
        } else {
          tables[table] ??= Object.create(null);
          tables[table][key] = row;
        }
        if (table === 'motion') this.#motionDrain[key] = progress.drain;
      }
      const isSaved = !['sessionActors', 'motion', 'lands', 'upcoming', 'enemies'].includes(table);
      if (isSaved) this.changed = progress.drain;
    }
    if (changes.structures) this.#solidTileCache = undefined;
    this.#updateProgress(progress);
    for (const { seq, ok, error, message, ...created } of results) {
      if (ok) this.#inFlight.get(seq)?.resolve({ ...created, runId: this.runId, drain: this.drain });
      else this.#inFlight.get(seq)?.reject(new DriftlandsError(error, message));
      this.#inFlight.delete(seq);
    }
    this.#emit('tick', changes);
    for (const event of events) this.#emit('event', event);
  }

  /** @param {{drain: number, durable: number, t: number, saveFailing?: boolean}} progress */
  #updateProgress({ drain, durable, t, saveFailing = false }) {
    Object.assign(this, { drain, durable, t, saveFailing });
    this.#settleDurable();
  }

  /** Resolves or rejects each `whenDurable` promise whose outcome is now known. */
  #settleDurable() {
    this.#durableByRun.set(this.runId, this.durable);
    for (const waiter of this.#durableWaiters) {
      if (waiter.result.drain <= (this.#durableByRun.get(waiter.result.runId) ?? -1)) {
        waiter.resolve(waiter.result);
      } else if (waiter.result.runId !== this.runId) {
        waiter.reject(new DriftlandsError('restarted', 'The server restarted before it said that this was saved.'));
      } else if (this.status === 'closed') {
        waiter.reject(new DriftlandsError('disconnected', 'The connection ended before this was saved.'));
      } else {
        continue;
      }
      this.#durableWaiters.delete(waiter);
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
        queueMicrotask(() => { throw error; }); // report it as uncaught, but still call the other listeners
      }
    }
  }
}
