package game

import (
	"fmt"

	"driftlands/internal/game/content"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// Saved lists the saved tables in the order in which they appear in a save.
func (g *Game) Saved() []table.SavedTable {
	return []table.SavedTable{
		{Table: g.knownLands, Class: table.Permanent, Stage: table.UnionStage, Reconcile: g.reconcileKnownLands},
		{Table: g.knownRecipes, Class: table.Permanent, Stage: table.UnionStage, Reconcile: g.reconcileRecipes},
		{Table: g.harvests, Class: table.Droppable, Stage: table.DroppableStage, Reconcile: g.reconcileHarvests},
		{Table: g.structures, Class: table.Permanent, Stage: table.PermanentStage, Reconcile: g.reconcileStructures},
		{Table: g.gear, Class: table.Permanent, Stage: table.PermanentStage, Reconcile: g.reconcileGear},
		{Table: g.carries, Class: table.Permanent, Stage: table.InventoryStage, Reconcile: g.reconcileCarries},
		{Table: g.storage, Class: table.Permanent, Stage: table.InventoryStage, Reconcile: g.reconcileStorage},
		{Table: g.players, Class: table.Permanent, Stage: table.PlacementStage, Reconcile: g.placePlayers},
	}
}

// Extensions lists the extensions that are switched on.
func (g *Game) Extensions() []table.Extension {
	extensions := []table.Extension{{
		Name:      harvestedNodesName,
		Version:   harvestedNodesVersion,
		Adopt:     g.adoptHarvestedNodes,
		Reconcile: g.reconcileHarvestedNodes,
	}, {
		Name:      visitedLandsName,
		Version:   visitedLandsVersion,
		Adopt:     g.adoptVisitedLands,
		Reconcile: g.reconcileVisitedLands,
	}}
	if g.options.Stats {
		extensions = append(extensions, table.Extension{Name: statsName, Version: statsVersion, Adopt: g.adoptStats})
	}
	if g.options.LogBranch != "" {
		extensions = append(extensions,
			table.Extension{Name: activityName, Version: activityVersion, Adopt: g.adoptActivity},
			table.Extension{Name: undosName, Version: undosVersion, Adopt: g.adoptUndos})
	}
	for _, p := range g.scripts.packs {
		extensions = append(extensions, g.packExtension(p))
	}
	return extensions
}

// Begin starts a load, before any table is reconciled. It takes the values from a save's header and docks the
// lands that are due at the clock's time. The caller has already checked the clock against the machine's.
func (g *Game) Begin(seed uint64, clock tide.Clock, counters table.Counters) {
	g.clock.Put(clock)
	g.counters.Put(counters)
	g.t = clock.LastKnownGoodT
	g.schedule = clock.Schedule(seed, g.options.Tide)
	g.lastEnemyID = int64(max(maxCharacters, g.players.Len())) // the lower actor ids are reserved for players
	g.sockets = make([]socket, g.options.Tide.SocketCount)
	for i := range g.sockets {
		g.updateSocket(int64(i))
	}
}

// RaiseCounters ends a load. It raises the counters to the highest ids in the save, so that no id is issued twice.
func (g *Game) RaiseCounters(report *table.Report) {
	g.noteMissingPacks(report)
	saved := g.counters.Get()
	raised := saved
	raised.GearInstanceID = max(saved.GearInstanceID, g.highestTag)
	for id := range g.structures.All() {
		raised.StructureInstanceID = max(raised.StructureInstanceID, id.number())
	}
	for key := range g.storage.All() {
		raised.StructureInstanceID = max(raised.StructureInstanceID, key.structure().number())
	}
	if raised != saved {
		g.counters.Put(raised)
		report.Add(table.Repaired, table.CountersCell, "",
			fmt.Sprintf("raised to %d for gear and %d for structures", raised.GearInstanceID, raised.StructureInstanceID))
	}
}

// Schedule returns the tide of a loaded world, and its time.
func (g *Game) Schedule() (schedule tide.Schedule, t int64) { return g.schedule, g.t }

// ClientContent returns the content that clients get in their welcome.
func (g *Game) ClientContent() any {
	return struct {
		*content.Content
		Tide tide.Settings `json:"tide"`
	}{g.content, g.options.Tide}
}
