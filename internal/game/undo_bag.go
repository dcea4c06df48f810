package game

import (
	"maps"
	"slices"
)

// An undoBag is the player's bag during an undo. All goods pass through it, and that is what keeps the world from
// gaining: a step can put back only what another has taken from somewhere, or what the player has destroyed.
// Goods have their present ids here.
type undoBag struct {
	held   map[goods]int64
	change map[goods]int64 // in held
	// loot is the part of held that is not the player's own.
	loot map[goods]int64
	// destroyed is loot that may be created again, and destroyers are the steps that destroyed it.
	destroyed  map[goods]int64
	destroyers map[goods][]*step
	created    map[goods]int64
	// whyMissing says why some loot has not come back to the bag.
	whyMissing map[goods][]string
}

func (g *Game) newUndoBag(key playerKey) undoBag {
	b := undoBag{
		held:       map[goods]int64{},
		change:     map[goods]int64{},
		loot:       map[goods]int64{},
		destroyed:  map[goods]int64{},
		destroyers: map[goods][]*step{},
		created:    map[goods]int64{},
		whyMissing: map[goods][]string{},
	}
	carry, _ := g.carries.Get(key)
	for _, items := range g.withEquipment(carry) {
		b.held[g.present(items)] += items.Count
	}
	return b
}

// present returns the goods of a stack under their present id.
func (g *Game) present(items stack) goods { return goods{savedID(g.resolve(items.ItemID)), items.Tag} }

// put adds n goods that have come back from a step. As many as possible count as loot.
func (b undoBag) put(what goods, n int64, from *step) {
	b.held[what] += n
	b.change[what] += n
	b.loot[what] += deduct(from.loot, what, n)
}

// availableLoot returns how many goods take can get without touching the player's own.
func (b undoBag) availableLoot(what goods) int64 {
	return min(b.held[what], b.loot[what]) + b.destroyed[what]
}

func (b undoBag) available(what goods) int64 { return b.held[what] + b.destroyed[what] }

// take removes n goods, which must be available: first loot, then loot that it creates again, and last the player's own.
func (b undoBag) take(what goods, n int64) {
	toCreate := deduct(b.destroyed, what, n-deduct(b.loot, what, min(n, b.held[what])))
	b.held[what] -= n - toCreate
	b.change[what] -= n - toCreate
	for toCreate > 0 {
		s := b.destroyers[what][0]
		created := deduct(s.loot, what, toCreate)
		s.reverse(created)
		b.created[what] += created
		toCreate -= created
		if s.loot[what] == 0 {
			b.destroyers[what] = b.destroyers[what][1:]
		}
	}
}

// store writes the bag to the world. It goes past the bag's limit, so that nothing is lost.
func (b undoBag) store(g *Game, key playerKey) (fits bool) {
	fits = true
	g.carries.Update(key, func(carry *carryRow) {
		for _, what := range slices.SortedFunc(maps.Keys(b.change), compareGoods) {
			switch n := b.change[what]; {
			case n >= 0:
				fits = fits && g.add(&carry.Stacks, maxUndoStacks, what.times(n))
			case what.tag == "":
				carry.Stacks.remove(g.matchesID(g.resolve(what.item)), -n)
			case carry.slotOf(what.tag) >= 0:
				carry.Equipment[carry.slotOf(what.tag)] = ""
			default:
				carry.Stacks = slices.DeleteFunc(carry.Stacks, func(held stack) bool { return held.Tag == what.tag })
			}
		}
	})
	return fits
}
