package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/protocol"
)

// Undo reverses what a player did, as far as the world still allows, and leaves the work of others standing.
// Its refusal is CoolingDown if the plan is out of date, and a new plan may succeed.
type Undo struct {
	Plan *UndoPlan
	// Position is that of the activity log in the view that the plan was made for.
	Position int64
	By       string
	DryRun   bool
	// Report is filled in by the drain. Read it only after the result has arrived.
	Report *UndoReport
}

// An UndoReport says what an undo does, or would do.
type UndoReport struct {
	Changes []string `json:"changes" show:"cohost"`
	// Skipped is what cannot be undone, each with the reason.
	Skipped []string `json:"skipped" show:"cohost"`
	// The tiles of the structures, for a map.
	Rebuilt []drain.Tile `json:"rebuilt" show:"cohost"`
	Removed []drain.Tile `json:"removed" show:"cohost"`
	// Created counts the items that are created again, by id.
	Created map[string]int64 `json:"created" show:"cohost"`
}

func (o Undo) apply(g *Game, _ protocol.ConnectionID) protocol.Result {
	p := g.roster.byKey[o.Plan.player]
	switch {
	case g.branches == nil || g.undos == nil:
		return protocol.NotUsable.With("this save's record of the activity log cannot be read, so nothing can be undone")
	case p == nil:
		return protocol.NotFound.With("that player has no character in this world")
	case !o.DryRun && (p.lastLogPosition > o.Position || g.lastUndoPosition > o.Position):
		return protocol.CoolingDown.With("that player keeps changing things; ban or kick them first")
	}
	result := done
	g.transact(func() bool {
		u := newUndoRun(g, o)
		if !u.reverse() {
			result = noMoreIDs
			return false
		}
		*o.Report = u.report()
		u.finish()
		return !o.DryRun && len(o.Report.Changes) > 0
	})
	return result
}

// An undoRun is what the steps of one undo share.
type undoRun struct {
	g    *Game
	plan *UndoPlan
	by   string

	firstEntry int               // where its entries begin in the drain's outcome
	lastOldID  int64             // the structures with higher ids are those that it rebuilt
	newIDs     map[serial]serial // of the rebuilt structures, by their old ids
	// containerAt has the containers that it did not rebuild, by their top-left tile. It is nil until it is needed.
	containerAt map[drain.Tile]serial
	supply      supply
	skipped     []string
}

func newUndoRun(g *Game, o Undo) *undoRun {
	return &undoRun{
		g:          g,
		plan:       o.Plan,
		by:         o.By,
		firstEntry: len(g.outcome.Activity),
		lastOldID:  g.counters.Get().StructureInstanceID,
		newIDs:     map[serial]serial{},
		supply:     newSupply(g, o.Plan),
	}
}

// reverse reports false if the world has too few ids left.
func (u *undoRun) reverse() bool {
	if u.plan.tooOld > 0 {
		u.skip("the oldest actions (%d) stand, because a world remembers only its last %d undos",
			u.plan.tooOld, maxUndoRecords)
	}
	u.takeOutStored()
	u.removeBuilt()
	if !u.rebuildDemolished() {
		return false
	}
	u.refillContainers()
	u.handBackRest()
	u.noteCrafted()
	return true
}

func (u *undoRun) skip(format string, args ...any) {
	u.skipped = append(u.skipped, fmt.Sprintf(format, args...))
}

func (u *undoRun) record(e drain.Entry) {
	e.By = u.by
	u.g.record(u.plan.player, e)
}

func (u *undoRun) transferEntry(action drain.Action, at holding, n int64) drain.Entry {
	row, _ := u.g.structures.Get(at.container)
	return u.g.transferEntry(action, at.times(n), at.container, row, u.g.contentsOf(at.container))
}

// reclaim takes up to n goods out of a container, and returns how many it got.
func (u *undoRun) reclaim(at holding, n int64, storedLater bool) int64 {
	n = min(n, u.g.contentsOf(at.container).count(at.goods))
	if n <= 0 {
		return 0
	}
	u.g.storage.Update(containerOf(at.container), func(box *storageRow) { n = box.Stacks.takeUpTo(at.goods, n) })
	entry := u.transferEntry(drain.Reclaimed, at, n)
	entry.StoredLater = storedLater
	u.record(entry)
	return n
}

func sortedHoldings(counts map[holding]int64) []holding {
	return slices.SortedFunc(maps.Keys(counts), compareHoldings)
}

func sortedSerials[V any](m map[serial]V) []serial {
	return slices.SortedFunc(maps.Keys(m), compareSerials)
}

// takeOutStored empties the containers of what the player put in them.
func (u *undoRun) takeOutStored() {
	for _, at := range sortedHoldings(u.plan.stored) {
		u.supply.inHand[at.goods] += u.reclaim(at, u.plan.stored[at], false)
	}
}

func (u *undoRun) removeBuilt() {
	for _, id := range sortedSerials(u.plan.built) {
		row, stands := u.g.structures.Get(id)
		if !stands {
			continue
		}
		if !u.g.removeStructure(id) {
			u.skip("the %s at %d,%d stays, because it is not empty", u.g.structureName(row), row.X, row.Y)
			for item := range u.plan.built[id].Cost {
				u.supply.outOfReach[goods{item: savedID(item)}] = "they are part of a container that stays"
			}
			continue
		}
		for item, count := range u.plan.built[id].Cost {
			u.supply.inHand[goods{item: savedID(item)}] += count
		}
		u.record(u.g.structureEntry(drain.Removed, id, row, u.plan.built[id].Cost))
	}
}

// rebuildDemolished rebuilds a structure only if the player's refund for it can be taken back.
// It reports false if the world has too few ids left.
func (u *undoRun) rebuildDemolished() bool {
	for _, id := range sortedSerials(u.plan.demolished) {
		e := u.plan.demolished[id]
		row := structureRow{savedID(e.StructureID), e.X, e.Y, e.Rotation, max(e.W, 1), max(e.H, 1), e.BuiltBy}
		if kind, defined := u.g.content.Structures[u.g.resolve(row.StructureID)]; defined {
			row = row.sized(kind)
		}
		if reason := cmp.Or(u.g.whyNotFree(row), u.whyUnaffordable(e.Cost)); reason != "" {
			u.skip("the %s at %d,%d is not rebuilt, because %s", u.g.structureName(row), row.X, row.Y, reason)
			continue
		}
		for _, item := range slices.Sorted(maps.Keys(e.Cost)) {
			u.obtain(goods{item: savedID(item)}, e.Cost[item])
		}
		newID, ok := u.g.createStructure(row)
		if !ok {
			return false
		}
		u.newIDs[id] = newID
		entry := u.g.structureEntry(drain.Rebuilt, newID, row, e.Cost)
		entry.FormerInstanceID = string(id)
		u.record(entry)
	}
	return true
}

func (u *undoRun) whyUnaffordable(cost map[string]int64) string {
	for _, item := range slices.Sorted(maps.Keys(cost)) {
		if what := (goods{item: savedID(item)}); u.available(what) < cost[item] {
			return fmt.Sprintf("its %s cannot be taken back: %s", u.g.itemName(what.item), u.whyUnavailable(what))
		}
	}
	return ""
}

func (u *undoRun) refillContainers() {
	for _, from := range sortedHoldings(u.plan.owed) {
		owed := u.plan.owed[from]
		at := holding{u.successorOf(from.container), from.goods}
		skip := func(n int64, reason string) {
			if e := u.plan.containers[from.container]; n > 0 {
				u.skip("%s cannot go back in the %s at %d,%d: %s", u.g.countOf(at.times(n)), e.StructureName, e.X, e.Y, reason)
			}
		}
		if !u.g.hasContainer(at.container) {
			skip(owed, "it is gone")
			continue
		}
		available := min(owed, u.available(at.goods))
		if available < owed {
			skip(owed-available, u.whyUnavailable(at.goods))
		}
		n := u.roomIn(at, available)
		skip(available-n, "it is full")
		if n > 0 {
			u.obtain(at.goods, n)
			u.putIn(at, n)
		}
	}
}

// successorOf returns the container that gets the goods that were taken from another: that one itself, or its
// rebuilt copy, or else a container that someone has built in its place.
func (u *undoRun) successorOf(id serial) serial {
	if successor := cmp.Or(u.newIDs[id], id); u.g.hasContainer(successor) {
		return successor
	}
	if u.containerAt == nil {
		u.containerAt = map[drain.Tile]serial{}
		for other, row := range u.g.structures.All() {
			if u.g.hasContainer(other) && other.number() <= u.lastOldID {
				u.containerAt[drain.Tile{X: row.X, Y: row.Y}] = other
			}
		}
	}
	return cmp.Or(u.containerAt[*u.plan.containers[id].Tile], id)
}

// noteCrafted tells of what the player made from goods that the undo creates again.
func (u *undoRun) noteCrafted() {
	if products := u.g.listOf(u.plan.crafted, 1); products != "" && len(u.supply.created) > 0 {
		u.skip("what the player crafted from those goods is not taken away: %s", products)
	}
}

// roomIn returns how many of n goods fit into a container.
func (u *undoRun) roomIn(at holding, n int64) int64 {
	return u.g.room(u.g.contentsOf(at.container), u.g.capacityOf(at.container), at.times(n))
}

func (u *undoRun) putIn(at holding, n int64) {
	capacity := u.g.capacityOf(at.container)
	u.g.storage.Update(containerOf(at.container), func(box *storageRow) { u.g.add(&box.Stacks, capacity, at.times(n)) })
	u.record(u.transferEntry(drain.Returned, at, n))
}

// handBackRest gives the player what was their own. What does not fit in their bag goes back to the container
// that they had put it in. If that is gone or full, the bag is filled beyond its limit, so that nothing is lost.
func (u *undoRun) handBackRest() {
	rest := u.supply.inHand
	toBag := func(what goods, n, limit int64) {
		items := what.times(deduct(rest, what, n))
		u.g.carries.Update(u.plan.player, func(carry *carryRow) { u.g.add(&carry.Stacks, limit, items) })
		u.supply.bagChange[what] += n
	}
	for _, what := range slices.SortedFunc(maps.Keys(rest), compareGoods) {
		carry, _ := u.g.carries.Get(u.plan.player)
		toBag(what, u.g.room(carry.Stacks, u.g.rules.BagStacks, what.times(rest[what])), u.g.rules.BagStacks)
	}
	for _, at := range sortedHoldings(u.plan.stored) {
		if !u.g.hasContainer(at.container) {
			continue
		}
		if n := deduct(rest, at.goods, u.roomIn(at, min(rest[at.goods], u.plan.stored[at]))); n > 0 {
			u.putIn(at, n)
			row, _ := u.g.structures.Get(at.container)
			u.skip("%s stay in the %s at %d,%d: the player's bag is full",
				u.g.countOf(at.times(n)), u.g.structureName(row), row.X, row.Y)
		}
	}
	for _, what := range slices.SortedFunc(maps.Keys(rest), compareGoods) {
		toBag(what, rest[what], jsonfile.MaxInteger)
	}
}

// finish restores the gear that was created again, and records the undo in the log and in the save.
func (u *undoRun) finish() {
	g := u.g
	record := undoRow{Player: string(u.plan.player), From: u.plan.from, To: u.plan.to, Created: map[savedID]int64{}}
	for what, n := range u.supply.created {
		if what.tag == "" {
			record.Created[what.item] = n
		} else if gear := u.plan.discardedGear[what.tag]; gear != nil { // otherwise it was mystery gear
			g.gear.Put(what.tag, gearRow{what.item, gear.Durability, gear.CraftedBy})
		}
	}
	u.record(drain.Entry{Action: drain.Undid})
	g.lastUndoPosition = g.outcome.Activity[len(g.outcome.Activity)-1].Position
	g.putUndoRecord(g.lastUndoPosition, record)

	for _, p := range g.roster.online {
		if p.land == nil && !g.canStand(p) { // they stand where something was rebuilt
			g.washAshore(p)
		}
	}
}
