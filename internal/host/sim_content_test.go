package host

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"driftlands/internal/game/content"
)

// smallContent is the shipped items and recipes on small maps. Its rules are sped up so that
// harvesting, fighting and building all happen within a few drains.
var smallContent = sync.OnceValue(func() testContent {
	c := *shippedContent().Content
	r := &c.Rules
	r.WalkSpeed = 70
	r.NearReach, r.FarReach, r.EnemyReach = 500, 700, 250
	r.MaxHP, r.FistDamage = 30, 15
	r.HarvestDrains, r.AttackDrains, r.UseDrains = 2, 2, 2
	r.BleedOutDrains = 15
	r.BagStacks = 14
	c.Home = content.Home{
		Map: content.Map{
			X: -3, Y: -3,
			Tiles: strings.Fields("~~~=~~~ ~.....~ ~.....~ =.....= ~.....~ ~.....~ ~~~=~~~"),
		},
		Piers: []content.Pier{{X: 4}, {X: -4, Rotation: 2}, {Y: 4, Rotation: 1}},
	}
	c.Lands, c.Enemies = maps.Clone(c.Lands), maps.Clone(c.Enemies)
	for id, land := range c.Lands {
		nodes, enemy := strings.Join(sortedKeys(land.Nodes), ""), sortedKeys(land.Enemies)[0]
		land.Tiles = []string{nodes, strings.Repeat(".", len(nodes)-1) + enemy, strings.Repeat(".", len(nodes))}
		c.Lands[id] = land
	}
	for id, enemy := range c.Enemies {
		enemy.AttackDrains, enemy.Speed = 3, 40
		c.Enemies[id] = enemy
	}
	return testContent{Content: &c}
})

func sortedKeys[M ~map[K]V, K ~string, V any](m M) []K { return slices.Sorted(maps.Keys(m)) }

func pick[V any](rng *rand.Rand, list []V) (chosen V) {
	if len(list) > 0 {
		chosen = list[rng.IntN(len(list))]
	}
	return chosen
}

// patchedContent returns smallContent with some random definitions removed and others changed.
func patchedContent(rng *rand.Rand) testContent {
	c := *smallContent().Content
	c.Items = maps.Clone(c.Items)
	c.Recipes = maps.Clone(c.Recipes)
	c.Structures = maps.Clone(c.Structures)
	c.Lands = maps.Clone(c.Lands)
	for range 3 {
		gone := pick(rng, sortedKeys(c.Items))
		delete(c.Items, gone)
		maps.DeleteFunc(c.Recipes, func(_ content.ID, r content.Recipe) bool { return r.Item == gone })
		delete(c.Structures, pick(rng, sortedKeys(c.Structures)))
		delete(c.Lands, pick(rng, sortedKeys(c.Lands)))

		id := pick(rng, sortedKeys(c.Structures))
		changed := c.Structures[id]
		changed.W = 1 + rng.Int64N(2)
		changed.Stacks = rng.Int64N(3)
		changed.Cost = content.Amounts{"stone": 1 + rng.Int64N(5)}
		c.Structures[id] = changed
	}
	c.Rules.BagStacks = 8 + rng.Int64N(10)
	return testContent{Content: &c}
}
