package game

import (
	"fmt"
	"slices"
	"strings"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// stacks are what a bag or container holds. Commands work on copies from the
// tables and put them back only once everything has succeeded, so the functions
// here may leave their argument half changed when they report false.
type stacks []stack

// unknownMaxStack is how items stack that the content no longer has.
const unknownMaxStack = 99

// add fills stacks of the same item before it starts new ones, up to limit. It
// leaves alone whatever is already over today's limits.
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

func (g *Game) addAll(to *stacks, limit int64, amounts content.Amounts) bool {
	for id, count := range content.Sorted(amounts) {
		if !g.add(to, limit, stack{ItemID: savedID(id), Count: count}) {
			return false
		}
	}
	return true
}

// remove takes untagged items, from the last stack first, and returns how many were lacking.
func (s *stacks) remove(fits func(savedID) bool, count int64) (lacking int64) {
	for i := len(*s) - 1; i >= 0 && count > 0; i-- {
		if held := &(*s)[i]; held.Tag == "" && fits(held.ItemID) {
			n := min(count, held.Count)
			count -= n
			if held.Count -= n; held.Count == 0 {
				*s = slices.Delete(*s, i, i+1)
			}
		}
	}
	return count
}

// pay removes a cost so many times. Its refusal says what is lacking.
func (g *Game) pay(from *stacks, cost content.Amounts, times int64) (refusal protocol.Result, paid bool) {
	var missing []string
	for id, count := range content.Sorted(cost) {
		if lacking := from.remove(g.anyNameOf(id), count*times); lacking > 0 {
			missing = append(missing, fmt.Sprintf("%d more %s", lacking, strings.ToLower(g.content.Items[id].Name)))
		}
	}
	return protocol.MissingItems.With("You need %s.", strings.Join(missing, " and ")), len(missing) == 0
}

func (s stacks) indexOf(tag serial) int {
	return slices.IndexFunc(s, func(one stack) bool { return one.Tag == tag })
}

func (s stacks) tags() (tags []serial) {
	for _, one := range s {
		if one.Tag != "" {
			tags = append(tags, one.Tag)
		}
	}
	return tags
}

// A selection names items in a command: so many of a kind, or one piece of gear.
type selection struct {
	ItemID savedID        `json:"itemId"`
	Count  int64          `json:"count" min:"1"`
	Tag    optionalSerial `json:"instanceTag,omitzero"`
}

// pick removes a selection. Mystery gear answers to its own item and to mystery_gear.
func (g *Game) pick(from *stacks, s selection) (stack, bool) {
	if s.Tag == "" {
		// Only by its very name, as moving an item must not rename it.
		return stack{
			ItemID: s.ItemID,
			Count:  s.Count,
		}, from.remove(func(id savedID) bool { return id == s.ItemID }, s.Count) == 0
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
