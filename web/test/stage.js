// Sets up a world in which Ada has just opened the page, and a friend watches through the SDK.

import { readFileSync } from 'node:fs';
import { Driftlands } from '../sdk/driftlands.js';
import { builtIn, Daemon, eventually, playerKeyOf } from './daemon.js';
import { DESKTOP, visit, waitForFrames, waitForText } from './pages.js';
import { Relay } from './relay.js';

const ZOOM = 0.46; // pixels to a unit, on every screen that the tests use
const tokenOf = (name) => `the-token-of-a-player-called-${name}`;
export const keyOf = (name) => playerKeyOf(tokenOf(name));

export const HOME = { x: 50, y: 50, docking: '' };
/** Places on the first meadow. */
export const TREE = { x: 3450, y: -50 };
export const BESIDE_TREE = { x: 3350, y: -50, docking: '0:0:0' };
export const BESIDE_CRAB = { x: 4550, y: 50, docking: '0:0:0' };

/** For a pack that has a door, notes and commands of its own. */
export const WITHOUT_HOMESTEAD = { host: { homestead: false } };

/** One stack of each kind of plain item. */
export const manyStacks = (count = 5) => Object.entries(builtIn('items'))
  .filter(([, item]) => !item.gear)
  .map(([itemId]) => ({ itemId, count }));

/** Settings with a crab that is changed. */
export const withCrab = (changes) => {
  const enemies = builtIn('enemies');
  Object.assign(enemies.crab, changes);
  return { 'content/enemies': enemies };
};

/** `{wood: 3}` is short for a list with one stack. */
const stacksOf = (goods) =>
  (Array.isArray(goods) ? goods : Object.entries(goods).map(([itemId, count]) => ({ itemId, count })));

export class Stage {
  /**
   * `structures` is a list of `[structureId, x, y, goods]`, whose ids count from 1.
   * `gear` is a list of `[itemId, durability]` for the end of Ada's bag, and `friendAt` is where Bo stands.
   * `pack` is a folder to install.
   * With `lagMs`, the page connects through `stage.relay`. With `friendJoinsLast`, the test connects Bo itself.
   */
  static async start(t, options = {}) {
    const { device = DESKTOP, at = HOME, friendAt = { ...HOME, x: -350, y: -350 }, settings, departsIn } = options;
    const daemon = new Daemon(t, options.pack ? { ...WITHOUT_HOMESTEAD, ...settings } : settings).editSave((save) => {
      save.tables.players[keyOf('Ada')] = { name: 'Ada', ...at };
      save.tables.players[keyOf('Bo')] = { name: 'Bo', ...friendAt };
      furnish(save, options);
    });
    if (options.pack) daemon.addPack(options.pack);
    if (departsIn) daemon.setDeparture(departsIn);
    await daemon.start();
    const stage = Object.assign(new Stage(), { t, daemon });
    if (!options.friendJoinsLast) stage.friend = await stage.connect('Bo');
    if (options.lagMs) stage.relay = await Relay.start(t, daemon);
    stage.page = await visit(t, device, stage.linkOf('Ada'));
    await waitForText(stage.page, '#online', 'Ada');
    if (options.lagMs) stage.relay.lagMs = options.lagMs;
    return stage;
  }

  linkOf(name) {
    return `http://${(this.relay ?? this.daemon).address}/#token=${tokenOf(name)}`;
  }

  connect(name) {
    const game = new Driftlands(this.daemon.link, { name, token: tokenOf(name) });
    this.t.after(() => game.close());
    return game.connect();
  }

  get position() {
    return this.friend.position(this.friend.tables.sessionActors[keyOf('Ada')].actorId);
  }

  /** Waits until Ada has stood still for a few frames. */
  waitUntilStill() {
    return eventually(async () => {
      const before = this.position;
      await waitForFrames(this.page, 4);
      return before.x === this.position.x && before.y === this.position.y;
    });
  }

  /** Where a point of the world is on Ada's screen. She must stand still. */
  pixelOf(x, y) {
    const { width, height } = this.page.viewportSize();
    return { x: width / 2 + (x - this.position.x) * ZOOM, y: height / 2 + (y - this.position.y) * ZOOM };
  }

  tileAt(pixel) {
    const origin = this.pixelOf(0, 0);
    return { x: Math.floor((pixel.x - origin.x) / ZOOM / 100), y: Math.floor((pixel.y - origin.y) / ZOOM / 100) };
  }

  /** The commands of some types that the page has sent, once it has had time to send any that are under way. */
  async sent(...types) {
    await waitForFrames(this.page, 4);
    return this.page.commands.filter(({ type }) => types.includes(type));
  }

  /** Waits until the page has sent a command of a type, and returns all of those. */
  async waitForCommand(type) {
    await eventually(() => this.page.commands.some((command) => command.type === type));
    return this.sent(type);
  }
}

function furnish({ tables, counters }, { bag = [], gear = [], structures = [], pack }) {
  const kinds = { ...builtIn('structures'), ...pack && JSON.parse(readFileSync(new URL(`${pack}/structures.json`, import.meta.url))) };
  const stacks = [...stacksOf(bag)];
  for (const [itemId, durability] of gear) {
    const instanceTag = String(++counters.gearInstanceId);
    tables.instanceMetadata[instanceTag] = { itemId, durability, craftedBy: keyOf('Ada') };
    stacks.push({ itemId, count: 1, instanceTag });
  }
  tables.carries[keyOf('Ada')] = { stacks, equipment: ['', ''] };
  for (const [structureId, x, y, goods = []] of structures) {
    const { w, h, stacks: capacity } = kinds[structureId];
    const id = ++counters.structureInstanceId;
    tables.structures[id] = { structureId, x, y, rotation: 0, w, h, builtBy: keyOf('Bo') };
    if (capacity) tables.sharedStorage[`s${id}`] = { stacks: stacksOf(goods) };
  }
}
