package bots

import (
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"

	"driftlands/internal/client"
	"driftlands/internal/game/content"
)

const tileUnits = 100

// A point is a position in units, of which a tile has tileUnits.
type point struct {
	X int64 `json:"x"`
	Y int64 `json:"y"`
}

func (p point) tile() content.Tile {
	const shift = 1 << 30 // makes division round down
	return content.Tile{X: (p.X+shift*tileUnits)/tileUnits - shift, Y: (p.Y+shift*tileUnits)/tileUnits - shift}
}

func centre(t content.Tile) point {
	return point{t.X*tileUnits + tileUnits/2, t.Y*tileUnits + tileUnits/2}
}

func (p point) within(reach int64, q point) bool {
	return (p.X-q.X)*(p.X-q.X)+(p.Y-q.Y)*(p.Y-q.Y) <= reach*reach
}

// A land is what a bot reads of a docked land's row.
type land struct {
	content.Map
	Docking string `json:"docking"`
	Nodes   map[string]struct {
		point
		NodeType content.ID `json:"nodeType"`
	} `json:"nodes"`
}

// A structure is what a bot reads of a structure's row.
type structure struct {
	StructureID content.ID `json:"structureId"`
	X           int64      `json:"x"`
	Y           int64      `json:"y"`
	W           int64      `json:"w"`
	H           int64      `json:"h"`
}

// A world is the mirror of the public tables that all bots share, as of the newest tick that any bot has received.
// Every connection gets every public change, so the first connection to receive a tick applies it,
// and the others skip it.
type world struct {
	mu      sync.Mutex
	mirror  *client.Mirror
	content content.Content
	lands   []land
	built   map[content.Tile]bool // the cache of builtTiles; nil when out of date
}

func (w *world) hasMirror() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mirror != nil
}

// applyWelcome replaces the shared mirror if the welcome is newer, or comes from a new run of the server.
// Otherwise the new connection's next tick could skip changes that the shared mirror has not had.
func (w *world) applyWelcome(welcome *client.Mirror) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	isNewRun := w.mirror == nil || welcome.Welcome.RunID != w.mirror.Welcome.RunID
	if isNewRun || welcome.Drain > w.mirror.Drain {
		w.mirror = welcome
		w.readLands()
		w.built = nil
	}
	if isNewRun {
		return json.Unmarshal(welcome.Welcome.Content, &w.content)
	}
	return nil
}

func (w *world) apply(drain int64, message []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if drain <= w.mirror.Drain {
		return nil
	}
	tick, err := w.mirror.Apply(message)
	if tick.Changes["lands"] != nil {
		w.readLands()
	}
	if tick.Changes["structures"] != nil {
		w.built = nil
	}
	return err
}

func (w *world) readLands() {
	w.lands = nil
	for socket := range w.mirror.Keys("lands") {
		var l land
		w.mirror.Row("lands", socket, &l)
		w.lands = append(w.lands, l)
	}
}

func (w *world) positionOf(actorID int64) point {
	row, _ := w.mirror.Motion(strconv.FormatInt(actorID, 10))
	return point{row[0], row[1]}
}

// builtTiles returns the tiles that have a structure. The value is true if a structure there is solid.
func (w *world) builtTiles() map[content.Tile]bool {
	if w.built != nil {
		return w.built
	}
	w.built = map[content.Tile]bool{}
	for id := range w.mirror.Keys("structures") {
		var s structure
		w.mirror.Row("structures", id, &s)
		kind, known := w.content.Structures[w.content.Resolve(s.StructureID)]
		for i := range min(s.W*s.H, 100) {
			tile := content.Tile{X: s.X + i%s.W, Y: s.Y + i/s.W}
			w.built[tile] = w.built[tile] || kind.Solid || !known // a floor may share the tile
		}
	}
	return w.built
}

func (w *world) isWalkable(t content.Tile) bool {
	if w.content.Home.At(t) != content.Water {
		return !w.builtTiles()[t]
	}
	return slices.ContainsFunc(w.lands, func(l land) bool { return l.At(t) != content.Water })
}

// route returns a shortest path between two tiles, or nil if there is none. It searches breadth first from the goal.
func (w *world) route(from, to content.Tile) (path []content.Tile) {
	towards := map[content.Tile]content.Tile{to: to}
	for queue := []content.Tile{to}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t == from {
			for ; t != to; t = towards[t] {
				path = append(path, t)
			}
			return append(path, to)
		}
		for _, step := range []content.Tile{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
			next := content.Tile{X: t.X + step.X, Y: t.Y + step.Y}
			if _, seen := towards[next]; !seen && (next == from || w.isWalkable(next)) {
				towards[next] = t
				queue = append(queue, next)
			}
		}
	}
	return nil
}
