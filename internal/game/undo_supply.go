package game

import (
	"cmp"
	"maps"
	"slices"
)

// A supply is where an undo gets the goods that it puts back. It is what keeps an undo from multiplying items:
// goods are taken from somewhere, or are created in place of goods that the player has destroyed.
type supply struct {
	inHand      map[goods]int64 // taken out of containers and removed structures, and not yet put anywhere
	storedLater map[holding]int64
	created     map[goods]int64
	bagChange   map[goods]int64 // what the player's bag has gained or lost
	outOfReach  map[goods]string
	holders     map[serial]string // where each piece of gear was before the undo, if the undo owes any
}

func newSupply(g *Game, plan *UndoPlan) supply {
	s := supply{
		inHand:      map[goods]int64{},
		storedLater: maps.Clone(plan.storedLater),
		created:     map[goods]int64{},
		bagChange:   map[goods]int64{},
		outOfReach:  maps.Clone(plan.outOfReach),
	}
	for at := range plan.owed {
		if at.tag != "" && s.holders == nil {
			s.holders = g.gearHolders()
		}
	}
	return s
}

func (g *Game) gearHolders() map[serial]string {
	holders := map[serial]string{}
	for _, inventory := range g.inventories() {
		for _, tag := range inventory.stacks.tags() {
			holders[tag] = inventory.name
		}
	}
	return holders
}

func (u *undoRun) creatable(what goods) int64 {
	if what.tag != "" && (u.g.gear.Has(what.tag) || u.supply.holders[what.tag] != "") {
		return 0
	}
	allowed, _ := u.plan.allowances(what)
	if what.tag != "" {
		allowed = min(allowed, 1)
	}
	return allowed - u.supply.created[what]
}

func (u *undoRun) takableFromBag(what goods) int64 {
	carry, _ := u.g.carries.Get(u.plan.player)
	if what.tag != "" && carry.slotOf(what.tag) >= 0 {
		return 1
	}
	held := carry.Stacks.count(what)
	if what.tag != "" {
		return held
	}
	_, allowed := u.plan.allowances(what)
	return min(held, allowed+u.supply.bagChange[what])
}

// laterStores lists the containers in which the player has put gained goods after the span.
func (u *undoRun) laterStores(what goods) (all []holding) {
	for at := range u.supply.storedLater {
		if at.goods == what {
			all = append(all, at)
		}
	}
	slices.SortFunc(all, compareHoldings)
	return all
}

// available returns how many of some goods obtain can get.
func (u *undoRun) available(what goods) int64 {
	n := u.supply.inHand[what] + u.takableFromBag(what) + u.creatable(what)
	for _, at := range u.laterStores(what) {
		n += min(u.supply.storedLater[at], u.g.contentsOf(at.container).count(what))
	}
	return n
}

func (u *undoRun) whyUnavailable(what goods) string {
	if what.tag != "" && u.supply.holders[what.tag] != "" {
		return "it is now in " + u.supply.holders[what.tag]
	}
	return cmp.Or(u.supply.outOfReach[what], "the player no longer has them")
}

// obtain gets n goods, which must be available. It creates only what it cannot take from anywhere.
func (u *undoRun) obtain(what goods, n int64) {
	s := &u.supply
	n -= deduct(s.inHand, what, n)
	for _, at := range u.laterStores(what) {
		n -= deduct(s.storedLater, at, u.reclaim(at, min(n, s.storedLater[at]), true))
	}
	if taken := min(n, u.takableFromBag(what)); taken > 0 {
		u.g.carries.Update(u.plan.player, func(carry *carryRow) {
			if slot := carry.slotOf(what.tag); what.tag != "" && slot >= 0 {
				carry.Equipment[slot] = ""
			} else {
				carry.Stacks.takeUpTo(what, taken)
			}
		})
		s.bagChange[what] -= taken
		n -= taken
	}
	if n > 0 {
		s.created[what] += n
	}
}
