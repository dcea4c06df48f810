package game

import (
	"cmp"
	"iter"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// These functions describe a world for the operator. They are not part of Step.

// Totals describes a world in three numbers. It reads only the view, so it works on any goroutine.
func Totals(view table.View) (players, structures, playedSecs int64) {
	for _, stats := range extensionIn[Stats](view, statsName) {
		playedSecs = min(playedSecs+stats.PlayedSecs, jsonfile.MaxInteger)
	}
	return int64(view.Table("players").Len()), int64(view.Table("structures").Len()), playedSecs
}

// HasPlayers reports whether anyone has ever joined.
func (g *Game) HasPlayers() bool { return g.players.Len() > 0 }

// StatsOf returns a player's stats, or nil while the stats extension is off.
func (g *Game) StatsOf(player string) *Stats {
	if g.stats == nil {
		return nil
	}
	stats, _ := g.stats.Get(playerKey(player))
	return &stats
}

// A PlayerInfo is a player as a view shows them.
type PlayerInfo struct {
	Key    string `json:"key" show:"readonly"`
	Name   string `json:"name" show:"readonly"`
	Online bool   `json:"online" show:"readonly"`
}

// PlayersIn lists the players in a view.
func PlayersIn(view table.View) (people []PlayerInfo) {
	for row := range view.Table("sessionActors").All() {
		var session sessionRow
		_ = jsonfile.Decode(row.JSON, &session) // cannot fail: the row was encoded from this type
		people = append(people, PlayerInfo{row.Key, NameIn(view, row.Key), session.Connected})
	}
	return people
}

// PlayerKeysIn lists their keys.
func PlayerKeysIn(view table.View) (keys []string) {
	for row := range view.Table("sessionActors").All() {
		keys = append(keys, row.Key)
	}
	return keys
}

// A PierStatus describes the land docked at a pier, or the next land if the pier is empty.
type PierStatus struct {
	Socket     int64      `json:"socket" show:"readonly"`
	TemplateID content.ID `json:"templateId" show:"readonly"`
	Name       string     `json:"name" show:"readonly"`
	Docked     bool       `json:"docked" show:"readonly"`
	ArrivesT   int64      `json:"arrivesT,omitzero" show:"readonly"`
	DepartsT   int64      `json:"departsT,omitzero" show:"readonly"`
}

// PiersIn returns the status of every pier.
// It reads only the view and the content, so it works on any goroutine.
func (g *Game) PiersIn(view table.View) (piers []PierStatus) {
	for row := range view.Table("upcoming").All() {
		var next upcomingRow
		_ = jsonfile.Decode(row.JSON, &next)
		b := PierStatus{Socket: int64(len(piers)), TemplateID: next.TemplateID, ArrivesT: next.ArrivesT}
		if row, docked := view.Table("lands").Get(row.Key); docked {
			var here landRow
			_ = jsonfile.Decode(row.JSON, &here)
			b = PierStatus{Socket: b.Socket, TemplateID: here.TemplateID, Docked: true, DepartsT: here.DepartsT}
		}
		b.Name = g.content.Lands[b.TemplateID].Name
		piers = append(piers, b)
	}
	return piers
}

// TileUnits is the side of a tile, in the units of a MapRect.
const TileUnits = tileUnits

// A MapRect is a rectangle of one color, in units.
type MapRect struct {
	X, Y, W, H int64
	Color      string
}

// MapRects returns the rectangles of a map of the world, in drawing order.
func (g *Game) MapRects() []MapRect { return g.mapRects(g.structures.All(), true) }

// HomeRects is MapRects without the lands and the players.
func (g *Game) HomeRects() []MapRect { return g.mapRects(g.structures.All(), false) }

// HomeRectsIn is HomeRects for a view.
// It reads only the view and fields that never change after a load, so it works on any goroutine.
func (g *Game) HomeRectsIn(view table.View) []MapRect {
	return g.mapRects(func(yield func(serial, structureRow) bool) {
		for row := range view.Table("structures").All() {
			var structure structureRow
			_ = jsonfile.Decode(row.JSON, &structure) // cannot fail: the row was encoded from this type
			if !yield(serial(row.Key), structure) {
				return
			}
		}
	}, false)
}

func (g *Game) mapRects(structures iter.Seq2[serial, structureRow], withLands bool) (rects []MapRect) {
	add := func(a area, inset int64, color content.Color) {
		rects = append(rects, MapRect{
			X:     a.x0*tileUnits + inset,
			Y:     a.y0*tileUnits + inset,
			W:     (a.x1-a.x0)*tileUnits - 2*inset,
			H:     (a.y1-a.y0)*tileUnits - 2*inset,
			Color: string(color),
		})
	}
	square := func(t content.Tile) area { return area{t.X, t.Y, t.X + 1, t.Y + 1} }
	for t, c := range g.content.Home.DryTiles() {
		add(square(t), 0, map[byte]content.Color{content.Ground: "#84c063", content.Planks: "#c4955f"}[c])
	}
	for _, on := range []layer{floorLayer, upperLayer} {
		for _, row := range structures {
			if a := row.footprint().clip(g.grid.bounds); a.x0 < a.x1 && a.y0 < a.y1 && g.layerOf(row) == on {
				add(a, 0, "#3a2c22")
				add(a, 10, cmp.Or(g.content.Structures[g.resolve(row.StructureID)].Look.Color, "#9a94a8"))
			}
		}
	}
	if !withLands {
		return rects
	}
	for _, l := range g.lands.All() {
		for t := range l.DryTiles() {
			add(square(t), 0, g.content.Lands[l.TemplateID].Look.Color)
		}
		for _, node := range content.Sorted(l.Nodes) {
			add(square(point{node.X, node.Y}.tile()), 20, g.content.Nodes[node.NodeType].Look.Color)
		}
	}
	for _, p := range g.roster.all {
		add(square(p.at.tile()), 10, "#ffffff")
		add(square(p.at.tile()), 25, "#f2555a")
	}
	return rects
}
