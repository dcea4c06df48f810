package game

import "driftlands/internal/game/content"

const tileUnits = 100

// A point is a position or a velocity, in units.
type point struct{ x, y int64 }

// depositPoint is where players first appear and wash ashore.
var depositPoint = centreOf(content.Tile{})

func centreOf(t content.Tile) point {
	return point{t.X*tileUnits + tileUnits/2, t.Y*tileUnits + tileUnits/2}
}

func (p point) tile() content.Tile { return content.Tile{X: floorTiles(p.x), Y: floorTiles(p.y)} }

func floorTiles(units int64) int64 {
	if units < 0 {
		units -= tileUnits - 1
	}
	return units / tileUnits
}

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }

func (p point) lengthSquared() int64 { return p.x*p.x + p.y*p.y }

func (p point) within(reach int64, q point) bool { return p.minus(q).lengthSquared() <= reach*reach }

// An area is the tiles from x0,y0 up to but not including x1,y1.
type area struct{ x0, y0, x1, y1 int64 }

func (a area) clip(b area) area {
	return area{max(a.x0, b.x0), max(a.y0, b.y0), min(a.x1, b.x1), min(a.y1, b.y1)}
}

func (a area) contains(t content.Tile) bool {
	return a.x0 <= t.X && t.X < a.x1 && a.y0 <= t.Y && t.Y < a.y1
}

func (a area) tiles(yield func(content.Tile) bool) {
	for y := a.y0; y < a.y1; y++ {
		for x := a.x0; x < a.x1; x++ {
			if !yield(content.Tile{X: x, Y: y}) {
				return
			}
		}
	}
}

// around returns the tiles that have a point within reach of p on each axis.
func (p point) around(reach int64) area {
	return area{floorTiles(p.x - reach), floorTiles(p.y - reach), floorTiles(p.x+reach) + 1, floorTiles(p.y+reach) + 1}
}

// reaches reports whether the nearest point of a is within reach of p.
func (p point) reaches(reach int64, a area) bool {
	a = a.clip(p.around(reach)) // clipping also keeps a huge, hand-edited area from overflowing
	return a.x0 < a.x1 && a.y0 < a.y1 && p.within(reach, point{
		min(max(p.x, a.x0*tileUnits), a.x1*tileUnits-1),
		min(max(p.y, a.y0*tileUnits), a.y1*tileUnits-1),
	})
}

// velocityOf scales a direction to speed, and rounds each component to the nearest integer, with halves rounded
// away from zero.
func velocityOf(direction point, speed int64) point {
	part := func(d int64) int64 {
		// Find the largest v with v-1/2 <= speed*|d|/length. Both sides are doubled and squared to stay in integers.
		v := speed
		for v > 0 && (d == 0 || (2*v-1)*(2*v-1)*direction.lengthSquared() > 4*speed*speed*d*d) {
			v--
		}
		if d < 0 {
			return -v
		}
		return v
	}
	return point{part(direction.x), part(direction.y)}
}

// slide makes one step, first in x and then in y. It skips a component that would end on a tile that is not
// walkable, so actors slide along walls and shores.
func slide(from, velocity point, walkable func(content.Tile) bool) point {
	if to := (point{from.x + velocity.x, from.y}); velocity.x != 0 && walkable(to.tile()) {
		from = to
	}
	if to := (point{from.x, from.y + velocity.y}); velocity.y != 0 && walkable(to.tile()) {
		from = to
	}
	return from
}
