package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
)

// maxReasons keeps a sentence short if goods have gone to many places.
const maxReasons = 4

// An UndoReport says what an undo does, or would do.
type UndoReport struct {
	Changes []string `json:"changes" show:"cohost"`
	// Skipped is what cannot be undone now, each with the reason.
	Skipped []string `json:"skipped" show:"cohost"`
	// The tiles of the structures, for a map.
	Rebuilt []drain.Tile `json:"rebuilt" show:"cohost"`
	Removed []drain.Tile `json:"removed" show:"cohost"`
	// Created counts the items that are created again, by id.
	Created map[string]int64 `json:"created" show:"cohost"`
}

// A blockedStep is some units of a step that the undo has not reversed.
type blockedStep struct {
	*step
	units  int64
	reason string
}

// explainLoot notes why the loot in a step has not come back, for the earlier steps that lack it.
func (u *undoRun) explainLoot(s *step, reason string) {
	for what, n := range s.loot {
		if known := u.bag.whyMissing[what]; n > 0 && len(known) < maxReasons && !slices.Contains(known, reason) {
			u.bag.whyMissing[what] = append(known, reason)
		}
	}
}

func (u *undoRun) whyMissing(what goods) string {
	return cmp.Or(strings.Join(u.bag.whyMissing[what], ", or "), "the player no longer has them")
}

// leaveOpen gives the reason why the rest of a step is not reversed.
func (u *undoRun) leaveOpen(s *step, reason string) {
	u.explainLoot(s, reason)
	units := s.pending
	if s.Action == drain.Stored { // the loot among it is reported where it was taken
		units -= s.loot[u.g.present(s.spent[0])]
	}
	if s.isDue() && units > 0 {
		u.obstacles = append(u.obstacles, blockedStep{s, units, reason})
	}
}

// placeOf names the structure of an entry, like "chest at 1,0".
func placeOf(e drain.Entry) string { return fmt.Sprintf("%s at %d,%d", e.StructureName, e.X, e.Y) }

// listOf names the goods whose count has the given sign, like "1 stone axe, 12 wood".
func (g *Game) listOf(counts map[goods]int64, sign int64) string {
	var parts []string
	for _, what := range slices.SortedFunc(maps.Keys(counts), compareGoods) {
		if n := sign * counts[what]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", g.itemName(what.item)))
		}
	}
	return strings.Join(parts, ", ")
}

// A tally adds up goods by the words that follow them in a sentence, and keeps the order of the sentences.
type tally struct {
	order  []string
	counts map[string]map[goods]int64
}

func (t *tally) add(words string, what goods, n int64) {
	if t.counts == nil {
		t.counts = map[string]map[goods]int64{}
	}
	if t.counts[words] == nil {
		t.order = append(t.order, words)
	}
	addTo(t.counts, words, what, n)
}

func (t *tally) sentences(g *Game) (all []string) {
	for _, words := range t.order {
		if list := g.listOf(t.counts[words], 1); list != "" {
			all = append(all, list+" "+words)
		}
	}
	return all
}

func (u *undoRun) report() UndoReport {
	r := UndoReport{Skipped: u.describeObstacles(), Created: map[string]int64{}}
	structures := map[drain.Action]map[string]int{drain.Rebuilt: {}, drain.Removed: {}}
	var items tally
	for _, e := range u.entries {
		switch e.Action {
		case drain.Rebuilt:
			structures[e.Action][e.StructureName]++
			r.Rebuilt = append(r.Rebuilt, *e.Tile)
		case drain.Removed:
			structures[e.Action][e.StructureName]++
			r.Removed = append(r.Removed, *e.Tile)
		case drain.RefundTaken:
		default:
			items.add(describeMove(e), goodsOf(e), e.Count)
		}
	}
	owner, _ := u.g.players.Get(u.plan.player)
	for what, n := range u.bag.change {
		items.add(fmt.Sprintf("taken from %s's bag", owner.Name), what, -n)
		items.add(fmt.Sprintf("given back to %s", owner.Name), what, n)
	}
	for what, n := range u.bag.created {
		items.add(fmt.Sprintf("created again, in place of what %s discarded or used up", owner.Name), what, n)
		r.Created[string(what.item)] += n
	}

	for _, action := range []drain.Action{drain.Rebuilt, drain.Removed} {
		for name, n := range content.Sorted(structures[action]) {
			r.Changes = append(r.Changes, fmt.Sprintf("%d %s %s", n, plural(name, n), action))
		}
	}
	r.Changes = append(r.Changes, slices.Concat(items.sentences(u.g), u.fromFriends.sentences(u.g))...)
	return r
}

func describeMove(e drain.Entry) string {
	switch {
	case e.Action == drain.Dismantled:
		return "taken apart"
	case e.Action == drain.Withdrawn:
		return "destroyed, because a script had made them"
	case e.Action == drain.Reclaimed:
		return "taken out of the " + placeOf(e)
	case e.Action == drain.Refunded:
		return "put in the " + placeOf(e) + ", as the refund for what cannot be rebuilt"
	case e.Action == drain.HandedOver:
		return "put in the " + placeOf(e) + ", because they are too few to take apart"
	case e.FormerInstanceID != "":
		return "put in the " + placeOf(e) + ", because their own container is gone or has no room"
	}
	return "put back in the " + placeOf(e)
}

func (u *undoRun) describeObstacles() (all []string) {
	if u.plan.tooOld > 0 {
		all = append(all, fmt.Sprintf("the oldest actions (%d) stand, because they may have been undone already", u.plan.tooOld))
	}
	var items tally
	for _, o := range slices.Backward(u.obstacles) {
		switch o.Action {
		case drain.Placed:
			all = append(all, fmt.Sprintf("the %s stays, because %s", placeOf(o.Entry), o.reason))
		case drain.Demolished:
			all = append(all, fmt.Sprintf("the demolished %s is not rebuilt, because %s", placeOf(o.Entry), o.reason))
		case drain.Scripted:
			if line := fmt.Sprintf("what a script did for %s stands, because %s", o.Name, o.reason); !slices.Contains(all, line) {
				all = append(all, line)
			}
		case drain.Took:
			items.add(fmt.Sprintf("cannot go back in the %s: %s", placeOf(o.Entry), o.reason), goodsOf(o.Entry), o.units)
		default:
			items.add(fmt.Sprintf("cannot go back to %s: %s", o.Name, o.reason), goodsOf(o.Entry), o.units)
		}
	}
	return append(all, items.sentences(u.g)...)
}
