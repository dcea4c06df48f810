package game

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
)

// countOf names some items, like "12 wood" or "1 stone axe".
func (g *Game) countOf(items stack) string {
	return fmt.Sprint(items.Count, " ", g.itemName(items.ItemID))
}

// listOf names the goods whose count has the given sign.
func (g *Game) listOf(counts map[goods]int64, sign int64) string {
	var parts []string
	for _, what := range slices.SortedFunc(maps.Keys(counts), compareGoods) {
		if n := sign * counts[what]; n > 0 {
			parts = append(parts, g.countOf(what.times(n)))
		}
	}
	return strings.Join(parts, ", ")
}

func (u *undoRun) report() UndoReport {
	r := UndoReport{Skipped: u.skipped, Created: map[string]int64{}}
	rebuilt, removed := map[string]int{}, map[string]int{}
	boxChanges := map[serial]map[goods]int64{}
	boxNames := map[serial]string{}
	for _, e := range u.g.outcome.Activity[u.firstEntry:] {
		id := serial(e.InstanceID)
		switch e.Action {
		case drain.Rebuilt:
			rebuilt[e.StructureName]++
			r.Rebuilt = append(r.Rebuilt, *e.Tile)
		case drain.Removed:
			removed[e.StructureName]++
			r.Removed = append(r.Removed, *e.Tile)
		default:
			if boxChanges[id] == nil {
				boxChanges[id] = map[goods]int64{}
				boxNames[id] = fmt.Sprintf("the %s at %d,%d", e.StructureName, e.X, e.Y)
			}
			if e.Action == drain.Reclaimed {
				e.Count = -e.Count
			}
			boxChanges[id][goodsOf(e)] += e.Count
		}
	}

	addGoods := func(counts map[goods]int64, sign int64, words string) {
		if list := u.g.listOf(counts, sign); list != "" {
			r.Changes = append(r.Changes, list+" "+words)
		}
	}
	for name, n := range content.Sorted(rebuilt) {
		r.Changes = append(r.Changes, fmt.Sprintf("%d %s rebuilt", n, plural(name, n)))
	}
	for name, n := range content.Sorted(removed) {
		r.Changes = append(r.Changes, fmt.Sprintf("%d %s removed", n, plural(name, n)))
	}
	for _, id := range sortedSerials(boxChanges) {
		addGoods(boxChanges[id], 1, "put back in "+boxNames[id])
		addGoods(boxChanges[id], -1, "taken out of "+boxNames[id])
	}
	owner, _ := u.g.players.Get(u.plan.player)
	addGoods(u.supply.bagChange, -1, fmt.Sprintf("taken from %s's bag", owner.Name))
	addGoods(u.supply.bagChange, 1, fmt.Sprintf("given back to %s", owner.Name))
	addGoods(u.supply.created, 1, fmt.Sprintf("created again, in place of what %s discarded or used up", owner.Name))
	for what, n := range u.supply.created {
		r.Created[string(what.item)] += n
	}
	return r
}
