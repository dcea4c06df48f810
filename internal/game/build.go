package game

import (
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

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
	return g.content.Structures[g.resolve(r.StructureID)].Stacks > 0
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
	if kind, defined := g.content.Structures[id]; defined {
		g.grid.mark(r.footprint(), id, g.layerOf(r), kind.Solid, n)
	} else {
		g.grid.mark(r.footprint(), "", upperLayer, true, n)
	}
}

// place is a player's command to build a structure. X and Y are its top-left tile.
type place struct {
	envelope
	StructureID savedID `json:"structureId"`
	X           int64   `json:"x"`
	Y           int64   `json:"y"`
	Rotation    int64   `json:"rotation" min:"0" max:"3"`
}

func (c *place) run(g *Game, p *player) protocol.Result {
	kind, ok := g.content.Structures[g.resolve(c.StructureID)]
	if !ok {
		return protocol.NotFound.With("There is no such structure.")
	}
	row := structureRow{
		StructureID: savedID(g.resolve(c.StructureID)),
		X:           c.X,
		Y:           c.Y,
		Rotation:    c.Rotation,
		BuiltBy:     string(p.key),
	}.sized(kind)
	if !p.at.reaches(g.rules.FarReach, row.footprint()) {
		return tooFar
	}
	for t := range row.footprint().tiles {
		if g.content.Home.At(t) != content.Ground || t == depositPoint.tile() {
			return protocol.NotBuildable.With(
				"You can build only on the ground of home, clear of the piers and the spot where people wash ashore.")
		}
		if g.grid.occupancy(t).structures[g.layerOf(row)] > 0 {
			return protocol.Occupied.With("Something is built there already.")
		}
	}
	if g.someoneStandsIn(row.footprint()) {
		return protocol.Occupied.With("Someone is standing there.")
	}
	counters := g.counters.Get()
	if counters.StructureInstanceID >= jsonfile.MaxInteger {
		return noMoreIDs
	}
	carry, _ := g.carries.Get(p.key)
	if refusal, paid := g.pay(&carry.Stacks, kind.Cost, 1); !paid {
		return refusal
	}

	counters.StructureInstanceID++
	id := serialOf(counters.StructureInstanceID)
	g.counters.Put(counters)
	g.carries.Put(p.key, carry)
	g.structures.Put(id, row)
	g.markOccupancy(row, 1)
	if g.isContainer(row) {
		g.storage.Put(containerOf(id), storageRow{})
	}
	g.record(p.key, g.structureEntry(drain.Placed, id, row, costOf(kind.Cost, 1)))
	g.emit(protocol.Event{
		Type:        protocol.Placed,
		By:          string(p.key),
		InstanceID:  string(id),
		StructureID: string(row.StructureID),
	})
	return protocol.Result{OK: true, InstanceID: string(id)}
}

// demolish is a player's command to take a structure down.
type demolish struct {
	envelope
	InstanceID serial `json:"instanceId"`
}

func (c *demolish) run(g *Game, p *player) protocol.Result {
	row, ok := g.structures.Get(c.InstanceID)
	box, _ := g.storage.Get(containerOf(c.InstanceID))
	carry, _ := g.carries.Get(p.key)
	refund := g.content.Structures[g.resolve(row.StructureID)].Cost
	switch {
	case !ok:
		return protocol.NotFound.With("There is no such structure.")
	case !p.at.reaches(g.rules.FarReach, row.footprint()):
		return tooFar
	case len(box.Stacks) > 0:
		return protocol.NotEmpty.With("Empty it first.")
	case !g.addAll(&carry.Stacks, g.rules.BagStacks, refund):
		return bagFull
	}

	g.carries.Put(p.key, carry)
	g.removeStructure(c.InstanceID, row)
	g.record(p.key, g.structureEntry(drain.Demolished, c.InstanceID, row, costOf(refund, 1)))
	g.emit(protocol.Event{
		Type:        protocol.Demolished,
		By:          string(p.key),
		InstanceID:  string(c.InstanceID),
		StructureID: string(row.StructureID),
	})
	return done
}

func (g *Game) removeStructure(id serial, row structureRow) {
	g.storage.Delete(containerOf(id))
	g.structures.Delete(id)
	g.markOccupancy(row, -1)
}

// reconcileStructures updates footprints and fills the grid. It never drops a structure, even if the structure is
// misplaced or the content no longer defines it.
func (g *Game) reconcileStructures(report *table.Report) {
	for id, row := range g.structures.All() {
		note := func(kind table.Kind, detail string) { report.Add(kind, g.structures.ID(), string(id), detail) }
		fitted := row
		if kind, defined := g.content.Structures[g.resolve(row.StructureID)]; !defined {
			fitted.W, fitted.H = max(row.W, 1), max(row.H, 1)
			note(table.KeptOrphan, "the content lacks "+string(row.StructureID)+", so it stays as a relic")
		} else {
			fitted = row.sized(kind)
			if fitted != row {
				note(table.Repaired, "its footprint is now that of the content")
			}
		}
		if fitted != row {
			g.structures.Put(id, fitted)
		}
		if !g.fits(fitted) {
			note(table.Conflict, "it overlaps another structure, or is not on the ground of home")
		}
		g.markOccupancy(fitted, 1)
	}
}

func (g *Game) fits(row structureRow) bool {
	on := g.layerOf(row)
	for t := range row.footprint().tiles {
		if g.content.Home.At(t) != content.Ground || g.grid.occupancy(t).structures[on] > 0 {
			return false
		}
	}
	return true
}
