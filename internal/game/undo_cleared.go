package game

import (
	"slices"

	"driftlands/internal/drain"
)

// A friend who clears away what a raider has built gets its refund. If that was loot, and nothing else can pay for
// rebuilding what the raider demolished, the undo takes the refund back.

// A windfall is where one friend has put such refunds. Each list has the bag first, and then the deposits in order.
type windfall map[goods][]refundPlace

type refundPlace struct {
	count     int64
	container serial // "" for the bag
	// A deposit has the position of its entry, and how much of that entry still stands.
	position, standing int64
}

// remove lowers the count by up to n, and returns by how much.
func (at *refundPlace) remove(n int64) int64 {
	n = max(min(n, at.count), 0)
	at.count -= n
	return n
}

// bag returns the place of some goods in the friend's bag.
func (w windfall) bag(what goods) *refundPlace {
	if w[what] == nil {
		w[what] = []refundPlace{{}}
	}
	return &w[what][0]
}

// follow takes an entry of that friend. Like a raider, they are assumed to part with the refunds first.
func (w windfall) follow(e drain.Entry) {
	what := goodsOf(e)
	switch e.Action {
	case drain.Stored:
		if n := w.bag(what).remove(e.Count); n > 0 {
			w[what] = append(w[what], refundPlace{n, serial(e.InstanceID), e.Position, e.Count})
		}
	case drain.Took:
		for i, at := range w[what] {
			if at.container == serial(e.InstanceID) {
				n := w[what][i].remove(e.Count)
				w.bag(what).count += n
				e.Count -= n
			}
		}
	case drain.Discarded, drain.Used:
		w.bag(what).remove(e.Count)
	case drain.Placed, drain.Crafted, drain.Repaired:
		for _, items := range stacksOf(e.Cost, 1) {
			w.bag(items.goods()).remove(items.Count)
		}
	case drain.RefundTaken:
		for _, items := range stacksOf(e.Cost, 1) {
			for i := range w[items.goods()] {
				items.Count -= w[items.goods()][i].remove(items.Count)
			}
		}
	default:
	}
}

// followUndo takes the entry of any undo. What that has reversed of a deposit counts as in the friend's bag again.
func (w windfall) followUndo(undo drain.Entry, friend string) {
	for what, places := range w {
		for i := 1; i < len(places); i++ {
			at := &places[i]
			stored := drain.Entry{Action: drain.Stored, Player: friend, Position: at.position}
			if n, isTouched := standingAfter(undo, stored, stepKey(at.position)); isTouched {
				at.standing = min(at.standing, n)
				w.bag(what).count += at.remove(at.count - n)
			}
		}
	}
}

func (w windfall) clone() windfall {
	c := windfall{}
	for what, places := range w {
		c[what] = slices.Clone(places)
	}
	return c
}

// addWindfall takes every entry of the log.
func (p *UndoPlan) addWindfall(e drain.Entry) {
	if w := p.windfalls[e.Player]; w != nil {
		w.follow(e)
	}
	if e.Action == drain.Undid {
		for friend, w := range p.windfalls {
			w.followUndo(e, friend)
		}
	}
	if e.Action == drain.Demolished && playerKey(e.BuiltBy) == p.player && e.Player != e.BuiltBy {
		if p.windfalls[e.Player] == nil {
			p.windfalls[e.Player] = windfall{}
		}
		for _, items := range stacksOf(e.Cost, 1) {
			p.windfalls[e.Player].bag(items.goods()).count += items.Count
		}
	}
}

// takeFromClearer brings the whole refund of one cleared structure that holds some loot back to the bag, if it can.
func (u *undoRun) takeFromClearer(what goods) bool {
	for i, s := range u.cleared {
		if s.loot[what] == 0 {
			continue
		}
		demolition := u.plan.demolitions[s.id()]
		friend := playerKey(demolition.Player)
		refund := stacksOf(demolition.Cost, 1)
		parts, isThere := u.findRefund(friend, refund)
		if !isThere {
			continue
		}
		for _, part := range parts {
			at, items := part.at, part.items
			at.count -= items.Count
			if at.container == "" {
				u.g.carries.Update(friend, func(carry *carryRow) { carry.Stacks.takeUpTo(items.goods(), items.Count) })
				u.fromFriends.add("taken from the bag of "+demolition.Name+", who got them by clearing up", items.goods(), items.Count)
				continue
			}
			// The friend's deposit is reversed too, or an undo of theirs would take as much again.
			at.standing -= u.takeDeposit(friend, holding{at.container, items.goods()}, items.Count, "")
			u.settled[stepKey(at.position)] = at.standing
		}
		u.payBack(s, refund)
		u.settle(demolition)
		u.note(withAction(demolition, drain.RefundTaken))
		u.cleared = slices.Delete(u.cleared, i, i+1)
		return true
	}
	return false
}

type refundPart struct {
	at    *refundPlace
	items stack
}

// findRefund returns how much of a refund to take from where, and whether that is all of it.
func (u *undoRun) findRefund(friend playerKey, refund []stack) (parts []refundPart, isThere bool) {
	carry, _ := u.g.carries.Get(friend)
	for _, items := range refund {
		what := items.goods()
		places := u.plan.windfalls[string(friend)][what]
		found := map[serial]int64{}
		for i := 0; i < len(places) && items.Count > 0; i++ {
			at := &places[i]
			if at.count == 0 {
				continue
			}
			contents := carry.Stacks
			if at.container != "" {
				contents = u.g.contentsOf(at.container)
			}
			if n := min(items.Count, at.count, contents.count(what)-found[at.container]); n > 0 {
				parts = append(parts, refundPart{at, what.times(n)})
				found[at.container] += n
				items.Count -= n
			}
		}
		if items.Count > 0 {
			return nil, false
		}
	}
	return parts, true
}
