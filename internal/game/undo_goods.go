package game

import (
	"cmp"
	"fmt"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
)

// crateReach is how many tiles from a place a crate may be, and still get its goods.
const crateReach = 8

// returnTaken puts back what the player took from a container, as far as it has come back to the bag.
func (u *undoRun) returnTaken(s *step) {
	what := u.g.present(s.got[0])
	n := min(s.pending, u.bag.availableLoot(what))
	u.bag.take(what, n)
	s.reverse(n)
	u.deliver(drain.Returned, goodsOf(s.Entry).times(n), s)
	if s.pending > 0 {
		u.leaveOpen(s, u.whyMissing(what))
	}
}

// reclaimStored takes back what the player has stored. Of a later step, it takes only the loot.
func (u *undoRun) reclaimStored(s *step) {
	wanted := s.pending
	if s.isLater {
		wanted = s.lootUnits
	}
	reason := fmt.Sprintf("they are no longer in the %s", placeOf(s.Entry))
	for _, container := range u.plan.deposits.placesOf(s.id()) {
		at := holding{container, goodsOf(s.Entry)}
		n := u.takeOut(at, min(wanted, u.plan.deposits.present[at]), "")
		u.plan.deposits.present[at] -= n
		u.bag.put(u.g.present(s.spent[0]), n, s)
		s.reverse(n)
		wanted -= n
		if taker, found := u.plan.deposits.takers[at]; found && taker.Action == drain.Took {
			reason = fmt.Sprintf("%s has taken them from the %s", taker.Name, placeOf(taker))
		}
	}
	if wanted > 0 {
		u.leaveOpen(s, reason)
	}
}

// takeOut takes up to n goods out of a container, and returns how many it got. refundOf is "" unless they are a refund.
func (u *undoRun) takeOut(at holding, n int64, refundOf serial) int64 {
	return u.takeDeposit(u.plan.player, at, n, refundOf)
}

// takeDeposit is like takeOut, and logs the step as that of the player who has stored the goods.
func (u *undoRun) takeDeposit(of playerKey, at holding, n int64, refundOf serial) int64 {
	n = min(n, u.g.contentsOf(at.container).count(at.goods))
	if n <= 0 {
		return 0
	}
	u.g.storage.Update(containerOf(at.container), func(box *storageRow) { box.Stacks.takeUpTo(at.goods, n) })
	u.noteTransfer(of, drain.Reclaimed, at.times(n), at.container, refundOf)
	u.g.removeIfEmptyCrate(at.container)
	return n
}

func (u *undoRun) noteTransfer(of playerKey, action drain.Action, items stack, container, origin serial) {
	row, _ := u.g.structures.Get(container)
	e := u.g.transferEntry(action, items, container, row, nil)
	e.Player = string(of)
	if origin != container {
		e.FormerInstanceID = string(origin)
	}
	u.note(e)
}

// A delivery is goods that are to go back to the structure of a step.
type delivery struct {
	action drain.Action
	items  stack
	to     *step
}

// deliver puts goods aside until all structures are rebuilt. Like goods are then delivered together.
func (u *undoRun) deliver(action drain.Action, items stack, s *step) {
	key := entryKey{action: action, holding: holding{s.id(), items.goods()}}
	if i, found := u.deliveryIndex[key]; found {
		u.deliveries[i].items.Count += items.Count
	} else if items.Count > 0 {
		u.deliveryIndex[key] = len(u.deliveries)
		u.deliveries = append(u.deliveries, delivery{action, items, s})
	}
}

// deliverAll puts goods in their own container, or else in the nearest ones of its builder, or else in a crate.
// What is handed over in place of other goods always comes in a crate.
func (u *undoRun) deliverAll() {
	for _, d := range u.deliveries {
		if d.action != drain.HandedOver {
			u.fill(d.to.id(), d.action, &d.items, d.to)
		}
		if d.items.Count == 0 {
			continue
		}
		for _, container := range u.containersNear(d.to) {
			if d.action != drain.HandedOver && !u.g.isCrate(container) {
				u.fill(container, d.action, &d.items, d.to)
			}
		}
		u.deliverInCrate(d.action, d.items, d.to)
	}
}

// deliverInCrate uses a crate of the same builder if one is close to the step's structure, and otherwise a new one.
func (u *undoRun) deliverInCrate(action drain.Action, items stack, s *step) {
	for _, container := range u.containersNear(s) {
		if u.g.isCrate(container) && u.squaredDistance(container, s) <= crateReach*crateReach {
			u.fill(container, action, &items, s)
		}
	}
	if items.Count == 0 {
		return
	}
	builder := u.builderOf(s)
	crate, ok := u.g.createCrate(content.Tile{X: s.X, Y: s.Y}, builder, func(t content.Tile) bool { return u.plan.wrecks[t] == nil })
	if !ok {
		u.result = noMoreIDs
		return
	}
	u.containers[builder] = append(u.containers[builder], crate)
	if u.fill(crate, action, &items, s); items.Count > 0 {
		u.result = tooMuchToUndo
	}
}

// fill moves as many of the items as fit into a container.
func (u *undoRun) fill(container serial, action drain.Action, items *stack, s *step) {
	limit := u.g.capacityOf(container)
	if u.g.isCrate(container) {
		limit = maxUndoStacks
	}
	if items.Count == 0 || limit == 0 || !u.g.hasContainer(container) {
		return
	}
	if some := items.goods().times(u.g.room(u.g.contentsOf(container), limit, *items)); some.Count > 0 {
		u.g.storage.Update(containerOf(container), func(box *storageRow) { u.g.add(&box.Stacks, limit, some) })
		u.noteTransfer(u.plan.player, action, some, container, s.id())
		items.Count -= some.Count
	}
}

// builderOf returns the builder of a step's structure. An entry of 0.2.0 about a container does not name them.
func (u *undoRun) builderOf(s *step) string {
	standing, _ := u.g.structures.Get(s.id())
	return cmp.Or(standing.BuiltBy, u.plan.builders[s.id()])
}

// containersNear lists the containers of a step's builder, the nearest first.
func (u *undoRun) containersNear(s *step) []serial {
	if u.containers == nil {
		u.containers = map[string][]serial{}
		for key := range u.g.storage.All() {
			if row, stands := u.g.structures.Get(key.structure()); stands {
				u.containers[row.BuiltBy] = append(u.containers[row.BuiltBy], key.structure())
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(u.containers[u.builderOf(s)]), func(a, b serial) int {
		return cmp.Compare(u.squaredDistance(a, s), u.squaredDistance(b, s))
	})
}

func (u *undoRun) squaredDistance(id serial, s *step) int64 {
	row, _ := u.g.structures.Get(id)
	return point{row.X - s.X, row.Y - s.Y}.lengthSquared()
}
