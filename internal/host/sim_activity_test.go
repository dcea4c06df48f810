package host

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/sqlitefile"
)

// This file has the simulator's undos, and its checks on the activity log.

// A past is what has led to one version of the save.
type past struct {
	entries    []drain.Entry
	undos      []undoSpan       // those that changed something
	created    map[string]int64 // what they created again, by player and item
	paidRelics map[entryID]bool // the demolitions of relics whose price they created again

	withdrawn  ledger // what they destroyed of the things that scripts made, by player and item
	demolished ledger // the pack's state about structures that an undo may rebuild
}

// An undoSpan is the request of an undo.
type undoSpan struct {
	player         string
	sinceT, untilT int64
}

// A sentUndo is the undo in this drain.
type sentUndo struct {
	undoSpan
	isRepeat bool
	report   *game.UndoReport
	result   <-chan protocol.Result
}

type entryID struct {
	branch   string
	position int64
}

func idOf(e drain.Entry) entryID { return entryID{e.Branch, e.Position} }

// newLog returns a log in SQLite that keeps its connection, because opening it would take most of the time.
func (s *sim) newLog() activity.Log {
	file := activity.File{Dir: s.t.TempDir(), IsTemporary: true}
	check(s.t, activity.Log{Database: file}.Add(s.t.Context(), nil, nil))
	db, err := sqlitefile.Open(file.Dir+"/"+activity.FileName, "_pragma=synchronous(OFF)&_pragma=journal_mode(MEMORY)")
	check(s.t, err)
	s.t.Cleanup(func() { _ = db.Close() })
	return activity.Log{Database: openDatabase{db}}
}

func (s *sim) entriesOfDrain() []drain.Entry {
	staged := &s.host.staged
	first, _ := slices.BinarySearch(staged.drains, s.drain)
	return slices.Clone(staged.entries[first:])
}

// noteEntries adds a drain's entries to the past, and checks that they tell of the commands that were carried out.
func (s *sim) noteEntries() []drain.Entry {
	entries := slices.DeleteFunc(s.entriesOfDrain(), func(e drain.Entry) bool { return e.Action == drain.Said })
	s.past.entries = slices.Concat(s.past.entries, entries)

	actions := map[string]drain.Action{
		"place": drain.Placed, "demolish": drain.Demolished,
		"store": drain.Stored, "take": drain.Took, "discard": drain.Discarded,
	}
	rest := entries
	for _, cmd := range s.sent {
		if action, isLogged := actions[cmd.kind]; isLogged && cmd.result != nil && cmd.result.OK {
			i := slices.IndexFunc(rest, func(e drain.Entry) bool { return e.Action == action && e.Player == cmd.sender.Player })
			if i < 0 {
				s.failf("the log is not told of %v", cmd.fields)
			}
			rest = rest[i+1:]
		}
	}
	return entries
}

// writeLog does the work of the host's watch and of the log's writer. A crash loses what it has not written.
func (s *sim) writeLog() {
	if s.crashedDisk == nil {
		s.host.releaseActivity()
		check(s.t, s.host.Activity.Flush(s.t.Context()))
	}
}

// keep notes that the present past has been durable, so the log may tell of it for ever.
func (s *sim) keep() {
	for _, e := range s.past.entries {
		s.kept[idOf(e)] = true
	}
}

// stored returns the rows of a query for a branch and a position.
func (s *sim) stored(query string) map[entryID]bool {
	all := map[entryID]bool{}
	check(s.t, s.log.Read(s.t.Context(), func(tx *sql.Tx) error {
		rows, err := tx.Query(query)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var id entryID
			err = errors.Join(err, rows.Scan(&id.branch, &id.position))
			all[id] = true
		}
		return errors.Join(err, rows.Err())
	}))
	return all
}

// checkLog checks, after a load, that the log shows what it has of this save's past, and counts the rest as gaps.
func (s *sim) checkLog() {
	stored := s.stored("SELECT branch, position FROM activity WHERE branch <> 'chat'")
	for id := range stored {
		if !s.kept[id] {
			s.failf("the log tells of %v, which a crash took back", id)
		}
	}
	saved := game.LogBranchesIn(s.view)
	storedBranches := s.stored("SELECT id, 0 FROM activity_branches")
	var want, got []entryID
	for _, e := range s.past.entries {
		if _, isSaved := saved[e.Branch]; !isSaved && !storedBranches[entryID{branch: e.Branch}] {
			want = nil // so many runs in a row wrote nothing that the link to the earlier ones is lost
		} else if stored[idOf(e)] {
			want = append(want, idOf(e))
		}
	}
	timeline, err := s.log.Timeline(s.t.Context(), saved)
	check(s.t, err)
	var gaps []activity.Gap
	check(s.t, timeline.Replay(s.t.Context(), 0, "",
		func(e drain.Entry) { got = append(got, idOf(e)) },
		func(gap activity.Gap) { gaps = append(gaps, gap) }))
	if !slices.Equal(got, want) {
		s.failf("the log shows\n%v\nand not\n%v", got, want)
	}
	unexplained := len(s.past.entries) - len(got)
	for _, gap := range gaps {
		s.tally["finding: a gap in the log"]++
		unexplained -= int(gap.Entries)
	}
	if unexplained != 0 {
		s.failf("the gaps %v are wrong by %d entries", gaps, unexplained)
	}

	for _, id := range got {
		if s.hidden[id] {
			s.tally["log entries shown again"]++
			delete(s.hidden, id)
		}
		delete(stored, id)
	}
	for id := range stored {
		if !s.hidden[id] {
			s.tally["log entries hidden"]++
			s.hidden[id] = true
		}
	}
}

// undo plans an undo as the admin command does, and runs it in a drain with the players' commands.
func (s *sim) undo() {
	view, sent := s.view, s.chooseUndo()
	if s.flush() != nil || s.crashedDisk != nil {
		return
	}
	s.writeLog()
	timeline, err := s.log.Timeline(s.t.Context(), game.LogBranchesIn(view))
	check(s.t, err)
	plan := game.NewUndoPlan(view, sent.player, sent.untilT)
	check(s.t, timeline.Replay(s.t.Context(), sent.sinceT, sent.player,
		func(e drain.Entry) { plan.Add(e) },
		func(activity.Gap) { plan = game.NewUndoPlan(view, sent.player, sent.untilT) }))
	plan.Finish()
	s.step(func(now time.Time) {
		var seq int64
		seq, sent.result = s.host.pending.add()
		s.host.push(operator, seq, game.Undo{Plan: plan, Position: timeline.Position, By: "operator", Report: sent.report})
		s.sentUndo = sent
		s.host.tick(now)
	})
}

// chooseUndo sometimes repeats an undo of this run or an earlier one.
func (s *sim) chooseUndo() *sentUndo {
	entries := s.past.entries
	sent := &sentUndo{report: new(game.UndoReport)}
	if len(s.past.undos) > 0 && s.oneIn(3) {
		sent.undoSpan = pick(s.rng, []undoSpan{pick(s.rng, s.past.undos), s.past.undos[len(s.past.undos)-1]})
		sent.isRepeat = true
	} else {
		recent := entries[max(len(entries)-150, 0):]
		a, b := pick(s.rng, recent).T, pick(s.rng, recent).T
		sent.player = access.KeyOf(helloFor(pick(s.rng, playerNames)).Token)
		sent.sinceT = min(a, b)
		sent.untilT = pick(s.rng, []int64{max(a, b), math.MaxInt64})
	}
	return sent
}

// recordUndo adds this drain's undo to the ledger. An undo may remove only what the player built, and rebuild only
// what they demolished, each at the price of that time. It may create only what they destroyed, and take apart only what they made.
func (s *sim) recordUndo(l ledger, entries []drain.Entry) {
	sent := s.sentUndo
	s.sentUndo = nil
	switch result := <-sent.result; {
	case !result.OK:
		s.tally["undos refused"]++
		return
	case len(sent.report.Changes) == 0:
		if sent.isRepeat {
			s.tally["undos repeated"]++
		}
		return
	}
	s.tally["undos"]++
	created := maps.Clone(sent.report.Created)
	exists := func(e drain.Entry) { // gear that the undo has handled, and that did not exist, is among what it created
		if e.Tag != "" && l["gear "+e.Tag] == 0 && created[e.ItemID] > 0 {
			l.addGear(e.Tag, 1)
			created[e.ItemID]--
		}
	}
	for _, e := range entries {
		if e.By != "operator" {
			continue
		}
		s.tally["undo: "+string(e.Action)]++
		exists(e)
		switch e.Action {
		case drain.Removed:
			s.undone(sent, drain.Placed, e.InstanceID)
			if l["structure "+e.InstanceID] > 0 {
				l.add("structure "+e.InstanceID, -1)
				l.addCost(e.Cost, 1)
			}
		case drain.Rebuilt:
			l.add("structure "+e.InstanceID, 1)
			l.addCost(s.undone(sent, drain.Demolished, e.InstanceID).Cost, -1)
		case drain.Dismantled:
			s.recordDismantling(l, sent, e)
		case drain.Withdrawn:
			s.recordWithdrawal(l, sent.player, e)
		default:
		}
	}
	l.addCost(created, 1)
	s.checkCreated(sent, s.priceOfRelics(sent, entries))
	sent.untilT = min(sent.untilT, s.witness.T)
	s.past.undos = append(slices.Clip(s.past.undos), sent.undoSpan)
}

// recordDismantling takes the price from the player's last entry that made this item.
func (s *sim) recordDismantling(l ledger, sent *sentUndo, e drain.Entry) {
	if e.Tag != "" {
		l.addGear(e.Tag, -1)
	} else {
		l.add("item "+e.ItemID, -e.Count)
	}
	for _, made := range slices.Backward(s.past.entries) {
		if made.Action == drain.Crafted && made.Player == sent.player && made.ItemID == e.ItemID && made.T >= sent.sinceT {
			for item, count := range made.Cost {
				l.add("item "+item, count*e.Count/made.Count)
			}
			return
		}
	}
	s.failf("the undo %v took apart %+v", sent.undoSpan, e)
}

// undone returns the player's last entry of an action on a structure, which must be within the undo's span.
func (s *sim) undone(sent *sentUndo, action drain.Action, id string) drain.Entry {
	for _, e := range slices.Backward(s.past.entries) {
		if e.InstanceID == id && e.Action == action {
			if e.Player != sent.player || e.T < sent.sinceT || e.T > sent.untilT {
				break
			}
			return e
		}
	}
	s.failf("the undo %v reversed no action of its span on structure %s", sent.undoSpan, id)
	return drain.Entry{}
}

// priceOfRelics returns what an undo has paid for demolished relics, which refund nothing. Each is paid for once.
func (s *sim) priceOfRelics(sent *sentUndo, entries []drain.Entry) ledger {
	price, paid := ledger{}, maps.Clone(s.past.paidRelics)
	for _, e := range entries {
		id := cmp.Or(e.FormerInstanceID, e.InstanceID)
		var last drain.Entry
		for _, earlier := range s.past.entries {
			if earlier.InstanceID == id && (earlier.Action == drain.Demolished || earlier.Action == drain.Rebuilt) {
				last = earlier
			}
		}
		if last.Action != drain.Demolished || len(last.Cost) > 0 || s.past.paidRelics[idOf(last)] {
			continue
		}
		switch e.Action {
		case drain.Removed:
			price.addCost(s.undone(sent, drain.Placed, id).Cost, 1)
		case drain.Refunded:
			price.add("item "+e.ItemID, s.content.Structures[content.ID(last.StructureID)].Cost[content.ID(e.ItemID)])
		default:
			continue
		}
		paid[idOf(last)] = true
	}
	s.past.paidRelics = paid
	return price
}

// checkCreated checks that this undo made no more than the player destroyed since its start,
// and that all undos together made no more than the player ever destroyed.
func (s *sim) checkCreated(sent *sentUndo, relics ledger) {
	s.past.created = maps.Clone(s.past.created)
	for item, n := range sent.report.Created {
		n = max(n-relics["item "+item], 0)
		s.tally["items created again"] += int(n)
		s.past.created[sent.player+item] += n
		if n > s.destroyed(sent.player, item, sent.sinceT) ||
			s.past.created[sent.player+item] > s.destroyed(sent.player, item, 0) {
			s.failf("the undo multiplied %s: %v", item, sent.report.Changes)
		}
	}
}

func (s *sim) destroyed(player, item string, sinceT int64) (n int64) {
	for _, e := range s.past.entries {
		switch {
		case e.Player != player || e.T < sinceT:
		case e.Action == drain.Repaired:
			n += e.Cost[item]
		case e.ItemID == item && (e.Action == drain.Discarded || e.Action == drain.Used):
			n += e.Count
		}
	}
	return n
}

// An openDatabase is an activity.Database.
type openDatabase struct{ db *sql.DB }

func (d openDatabase) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return d.Write(ctx, work)
}

func (d openDatabase) Write(_ context.Context, work func(*sql.Tx) error) error {
	tx, err := d.db.Begin()
	if err != nil {
		return err
	}
	return errors.Join(work(tx), tx.Commit())
}
