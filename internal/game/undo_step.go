package game

import (
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
)

// A step is an action of the player whom an undo concerns. It consists of equal units that are reversed one by one:
// items that were moved or destroyed, batches of a recipe, like runs of a script's handler, or a single structure.
type step struct {
	drain.Entry
	key     string // in an UndoRecord
	isLater bool   // it came after the end of the time that is undone
	// spent and got are what one unit took out of the player's bag, and put in it.
	spent, got []stack

	standing int64 // the units that no undo has reversed
	pending  int64 // those of them that no other step cancels out
	isMarked bool  // this undo has changed standing

	// loot is how much of what the pending units spent was not the player's own, and lootUnits how many units hold that.
	loot      map[goods]int64
	lootUnits int64
	// knownLoot is what an earlier undo has followed to this step, by item.
	knownLoot map[string]int64
}

// stepsOf returns the steps of a player's own entry. A repair has one for each item that it used up.
func stepsOf(e drain.Entry) []*step {
	s := &step{Entry: e, key: stepKey(e.Position), standing: e.Count}
	one := []stack{goodsOf(e).times(1)}
	switch e.Action {
	case drain.Took:
		s.got = one
	case drain.Stored, drain.Discarded, drain.Used, drain.HandedOver:
		s.spent = one
	case drain.Placed:
		s.standing = 1
		s.spent = stacksOf(e.Cost, 1)
	case drain.Demolished:
		s.standing = 1
		s.got = stacksOf(e.Cost, 1)
	case drain.Crafted:
		for _, count := range e.Cost {
			s.standing = greatestCommonDivisor(s.standing, count)
		}
		s.spent = stacksOf(e.Cost, s.standing)
		s.got = []stack{goodsOf(e).times(e.Count / s.standing)}
	case drain.Scripted:
		for _, m := range e.Moves {
			if m.Player == e.Player && m.Count > 0 {
				s.got = append(s.got, goodsOfMove(m).times(m.Count))
			} else if m.Player == e.Player {
				s.spent = append(s.spent, goodsOfMove(m).times(-m.Count))
			}
		}
	case drain.Repaired:
		var steps []*step
		for _, used := range stacksOf(e.Cost, 1) {
			key := s.key + ":" + string(used.ItemID)
			steps = append(steps, &step{Entry: e, key: key, standing: used.Count, spent: []stack{used.goods().times(1)}})
		}
		return steps
	default:
		return nil
	}
	return []*step{s}
}

// stacksOf returns one of so many equal parts of a cost.
func stacksOf(cost map[string]int64, parts int64) (all []stack) {
	for id, count := range content.Sorted(cost) {
		if count > 0 {
			all = append(all, stack{ItemID: savedID(id), Count: count / parts})
		}
	}
	return all
}

func greatestCommonDivisor(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// reverse notes that n units no longer stand.
func (s *step) reverse(n int64) {
	s.standing -= n
	s.pending -= n
	s.isMarked = s.isMarked || n > 0
}

// isDue reports whether the undo is to reverse all of the step. It reverses the others only to get loot back.
func (s *step) isDue() bool { return changesTheWorld(s.Action) && !s.isLater }

func (s *step) bringsLoot() bool {
	return s.isDue() && (s.Action == drain.Took || s.Action == drain.Demolished)
}

func (s *step) destroys() bool {
	return s.Action == drain.Discarded || s.Action == drain.Used || s.Action == drain.Repaired
}

func (s *step) id() serial { return serial(s.InstanceID) }

func goodsOf(e drain.Entry) goods     { return goods{savedID(e.ItemID), serial(e.Tag)} }
func holdingOf(e drain.Entry) holding { return holding{serial(e.InstanceID), goodsOf(e)} }

// A holding is one kind of goods in one container. Without goods, it is a structure.
type holding struct {
	container serial
	goods
}

// deduct takes up to n from a count, and returns how many it took.
func deduct[K comparable](counts map[K]int64, key K, n int64) int64 {
	n = max(min(n, counts[key]), 0)
	if n > 0 {
		counts[key] -= n
	}
	return n
}

func addTo[K, L comparable](counts map[K]map[L]int64, key K, inner L, n int64) {
	if counts[key] == nil {
		counts[key] = map[L]int64{}
	}
	counts[key][inner] += n
}

// sumOf adds up some goods in all containers.
func sumOf(counts map[holding]int64, what goods) (sum int64) {
	for at, n := range counts {
		if at.goods == what {
			sum += n
		}
	}
	return sum
}
