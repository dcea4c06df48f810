package game

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// stacks are what a bag or container holds. The functions here may leave them half changed when they report a
// failure, after which the caller rolls its transaction back.
type stacks []stack

// unknownMaxStack is the stack size of items that the content no longer defines.
const unknownMaxStack = 99

// add adds items to a bag or container that may hold limit stacks, and reports whether all of them fit. It fills
// existing stacks of the item before it starts new stacks. Contents that already exceed the current limits are
// left unchanged.
func (g *Game) add(to *stacks, limit int64, items stack) bool {
	maxStack := int64(unknownMaxStack)
	if item, ok := g.content.Items[g.resolve(items.ItemID)]; ok {
		maxStack = item.MaxStack
	}
	for i, held := range *to {
		if items.Tag == "" && held.Tag == "" && held.ItemID == items.ItemID && held.Count < maxStack {
			n := min(items.Count, maxStack-held.Count)
			(*to)[i].Count += n
			items.Count -= n
		}
	}
	for items.Count > 0 && int64(len(*to)) < limit {
		n := min(items.Count, maxStack)
		*to = append(*to, stack{items.ItemID, n, items.Tag})
		items.Count -= n
	}
	return items.Count == 0
}

// addToBag reports whether all of the items fit.
func (g *Game) addToBag(key playerKey, items stack) (fits bool) {
	g.carries.Update(key, func(carry *carryRow) { fits = g.add(&carry.Stacks, g.rules.BagStacks, items) })
	return fits
}

// remove takes untagged items, from the last stack first, and returns how many were lacking.
func (s *stacks) remove(matches func(savedID) bool, count int64) (lacking int64) {
	for i := len(*s) - 1; i >= 0 && count > 0; i-- {
		if held := &(*s)[i]; held.Tag == "" && matches(held.ItemID) {
			n := min(count, held.Count)
			count -= n
			held.Count -= n
			if held.Count == 0 {
				*s = slices.Delete(*s, i, i+1)
			}
		}
	}
	return count
}

// pay takes cost from a player's bag the given number of times. Its refusal lists the missing items.
func (g *Game) pay(key playerKey, cost content.Amounts, times int64) protocol.Result {
	var missing []string
	g.carries.Update(key, func(carry *carryRow) {
		for id, count := range content.Sorted(cost) {
			if lacking := carry.Stacks.remove(g.matchesID(id), count*times); lacking > 0 {
				missing = append(missing, strconv.FormatInt(lacking, 10)+" more "+strings.ToLower(g.content.Items[id].Name))
			}
		}
	})
	if missing != nil {
		return protocol.MissingItems.With("You need %s.", strings.Join(missing, " and "))
	}
	return done
}

func (s stacks) indexOf(tag serial) int {
	return slices.IndexFunc(s, func(held stack) bool { return held.Tag == tag })
}

func (s stacks) tags() (tags []serial) {
	for _, held := range s {
		if held.Tag != "" {
			tags = append(tags, held.Tag)
		}
	}
	return tags
}

// A selection names items in a command: a count of one item, or one piece of gear.
type selection struct {
	ItemID savedID        `json:"itemId"`
	Count  int64          `json:"count" min:"1"`
	Tag    optionalSerial `json:"instanceTag,omitzero"`
}

// removeSelection removes the selected items and returns them. Gear without metadata can be selected by its saved
// item id or as mystery_gear.
func (g *Game) removeSelection(from *stacks, s selection) (stack, bool) {
	if s.Tag == "" {
		// Match the exact id and no old or new name for it, because moving an item must not rename it.
		lacking := from.remove(func(id savedID) bool { return id == s.ItemID }, s.Count)
		return stack{ItemID: s.ItemID, Count: s.Count}, lacking == 0
	}
	i := from.indexOf(serial(s.Tag))
	if i < 0 {
		return stack{}, false
	}
	piece := (*from)[i]
	*from = slices.Delete(*from, i, i+1)
	named := s.ItemID == piece.ItemID || s.ItemID == savedID(content.MysteryGear) && !g.gear.Has(piece.Tag)
	return piece, named && s.Count == 1
}

// goods are a kind of item, or one piece of gear.
type goods struct {
	item savedID
	tag  serial
}

func compareSerials(a, b serial) int { return cmp.Compare(a.number(), b.number()) }

func compareGoods(a, b goods) int {
	return cmp.Or(cmp.Compare(a.item, b.item), compareSerials(a.tag, b.tag))
}

func (what goods) times(n int64) stack { return stack{what.item, n, what.tag} }

func (s stack) goods() goods { return goods{s.ItemID, s.Tag} }

func (s stacks) count(what goods) (n int64) {
	for _, held := range s {
		if held.goods() == what {
			n += held.Count
		}
	}
	return n
}

// takeUpTo removes as many of n goods as there are.
func (s *stacks) takeUpTo(what goods, n int64) {
	if what.tag == "" {
		s.remove(func(id savedID) bool { return id == what.item }, n)
	} else if i := slices.Index(*s, what.times(1)); i >= 0 && n > 0 {
		*s = slices.Delete(*s, i, i+1)
	}
}

// room returns how many of the items would fit into a bag or container that may hold limit stacks.
func (g *Game) room(in stacks, limit int64, items stack) int64 {
	trial := slices.Clone(in)
	g.add(&trial, limit, items)
	return trial.count(items.goods()) - in.count(items.goods())
}
