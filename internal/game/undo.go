package game

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

// maxUndoStacks is how far an undo may fill a bag or a crate. Only a log that no server has written needs more.
const maxUndoStacks = 10_000

// Undo reverses what a player did, newest action first, and leaves the work of others standing. A step that cannot be
// reversed stays open for a later undo. The refusal is CoolingDown if the plan is out of date, and a new plan may succeed.
type Undo struct {
	Plan *UndoPlan
	// Position is that of the activity log in the view that the plan was made for.
	Position int64
	By       string
	DryRun   bool
	// Report is filled in by the drain. Read it only after the result has arrived.
	Report *UndoReport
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
	defer func(earlier []*scriptEvent) { g.scriptEvents = earlier }(g.scriptEvents) // an undo runs no handler
	u := newUndoRun(g, o.Plan.clone())
	g.transact(func() bool {
		u.followLoot()
		u.reverseSteps()
		u.handOverLeftovers()
		u.deliverAll()
		if !u.bag.store(g, p.key) {
			u.result = tooMuchToUndo
		}
		if !u.result.OK {
			return false
		}
		*o.Report = u.report()
		if o.DryRun || len(o.Report.Changes) == 0 {
			return false
		}
		u.finish(o.By)
		return true
	})
	return u.result
}

var tooMuchToUndo = protocol.NotUsable.With("the log tells of more goods than a world can hold; restore a snapshot instead")

// An undoRun is what the steps of one undo share.
type undoRun struct {
	g      *Game
	plan   *UndoPlan
	bag    undoBag
	result protocol.Result

	// cleared are the player's structures of loot that someone else has demolished.
	cleared     []*step
	fromFriends tally
	// leftovers are the products of which some could not be taken apart.
	leftovers []goods
	// settled has what still stands of the entries that are reversed along with the building of a structure: its
	// demolition, and the deposits of its refund.
	settled    map[string]int64
	containers map[string][]serial // by builder; nil until it is needed
	heldTags   []serial            // likewise

	deliveries    []delivery
	deliveryIndex map[entryKey]int
	entries       []drain.Entry
	entryIndex    map[entryKey]int
	obstacles     []blockedStep
}

func newUndoRun(g *Game, plan *UndoPlan) *undoRun {
	return &undoRun{
		g:             g,
		plan:          plan,
		bag:           g.newUndoBag(plan.player),
		result:        done,
		settled:       map[string]int64{},
		deliveryIndex: map[entryKey]int{},
		entryIndex:    map[entryKey]int{},
	}
}

// reverseSteps reverses each change to the world within the span, and of the other steps whatever holds loot.
// All goods come back to the bag first, because the player may have paid for an older step with newer loot.
func (u *undoRun) reverseSteps() {
	for _, bringsLoot := range []bool{false, true} {
		for _, s := range slices.Backward(u.plan.steps) {
			if s.bringsLoot() == bringsLoot {
				u.reverseStep(s)
			}
		}
	}
}

func (u *undoRun) reverseStep(s *step) {
	switch {
	case s.pending == 0 && s.isDue() && s.Action == drain.Demolished && u.plan.refunds[s.id()] != nil:
		obstacle := u.whyWaiting(s)
		if obstacle == "" {
			obstacle = u.tryToRestore(s)
		}
		if obstacle != "" {
			u.obstacles = append(u.obstacles, blockedStep{s, 1, obstacle})
		}
	case s.pending == 0, u.isSettled(s), !s.isDue() && s.lootUnits == 0:
	case u.whyWaiting(s) != "":
		u.leaveOpen(s, u.whyWaiting(s))
	case s.Action == drain.Took:
		u.returnTaken(s)
	case s.Action == drain.Stored:
		u.reclaimStored(s)
	case s.Action == drain.Placed:
		u.removeBuilt(s)
	case s.Action == drain.Demolished:
		u.rebuild(s)
	case s.Action == drain.Crafted:
		u.dismantle(s)
	case s.Action == drain.Scripted:
		u.reverseScripted(s)
	case s.destroys():
		u.allowCreating(s)
	default:
		u.explainLoot(s, "an earlier undo has put them in the "+placeOf(s.Entry))
	}
}

// whyWaiting is "" unless the step concerns the content of a pack that is missing.
func (u *undoRun) whyWaiting(s *step) string {
	pack := u.g.missingPackOf(savedID(s.StructureID))
	for _, items := range slices.Concat(s.spent, s.got) {
		if pack == "" {
			pack = u.g.missingPackOf(items.ItemID)
		}
	}
	for prefix := range content.Sorted(s.State) {
		if pack == "" && u.g.stateOfPack(content.ID(prefix)) == nil {
			return fmt.Sprintf("the scripts of the pack %s are missing", prefix)
		}
	}
	if pack == "" {
		return ""
	}
	return fmt.Sprintf("the pack %s is missing", pack)
}

// finish writes the undo to the log, with what still stands of each step.
func (u *undoRun) finish(by string) {
	g := u.g
	record := &drain.UndoRecord{From: u.plan.from, To: u.plan.to, Standing: u.plan.cancelled, Loot: map[string]map[string]int64{}}
	for _, s := range u.plan.steps {
		if s.isDue() && s.standing > 0 || !s.isDue() && s.isMarked {
			record.Standing[s.key] = s.standing
		}
		for what, n := range s.loot {
			if n > 0 && what.tag == "" && s.pending > 0 {
				addTo(record.Loot, s.key, string(what.item), n)
			}
		}
		if s.isMarked && s.Gear != nil && !u.isUnmade(s) {
			g.gear.Put(serial(s.Tag), gearRow{savedID(s.ItemID), s.Gear.Durability, s.Gear.CraftedBy})
		}
	}
	maps.Copy(record.Standing, u.settled)
	for _, e := range append(u.entries, drain.Entry{Action: drain.Undid, Undo: record}) {
		e.By = by
		if e.ItemID != "" {
			e.Left = g.contentsOf(serial(e.InstanceID)).count(goodsOf(e))
		}
		g.record(cmp.Or(playerKey(e.Player), u.plan.player), e)
	}
	g.lastUndoPosition = g.outcome.Activity[len(g.outcome.Activity)-1].Position
	for _, p := range g.roster.online {
		if p.land == nil && !g.canStand(p) { // they stand where something was rebuilt
			g.washAshore(p)
		}
	}
}

// An entryKey is what the steps of an undo have in common that are logged as one.
type entryKey struct {
	action drain.Action
	holding
	origin, player string
}

// note adds a step to the undo's entries.
func (u *undoRun) note(e drain.Entry) {
	key := entryKey{e.Action, holdingOf(e), e.FormerInstanceID, e.Player}
	if i, found := u.entryIndex[key]; found && e.Count > 0 {
		u.entries[i].Count += e.Count
		return
	}
	u.entryIndex[key] = len(u.entries)
	u.entries = append(u.entries, e)
}
