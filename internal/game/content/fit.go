package content

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// A claim is a land at a pier.
type claim struct {
	land ID
	pier int
}

// A collision is a tile that a land needs, and that is home's or another pier's.
type collision struct {
	claim
	tile  Tile
	other claim // with no land, if the tile is home's
}

// findCollision tries every land at every pier.
func (h Home) findCollision(lands map[ID]Land) (collision, bool) {
	claimed := map[Tile]claim{}
	for i, pier := range h.Piers {
		for id, land := range Sorted(lands) {
			for t := range pier.Dock(land).Dry() {
				other, taken := claimed[t]
				if h.At(t) != Water || taken && other.pier != i {
					return collision{claim{id, i}, t, other}, true
				}
				claimed[t] = claim{id, i}
			}
		}
	}
	return collision{}, false
}

// maxRows returns how many rows lands of this width can have, and fit whatever their shape.
func (h Home) maxRows(width int) int {
	row := strings.Repeat(string(Ground), width)
	return sort.Search(maxMapTiles, func(rows int) bool {
		_, collides := h.findCollision(map[ID]Land{"full": {Tiles: slices.Repeat([]string{row}, rows+1)}})
		return collides
	})
}

// checkFit reports a land that does not fit. It blames the land if that is too
// tall and the operator can change it, and otherwise home.
func (c *checker) checkFit() error {
	found, collides := c.Home.findCollision(c.Lands)
	if !collides {
		return nil
	}
	taller := found.claim
	if len(c.Lands[found.other.land].Tiles) > len(c.Lands[taller.land].Tiles) {
		taller = found.other
	}
	widest := 0
	for _, land := range c.Lands {
		widest = max(widest, len(land.Tiles[0]))
	}
	limit := c.Home.maxRows(widest)
	overlap := fmt.Sprintf("tile %d,%d is home or another pier's", found.tile.X, found.tile.Y)

	file := c.fileOf(origin{"lands.json", taller.land})
	if file.BuiltIn || limit == 0 {
		return c.base["home.json"].Errorf(at("piers", taller.pier), "the land %q does not fit here: %s", taller.land, overlap)
	}
	return file.Errorf(at(taller.land, "tiles"), "has %d rows, and home's piers leave room for at most %d. It does not fit at pier %d: %s",
		len(c.Lands[taller.land].Tiles), limit, taller.pier, overlap)
}
