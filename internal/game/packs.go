package game

import (
	"fmt"
	"slices"

	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// resolve returns the current content id for an id from a save or a command, which a pack may have renamed. Every
// lookup of such an id goes through resolve. Rows keep the ids that they were saved with.
func (g *Game) resolve(id savedID) content.ID { return g.content.Resolve(content.ID(id)) }

// matchesID returns a function that reports whether a saved id is id or one of its old names.
func (g *Game) matchesID(id content.ID) func(savedID) bool {
	return func(other savedID) bool { return g.resolve(other) == id }
}

// missingPackOf returns the prefix of an id whose pack is not loaded, and "" for any other id.
func (g *Game) missingPackOf(id savedID) content.ID {
	pack := g.resolve(id).Pack()
	if pack == "" || pack.Check() != nil || slices.Contains(g.content.Packs, pack) || g.content.Defines(g.resolve(id)) {
		return ""
	}
	return pack
}

func (g *Game) noteMissingPacks(report *table.Report) {
	uses := map[content.ID]int{}
	note := func(id savedID) {
		if pack := g.missingPackOf(id); pack != "" {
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
	for _, inventory := range g.inventories() {
		for _, held := range inventory.stacks {
			note(held.ItemID)
		}
	}
	for pack, n := range content.Sorted(uses) {
		detail := fmt.Sprintf("the content pack %q is missing. "+
			"What this world has of it (%d in all) is kept, and will work again when it is back", pack, n)
		report.Add(table.MissingPack, "packs", string(pack), detail)
	}
}
