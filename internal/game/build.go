package game

import (
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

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
	if !ok || kind.Hidden {
		return protocol.NotFound.With("There is no such structure to build.")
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
		return someoneIsThere
	}
	if payment := g.pay(p.key, kind.Cost, 1); !payment.OK {
		return payment
	}
	id, ok := g.createStructure(row)
	if !ok {
		return noMoreIDs
	}
	g.record(p.key, g.structureEntry(drain.Placed, id, row, costOf(kind.Cost, 1)))
	g.emitWith(protocol.Event{
		Type:        protocol.Placed,
		By:          string(p.key),
		InstanceID:  string(id),
		StructureID: string(row.StructureID),
	}, row)
	return protocol.Result{OK: true, InstanceID: string(id)}
}

// demolish is a player's command to take a structure down.
type demolish struct {
	envelope
	InstanceID serial `json:"instanceId"`
}

func (c *demolish) run(g *Game, p *player) protocol.Result {
	row, ok := g.structures.Get(c.InstanceID)
	switch {
	case !ok:
		return protocol.NotFound.With("There is no such structure.")
	case !p.at.reaches(g.rules.FarReach, row.footprint()):
		return tooFar
	case len(g.contentsOf(c.InstanceID)) > 0:
		return notEmpty
	}
	refund := g.content.Structures[g.resolve(row.StructureID)].Cost
	for id, count := range content.Sorted(refund) {
		if !g.addToBag(p.key, stack{ItemID: savedID(id), Count: count}) {
			return bagFull
		}
	}
	if !g.spendFuel(p.key, g.structureStateFuel(c.InstanceID)) {
		return scriptsBusy
	}
	entry := g.structureEntry(drain.Demolished, c.InstanceID, row, costOf(refund, 1))
	entry.State = g.structureState(c.InstanceID)
	g.removeStructure(c.InstanceID)
	g.record(p.key, entry)
	g.emitWith(protocol.Event{
		Type:        protocol.Demolished,
		By:          string(p.key),
		InstanceID:  string(c.InstanceID),
		StructureID: string(row.StructureID),
	}, row)
	return done
}
