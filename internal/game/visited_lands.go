package game

import "driftlands/internal/table"

// A player's row names the docking that they stand on. Which land that is depends on the content, which can change
// between two runs. The visitedLands extension records the land of each docking that someone has stepped on, so that
// a load can tell when another land has taken its place.

const visitedLandsName, visitedLandsVersion = "visitedLands", 1

type visitedLandRow struct {
	TemplateID savedID `json:"templateId"`
}

func (g *Game) adoptVisitedLands(rows []table.Row) (err error) {
	spec := table.Spec{ID: visitedLandsName, Version: visitedLandsVersion}
	g.visitedLands, err = table.Adopt[docking, visitedLandRow](&g.tables, spec, rows)
	return err
}

// recordVisit takes nil for home.
func (g *Game) recordVisit(l *land) {
	if l != nil && g.visitedLands != nil && !g.visitedLands.Has(l.Docking) {
		g.visitedLands.Put(l.Docking, visitedLandRow{savedID(l.TemplateID)})
	}
}

func (g *Game) forgetVisit(l *land) {
	if g.visitedLands != nil {
		g.visitedLands.Delete(l.Docking)
	}
}

// reconcileVisitedLands deposits each player whose land has been replaced. A player on a land without a record stays.
func (g *Game) reconcileVisitedLands(report *table.Report) {
	replaced := map[*land]bool{}
	for d, row := range g.visitedLands.All() {
		l := g.dockedLand(d)
		if l == nil {
			g.visitedLands.Delete(d)
		} else if g.resolve(row.TemplateID) != l.TemplateID {
			g.visitedLands.Delete(d)
			replaced[l] = true
		}
	}
	for _, p := range g.roster.all {
		if replaced[p.land] {
			report.Add(table.Relocated, g.players.ID(), string(p.key), "the content has put another land in the place of theirs")
			g.deposit(p)
		}
	}
}
