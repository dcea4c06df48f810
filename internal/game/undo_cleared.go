package game

import (
	"slices"

	"driftlands/internal/drain"
)

// A friend who clears away what a raider has built gets its refund. If that was loot, and nothing else can pay for
// rebuilding what the raider demolished, the undo takes the refund back.

// A windfall is where one friend has put such refunds. The container "" is their bag.
type windfall map[holding]int64

// follow takes an entry of that friend. Like a raider, they are assumed to part with the refunds first.
func (w windfall) follow(e drain.Entry) {
	inBag := holding{goods: goodsOf(e)}
	switch e.Action {
	case drain.Stored:
		w[holdingOf(e)] += deduct(w, inBag, e.Count)
	case drain.Took:
		w[inBag] += deduct(w, holdingOf(e), e.Count)
	case drain.Discarded, drain.Used:
		deduct(w, inBag, e.Count)
	case drain.Placed, drain.Crafted, drain.Repaired:
		for _, items := range stacksOf(e.Cost, 1) {
			deduct(w, holding{goods: items.goods()}, items.Count)
		}
	case drain.RefundTaken:
		for _, items := range stacksOf(e.Cost, 1) {
			for _, at := range w.placesOf(items.goods()) {
				items.Count -= deduct(w, at, items.Count)
			}
		}
	default:
	}
}

// placesOf lists the bag first.
func (w windfall) placesOf(what goods) []holding {
	return slices.DeleteFunc(sortedHoldings(w), func(at holding) bool { return at.goods != what })
}

// addWindfall takes every entry of the log.
func (p *UndoPlan) addWindfall(e drain.Entry) {
	if w := p.windfalls[e.Player]; w != nil {
		windfall(w).follow(e)
	}
	if e.Action == drain.Demolished && playerKey(e.BuiltBy) == p.player && e.Player != e.BuiltBy {
		for _, items := range stacksOf(e.Cost, 1) {
			addTo(p.windfalls, e.Player, holding{goods: items.goods()}, items.Count)
		}
	}
}

// takeFromClearer brings the whole refund of one cleared structure that holds some loot back to the bag, if it can.
func (u *undoRun) takeFromClearer(what goods) bool {
	for i, s := range u.cleared {
		demolition := u.plan.demolitions[s.id()]
		refund := stacksOf(demolition.Cost, 1)
		sources, isThere := u.findRefund(playerKey(demolition.Player), refund)
		if s.loot[what] == 0 || !isThere {
			continue
		}
		fromBag := map[string]int64{}
		for _, at := range sortedHoldings(sources) {
			u.plan.windfalls[demolition.Player][at] -= sources[at]
			if at.container != "" {
				u.takeOut(at, sources[at], "")
				continue
			}
			u.g.carries.Update(playerKey(demolition.Player), func(carry *carryRow) { carry.Stacks.takeUpTo(at.goods, sources[at]) })
			fromBag[string(at.item)] = sources[at]
		}
		u.payBack(s, refund)
		u.settle(demolition)
		u.note(withAction(demolition, drain.RefundTaken))
		for _, items := range stacksOf(fromBag, 1) {
			u.fromFriends.add("taken from the bag of "+demolition.Name+", who got them by clearing up", items.goods(), items.Count)
		}
		u.cleared = slices.Delete(u.cleared, i, i+1)
		return true
	}
	return false
}

// findRefund returns how much of a refund to take from where, and whether that is all of it.
func (u *undoRun) findRefund(friend playerKey, refund []stack) (sources map[holding]int64, isThere bool) {
	sources = map[holding]int64{}
	w := windfall(u.plan.windfalls[string(friend)])
	carry, _ := u.g.carries.Get(friend)
	for _, items := range refund {
		for _, at := range w.placesOf(items.goods()) {
			contents := carry.Stacks
			if at.container != "" {
				contents = u.g.contentsOf(at.container)
			}
			if n := min(items.Count, w[at], contents.count(at.goods)); n > 0 {
				sources[at] = n
				items.Count -= n
			}
		}
		if items.Count > 0 {
			return nil, false
		}
	}
	return sources, true
}
