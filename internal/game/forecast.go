package game

import (
	"cmp"
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// forecastCycles is how many dockings of each socket are shown, in addition to the current docking.
const forecastCycles = 3

// A Forecast is one docking, present or to come.
type Forecast struct {
	Docking    string     `json:"docking"`
	Socket     int64      `json:"socket"`
	TemplateID content.ID `json:"templateId"`
	Name       string     `json:"name"`
	ArrivesT   int64      `json:"arrivesT"`
	DepartsT   int64      `json:"departsT"`
	Docked     bool       `json:"docked"`
}

// TimeIn returns the world's clock as it was last saved, in Unix seconds.
func TimeIn(view table.View) int64 {
	var clock tide.Clock
	_ = jsonfile.Decode(view.Cell(table.TideCell), &clock) // cannot fail: the cell was encoded from this type
	return clock.LastKnownGoodT
}

// ForecastIn lists the dockings from the Unix time now on, in order of arrival.
// It reads only the view and fields that never change after a load, so it works on any goroutine.
func (g *Game) ForecastIn(view table.View, now int64) (dockings []Forecast) {
	t := max(TimeIn(view), now)
	for socket := range g.schedule.SocketCount {
		for cycle := range int64(1 + forecastCycles) {
			visit := g.schedule.Latest(socket, t+cycle*g.schedule.CycleSecs)
			if t >= visit.DepartsT {
				continue
			}
			id := g.TemplateOf(visit.Docking)
			dockings = append(dockings, Forecast{
				Docking:    visit.Docking.String(),
				Socket:     socket,
				TemplateID: id,
				Name:       g.content.Lands[id].Name,
				ArrivesT:   visit.ArrivesT,
				DepartsT:   visit.DepartsT,
				Docked:     cycle == 0,
			})
		}
	}
	slices.SortStableFunc(dockings, func(a, b Forecast) int { return cmp.Compare(a.ArrivesT, b.ArrivesT) })
	return dockings
}
