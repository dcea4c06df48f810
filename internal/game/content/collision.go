package content

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
)

// A placement is a land at a pier.
type placement struct {
	land ID
	pier int
}

// A collision is a tile where a docked land overlaps home, or overlaps a land at another pier.
type collision struct {
	placement
	tile  Tile
	other placement // its land is "" if the tile belongs to home
}

// findCollision tries every land at every pier.
func (h Home) findCollision(lands map[ID]Land) (collision, bool) {
	claimed := map[Tile]placement{}
	for id, land := range Sorted(lands) {
		for i, pier := range h.Piers {
			for t := range pier.Dock(land).DryTiles() {
				other, taken := claimed[t]
				if h.At(t) != Water || taken && other.pier != i {
					return collision{placement{id, i}, t, other}, true
				}
				claimed[t] = placement{id, i}
			}
		}
	}
	return collision{}, false
}

// maxRows returns the greatest height at which lands of this width fit at every pier, whatever their shape.
func (h Home) maxRows(width int) int {
	row := strings.Repeat(string(Ground), width)
	return sort.Search(maxMapTiles, func(rows int) bool {
		_, collides := h.findCollision(map[ID]Land{"full": {Tiles: slices.Repeat([]string{row}, rows+1)}})
		return collides
	})
}

// checkFit requires that every land fits at every pier, whichever lands are at the other piers. The error points at
// the land if the land is too tall and the operator can change it. Otherwise it points at the pier.
func (c *checker) checkFit() {
	lands := maps.Clone(c.Lands)
	maps.DeleteFunc(lands, func(id ID, _ Land) bool { return c.isBroken(jsonPath("lands", id, "tiles")) })
	widest := 0
	for _, land := range lands {
		widest = max(widest, len(land.Tiles[0]))
	}
	limit := 0 // it is slow to find, so that is done once, and only for an error
	for !c.hasEnoughProblems() {
		found, collides := c.Home.findCollision(lands)
		if !collides {
			return
		}
		taller := found.placement
		if len(lands[found.other.land].Tiles) > len(lands[taller.land].Tiles) {
			taller = found.other
		}
		if limit == 0 {
			limit = c.Home.maxRows(widest)
		}
		overlap := fmt.Sprintf("tile %d,%d belongs to home or to a land at another pier", found.tile.X, found.tile.Y)

		tiles := jsonPath("lands", taller.land, "tiles")
		if c.isBuiltIn(tiles) || limit == 0 {
			c.require(false, jsonPath("home", "piers", taller.pier), "the land %q does not fit here: %s", taller.land, overlap)
			return
		}
		c.require(false, tiles, "has %d rows, and home's piers leave room for at most %d. It does not fit at pier %d: %s",
			len(lands[taller.land].Tiles), limit, taller.pier, overlap)
		delete(lands, taller.land)
	}
}
