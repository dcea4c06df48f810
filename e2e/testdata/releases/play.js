// Plays in a new world with a release's SDK, and leaves a row in every saved table.
// The player must have 40 wood and 10 stone.
//
//   node play.js SDK_FILE LINK TOKEN [--walk-home]
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';

const [sdkFile, link, token, flag] = process.argv.slice(2);
const { Driftlands, distance } = await import(pathToFileURL(sdkFile).href);

const stranger = new Driftlands(link.split('#')[0], { name: 'Mallory' });
await assert.rejects(stranger.connect(), { code: 'NotInvited' });

const game = await new Driftlands(link, { token }).connect();
const next = (signal, matches) =>
  new Promise((resolve) => game.on(signal, (value) => matches(value) && resolve(value)));
assert.equal(game.tables.players[game.you].name, 'Ada');
assert.equal(game.count('wood'), 40);
const home = game.position();

const said = next('event', (event) => event.type === 'said');
await game.send('say', { text: 'Hej, världen' });
assert.equal((await said).text, 'Hej, världen');

const { instanceTag } = await game.send('craft', { recipeId: 'stone_axe' });
await game.send('equip', { instanceTag });
assert.equal(game.tables.carries[game.you].equipment[0], instanceTag);
assert.equal(game.tables.instanceMetadata[instanceTag].craftedBy, game.you);

const chest = { structureId: 'chest', x: 1, y: 1, rotation: 0 };
const container = `s${(await game.send('place', chest)).instanceId}`;
await assert.rejects(game.send('place', chest), { code: 'occupied' });
assert.equal(game.isOpen(chest.x, chest.y), false);
await game.send('store', { container, itemId: 'wood', count: 5 });
await game.send('take', { container, itemId: 'wood', count: 1 });
assert.equal(game.tables.sharedStorage[container].stacks[0].count, 4);

await game.send('place', { structureId: 'orchard.press', x: -2, y: 2, rotation: 1 });
const { instanceId } = await game.send('place', { structureId: 'wall', x: 0, y: 2, rotation: 0 });
await game.send('demolish', { instanceId });
assert.equal(game.tables.structures[instanceId], undefined);

const [target] = Object.values(game.tables.lands)
  .filter((land) => land.departsT > game.t + 150)
  .flatMap(({ docking, nodes }) => Object.entries(nodes).map(([nodeId, node]) => ({ docking, nodeId, ...node })))
  .sort((a, b) => distance(home, a) - distance(home, b));
const { item } = game.content.nodes[target.nodeType];
const before = game.count(item);
await game.walkTo(target, 150);
const result = await game.send('harvest', { docking: target.docking, nodeId: target.nodeId }, { durable: true });
assert.ok(game.durable >= result.drain);
assert.ok(game.count(item) > before);
assert.ok(game.tables.harvestDiffs[`${target.docking}:${target.nodeId}`].hits > 0);

if (flag === '--walk-home') await game.walkTo(home);
game.close();
