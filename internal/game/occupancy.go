package game

import "driftlands/internal/game/content"

// An occupancyGrid indexes the structures on each tile of home. It holds counts instead of flags, because
// structures in a save may overlap. Tiles outside the map are ignored.
type occupancyGrid struct {
	bounds area
	tiles  []occupancy
	kinds  map[kindAt]int32
}

// A tile has room for one structure on each layer.
type layer int

const (
	floorLayer layer = iota
	upperLayer
)

// An occupancy counts the structures that cover a tile, and how many of them are solid.
type occupancy struct {
	structures [2]int32 // by layer
	solid      int32
}

// A kindAt is a kind of structure on one tile.
type kindAt struct {
	kind content.ID
	tile content.Tile
}

func newOccupancyGrid(home content.Map) occupancyGrid {
	w, h := home.Size()
	return occupancyGrid{
		bounds: area{home.X, home.Y, home.X + w, home.Y + h},
		tiles:  make([]occupancy, w*h),
		kinds:  map[kindAt]int32{},
	}
}

// occupancy returns the counts of a tile, which must be within the bounds.
func (grid occupancyGrid) occupancy(t content.Tile) *occupancy {
	return &grid.tiles[(t.Y-grid.bounds.y0)*(grid.bounds.x1-grid.bounds.x0)+t.X-grid.bounds.x0]
}

// mark adds a structure to the counts if n is 1, and removes it if n is -1.
func (grid occupancyGrid) mark(footprint area, kind content.ID, level layer, solid bool, n int32) {
	for t := range footprint.clip(grid.bounds).tiles {
		grid.occupancy(t).structures[level] += n
		if solid {
			grid.occupancy(t).solid += n
		}
		at := kindAt{kind, t}
		if count := grid.kinds[at] + n; count != 0 {
			grid.kinds[at] = count
		} else {
			delete(grid.kinds, at)
		}
	}
}

// blocked reports whether a solid structure covers a tile. The deposit tile is never blocked, whatever a save has
// put there, so that there is always a place to stand.
func (grid occupancyGrid) blocked(t content.Tile) bool {
	return grid.occupancy(t).solid > 0 && t != depositPoint.tile()
}

// hasWithin reports whether a structure of the given kind is within reach of from.
func (grid occupancyGrid) hasWithin(kind content.ID, from point, reach int64) bool {
	for t := range from.around(reach).tiles {
		if grid.kinds[kindAt{kind, t}] > 0 && from.reaches(reach, area{t.X, t.Y, t.X + 1, t.Y + 1}) {
			return true
		}
	}
	return false
}
