package game

import (
	"fmt"
	"slices"

	"driftlands/internal/drain"
)

// Loot is what the player has got by taking and demolishing within the span, and what they have made from that.

// followLoot works out, oldest step first, where the loot has gone. Items of one kind cannot be told apart,
// so it assumes that the player parts with loot before their own goods.
func (u *undoRun) followLoot() {
	loot := u.bag.loot
	// What an earlier undo could not get back from a step is not looked for in another.
	reserved := map[savedID]int64{}
	reserve := func(s *step, sign int64) {
		for item, n := range s.knownLoot {
			reserved[savedID(u.g.resolve(savedID(item)))] += sign * n
		}
	}
	for _, s := range u.plan.steps {
		reserve(s, 1)
		if s.Action == drain.Placed {
			u.deductRefundTaken(s)
		}
	}
	for _, s := range u.plan.steps {
		reserve(s, -1)
		u.spendLoot(s, func(what goods) int64 {
			if what.tag != "" {
				return loot[what]
			}
			return max(loot[what]-reserved[what.item], min(loot[what], s.knownLoot[string(what.item)]))
		})
		isScriptsLoot := s.isDue() && s.Action == drain.Scripted && u.usedUpBy(s) == ""
		if !s.bringsLoot() && !isScriptsLoot || s.pending == 0 || u.whyWaiting(s) != "" {
			continue
		}
		for _, items := range s.got {
			if s.Action == drain.Demolished {
				items.Count = u.unpaid(s.id(), items)
			}
			loot[u.g.present(items)] += items.Count * s.pending
		}
	}
	// This can leave more loot than the bag holds: a player who takes 10 wood, discards it, and puts back 10 of other
	// loot has a theft that cancels out, and a discard that seems to be of their own. So the rest counts as spent too.
	for hasMoved := true; hasMoved; {
		hasMoved = false
		for _, s := range slices.Backward(u.plan.steps) {
			hasMoved = u.spendLoot(s, func(what goods) int64 { return loot[what] - u.bag.held[what] }) || hasMoved
		}
	}
}

// spendLoot moves loot from the bag into what a step has spent, up to a limit. What the step has made is loot in turn.
func (u *undoRun) spendLoot(s *step, limit func(goods) int64) (hasMoved bool) {
	unitsBefore := s.lootUnits
	for _, items := range s.spent {
		what := u.g.present(items)
		if n := deduct(u.bag.loot, what, min(limit(what), items.Count*s.pending-s.loot[what])); n > 0 {
			if s.loot == nil {
				s.loot = map[goods]int64{}
			}
			s.loot[what] += n
			s.lootUnits = max(s.lootUnits, (s.loot[what]+items.Count-1)/items.Count)
			hasMoved = true
		}
	}
	if s.Action == drain.Crafted {
		u.bag.loot[u.g.present(s.got[0])] += s.got[0].Count * (s.lootUnits - unitsBefore)
	}
	return hasMoved
}

// dismantle takes apart what was crafted from loot, as far as the products have come back to the bag.
func (u *undoRun) dismantle(s *step) {
	product := u.g.present(s.got[0])
	units := min(s.lootUnits, u.bag.availableLoot(product)/s.got[0].Count)
	if units > 0 {
		u.bag.take(product, units*s.got[0].Count)
		u.g.gear.Delete(product.tag)
		for _, items := range s.spent {
			u.bag.put(u.g.present(items), units*items.Count, s)
		}
		s.reverse(units)
		u.note(u.g.itemEntry(drain.Dismantled, product.times(units*s.got[0].Count), nil))
	}
	if units < s.lootUnits {
		u.leftovers = append(u.leftovers, product)
		u.leaveOpen(s, fmt.Sprintf("they went into %s, and %s", u.g.itemName(product.item), u.whyMissing(product)))
	}
}

// handOverLeftovers gives up the products that are too few to take apart, like one of two bricks that were made together.
func (u *undoRun) handOverLeftovers() {
	i := slices.IndexFunc(u.obstacles, func(o blockedStep) bool {
		return o.bringsLoot() && o.pending > 0 && playerKey(u.builderOf(o.step)) != u.plan.player
	})
	for _, product := range u.leftovers {
		if n := u.bag.availableLoot(product); n > 0 && i >= 0 {
			u.bag.take(product, n)
			u.deliver(drain.HandedOver, product.times(n), u.obstacles[i].step)
		}
	}
}

// allowCreating lets the earlier steps have loot that the player has discarded or used up.
func (u *undoRun) allowCreating(s *step) {
	what := u.g.present(s.spent[0])
	if what.tag != "" && (u.g.gear.Has(what.tag) || u.wasHeld(what.tag) || u.bag.destroyers[what] != nil) {
		return // no piece of gear may exist twice, whatever the log says
	}
	u.bag.destroyed[what] += s.loot[what]
	u.bag.destroyers[what] = append(u.bag.destroyers[what], s)
}

// wasHeld reports whether any bag or container held a piece of gear when the undo first asked.
func (u *undoRun) wasHeld(tag serial) bool {
	if u.heldTags == nil {
		u.heldTags = append(u.g.heldTags(), "")
	}
	return slices.Contains(u.heldTags, tag)
}

// isUnmade reports whether the undo has reversed the making of what a step has discarded, by crafting or by a script.
func (u *undoRun) isUnmade(s *step) bool {
	at := holding{goods: u.g.present(s.spent[0])}
	_, isDismantled := u.entryIndex[entryKey{action: drain.Dismantled, holding: at}]
	_, isWithdrawn := u.entryIndex[entryKey{action: drain.Withdrawn, holding: at}]
	return isDismantled || isWithdrawn
}
