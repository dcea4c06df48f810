package game

import (
	"maps"
	"strconv"

	"driftlands/internal/drain"
	"driftlands/internal/table"
)

// What an undo has reversed is in its own entry of the activity log. If that entry is lost, it leaves a gap, and no
// later undo goes back across a gap. So nothing is undone twice.
//
// Version 0.2.0 kept its undos in the extension "undos" instead, which is still read.

const undosName, undosVersion = "undos", 1

// An undoRow records one undo of 0.2.0. Its key is the position of the undo's own entry in the activity log.
type undoRow struct {
	// The entries of Player from the position From to the position To have been undone.
	Player string `json:"player"` // "" for all players, in a row that stands for undos which were forgotten
	From   int64  `json:"from" min:"0"`
	To     int64  `json:"to" min:"0"`
	// Created counts the items that the undo created again, apart from gear.
	Created map[savedID]int64 `json:"created,omitzero" min:"1"`
}

func (r undoRow) Clone() undoRow {
	r.Created = maps.Clone(r.Created)
	return r
}

func (g *Game) adoptUndos(rows []table.Row) (err error) {
	spec := table.Spec{ID: undosName, Version: undosVersion, ByNumber: true}
	g.undos, err = table.Adopt[serial, undoRow](&g.tables, spec, rows)
	return err
}

// changesTheWorld is false for an action that changes only the player's bag.
func changesTheWorld(action drain.Action) bool {
	return action == drain.Placed || action == drain.Demolished || action == drain.Stored || action == drain.Took ||
		action == drain.Scripted
}

func stepKey(position int64) string { return strconv.FormatInt(position, 10) }

// standingAfter returns how much of the entry e still stands after an undo, if that undo has touched it.
func standingAfter(undo, e drain.Entry, key string) (n int64, isTouched bool) {
	if undo.Undo == nil {
		return 0, false
	}
	if n, isListed := undo.Undo.Standing[key]; isListed {
		return max(n, 0), true
	}
	return 0, undo.Player == e.Player && changesTheWorld(e.Action) && undo.Undo.From <= e.Position && e.Position <= undo.Undo.To
}

// Undos are entries of the action Undid.
type Undos []drain.Entry

// OldUndosIn returns the undos that a view's extension records.
func OldUndosIn(view table.View) (undos Undos) {
	for _, row := range extensionIn[undoRow](view, undosName) {
		undos = append(undos, drain.Entry{Player: row.Player, Undo: &drain.UndoRecord{From: row.From, To: row.To}})
	}
	return undos
}

// HaveReversed reports whether all of an entry is undone.
func (undos Undos) HaveReversed(e drain.Entry) bool {
	for _, undo := range undos {
		if n, isTouched := standingAfter(undo, e, stepKey(e.Position)); isTouched && n == 0 {
			return true
		}
	}
	return false
}
