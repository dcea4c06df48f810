package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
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
	case g.counters.Get().StructureInstanceID > jsonfile.MaxInteger-int64(len(o.Plan.demolished)):
		return noMoreIDs
	}
	u := newUndoing(g, o.Plan)
	if o.Plan.tooOld > 0 {
		u.skip("the oldest actions (%d) stand, because a world remembers only its last %d undos",
			o.Plan.tooOld, maxUndoRecords)
	}
	u.takeOutStored()
	u.removeBuilt()
	u.rebuildDemolished()
	u.refillContainers()
	u.handBackRest()
	u.noteCrafted()
	*o.Report = u.report()
	if !o.DryRun && len(o.Report.Changes) > 0 {
		u.commit(o.By)
	}
	return done
}

// An undoing is an undo in progress. It works on copies, and changes the game only in commit.
type undoing struct {
	g    *Game
	plan *UndoPlan

	carry   carryRow
	boxes   map[serial]*stacks      // the containers that have been looked at
	removed map[serial]bool         // structures
	rebuilt map[serial]structureRow // by their new ids
	newIDs  map[serial]serial       // of the rebuilt structures, by their old ids
	covered map[tileLayer]int32     // how many structures more or fewer cover a tile
	lastID  int64
	// containerAt has the containers by their top-left tile. It is nil until it is needed.
	containerAt map[drain.Tile]serial

	supply  supply
	entries []drain.Entry
	skipped []string
}

func newUndoing(g *Game, plan *UndoPlan) *undoing {
	u := &undoing{
		g:       g,
		plan:    plan,
		boxes:   map[serial]*stacks{},
		removed: map[serial]bool{},
		rebuilt: map[serial]structureRow{},
		newIDs:  map[serial]serial{},
		covered: map[tileLayer]int32{},
		lastID:  g.counters.Get().StructureInstanceID,
		supply:  newSupply(plan),
	}
	u.carry, _ = g.carries.Get(plan.player)
	return u
}

func (u *undoing) skip(format string, args ...any) {
	u.skipped = append(u.skipped, fmt.Sprintf(format, args...))
}

func (u *undoing) structure(id serial) (structureRow, bool) {
	if row, ok := u.rebuilt[id]; ok {
		return row, true
	}
	row, ok := u.g.structures.Get(id)
	return row, ok && !u.removed[id]
}

// box returns the copy of a container's contents, or nil if there is no such container.
func (u *undoing) box(id serial) *stacks {
	if _, stands := u.structure(id); !stands {
		return nil
	}
	if row, ok := u.g.storage.Get(containerOf(id)); ok && u.boxes[id] == nil {
		u.boxes[id] = &row.Stacks
	}
	return u.boxes[id]
}

func (u *undoing) noteTransfer(action drain.Action, at holding, n int64) *drain.Entry {
	row, _ := u.structure(at.container)
	u.entries = append(u.entries, u.g.transferEntry(action, at.times(n), at.container, row, *u.box(at.container)))
	return &u.entries[len(u.entries)-1]
}

func sortedHoldings(counts map[holding]int64) []holding {
	return slices.SortedFunc(maps.Keys(counts), compareHoldings)
}

func sortedSerials[V any](m map[serial]V) []serial {
	return slices.SortedFunc(maps.Keys(m), compareSerials)
}

// takeOutStored empties the containers of what the player put in them.
func (u *undoing) takeOutStored() {
	for _, at := range sortedHoldings(u.plan.stored) {
		if box := u.box(at.container); box != nil {
			if n := box.takeUpTo(at.goods, u.plan.stored[at]); n > 0 {
				u.supply.inHand[at.goods] += n
				u.noteTransfer(drain.Reclaimed, at, n)
			}
		}
	}
}

// A tileLayer is the room for one structure.
type tileLayer struct {
	tile content.Tile
	on   layer
}

func (u *undoing) cover(row structureRow, n int32) {
	for t := range row.footprint().clip(u.g.grid.bounds).tiles {
		u.covered[tileLayer{t, u.g.layerOf(row)}] += n
	}
}

func (u *undoing) removeBuilt() {
	for _, id := range sortedSerials(u.plan.built) {
		row, stands := u.structure(id)
		if !stands {
			continue
		}
		if box := u.box(id); box != nil && len(*box) > 0 {
			u.skip("the %s at %d,%d stays, because it is not empty", u.g.structureName(row), row.X, row.Y)
			for item := range u.plan.built[id].Cost {
				u.supply.outOfReach[goods{item: savedID(item)}] = "they are part of a container that stays"
			}
			continue
		}
		u.removed[id] = true
		u.cover(row, -1)
		for item, count := range u.plan.built[id].Cost {
			u.supply.inHand[goods{item: savedID(item)}] += count
		}
		u.entries = append(u.entries, u.g.structureEntry(drain.Removed, id, row, u.plan.built[id].Cost))
	}
}

// whyNotFree says why a structure cannot stand where it did, or is "".
func (u *undoing) whyNotFree(row structureRow) string {
	on := u.g.layerOf(row)
	for t := range row.footprint().tiles {
		if u.g.content.Home.At(t) != content.Ground {
			return "that is no longer the ground of home"
		}
		if u.g.grid.occupancy(t).structures[on]+u.covered[tileLayer{t, on}] > 0 {
			return "someone has built there since"
		}
	}
	return ""
}

// rebuildDemolished rebuilds a structure only if the player's refund for it can be taken back.
func (u *undoing) rebuildDemolished() {
	for _, id := range sortedSerials(u.plan.demolished) {
		e := u.plan.demolished[id]
		row := structureRow{savedID(e.StructureID), e.X, e.Y, e.Rotation, max(e.W, 1), max(e.H, 1), e.BuiltBy}
		if kind, defined := u.g.content.Structures[u.g.resolve(row.StructureID)]; defined {
			row = row.sized(kind)
		}
		if reason := cmp.Or(u.whyNotFree(row), u.whyUnaffordable(e.Cost)); reason != "" {
			u.skip("the %s at %d,%d is not rebuilt, because %s", u.g.structureName(row), row.X, row.Y, reason)
			continue
		}
		for _, item := range slices.Sorted(maps.Keys(e.Cost)) {
			u.obtain(goods{item: savedID(item)}, e.Cost[item])
		}
		u.lastID++
		newID := serialOf(u.lastID)
		u.newIDs[id] = newID
		u.rebuilt[newID] = row
		u.cover(row, 1)
		if u.g.isContainer(row) {
			u.boxes[newID] = new(stacks)
		}
		entry := u.g.structureEntry(drain.Rebuilt, newID, row, e.Cost)
		entry.FormerInstanceID = string(id)
		u.entries = append(u.entries, entry)
	}
}

func (u *undoing) whyUnaffordable(cost map[string]int64) string {
	for _, item := range slices.Sorted(maps.Keys(cost)) {
		if what := (goods{item: savedID(item)}); u.available(what) < cost[item] {
			return fmt.Sprintf("its %s cannot be taken back: %s", u.g.itemName(what.item), u.whyUnavailable(what))
		}
	}
	return ""
}

func (u *undoing) refillContainers() {
	for _, from := range sortedHoldings(u.plan.owed) {
		owed := u.plan.owed[from]
		at := holding{u.successorOf(from.container), from.goods}
		skip := func(n int64, reason string) {
			if e := u.plan.containers[from.container]; n > 0 {
				u.skip("%s cannot go back in the %s at %d,%d: %s", u.g.countOf(at.times(n)), e.StructureName, e.X, e.Y, reason)
			}
		}
		box := u.box(at.container)
		if box == nil {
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
func (u *undoing) successorOf(id serial) serial {
	if successor := cmp.Or(u.newIDs[id], id); u.box(successor) != nil {
		return successor
	}
	if u.containerAt == nil {
		u.containerAt = map[drain.Tile]serial{}
		for other, row := range u.g.structures.All() {
			if u.g.storage.Has(containerOf(other)) && !u.removed[other] {
				u.containerAt[drain.Tile{X: row.X, Y: row.Y}] = other
			}
		}
	}
	return cmp.Or(u.containerAt[*u.plan.containers[id].Tile], id)
}

// noteCrafted tells of what the player made from goods that the undo creates again.
func (u *undoing) noteCrafted() {
	if products := u.g.listOf(u.plan.crafted, 1); products != "" && len(u.supply.created) > 0 {
		u.skip("what the player crafted from those goods is not taken away: %s", products)
	}
}

func (u *undoing) capacityOf(id serial) int64 {
	row, _ := u.structure(id)
	return u.g.content.Structures[u.g.resolve(row.StructureID)].Stacks
}

// roomIn returns how many of n goods fit into a container.
func (u *undoing) roomIn(at holding, n int64) int64 {
	return u.g.room(*u.box(at.container), u.capacityOf(at.container), at.times(n))
}

func (u *undoing) putIn(at holding, n int64) {
	u.g.add(u.box(at.container), u.capacityOf(at.container), at.times(n))
	u.noteTransfer(drain.Returned, at, n)
}

// handBackRest gives the player what was their own. What does not fit in their bag goes back to the container
// that they had put it in. If that is gone or full, the bag is filled beyond its limit, so that nothing is lost.
func (u *undoing) handBackRest() {
	rest := u.supply.inHand
	toBag := func(what goods, n, limit int64) {
		u.g.add(&u.carry.Stacks, limit, what.times(deduct(rest, what, n)))
		u.supply.bagChange[what] += n
	}
	for _, what := range slices.SortedFunc(maps.Keys(rest), compareGoods) {
		toBag(what, u.g.room(u.carry.Stacks, u.g.rules.BagStacks, what.times(rest[what])), u.g.rules.BagStacks)
	}
	for _, at := range sortedHoldings(u.plan.stored) {
		if u.box(at.container) == nil {
			continue
		}
		if n := deduct(rest, at.goods, u.roomIn(at, min(rest[at.goods], u.plan.stored[at]))); n > 0 {
			u.putIn(at, n)
			row, _ := u.structure(at.container)
			u.skip("%s stay in the %s at %d,%d: the player's bag is full",
				u.g.countOf(at.times(n)), u.g.structureName(row), row.X, row.Y)
		}
	}
	for _, what := range slices.SortedFunc(maps.Keys(rest), compareGoods) {
		toBag(what, rest[what], jsonfile.MaxInteger)
	}
}

func (u *undoing) commit(by string) {
	g, player := u.g, u.plan.player
	for _, id := range sortedSerials(u.removed) {
		row, _ := g.structures.Get(id)
		g.removeStructure(id, row)
	}
	for _, id := range sortedSerials(u.rebuilt) {
		g.structures.Put(id, u.rebuilt[id])
		g.markOccupancy(u.rebuilt[id], 1)
	}
	for id, box := range u.boxes {
		if !u.removed[id] {
			g.storage.Put(containerOf(id), storageRow{*box})
		}
	}
	g.carries.Put(player, u.carry)
	counters := g.counters.Get()
	counters.StructureInstanceID = u.lastID
	g.counters.Put(counters)

	record := undoRow{Player: string(player), From: u.plan.from, To: u.plan.to, Created: map[savedID]int64{}}
	for what, n := range u.supply.created {
		if what.tag == "" {
			record.Created[what.item] = n
		} else if gear := u.plan.discardedGear[what.tag]; gear != nil { // otherwise it was mystery gear
			g.gear.Put(what.tag, gearRow{what.item, gear.Durability, gear.CraftedBy})
		}
	}
	for _, e := range append(u.entries, drain.Entry{Action: drain.Undid}) {
		e.By = by
		g.record(player, e)
	}
	g.lastUndoPosition = g.outcome.Activity[len(g.outcome.Activity)-1].Position
	g.putUndoRecord(g.lastUndoPosition, record)

	for _, p := range g.roster.online {
		if p.land == nil && !g.canStand(p) { // they stand where something was rebuilt
			g.washAshore(p)
		}
	}
}
