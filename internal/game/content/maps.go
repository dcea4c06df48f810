package content

import (
	"bytes"
	"iter"
)

// The characters of a map.
const (
	Water  = '~'
	Ground = '.'
	Planks = '=' // a pier: to walk on, not to build on
)

// A Tile is a square of the plane. Y grows downwards.
type Tile struct{ X, Y int64 }

// A Map is a rectangle of tiles, one string for each row. Its top left tile is at X, Y.
type Map struct {
	X     int64    `json:"x" min:"-1000" max:"1000"`
	Y     int64    `json:"y" min:"-1000" max:"1000"`
	Tiles []string `json:"tiles"`
}

// Size returns the width and height in tiles.
func (m Map) Size() (w, h int64) { return int64(len(m.Tiles[0])), int64(len(m.Tiles)) }

// At returns the character of a tile. Beyond the map's edge is Water.
func (m Map) At(t Tile) byte {
	x, y := t.X-m.X, t.Y-m.Y
	if w, h := m.Size(); x < 0 || y < 0 || x >= w || y >= h {
		return Water
	}
	return m.Tiles[y][x]
}

// DryTiles yields every tile but water, in reading order.
func (m Map) DryTiles() iter.Seq2[Tile, byte] {
	return func(yield func(Tile, byte) bool) {
		for y, row := range m.Tiles {
			for x, c := range []byte(row) {
				if c != Water && !yield(Tile{m.X + int64(x), m.Y + int64(y)}, c) {
					return
				}
			}
		}
	}
}

// Map returns the land's tiles with its landing at the origin.
func (l Land) Map() Map { return Map{Y: -int64(len(l.Tiles) / 2), Tiles: l.Tiles} }

// Place says where a tile of Land.Map lies when the land is at this pier.
func (p Pier) Place(t Tile) Tile {
	for range p.Rotation {
		t = Tile{-t.Y, t.X}
	}
	return Tile{p.X + t.X, p.Y + t.Y}
}

// Dock returns the land's water and ground as they lie at this pier.
func (p Pier) Dock(l Land) Map {
	local := l.Map()
	w, h := local.Size()
	a, b := p.Place(Tile{0, local.Y}), p.Place(Tile{w - 1, local.Y + h - 1})
	if p.Rotation%2 == 1 {
		w, h = h, w
	}
	docked := Map{X: min(a.X, b.X), Y: min(a.Y, b.Y)}
	cells := bytes.Repeat([]byte{Water}, int(w*h))
	for t := range local.DryTiles() {
		t = p.Place(t)
		cells[(t.Y-docked.Y)*w+t.X-docked.X] = Ground
	}
	for y := range h {
		docked.Tiles = append(docked.Tiles, string(cells[y*w:(y+1)*w]))
	}
	return docked
}

// firstUnreachable returns the first dry tile that cannot be walked to from the origin.
func (m Map) firstUnreachable() (Tile, bool) {
	w, h := m.Size()
	walked := make([]bool, w*h)
	seen := func(t Tile) *bool { return &walked[(t.Y-m.Y)*w+t.X-m.X] }
	for queue := []Tile{{}}; len(queue) > 0; queue = queue[1:] {
		for _, step := range []Tile{{}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			t := Tile{queue[0].X + step.X, queue[0].Y + step.Y}
			if m.At(t) != Water && !*seen(t) {
				*seen(t) = true
				queue = append(queue, t)
			}
		}
	}
	for t := range m.DryTiles() {
		if !*seen(t) {
			return t, true
		}
	}
	return Tile{}, false
}
