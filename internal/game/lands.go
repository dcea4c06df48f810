package game

import (
	"slices"
	"strconv"

	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// A socket is a place where lands dock.
type socket struct {
	land *land // nil while no land is docked
	next tide.Docking
}

// A land is the in-memory state of a docked land.
type land struct {
	landRow
	enemies []*enemy
	warned  bool // the landLeaving event has been emitted
}

// TemplateOf returns the kind of land that a docking brings.
func (g *Game) TemplateOf(d tide.Docking) content.ID {
	var ids []content.ID
	var weights []int64
	for id, template := range content.Sorted(g.content.Lands) {
		ids = append(ids, id)
		weights = append(weights, template.Weight)
	}
	return ids[g.schedule.Draw(d, weights)]
}

// advanceTide makes lands depart and dock, and warns of departures. It runs whenever the clock has advanced, and
// handles a jump of any size.
func (g *Game) advanceTide() {
	for i := range g.sockets {
		s := &g.sockets[i]
		if s.land != nil && g.t >= s.land.DepartsT {
			g.depart(s, keyOfSocket(int64(i)))
		}
		if g.updateSocket(int64(i)) {
			g.emit(s.land.event(protocol.LandDocked))
			g.saveClock()
		}
		if s.land != nil && !s.land.warned && g.t >= s.land.DepartsT-g.schedule.WarningSecs {
			s.land.warned = true
			g.emit(s.land.event(protocol.LandLeaving))
		}
	}
}

func (l *land) event(kind protocol.EventType) protocol.Event {
	return protocol.Event{Type: kind, Docking: string(l.Docking), TemplateID: string(l.TemplateID)}
}

func keyOfSocket(i int64) socketKey { return socketKey(strconv.FormatInt(i, 10)) }

// updateSocket updates the socket's row in the upcoming table, and docks the land that is due, if any.
func (g *Game) updateSocket(i int64) (docked bool) {
	s := &g.sockets[i]
	if next := g.schedule.Next(i, g.t); next.Docking != s.next {
		s.next = next.Docking
		g.upcoming.Put(keyOfSocket(i), upcomingRow{
			Docking:    docking(next.Docking.String()),
			TemplateID: g.TemplateOf(next.Docking),
			ArrivesT:   next.ArrivesT,
		})
	}
	visit := g.schedule.Latest(i, g.t)
	if s.land != nil || g.t >= visit.DepartsT {
		return false
	}
	id := g.TemplateOf(visit.Docking)
	template := g.content.Lands[id]
	pier := g.content.Home.Piers[i]
	l := &land{landRow: landRow{
		Docking:    docking(visit.Docking.String()),
		TemplateID: id,
		DepartsT:   visit.DepartsT,
		Nodes:      map[string]nodeRow{},
		Map:        pier.Dock(template),
	}}
	for tile, letter := range template.Map().DryTiles() {
		at := centreOf(pier.Place(tile))
		if nodeType, ok := template.Nodes[string(letter)]; ok {
			l.Nodes["n"+strconv.Itoa(len(l.Nodes)+1)] = nodeRow{nodeType, at.x, at.y}
		} else if enemyType, ok := template.Enemies[string(letter)]; ok {
			g.spawn(l, enemyType, at)
		}
	}
	s.land = l
	g.lands.Put(keyOfSocket(i), l.landRow)
	return true
}

func (g *Game) depart(s *socket, key socketKey) {
	g.emit(s.land.event(protocol.LandDeparted))
	for _, p := range g.roster.all {
		if p.land == s.land {
			g.washAshore(p)
		}
	}
	for _, e := range s.land.enemies {
		g.despawn(e)
	}
	for nodeID := range s.land.Nodes {
		g.deleteHarvest(harvestKeyOf(s.land.Docking, nodeID))
	}
	g.forgetVisit(s.land)
	s.land = nil
	g.lands.Delete(key)
	g.saveClock()
}

func (g *Game) dockedLand(d docking) *land {
	for _, s := range g.sockets {
		if s.land != nil && s.land.Docking == d {
			return s.land
		}
	}
	return nil
}

func (g *Game) landAt(t content.Tile) *land {
	for _, s := range g.sockets {
		if s.land != nil && s.land.At(t) != content.Water {
			return s.land
		}
	}
	return nil
}

// discover permanently adds the land that p stands on, and the recipes that it unlocks, to what everyone knows.
func (g *Game) discover(p *player) {
	if p.land == nil || !learn(g.knownLands, p.land.TemplateID) {
		return
	}
	for _, recipe := range g.content.Lands[p.land.TemplateID].Unlocks {
		learn(g.knownRecipes, recipe)
	}
	event := p.land.event(protocol.LandDiscovered)
	event.By = string(p.key)
	g.emit(event)
}

func learn(known *table.Table[savedID, knownRow], id content.ID) (isNew bool) {
	isNew = !known.Has(savedID(id))
	if isNew {
		known.Put(savedID(id), knownRow{})
	}
	return isNew
}

// reconcileKnown adds the granted ids to a table of known lands or recipes, along with the current id of each
// renamed row. It never removes a row.
func reconcileKnown[V any](
	g *Game,
	known *table.Table[savedID, knownRow],
	granted []content.ID,
	defined map[content.ID]V,
	report *table.Report,
) {
	for id := range known.All() {
		if _, ok := defined[g.resolve(id)]; ok {
			granted = append(slices.Clip(granted), g.resolve(id)) // a pack may have renamed the id
		} else {
			report.Add(table.KeptOrphan, known.ID(), string(id), "the content lacks it")
		}
	}
	for _, id := range granted {
		if learn(known, id) {
			report.Add(table.Learned, known.ID(), string(id), "the content grants it")
		}
	}
}

func (g *Game) reconcileKnownLands(report *table.Report) {
	reconcileKnown(g, g.knownLands, g.rules.StartingLands, g.content.Lands, report)
}
