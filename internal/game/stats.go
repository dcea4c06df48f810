package game

import (
	"driftlands/internal/base/jsonfile"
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

// addStat adds n to one field of a player's stats. It does nothing while the extension is off.
func (g *Game) addStat(key playerKey, n int64, field func(*Stats) *int64) {
	if g.stats != nil && n > 0 {
		row, _ := g.stats.Get(key)
		*field(&row) = min(*field(&row)+n, jsonfile.MaxInteger)
		g.stats.Put(key, row)
	}
}

func (g *Game) updateStats(event protocol.Event) {
	by := playerKey(event.By)
	switch event.Type {
	case protocol.Harvested:
		g.addStat(by, event.Count, func(s *Stats) *int64 { return &s.Harvested })
	case protocol.Crafted:
		g.addStat(by, event.Count, func(s *Stats) *int64 { return &s.Crafted })
	case protocol.Placed:
		g.addStat(by, 1, func(s *Stats) *int64 { return &s.Built })
	case protocol.Revived:
		g.addStat(by, 1, func(s *Stats) *int64 { return &s.Revives })
	default:
	}
}

// updatePlayTime adds the whole seconds played since the last call. It is called only when a position is being
// saved anyway, so it causes no extra flush.
func (g *Game) updatePlayTime(p *player) {
	secs := (g.drain() - p.playTimeDrain) / protocol.TickRate
	g.journalPlayer(p)
	p.playTimeDrain += secs * protocol.TickRate
	g.addStat(p.key, secs, func(s *Stats) *int64 { return &s.PlayedSecs })
}
