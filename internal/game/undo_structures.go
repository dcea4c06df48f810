package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/drain"
)

// removeBuilt removes a structure that the player has built, and puts its cost back in the bag.
func (u *undoRun) removeBuilt(s *step) {
	row, stands := u.g.structures.Get(s.id())
	demolition, isDemolished := u.plan.demolitions[s.id()]
	switch {
	case s.isLater:
		u.leaveOpen(s, s.Name+" built with them after the end of that time")
	case stands && !u.g.removeStructure(s.id()):
		u.obstacles = append(u.obstacles, blockedStep{s, 1, "it is not empty"})
		u.explainLoot(s, fmt.Sprintf("they went into the %s, which is not empty", placeOf(s.Entry)))
	case stands:
		cost := s.Cost
		if kind := u.g.resolve(row.StructureID); kind != u.g.resolve(savedID(s.StructureID)) {
			cost = u.limitRefund(s, kind)
		}
		u.payBack(s, s.spent)
		u.note(u.g.structureEntry(drain.Removed, s.id(), row, cost))
	case !isDemolished:
		u.explainLoot(s, "they went into a structure that is gone")
	case u.plan.refunds[s.id()] != nil:
		u.reclaimRefund(s)
	case len(demolition.Cost) == 0: // it was a relic by then, so its cost was destroyed
		u.payBack(s, u.create(s.spent))
		u.settle(demolition)
		u.note(withAction(s.Entry, drain.Removed))
	default:
		u.cleared = append(u.cleared, s)
		u.explainLoot(s, demolition.Name+" has demolished what was built with them")
	}
}

// reclaimRefund takes back what an undo of an accomplice has refunded for a structure that the player had built.
func (u *undoRun) reclaimRefund(s *step) {
	refund, taken := u.plan.refunds[s.id()], map[goods]int64{}
	for _, at := range sortedHoldings(refund) {
		n := u.takeOut(at, refund[at]-u.plan.refundsTaken[s.id()][at], s.id())
		u.bag.put(u.g.present(at.times(n)), n, s)
		taken[u.g.present(at.times(n))] += n
	}
	if slices.ContainsFunc(s.spent, func(items stack) bool { return taken[u.g.present(items)] < items.Count }) {
		u.explainLoot(s, "they went into a structure that is gone, and whose refund is not all there")
	} else {
		s.reverse(1)
	}
}

// deductRefundTaken lowers the cost of a structure by what earlier undos have got back of it.
func (u *undoRun) deductRefundTaken(s *step) {
	for at, n := range u.plan.refundsTaken[s.id()] {
		for i, items := range s.spent {
			if u.g.present(items) == u.g.present(at.times(n)) {
				s.spent[i].Count = max(items.Count-n, 0)
			}
		}
	}
}

// payBack reverses the building of a structure that no longer stands.
func (u *undoRun) payBack(s *step, cost []stack) {
	for _, items := range cost {
		u.bag.put(u.g.present(items), items.Count, s)
	}
	s.reverse(1)
}

// create notes goods that are created again, and returns them.
func (u *undoRun) create(all []stack) []stack {
	for _, items := range all {
		u.bag.created[u.g.present(items)] += items.Count
	}
	return all
}

// settle keeps this undo and all later ones from reversing a demolition, whoever's it is.
func (u *undoRun) settle(demolition drain.Entry) {
	u.settled[stepKey(demolition.Position)] = 0
}

func (u *undoRun) isSettled(s *step) bool {
	_, isSettled := u.settled[s.key]
	return isSettled
}

// withAction returns a step of an undo about the structure of a player's entry.
func withAction(e drain.Entry, action drain.Action) drain.Entry {
	e.Action = action
	e.State = nil
	return e
}

// rebuild brings back a structure that the player has demolished. Failing that, its builder gets the refund.
func (u *undoRun) rebuild(s *step) {
	obstacle := u.tryToRestore(s)
	if obstacle == "" {
		return
	}
	u.obstacles = append(u.obstacles, blockedStep{s, 1, obstacle})
	if playerKey(s.BuiltBy) == u.plan.player {
		return // the refund is their own
	}
	if s.got == nil && u.plan.refunds[s.id()] == nil { // it was a relic, so its cost was destroyed
		for _, items := range u.create(stacksOf(costOf(u.g.content.Structures[u.g.resolve(savedID(s.StructureID))].Cost, 1), 1)) {
			u.deliver(drain.Refunded, items, s)
		}
	}
	isPaid := true
	for _, items := range s.got {
		what, unpaid := u.g.present(items), u.unpaid(s.id(), items)
		n := min(unpaid, u.bag.availableLoot(what))
		u.bag.take(what, n)
		u.deliver(drain.Refunded, items.goods().times(n), s)
		isPaid = isPaid && n == unpaid
	}
	if isPaid {
		s.reverse(1)
	}
}

const refundGone = "the refund that an earlier undo left for it has been taken"

// tryToRestore returns what keeps a structure from coming back, or "" once it stands. It has its old id, so that
// whatever refers to it holds again. It is paid for with what earlier undos have refunded, and the rest from the bag.
// That may be the player's own goods, because a structure matters more.
func (u *undoRun) tryToRestore(s *step) (obstacle string) {
	row := u.rowOf(s)
	if obstacle := u.whyNotRebuilt(s, row); obstacle != "" {
		return obstacle
	}
	if !u.refundIsThere(s.id()) {
		return refundGone
	}
	for _, items := range s.got {
		what := u.g.present(items)
		for u.bag.available(what) < u.unpaid(s.id(), items) {
			if !u.takeFromClearer(what) {
				return fmt.Sprintf("its %s cannot be taken back: %s", u.g.itemName(what.item), u.whyMissing(what))
			}
		}
	}
	if !u.refundIsThere(s.id()) { // what was taken from a friend may have been the same goods
		return refundGone
	}

	for _, items := range s.got {
		u.bag.take(u.g.present(items), u.unpaid(s.id(), items))
	}
	for _, at := range sortedHoldings(u.plan.refunds[s.id()]) {
		u.takeOut(at, u.plan.refunds[s.id()][at], s.id())
	}
	delete(u.plan.refunds, s.id())
	delete(u.plan.demolitions, s.id())
	s.reverse(s.pending)
	u.g.putStructure(s.id(), row)
	u.g.restoreStructureState(s.id(), s.State)
	e := u.g.structureEntry(drain.Rebuilt, s.id(), row, s.Cost)
	e.FormerInstanceID = s.InstanceID
	u.note(e)
	return ""
}

func (u *undoRun) rowOf(s *step) structureRow {
	row := structureRow{savedID(s.StructureID), s.X, s.Y, s.Rotation, max(s.W, 1), max(s.H, 1), s.BuiltBy}
	if kind, defined := u.g.content.Structures[u.g.resolve(row.StructureID)]; defined {
		return row.sized(kind)
	}
	return row
}

// whyNotRebuilt is "" if a structure may come back. Of those that a builder has lost on one tile, only the newest may.
func (u *undoRun) whyNotRebuilt(s *step, row structureRow) string {
	if obstacle := u.g.whyNotFree(row); obstacle != "" {
		return obstacle
	}
	if u.g.structures.Has(s.id()) || u.g.storage.Has(containerOf(s.id())) ||
		s.id().number() > u.g.counters.Get().StructureInstanceID {
		return "the log does not fit this world"
	}
	for t := range row.footprint().tiles {
		for _, other := range u.plan.wrecks[t] {
			_, isAwaited := u.plan.demolitions[other.id]
			isNewer := other.id.number() > s.id().number() && u.plan.builders[other.id] == s.BuiltBy
			if isAwaited && isNewer && u.g.layerOf(structureRow{StructureID: other.kind}) == u.g.layerOf(row) {
				return "its builder put a newer structure there, which was demolished too"
			}
		}
	}
	return ""
}

// unpaid returns how many of the items that a demolition gave have not been refunded by earlier undos.
func (u *undoRun) unpaid(id serial, items stack) int64 {
	return max(items.Count-sumOf(u.plan.refunds[id], items.goods()), 0)
}

// refundIsThere reports whether all that undos have refunded for a structure is still in its containers.
func (u *undoRun) refundIsThere(id serial) bool {
	for at, n := range u.plan.refunds[id] {
		if u.g.contentsOf(at.container).count(at.goods) < n {
			return false
		}
	}
	return u.plan.refundsTaken[id] == nil
}

func sortedHoldings(counts map[holding]int64) []holding {
	return slices.SortedFunc(maps.Keys(counts), func(a, b holding) int {
		return cmp.Or(compareSerials(a.container, b.container), compareGoods(a.goods, b.goods))
	})
}
