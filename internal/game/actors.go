package game

import (
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// maxCharacters is how many players a world can ever have. It bounds the save.
const maxCharacters = 4096

// A player is the in-memory state of one player. Its position is always current, while the position in the players
// table is updated only by savePosition.
type player struct {
	body
	key             playerKey
	connection      protocol.ConnectionID // "" while offline
	land            *land                 // nil at home
	stopDrain       int64                 // the drain at which the last move command expires
	lastLogPosition int64                 // of their last entry in the activity log, in this run
	playTimeDrain   int64                 // the drain up to which play time has been counted

	harvestReady, attackReady, useReady int64 // the drains at which cooldowns end
}

// A roster indexes the players.
type roster struct {
	all          []*player
	online       []*player
	byKey        map[playerKey]*player
	byConnection map[protocol.ConnectionID]*player
	names        nameIndex
}

func newRoster() roster {
	return roster{
		byKey:        map[playerKey]*player{},
		byConnection: map[protocol.ConnectionID]*player{},
		names:        nameIndex{},
	}
}

// NameIn returns a player's name in a view, or "" if they have never joined.
func NameIn(view table.View, key string) string {
	var row playerRow
	if encoded, ok := view.Table("players").Get(key); !ok || jsonfile.Decode(encoded.JSON, &row) != nil {
		return ""
	}
	return string(row.Name)
}

// placePlayers gives every saved player a place to stand and full health.
func (g *Game) placePlayers(report *table.Report) {
	for key, row := range g.players.All() {
		if g.roster.names.isTaken(key, row.Name) {
			report.Add(table.Conflict, g.players.ID(), string(key),
				"another player has this name, or one that looks the same")
		}
		p := g.addToRoster(key, row)
		p.land = g.dockedLand(docking(row.Docking))
		if row.Docking != "" && p.land == nil {
			report.Add(table.Relocated, g.players.ID(), string(key), "their land has left")
			g.deposit(p)
		} else if !g.canStand(p) {
			report.Add(table.Relocated, g.players.ID(), string(key), "they could not stand where they were")
			g.deposit(p)
		}
		g.setLand(p, p.land)
	}
}

func (g *Game) addToRoster(key playerKey, row playerRow) *player {
	p := &player{body: body{id: int64(len(g.roster.all)) + 1, at: point{row.X, row.Y}}, key: key}
	g.roster.all = append(g.roster.all, p)
	journalEntry(g, g.roster.byKey, key)
	g.roster.byKey[key] = p
	g.indexName(key, row.Name)
	g.sessions.Put(key, sessionRow{ActorID: p.id, HP: g.rules.MaxHP, MaxHP: g.rules.MaxHP, State: alive})
	return p
}

func (g *Game) canStand(p *player) bool {
	return g.walkable(p.at.tile()) && g.landAt(p.at.tile()) == p.land
}

// deposit moves a player to the deposit point at home. It never changes their bag.
func (g *Game) deposit(p *player) {
	g.journalPlayer(p)
	p.at = depositPoint
	p.velocity = point{}
	g.setLand(p, nil)
}

// washAshore deposits a player during play, and emits the event. A downed player also returns to full health.
func (g *Game) washAshore(p *player) {
	if g.isDowned(p) {
		g.standUp(p, g.rules.MaxHP)
	}
	g.deposit(p)
	g.emit(protocol.Event{Type: protocol.Deposited, Player: string(p.key)})
}

func (g *Game) setLand(p *player, l *land) {
	g.journalPlayer(p)
	p.land = l
	g.recordVisit(l)
	g.savePosition(p)
	g.updateSession(p, func(s *sessionRow) { s.OnLand = p.docking() })
}

func (p *player) docking() optionalDocking {
	if p.land == nil {
		return ""
	}
	return optionalDocking(p.land.Docking)
}

func (g *Game) savePosition(p *player) {
	saved, _ := g.players.Get(p.key)
	if row := (playerRow{saved.Name, p.at.x, p.at.y, p.docking()}); row != saved {
		g.players.Put(p.key, row)
	}
}

func (g *Game) updateSession(p *player, change func(*sessionRow)) {
	before, _ := g.sessions.Get(p.key)
	row := before
	change(&row)
	if row != before {
		g.sessions.Put(p.key, row)
	}
}

func (g *Game) join(connection protocol.ConnectionID, j Join) {
	key, name := playerKey(j.Player), playerName(j.Name)
	if refusal, refused := g.refuseJoin(key, name, j.Resume); refused {
		g.close(connection, refusal)
		return
	}
	p := g.roster.byKey[key]
	isFirst := p == nil
	if isFirst {
		row := playerRow{Name: name, X: depositPoint.x, Y: depositPoint.y}
		g.players.Put(key, row)
		p = g.addToRoster(key, row)
	} else if name != "" {
		g.rename(p, name)
	}
	if !g.carries.Has(key) {
		g.carries.Put(key, carryRow{})
	}
	g.journalPlayer(p)
	if p.connection != "" {
		g.close(p.connection, protocol.Replaced)
	} else {
		g.roster.online = append(g.roster.online, p)
		p.playTimeDrain = g.drain()
		g.updateSession(p, func(s *sessionRow) { s.Connected = true })
		g.emitWith(protocol.Event{Type: protocol.Joined, By: j.Player}, joinDetails{isFirst})
		g.record(key, drain.Entry{Action: drain.Joined})
	}
	g.setConnection(p, connection)
	p.velocity = point{}
	if !g.canStand(p) {
		g.washAshore(p)
	}
	g.discover(p)
	g.showNote(key)
	g.outcome.Welcomed = append(g.outcome.Welcomed, connection)
}

// setConnection gives a player another connection, or "" for none.
func (g *Game) setConnection(p *player, connection protocol.ConnectionID) {
	journalEntry(g, g.roster.byConnection, p.connection)
	delete(g.roster.byConnection, p.connection)
	if connection != "" {
		journalEntry(g, g.roster.byConnection, connection)
		g.roster.byConnection[connection] = p
	}
	g.journalPlayer(p)
	p.connection = connection
}

func (g *Game) refuseJoin(key playerKey, name playerName, resume protocol.ConnectionID) (protocol.Close, bool) {
	p := g.roster.byKey[key]
	row, known := g.players.Get(key)
	takesOver := known && p.connection != ""
	// A player may always keep their name, even if it would be refused as a new name.
	isNewName := name != "" && !SameName(string(name), string(row.Name))
	switch {
	case takesOver && resume != "" && resume != p.connection:
		return protocol.Replaced, true
	case !known && name == "":
		return protocol.Violation("a new player needs a name"), true
	case isNewName && name.isBlank():
		return protocol.Violation("a name cannot be blank"), true
	case isNewName && g.roster.names.isTaken(key, name):
		return protocol.NameTaken, true
	case !takesOver && len(g.roster.online) >= g.options.MaxPlayers, !known && g.players.Len() >= maxCharacters:
		return protocol.Full, true
	}
	return protocol.Close{}, false
}

func (g *Game) rename(p *player, name playerName) {
	row, _ := g.players.Get(p.key)
	if row.Name == name {
		return
	}
	g.unindexName(p.key, row.Name)
	g.indexName(p.key, name)
	former := row.Name
	row.Name = name
	g.players.Put(p.key, row)
	g.record(p.key, drain.Entry{Action: drain.Renamed, FormerName: string(former)})
}

func (g *Game) close(connection protocol.ConnectionID, reason protocol.Close) {
	g.outcome.Closed = append(g.outcome.Closed, drain.To[protocol.Close]{Connection: connection, Message: reason})
}

func (g *Game) leave(p *player) {
	g.setConnection(p, "")
	g.roster.online = without(g.roster.online, p)
	p.hasMotionRow = false
	p.velocity = point{}
	g.motion.Delete(serialOf(p.id))
	g.updatePlayTime(p)
	g.savePosition(p)
	g.updateSession(p, func(s *sessionRow) { s.Connected = false })
	g.emit(protocol.Event{Type: protocol.Left, By: string(p.key)})
}

func (g *Game) someoneStandsIn(a area) bool {
	return slices.ContainsFunc(g.roster.online, func(p *player) bool { return a.contains(p.at.tile()) })
}
