package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftlands/internal/game/content"
)

// An inventory is a bag with its equipment, or a container.
type inventory struct {
	key, name string
	stacks    stacks
}

func (g *Game) inventories() (all []inventory) {
	for key, carry := range g.carries.All() {
		owner, _ := g.players.Get(key)
		all = append(all, inventory{string(key), cmp.Or(string(owner.Name), "someone") + "'s bag", g.withEquipment(carry)})
	}
	for key, box := range g.storage.All() {
		name := "a container that is gone"
		if row, ok := g.structures.Get(key.structure()); ok {
			name = fmt.Sprintf("the %s at %d,%d", g.structureName(row), row.X, row.Y)
		}
		all = append(all, inventory{string(key), name, box.Stacks})
	}
	return all
}

func (g *Game) structureName(row structureRow) string {
	if row.StructureID == crateID {
		return "crate"
	}
	return strings.ToLower(cmp.Or(g.content.Structures[g.resolve(row.StructureID)].Name, string(row.StructureID)))
}

func (g *Game) itemName(id savedID) string {
	return strings.ToLower(cmp.Or(g.content.Items[g.resolve(id)].Name, string(id)))
}

// Diff says, in players' terms, what would change if before became after. It ignores players' positions, wear on
// gear, and what was harvested from the lands.
func Diff(before, after *Game) []string {
	return slices.Concat(
		listMissing(before, after, "gone"), listMissing(after, before, "new"), itemChanges(before, after))
}

// listMissing describes what exists in from but not in other. Each line ends with word.
func listMissing(from, other *Game, word string) (lines []string) {
	structures := map[string]int{}
	for id, row := range from.structures.All() {
		if otherRow, _ := other.structures.Get(id); otherRow != row {
			structures[from.structureName(row)]++
		}
	}
	for name, n := range content.Sorted(structures) {
		lines = append(lines, fmt.Sprintf("%d %s %s", n, plural(name, n), word))
	}
	for key, row := range from.players.All() {
		if !other.players.Has(key) {
			lines = append(lines, fmt.Sprintf("the player %s %s", row.Name, word))
		}
	}
	for id := range from.knownLands.All() {
		if !other.knownLands.Has(id) {
			name := cmp.Or(from.content.Lands[from.resolve(id)].Name, string(id))
			lines = append(lines, fmt.Sprintf("the discovery of %s %s", name, word))
		}
	}
	return lines
}

func plural(name string, n int) string {
	switch {
	case n == 1:
		return name
	case strings.HasSuffix(name, "ch") || strings.HasSuffix(name, "sh") ||
		strings.HasSuffix(name, "s") || strings.HasSuffix(name, "x"):
		return name + "es"
	}
	return name + "s"
}

func itemChanges(before, after *Game) (lines []string) {
	changes := map[string]map[string]int64{} // by inventory and item
	names := map[string]string{}
	isGear := map[string]bool{}
	for i, g := range []*Game{before, after} {
		sign := int64(2*i - 1) // -1 for before, 1 for after
		for _, h := range g.inventories() {
			names[h.key] = h.name
			if changes[h.key] == nil {
				changes[h.key] = map[string]int64{}
			}
			for _, held := range h.stacks {
				changes[h.key][g.itemName(held.ItemID)] += sign * held.Count
				isGear[g.itemName(held.ItemID)] = held.Tag != ""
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
