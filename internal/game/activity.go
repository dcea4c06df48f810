package game

import (
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// The rules report what players do as entries of the activity log, which is kept outside the save. The extension
// "activity" has the position of the last entry, so that each save says exactly which entries led to it.

const (
	activityName, activityVersion = "activity", 1
	// savedBranches is how many branches the save lists. The log knows the older ones. More than one is
	// needed because a run can end before the log has heard of its branch.
	savedBranches = 8
)

// A branchKey is the id of a branch of the log.
type branchKey string

func (k branchKey) Check() error {
	return errorUnless(k != "" && len(k) <= 64, "a branch's id has 1 to 64 bytes")
}

func (g *Game) adoptActivity(rows []table.Row) (err error) {
	spec := table.Spec{ID: activityName, Version: activityVersion}
	g.branches, err = table.Adopt[branchKey, drain.Branch](&g.tables, spec, rows)
	return err
}

// LogBranchesIn returns the newest branches of the activity log that led to a view.
func LogBranchesIn(view table.View) map[string]drain.Branch {
	return extensionIn[drain.Branch](view, activityName)
}

// extensionIn returns the rows of an extension, which has none while it is switched off.
func extensionIn[Row any](view table.View, name string) map[string]Row {
	decoded := map[string]Row{}
	if i := slices.IndexFunc(view.Tables, func(r table.Rows) bool { return r.ID == name }); i >= 0 {
		for row := range view.Tables[i].All() {
			var value Row
			_ = jsonfile.Decode(row.JSON, &value) // cannot fail: the row was encoded from this type
			decoded[row.Key] = value
		}
	}
	return decoded
}

// record completes an entry about a player, and adds it to the drain's outcome.
func (g *Game) record(key playerKey, e drain.Entry) {
	row, _ := g.players.Get(key)
	e.T = g.t
	e.Player = string(key)
	e.Name = string(row.Name)
	if g.branches != nil {
		e.Branch = g.options.LogBranch
		e.Position = g.nextLogPosition()
	}
	if p := g.roster.byKey[key]; p != nil && e.By == "" {
		g.journalPlayer(p)
		p.lastLogPosition = e.Position
	}
	g.outcome.Activity = append(g.outcome.Activity, e)
}

func (g *Game) nextLogPosition() int64 {
	key := branchKey(g.options.LogBranch)
	branch, hasBegun := g.branches.Get(key)
	if !hasBegun {
		branch = g.beginBranch()
	}
	branch.To = min(branch.To+1, jsonfile.MaxInteger)
	g.branches.Put(key, branch)
	return branch.To
}

// beginBranch returns an empty branch that continues the newest one, and drops the oldest to make room for it.
func (g *Game) beginBranch() (next drain.Branch) {
	var oldestKey branchKey
	var oldest drain.Branch
	for key, branch := range g.branches.All() {
		if branch.To > next.To {
			next = drain.Branch{Parent: string(key), From: branch.To, To: branch.To}
		}
		if oldestKey == "" || branch.To < oldest.To {
			oldestKey, oldest = key, branch
		}
	}
	if g.branches.Len() >= savedBranches {
		g.branches.Delete(oldestKey)
	}
	return next
}

func tileOf(p *player) *drain.Tile {
	t := p.at.tile()
	return &drain.Tile{X: t.X, Y: t.Y}
}

func costOf(amounts content.Amounts, times int64) map[string]int64 {
	cost := map[string]int64{}
	for id, count := range amounts {
		cost[string(id)] = count * times
	}
	return cost
}

// structureEntry describes an action on a whole structure, with all that is needed to rebuild it.
func (g *Game) structureEntry(action drain.Action, id serial, row structureRow, cost map[string]int64) drain.Entry {
	return drain.Entry{
		Action:        action,
		Tile:          &drain.Tile{X: row.X, Y: row.Y},
		InstanceID:    string(id),
		StructureID:   string(row.StructureID),
		StructureName: g.structureName(row),
		Rotation:      row.Rotation,
		W:             row.W,
		H:             row.H,
		BuiltBy:       row.BuiltBy,
		Cost:          cost,
	}
}

// itemEntry describes an action on items.
func (g *Game) itemEntry(action drain.Action, items stack, where *drain.Tile) drain.Entry {
	return drain.Entry{
		Action:   action,
		Tile:     where,
		ItemID:   string(items.ItemID),
		ItemName: g.itemName(items.ItemID),
		Count:    items.Count,
		Tag:      string(items.Tag),
	}
}

// transferEntry describes items that have been moved into or out of a container, which now holds box.
func (g *Game) transferEntry(action drain.Action, items stack, id serial, row structureRow, box stacks) drain.Entry {
	e := g.itemEntry(action, items, &drain.Tile{X: row.X, Y: row.Y})
	e.InstanceID = string(id)
	e.StructureID = string(row.StructureID)
	e.StructureName = g.structureName(row)
	e.BuiltBy = row.BuiltBy
	e.Left = box.count(items.goods())
	return e
}
