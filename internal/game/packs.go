package game

import (
	"fmt"
	"slices"

	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// resolve is how every id from a save or a command meets the content. Rows keep
// the names that they were saved with.
func (g *Game) resolve(id savedID) content.ID { return g.content.Resolve(content.ID(id)) }

func (g *Game) anyNameOf(id content.ID) func(savedID) bool {
	return func(other savedID) bool { return g.resolve(other) == id }
}

func (g *Game) noteMissingPacks(report *table.Report) {
	uses := map[content.ID]int{}
	note := func(id savedID) {
		if pack := g.resolve(id).Pack(); pack.Check() == nil && !slices.Contains(g.content.Packs, pack) &&
			!g.content.Defines(g.resolve(id)) {
			uses[pack]++
		}
	}
	for _, known := range []*table.Table[savedID, knownRow]{g.knownLands, g.knownRecipes} {
		for id := range known.All() {
			note(id)
		}
	}
	for _, row := range g.structures.All() {
		note(row.StructureID)
	}
	for _, holding := range g.holdings() {
		for _, one := range holding.stacks {
			note(one.ItemID)
		}
	}
	for pack, n := range content.Sorted(uses) {
		report.Add(
			table.MissingPack,
			"packs",
			string(pack),
			fmt.Sprintf(
				"the content pack %q is missing. What this world has of it (%d in all) is kept, and will work again when it is back",
				pack, n),
		)
	}
}
