// Package game implements the rules of Driftlands. Each file covers one part of the game and the state that it owns.
//
// A Game belongs to the loop's goroutine. It has no clock, file, socket or
// random source: time and commands come in as arguments, and everything that it
// does comes out as changed rows and an Outcome. State is integers and no
// result depends on the order of a map, so the same input gives the same bytes
// on every machine.
package game

import (
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// Options are a game's content and settings. They are not part of the save.
type Options struct {
	Content        *content.Content
	Scripts        *Scripts // of that content; nil leaves the packs' saved state unread
	Tide           tide.Settings
	MaxPlayers     int
	CheckpointSecs int64
	Stats          bool
	// LogBranch is a random id for this run's branch of the activity log. Without one, the log's extensions are off.
	LogBranch string
}

// A Game is one world.
type Game struct {
	options Options
	content *content.Content
	rules   content.Rules

	tables       table.Set
	clock        *table.Cell[tide.Clock]
	counters     *table.Cell[table.Counters]
	knownLands   *table.Table[savedID, knownRow]
	knownRecipes *table.Table[savedID, knownRow]
	harvests     *table.Table[harvestKey, harvestRow]
	structures   *table.Table[serial, structureRow]
	gear         *table.Table[serial, gearRow]
	carries      *table.Table[playerKey, carryRow]
	storage      *table.Table[containerKey, storageRow]
	players      *table.Table[playerKey, playerRow]
	sessions     *table.Table[playerKey, sessionRow]
	motion       *table.Table[serial, motionRow]
	lands        *table.Table[socketKey, landRow]
	upcoming     *table.Table[socketKey, upcomingRow]
	enemies      *table.Table[serial, enemyRow]
	labels       *table.Table[serial, textRow]
	notes        *table.Table[playerKey, textRow]
	dialogs      *table.Table[playerKey, dialogRow]

	// The table of an extension is nil while the extension is switched off or cannot be read.
	stats          *table.Table[playerKey, Stats]
	harvestedNodes *table.Table[harvestKey, harvestedNodeRow]
	visitedLands   *table.Table[docking, visitedLandRow]
	branches       *table.Table[branchKey, drain.Branch]
	undos          *table.Table[serial, undoRow]

	// The rest is derived, or lasts only for this run.
	runState
	t             int64 // the world's time, in Unix seconds
	schedule      tide.Schedule
	sockets       []socket
	grid          occupancyGrid
	scripts       scriptRunner
	highestTag    int64 // the highest gear tag in the save, including gear that the load dropped
	playerJournal *table.Journal[formerPlayer]
	revertJournal *table.Journal[func()]
	interceptor   Interceptor // nil outside a simulation
}

// New returns a game that is ready to be loaded.
func New(options Options) *Game {
	g := &Game{options: options, content: options.Content, rules: options.Content.Rules}
	g.grid = newOccupancyGrid(g.content.Home.Map)
	g.roster = newRoster()
	g.scripts = newScriptRunner(options.Scripts)
	set := &g.tables
	g.playerJournal = table.NewJournal(set, formerPlayer.restore)
	g.revertJournal = table.NewJournal(set, func(revert func()) { revert() })
	g.clock = table.NewCell[tide.Clock](set, table.TideCell)
	g.counters = table.NewCell[table.Counters](set, table.CountersCell)
	g.knownLands = table.New[savedID, knownRow](set, table.Spec{ID: "knownLandTemplates", Saved: true})
	g.knownRecipes = table.New[savedID, knownRow](set, table.Spec{ID: "knownRecipes", Saved: true})
	g.harvests = table.New[harvestKey, harvestRow](set, table.Spec{ID: "harvestDiffs", Saved: true})
	g.structures = table.New[serial, structureRow](set, table.Spec{ID: "structures", Saved: true, ByNumber: true})
	g.gear = table.New[serial, gearRow](set, table.Spec{ID: "instanceMetadata", Saved: true, ByNumber: true})
	g.carries = table.New[playerKey, carryRow](set, table.Spec{ID: "carries", Saved: true, Audience: table.Owner})
	g.storage = table.New[containerKey, storageRow](set, table.Spec{ID: "sharedStorage", Saved: true, ByNumber: true})
	g.players = table.New[playerKey, playerRow](set, table.Spec{ID: "players", Saved: true})
	g.sessions = table.New[playerKey, sessionRow](set, table.Spec{ID: "sessionActors"})
	g.motion = table.New[serial, motionRow](set, table.Spec{ID: protocol.MotionTable, ByNumber: true})
	g.lands = table.New[socketKey, landRow](set, table.Spec{ID: "lands"})
	g.upcoming = table.New[socketKey, upcomingRow](set, table.Spec{ID: "upcoming"})
	g.enemies = table.New[serial, enemyRow](set, table.Spec{ID: "enemies", ByNumber: true})
	g.labels = table.New[serial, textRow](set, table.Spec{ID: "labels", ByNumber: true})
	g.notes = table.New[playerKey, textRow](set, table.Spec{ID: "notes", Audience: table.Owner})
	g.dialogs = table.New[playerKey, dialogRow](set, table.Spec{ID: "dialogs", Audience: table.Owner})
	return g
}

// Tables returns the state, for the caller to commit after every Step.
func (g *Game) Tables() *table.Set { return &g.tables }

// Online returns how many players are connected.
func (g *Game) Online() int { return len(g.roster.online) }

// Step runs one drain at the Unix time now.
func (g *Game) Step(now int64, batch []Input) drain.Outcome {
	g.outcome = drain.Outcome{T: g.t, Idle: len(batch)+len(g.roster.online)+len(g.downedPlayers) == 0}
	if g.paused {
		g.holdStill()
	}
	if g.stopped || g.paused {
		return g.outcome
	}
	g.outcome.Told, g.toldAfterWelcome = g.toldAfterWelcome, nil
	g.scripts.usedFuel = 0
	if now > g.t {
		g.t = now
		g.outcome.T = now
		g.advanceTide()
	}
	g.outcome.Results = slices.Grow(g.outcome.Results, len(batch))
	for _, input := range batch {
		g.apply(input)
	}
	g.bleedOut()
	g.walkPlayers()
	g.runEnemies()
	if g.scripts.machine != nil {
		g.finishScripts()
	}
	if g.stopped || g.paused || len(g.roster.online) > 0 && g.drain()%(g.options.CheckpointSecs*protocol.TickRate) == 0 {
		g.checkpoint()
	}
	if g.tables.Unsaved() {
		g.saveClock()
	}
	return g.outcome
}

func (g *Game) apply(input Input) {
	var result protocol.Result
	if g.interceptor == nil {
		result = g.perform(input)
	} else {
		result = g.interceptor(func() protocol.Result { return g.perform(input) })
	}
	if result == (protocol.Result{}) {
		return
	}
	switch input.Action.(type) {
	case playerCommand, Answered:
		g.countResult(result)
	}
	if input.Seq != 0 {
		result.Seq = input.Seq
		g.outcome.Results = append(g.outcome.Results, drain.To[protocol.Result]{
			Connection: input.Connection,
			Message:    result,
		})
	}
}

func (g *Game) emit(event protocol.Event) { g.emitWith(event, nil) }

// emitWith is emit with details that only scripts get.
func (g *Game) emitWith(event protocol.Event, details any) {
	g.outcome.Events = append(g.outcome.Events, event)
	g.updateStats(event)
	g.tellScriptsOfEvent(event, details)
}

// drain returns the number of the drain in progress.
func (g *Game) drain() int64 { return g.tables.Drain() }

// checkpoint saves positions, play time and the clock, which change too often to be saved at every change.
func (g *Game) checkpoint() {
	for _, p := range g.roster.online {
		g.savePosition(p)
		g.updatePlayTime(p)
	}
	g.saveClock()
}

func (g *Game) saveClock() { g.clock.Put(g.clock.Get().Advance(g.t)) }
