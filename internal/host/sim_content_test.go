package host

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"driftlands/internal/game/content"
)

// smallContent is the shipped items and recipes on small maps, at a pace that
// brings a harvest, a fight and a building within a few drains.
var smallContent = sync.OnceValue(func() *content.Content {
	c := *shippedContent()
	r := &c.Rules
	r.WalkSpeed, r.NearReach, r.FarReach, r.EnemyReach, r.MaxHP, r.FistDamage = 70, 500, 700, 250, 30, 15
	r.HarvestDrains, r.AttackDrains, r.UseDrains, r.BleedOutDrains, r.BagStacks = 2, 2, 2, 15, 14
	c.Home = content.Home{
		Map:   content.Map{X: -3, Y: -3, Tiles: strings.Fields("~~~=~~~ ~.....~ ~.....~ =.....= ~.....~ ~.....~ ~~~=~~~")},
		Piers: []content.Pier{{X: 4}, {X: -4, Rotation: 2}, {Y: 4, Rotation: 1}},
	}
	c.Lands, c.Enemies = maps.Clone(c.Lands), maps.Clone(c.Enemies)
	for id, land := range c.Lands {
		nodes, enemy := strings.Join(keysOf(land.Nodes), ""), keysOf(land.Enemies)[0]
		land.Tiles = []string{nodes, strings.Repeat(".", len(nodes)-1) + enemy, strings.Repeat(".", len(nodes))}
		c.Lands[id] = land
	}
	for id, enemy := range c.Enemies {
		enemy.AttackDrains, enemy.Speed = 3, 40
		c.Enemies[id] = enemy
	}
	return &c
})

func keysOf[M ~map[K]V, K ~string, V any](m M) []K { return slices.Sorted(maps.Keys(m)) }

func anyOf[V any](luck *rand.Rand, list []V) (one V) {
	if len(list) > 0 {
		one = list[luck.IntN(len(list))]
	}
	return one
}

// patchedContent has some things removed and others changed.
func patchedContent(luck *rand.Rand) *content.Content {
	c := *smallContent()
	c.Items, c.Recipes, c.Structures, c.Lands = maps.Clone(c.Items), maps.Clone(
		c.Recipes,
	), maps.Clone(c.Structures), maps.Clone(
		c.Lands,
	)
	for range 3 {
		gone := anyOf(luck, keysOf(c.Items))
		delete(c.Items, gone)
		maps.DeleteFunc(c.Recipes, func(_ content.ID, r content.Recipe) bool { return r.Item == gone })
		delete(c.Structures, anyOf(luck, keysOf(c.Structures)))
		delete(c.Lands, anyOf(luck, keysOf(c.Lands)))

		id := anyOf(luck, keysOf(c.Structures))
		changed := c.Structures[id]
		changed.W, changed.Stacks, changed.Cost = 1+luck.Int64N(2), luck.Int64N(3), content.Amounts{"stone": 1 + luck.Int64N(5)}
		c.Structures[id] = changed
	}
	c.Rules.BagStacks = 8 + luck.Int64N(10)
	return &c
}
