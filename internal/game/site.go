package game

import "driftlands/internal/game/content"

// A occupancyGrid indexes what stands on each tile of home. It counts, because loaded
// structures may overlap. Whatever lies off the map is left out.
type occupancyGrid struct {
	bounds area
	plots  []plot
	kinds  map[kindAt]int32
}

type plot struct{ structures, solid int32 }

type kindAt struct {
	kind content.ID
	tile content.Tile
}

func newOccupancyGrid(home content.Map) occupancyGrid {
	w, h := home.Size()
	return occupancyGrid{area{home.X, home.Y, home.X + w, home.Y + h}, make([]plot, w*h), map[kindAt]int32{}}
}

// plot takes a tile within the bounds.
func (s occupancyGrid) plot(t content.Tile) *plot {
	return &s.plots[(t.Y-s.bounds.y0)*(s.bounds.x1-s.bounds.x0)+t.X-s.bounds.x0]
}

// mark counts a structure in, with n = 1, or out, with n = -1. A relic has no kind.
func (s occupancyGrid) mark(footprint area, kind content.ID, solid bool, n int32) {
	for t := range footprint.clip(s.bounds).tiles {
		s.plot(t).structures += n
		if solid {
			s.plot(t).solid += n
		}
		if kind != "" {
			s.kinds[kindAt{kind, t}] += n
		}
	}
}

// blocked spares the deposit tile, whatever a save has put there, so that there
// is always a place to stand.
func (s occupancyGrid) blocked(t content.Tile) bool {
	return s.plot(t).solid > 0 && t != depositPoint.tile()
}

func (s occupancyGrid) hasWithin(kind content.ID, from point, reach int64) bool {
	for t := range from.around(reach).tiles {
		if s.kinds[kindAt{kind, t}] > 0 && from.reaches(reach, area{t.X, t.Y, t.X + 1, t.Y + 1}) {
			return true
		}
	}
	return false
}
