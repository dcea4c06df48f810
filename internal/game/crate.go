package game

import (
	"math"

	"driftlands/internal/game/content"
)

// crateID is the structure in which an undo leaves goods that have no container to go to. No content can have this id,
// so a crate is a relic in every world: it is solid, nobody can build or fill one, and anyone can empty it.
const crateID savedID = "_crate"

func (g *Game) isCrate(id serial) bool {
	row, _ := g.structures.Get(id)
	return row.StructureID == crateID
}

// createCrate takes the nearest free tile, and one that isPreferred if it can. If home has no free tile, the crate
// shares the nearest one. It reports false if the world has used up its ids.
func (g *Game) createCrate(near content.Tile, owner string, isPreferred func(content.Tile) bool) (serial, bool) {
	const penalty = 1 << 40 // more than any distance
	var best content.Tile
	bestCost := int64(math.MaxInt64)
	for t := range g.grid.bounds.tiles {
		if g.content.Home.At(t) != content.Ground || t == depositPoint.tile() {
			continue
		}
		cost := min(point{t.X - near.X, t.Y - near.Y}.lengthSquared(), penalty-1)
		if g.grid.occupancy(t).structures[upperLayer] > 0 {
			cost += 2 * penalty
		} else if cost < bestCost && (!isPreferred(t) || g.someoneStandsIn(area{t.X, t.Y, t.X + 1, t.Y + 1})) {
			cost += penalty
		}
		if cost < bestCost {
			best, bestCost = t, cost
		}
	}
	return g.createStructure(structureRow{StructureID: crateID, X: best.X, Y: best.Y, W: 1, H: 1, BuiltBy: owner})
}

func (g *Game) removeIfEmptyCrate(id serial) {
	if g.isCrate(id) {
		g.removeStructure(id) // which refuses unless it is empty
	}
}
