package game

import (
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// createStructure adds a structure with all that belongs to it. It reports false if the world has used up its ids.
func (g *Game) createStructure(row structureRow) (id serial, ok bool) {
	counters := g.counters.Get()
	counters.StructureInstanceID++
	if counters.StructureInstanceID > jsonfile.MaxInteger {
		return "", false
	}
	g.counters.Put(counters)
	id = serialOf(counters.StructureInstanceID)
	g.putStructure(id, row)
	return id, true
}

// putStructure is createStructure for an id that has been issued, and that the indexes lack.
func (g *Game) putStructure(id serial, row structureRow) {
	g.structures.Put(id, row)
	g.markOccupancy(row, 1)
	g.indexPlace(id, row, true)
	if g.isContainer(row) && !g.storage.Has(containerOf(id)) {
		g.storage.Put(containerOf(id), storageRow{})
	}
}

// removeStructure removes a structure with all that belongs to it. It reports false for a container that is not
// empty, which stays.
func (g *Game) removeStructure(id serial) bool {
	if len(g.contentsOf(id)) > 0 {
		return false
	}
	row, _ := g.structures.Get(id)
	g.structures.Delete(id)
	g.markOccupancy(row, -1)
	g.indexPlace(id, row, false)
	g.storage.Delete(containerOf(id))
	g.deleteStructureState(id)
	return true
}

func (r structureRow) footprint() area { return area{r.X, r.Y, r.X + max(r.W, 1), r.Y + max(r.H, 1)} }

// sized returns the row with the width and height of kind, swapped if the structure is turned sideways.
func (r structureRow) sized(kind content.Structure) structureRow {
	r.W, r.H = kind.W, kind.H
	if r.Rotation%2 == 1 {
		r.W, r.H = kind.H, kind.W
	}
	return r
}

func (g *Game) isContainer(r structureRow) bool {
	return g.content.Structures[g.resolve(r.StructureID)].Stacks > 0 || r.StructureID == crateID
}

// hasContainer reports whether a structure stands and has a list of contents. That includes a relic of a container.
func (g *Game) hasContainer(id serial) bool {
	return g.structures.Has(id) && g.storage.Has(containerOf(id))
}

// contentsOf returns nil unless hasContainer is true.
func (g *Game) contentsOf(id serial) stacks {
	if !g.structures.Has(id) {
		return nil
	}
	box, _ := g.storage.Get(containerOf(id))
	return box.Stacks
}

// capacityOf returns how many stacks a structure may hold.
func (g *Game) capacityOf(id serial) int64 {
	row, _ := g.structures.Get(id)
	return g.content.Structures[g.resolve(row.StructureID)].Stacks
}

func (g *Game) layerOf(r structureRow) layer {
	if g.content.Structures[g.resolve(r.StructureID)].IsFloor() {
		return floorLayer
	}
	return upperLayer
}

// markOccupancy adds a structure to the grid if n is 1, and removes it if n is -1. A relic is always solid.
func (g *Game) markOccupancy(r structureRow, n int32) {
	id := g.resolve(r.StructureID)
	kind, defined := g.content.Structures[id]
	footprint, level, solid := r.footprint(), g.layerOf(r), kind.Solid || !defined
	g.onRollback(func() { g.grid.mark(footprint, id, level, solid, -n) })
	g.grid.mark(footprint, id, level, solid, n)
}

// reconcileStructures updates footprints and fills the grid. It never drops a structure, even if the structure is
// misplaced or the content no longer defines it.
func (g *Game) reconcileStructures(report *table.Report) {
	for id, row := range g.structures.All() {
		note := func(kind table.Kind, detail string) { report.Add(kind, g.structures.ID(), string(id), detail) }
		fitted := row
		if kind, defined := g.content.Structures[g.resolve(row.StructureID)]; !defined {
			fitted.W, fitted.H = max(row.W, 1), max(row.H, 1)
			if row.StructureID != crateID {
				note(table.KeptOrphan, "the content lacks "+string(row.StructureID)+", so it stays as a relic")
			}
		} else {
			fitted = row.sized(kind)
			if fitted != row {
				note(table.Repaired, "its footprint is now that of the content")
			}
		}
		if fitted != row {
			g.structures.Put(id, fitted)
		}
		if g.whyNotFree(fitted) != "" {
			note(table.Conflict, "it overlaps another structure, or is not on the ground of home")
		}
		g.markOccupancy(fitted, 1)
	}
}

// whyNotFree says why a structure cannot stand where it once did, or is "".
func (g *Game) whyNotFree(row structureRow) string {
	on := g.layerOf(row)
	for t := range row.footprint().tiles {
		if g.content.Home.At(t) != content.Ground {
			return "that is no longer the ground of home"
		}
		if g.grid.occupancy(t).structures[on] > 0 {
			return "another structure stands there"
		}
	}
	return ""
}
