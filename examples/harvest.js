// Joins a world, walks to the nearest tree, and chops it until no wood is left.
//
//   node examples/harvest.js 'http://HOST:7780/#invite=CODE' NAME
//
// Node 20 and 21 need --experimental-websocket before the file's name.
import { setTimeout as sleep } from 'node:timers/promises';
import { Driftlands, distance } from '../web/sdk/driftlands.js';

const [link, name] = process.argv.slice(2);
if (!link) {
  console.error('Give an invite link and a name, or a personal link.');
  process.exit(2);
}
const game = await new Driftlands(link, { name }).connect();
console.log(`To be this player again, use the link ${game.personalLink}`);

const here = game.position() ?? { x: 0, y: 0 };
const [tree] = Object.values(game.tables.lands)
  .filter((land) => land.departsT > game.t + 30)
  .flatMap(({ docking, nodes }) => Object.entries(nodes).map(([nodeId, node]) => ({ docking, nodeId, ...node })))
  .filter((node) => game.content.nodes[node.nodeType].item === 'wood')
  .filter((node) => !game.tables.harvestDiffs[`${node.docking}:${node.nodeId}`]) // nobody has chopped it yet
  .sort((a, b) => distance(here, a) - distance(here, b));
if (!tree) throw new Error('No land with wood is docked. Try again at the next tide.');

await game.walkTo(tree, 150);
for (let hit = 0; hit < game.content.nodes[tree.nodeType].hits; hit++) {
  await game.send('harvest', { docking: tree.docking, nodeId: tree.nodeId }, { durable: true });
  console.log(`${game.count('wood')} wood, safe on the host's disk`);
  await sleep(((game.content.rules.harvestDrains + 2) * 1000) / game.tickRate); // the cooldown between hits
}
game.close();
