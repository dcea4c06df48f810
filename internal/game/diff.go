package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftlands/internal/game/content"
)

// A holding is a bag with its equipment, or a container.
type holding struct {
	key, name string
	stacks    stacks
}

func (g *Game) holdings() (all []holding) {
	for key, carry := range g.carries.All() {
		for _, tag := range carry.Equipment {
			if tag != "" {
				carry.Stacks = append(carry.Stacks, g.unequipped(serial(tag)))
			}
		}
		owner, _ := g.players.Get(key)
		all = append(all, holding{string(key), cmp.Or(string(owner.Name), "someone") + "'s bag", carry.Stacks})
	}
	for key, box := range g.storage.All() {
		name := "a container that is gone"
		if row, ok := g.structures.Get(key.structure()); ok {
			name = fmt.Sprintf("the %s at %d,%d", g.structureName(row), row.X, row.Y)
		}
		all = append(all, holding{string(key), name, box.Stacks})
	}
	return all
}

func (g *Game) structureName(row structureRow) string {
	return strings.ToLower(cmp.Or(g.content.Structures[g.resolve(row.StructureID)].Name, string(row.StructureID)))
}

func (g *Game) itemName(id savedID) string {
	return strings.ToLower(cmp.Or(g.content.Items[g.resolve(id)].Name, string(id)))
}

// Diff says, in players' terms, what would change if before became after. It
// leaves out where people stand, wear, and what was harvested from the lands.
func Diff(before, after *Game) []string {
	return slices.Concat(
		missing(before, after, "gone"), missing(after, before, "new"), itemChanges(before, after))
}

// missing lists what from has and in lacks.
func missing(from, in *Game, word string) (lines []string) {
	structures := map[string]int{}
	for id, row := range from.structures.All() {
		if other, _ := in.structures.Get(id); other != row {
			structures[from.structureName(row)]++
		}
	}
	for name, n := range content.Sorted(structures) {
		lines = append(lines, fmt.Sprintf("%d %s %s", n, plural(name, n), word))
	}
	for key, row := range from.players.All() {
		if !in.players.Has(key) {
			lines = append(lines, fmt.Sprintf("the player %s %s", row.Name, word))
		}
	}
	for id := range from.knownLands.All() {
		if !in.knownLands.Has(id) {
			lines = append(lines,
				fmt.Sprintf("the discovery of %s %s", cmp.Or(from.content.Lands[from.resolve(id)].Name, string(id)), word))
		}
	}
	return lines
}

func plural(name string, n int) string {
	switch {
	case n == 1:
		return name
	case strings.HasSuffix(name, "ch") || strings.HasSuffix(name, "sh") || strings.HasSuffix(name, "s") || strings.HasSuffix(name, "x"):
		return name + "es"
	}
	return name + "s"
}

func itemChanges(before, after *Game) (lines []string) {
	changes := map[string]map[string]int64{} // by holding and item
	names, isGear := map[string]string{}, map[string]bool{}
	for i, g := range []*Game{before, after} {
		for _, h := range g.holdings() {
			if names[h.key] = h.name; changes[h.key] == nil {
				changes[h.key] = map[string]int64{}
			}
			for _, one := range h.stacks {
				changes[h.key][g.itemName(one.ItemID)] += int64(2*i-1) * one.Count
				isGear[g.itemName(one.ItemID)] = one.Tag != ""
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		var parts []string
		for item, n := range content.Sorted(changes[key]) {
			if isGear[item] { // other items may have no plural, like wood
				item = plural(item, int(max(n, -n)))
			}
			if n > 0 {
				parts = append(parts, fmt.Sprintf("%d %s more", n, item))
			} else if n < 0 {
				parts = append(parts, fmt.Sprintf("%d %s fewer", -n, item))
			}
		}
		if parts != nil {
			lines = append(lines, strings.Join(parts, ", ")+" in "+names[key])
		}
	}
	return lines
}
