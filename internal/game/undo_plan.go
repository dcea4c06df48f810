package game

import (
	"cmp"
	"maps"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/table"
)

// maxWreckSide bounds the tiles that are noted for one demolished structure. No content has a larger one.
const maxWreckSide = 16

// An UndoPlan is what the activity log says about one player's actions during a span of time, and about what has
// become of them since. It is built off the loop, and [Undo] then carries it out against the world as it is.
type UndoPlan struct {
	player   playerKey
	untilT   int64
	oldUndos map[string]undoRow
	isPast   bool // the end of the span
	// from and to are the positions of the first and the last step in the span.
	from, to int64
	steps    []*step
	// cancelled has what still stands of each later step that cancels one in the span.
	cancelled map[string]int64
	tooOld    int // how many steps are left alone, because an undo that is forgotten may have reversed them

	deposits  deposits
	windfalls map[string]windfall // by friend
	builders  map[serial]string
	// demolitions has, for each structure that is gone, the entry that says so, until an undo has settled its fate.
	demolitions map[serial]drain.Entry
	// wrecks lists, by tile, the structures that someone other than their builder has demolished.
	wrecks map[content.Tile][]wreck
	// refunds has what undos have put in containers, in place of a structure that could not come back.
	refunds map[serial]map[holding]int64
	// refundsTaken has what undos of that structure's builder have taken out again.
	refundsTaken map[serial]map[holding]int64
}

type wreck struct {
	id   serial
	kind savedID
}

// NewUndoPlan returns an empty plan for a player's entries up to untilT. view must be the world that the log leads to.
func NewUndoPlan(view table.View, player string, untilT int64) *UndoPlan {
	return &UndoPlan{
		player:       playerKey(player),
		untilT:       untilT,
		oldUndos:     extensionIn[undoRow](view, undosName),
		cancelled:    map[string]int64{},
		deposits:     newDeposits(),
		windfalls:    map[string]windfall{},
		builders:     map[serial]string{},
		demolitions:  map[serial]drain.Entry{},
		wrecks:       map[content.Tile][]wreck{},
		refunds:      map[serial]map[holding]int64{},
		refundsTaken: map[serial]map[holding]int64{},
	}
}

// Add takes every entry of the log from the start of the span to the present, of all players, in order and without a gap.
func (p *UndoPlan) Add(e drain.Entry) {
	isOwn := playerKey(e.Player) == p.player
	p.isPast = p.isPast || e.T > p.untilT
	if isOwn && (e.By == "" || e.Action == drain.HandedOver) {
		p.addSteps(e)
	}
	p.deposits.add(e, isOwn)
	p.addWindfall(e)

	id, formerID := serial(e.InstanceID), serial(e.FormerInstanceID)
	if e.BuiltBy != "" {
		p.builders[id] = e.BuiltBy
	}
	switch e.Action {
	case drain.Demolished:
		p.demolitions[id] = e
		p.addWreck(e)
	case drain.Refunded:
		addTo(p.refunds, formerID, holdingOf(e), e.Count)
	case drain.Returned:
		if formerID != "" {
			p.moveRefunds(holding{formerID, goodsOf(e)}, holdingOf(e), e.Count)
		}
	case drain.Reclaimed:
		if isOwn && e.StoredLater {
			p.addOldReclaim(e)
		} else if formerID != "" {
			addTo(p.refundsTaken, formerID, holdingOf(e), e.Count)
		}
	case drain.Rebuilt, drain.Removed, drain.RefundTaken:
		delete(p.refunds, cmp.Or(formerID, id))
		delete(p.refundsTaken, cmp.Or(formerID, id))
		delete(p.demolitions, cmp.Or(formerID, id))
	case drain.Undid:
		p.addUndo(e)
	default:
	}
}

// FirstT is the time of the player's first change to the world in the span that no undo has reversed, or 0.
func (p *UndoPlan) FirstT() int64 {
	for _, s := range p.steps {
		if s.isDue() && s.standing > 0 {
			return s.T
		}
	}
	return 0
}

func (p *UndoPlan) addSteps(e drain.Entry) {
	if e.SumFrom != 0 { // a restored archive may have brought back the entries that this one stands for
		p.steps = slices.DeleteFunc(p.steps, func(s *step) bool {
			return s.Position >= e.SumFrom && s.Action == e.Action && holdingOf(s.Entry) == holdingOf(e) && slices.Equal(s.Moves, e.Moves)
		})
	}
	for _, s := range stepsOf(e) {
		s.isLater = p.isPast
		if !s.isLater {
			p.from = cmp.Or(p.from, e.Position)
			p.to = e.Position
		}
		for _, old := range p.oldUndos {
			if !changesTheWorld(e.Action) || e.Position < old.From || old.To < e.Position {
				continue
			}
			if old.Player == "" && !s.isLater {
				p.tooOld++
			}
			if old.Player == "" || old.Player == e.Player {
				s.standing = 0
			}
		}
		p.steps = append(p.steps, s)
	}
}

func (p *UndoPlan) addWreck(e drain.Entry) {
	if e.Player == e.BuiltBy {
		return
	}
	row := structureRow{X: e.X, Y: e.Y, W: min(e.W, maxWreckSide), H: min(e.H, maxWreckSide)}
	for t := range row.footprint().tiles {
		p.wrecks[t] = append(p.wrecks[t], wreck{serial(e.InstanceID), savedID(e.StructureID)})
	}
}

// moveRefunds follows refunds that were stolen, and that an undo has returned to another container.
func (p *UndoPlan) moveRefunds(from, to holding, n int64) {
	for _, id := range slices.SortedFunc(maps.Keys(p.refunds), compareSerials) {
		if moved := deduct(p.refunds[id], from, min(n, p.refunds[id][from]-p.refundsTaken[id][from])); moved > 0 {
			p.refunds[id][to] += moved
			n -= moved
		}
	}
}

// addUndo takes what an earlier undo has reversed out of the steps.
func (p *UndoPlan) addUndo(undo drain.Entry) {
	var created map[savedID]int64
	if playerKey(undo.Player) == p.player {
		created = maps.Clone(p.oldUndos[stepKey(undo.Position)].Created)
	}
	unstored := map[goods]int64{}
	for _, s := range slices.Backward(p.steps) {
		if undo.Undo != nil && undo.Player == s.Player {
			s.knownLoot = undo.Undo.Loot[s.key]
		}
		if n, isTouched := standingAfter(undo, s.Entry, s.key); isTouched {
			if s.Action == drain.Stored {
				unstored[goodsOf(s.Entry)] += max(s.standing-n, 0)
			}
			s.standing = min(s.standing, n)
		} else if s.destroys() && s.spent[0].Tag == "" {
			s.standing -= deduct(created, s.spent[0].ItemID, s.standing)
		}
	}
	p.deposits.deductReclaimed(unstored)
}

// addOldReclaim takes out of the steps what an undo of 0.2.0 has reversed beyond its span.
func (p *UndoPlan) addOldReclaim(e drain.Entry) {
	for _, s := range slices.Backward(p.steps) {
		if s.Action == drain.Stored && holdingOf(s.Entry) == holdingOf(e) {
			n := min(s.standing, e.Count)
			s.standing -= n
			e.Count -= n
		}
	}
}

// Finish lets the steps cancel each other out that put goods back where they were, or take down what was just built.
// Call it after the last Add.
func (p *UndoPlan) Finish() {
	unmatched := map[holding][]*step{} // all of one action
	for _, s := range p.steps {
		s.pending = s.standing
		isRelic := s.Action == drain.Demolished && s.got == nil // which gives nothing back
		if !changesTheWorld(s.Action) || s.Action == drain.Scripted || isRelic {
			continue
		}
		at := holdingOf(s.Entry)
		earlier := unmatched[at]
		for s.pending > 0 && len(earlier) > 0 && earlier[0].Action != s.Action {
			last := earlier[len(earlier)-1]
			n := min(s.pending, last.pending)
			if last.isLater { // then both stand
				last.pending -= n
				s.pending -= n
			} else {
				last.reverse(n)
				s.reverse(n)
			}
			if last.pending == 0 {
				earlier = earlier[:len(earlier)-1]
			}
		}
		if s.pending > 0 {
			earlier = append(earlier, s)
		}
		unmatched[at] = earlier
	}
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool {
		if s.pending == 0 && s.isLater && s.isMarked {
			p.cancelled[s.key] = s.standing
		}
		return s.pending == 0 && p.refunds[s.id()] == nil
	})
}

// clone returns a plan that an undo may change as it goes.
func (p *UndoPlan) clone() *UndoPlan {
	c := *p
	c.steps = make([]*step, len(p.steps))
	for i, s := range p.steps {
		c.steps[i] = new(*s)
		c.steps[i].spent = slices.Clone(s.spent)
	}
	c.deposits.present = maps.Clone(p.deposits.present)
	c.builders = maps.Clone(p.builders)
	c.demolitions = maps.Clone(p.demolitions)
	c.refunds = maps.Clone(p.refunds)
	c.cancelled = maps.Clone(p.cancelled)
	c.windfalls = map[string]windfall{}
	for friend, w := range p.windfalls {
		c.windfalls[friend] = w.clone()
	}
	return &c
}
