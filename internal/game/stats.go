package game

import (
	"cmp"
	"fmt"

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

// Extensions lists those that are switched on.
func (g *Game) Extensions() []table.Extension {
	if !g.options.Stats {
		return nil
	}
	return []table.Extension{{Name: statsName, Version: statsVersion, Adopt: g.adoptStats}}
}

func (g *Game) adoptStats(rows []table.Row) error {
	decoded := make([]Stats, len(rows))
	for i, row := range rows {
		if err := cmp.Or(playerKey(row.Key).Check(), jsonfile.Decode(row.JSON, &decoded[i])); err != nil {
			return fmt.Errorf("row %.40q: %w", row.Key, err)
		}
	}
	g.stats = table.New[playerKey, Stats](&g.tables, table.Spec{ID: statsName, Saved: true, Audience: table.Nobody, Version: statsVersion})
	for i, row := range rows {
		g.stats.Put(playerKey(row.Key), decoded[i])
	}
	return nil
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
