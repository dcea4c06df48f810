package game

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
)

// What the packs have saved about a structure goes when it goes, and comes back with it in an undo.

// structureStateFuel is the price of removing a structure's rows.
func (g *Game) structureStateFuel(id serial) (fuel int64) {
	for s := range g.packStates {
		fuel += rowFuel * int64(s.byOwner[structureOwner(id)].rows)
	}
	return fuel
}

// structureState returns the rows of a structure, for the entry about its demolition.
func (g *Game) structureState(id serial) (state drain.PackRows) {
	for s := range g.packStates {
		rows := map[string]jsontext.Value{}
		for key := range s.keysWith(structureOwner(id).key("")) {
			_, part := key.split()
			row, _ := s.rows.Get(key)
			rows[part] = jsonfile.Encode(row)
		}
		if len(rows) == 0 {
			continue
		}
		if state == nil {
			state = drain.PackRows{}
		}
		state[string(s.prefix)] = rows
	}
	return state
}

func (g *Game) deleteStructureState(id serial) {
	for s := range g.packStates {
		for _, key := range slices.Collect(s.keysWith(structureOwner(id).key(""))) {
			g.deleteState(s, key)
		}
	}
}

// restoreStructureState also wakes the rows that were left behind, because their pack was missing at the demolition.
// Each pack in state must be there.
func (g *Game) restoreStructureState(id serial, state drain.PackRows) {
	owner := structureOwner(id)
	for s := range g.packStates {
		for _, key := range slices.Collect(s.keysWith(owner.key(""))) {
			row, _ := s.rows.Get(key)
			g.deleteState(s, key)
			g.putState(s, key, row)
		}
		for part, text := range content.Sorted(state[string(s.prefix)]) {
			var row stateRow
			if key := owner.key(part); key.Check() == nil && jsonfile.Decode(text, &row) == nil { // the log may be damaged
				g.putState(s, key, row)
			}
		}
	}
}
