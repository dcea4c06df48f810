package content

import (
	"fmt"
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
	for i, pier := range h.Piers {
		for id, land := range Sorted(lands) {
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

// checkFit reports a land that does not fit. The error points at the land if the land is
// too tall and the operator can change it. Otherwise it points at the pier in home.json.
func (c *checker) checkFit() error {
	found, collides := c.Home.findCollision(c.Lands)
	if !collides {
		return nil
	}
	taller := found.placement
	if len(c.Lands[found.other.land].Tiles) > len(c.Lands[taller.land].Tiles) {
		taller = found.other
	}
	widest := 0
	for _, land := range c.Lands {
		widest = max(widest, len(land.Tiles[0]))
	}
	limit := c.Home.maxRows(widest)
	overlap := fmt.Sprintf("tile %d,%d belongs to home or to a land at another pier", found.tile.X, found.tile.Y)

	file := c.fileOf(definitionKey{"lands.json", taller.land})
	if file.BuiltIn || limit == 0 {
		return c.base["home.json"].Errorf(jsonPath("piers", taller.pier),
			"the land %q does not fit here: %s", taller.land, overlap)
	}
	return file.Errorf(jsonPath(taller.land, "tiles"),
		"has %d rows, and home's piers leave room for at most %d. It does not fit at pier %d: %s",
		len(c.Lands[taller.land].Tiles), limit, taller.pier, overlap)
}
