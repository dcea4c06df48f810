package game

import (
	"driftlands/internal/jsonfile"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

const statsName, statsVersion = "stats", 1

// Stats are a row of the stats extension: what one player has done.
type Stats struct {
	PlayedSecs int64 `json:"playedSecs" min:"0"`
	Harvested  int64 `json:"harvested" min:"0"`
	Crafted    int64 `json:"crafted" min:"0"`
	Built      int64 `json:"built" min:"0"`
	Revives    int64 `json:"revives" min:"0"`
}

func (g *Game) adoptStats(rows []table.Row) (err error) {
	spec := table.Spec{ID: statsName, Version: statsVersion, ClockField: "playedSecs"}
	g.stats, err = table.Adopt[playerKey, Stats](&g.tables, spec, rows)
	return err
}

func (g *Game) count(key playerKey, n int64, field func(*Stats) *int64) {
	if g.stats != nil && n > 0 {
		row, _ := g.stats.Get(key)
		*field(&row) = min(*field(&row)+n, jsonfile.MaxInteger)
		g.stats.Put(key, row)
	}
}

func (g *Game) tally(event protocol.Event) {
	switch by := playerKey(event.By); event.Type {
	case protocol.Harvested:
		g.count(by, event.Count, func(s *Stats) *int64 { return &s.Harvested })
	case protocol.Crafted:
		g.count(by, event.Count, func(s *Stats) *int64 { return &s.Crafted })
	case protocol.Placed:
		g.count(by, 1, func(s *Stats) *int64 { return &s.Built })
	case protocol.Revived:
		g.count(by, 1, func(s *Stats) *int64 { return &s.Revives })
	default:
	}
}

// tallyTime runs when a position is saved anyway, so that it costs no flush of its own.
func (g *Game) tallyTime(p *player) {
	secs := (g.drain() - p.talliedDrain) / protocol.TickRate
	p.talliedDrain += secs * protocol.TickRate
	g.count(p.key, secs, func(s *Stats) *int64 { return &s.PlayedSecs })
}
