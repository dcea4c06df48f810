package backup_test

import (
	"slices"
	"testing"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/store/history"
)

// handOver lets an old machine play and die, and then a friend restore and play. Both are stopped afterwards.
func handOver(t *testing.T) (p testPlace, old, friend *machine) {
	p = newPlace(t)
	old = newMachine(t, p.Folder)
	s := old.start(t)
	s.playRounds("shared")
	s.kill()
	friend = emptyMachine(t, p.Folder)
	friend.restore(t, p.onlyHead(t), p.archives())
	s = friend.start(t)
	s.playRounds("friend")
	s.wantHealthy()
	s.stop()
	return p, old, friend
}

func (s *server) wantDiverged() {
	s.t.Helper()
	if s.Health().Diverged == "" {
		s.t.Fatal("no fork is reported")
	}
}

func TestAnOldMachineThatOnlyComesBackIsWarnedAndForksNothing(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p, old, friend := handOver(t)
		pass(3 * day)
		s := old.start(t)
		s.wantDiverged()
		pass(time.Hour)
		s.drain()
		s.stop()
		old.start(t).wantDiverged()

		p.wantNewestPlay(t, "friend")
		friend.start(t).wantHealthy()
	})
}

func TestAForkIsReportedUntilTheOperatorKeepsOneSide(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p, old, friend := handOver(t)
		old.retention = history.Retention{Newest: 1}
		friends, olds := friend.start(t), old.start(t)
		olds.playRounds("old")
		pass(time.Minute)
		friends.wantDiverged()
		olds.wantDiverged()
		if heads := must(p.reader(t).Heads(t.Context())); len(heads) != 2 {
			t.Fatalf("%d heads", len(heads))
		}

		old.create(t, olds.Tracker, true)
		olds.wantHealthy()
		olds.playRounds("kept")
		pass(time.Minute)
		p.wantNewestPlay(t, "kept")
		friends.wantDiverged()
		if !hasPlay(p, "friend") {
			t.Error("the other side was pruned")
		}
	})
}

func hasPlay(p testPlace, name string) bool {
	return slices.ContainsFunc(p.archives(), func(a backup.Archive) bool { return playIn(p.get(a.Name).Save) == name })
}

func TestTheEndOfARejectedBranchIsNeverPruned(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		s := m.start(t)
		s.playRounds("good", "mistake", "worse")
		s.stop()
		m.restore(t, must(p.reader(t).At(t.Context(), p.onlyHead(t), noon.Unix()+10)), p.archives())

		m.retention = history.Retention{Newest: 1}
		s = m.start(t)
		p.wantNewestPlay(t, "good")
		s.playRounds("again")
		pass(time.Minute)
		s.wantHealthy()
		p.wantRestorable(t)
		if !hasPlay(p, "worse") || hasPlay(p, "mistake") {
			t.Errorf("the place has %s", p.fileNames())
		}
	})
}

func TestARestoreToATimeStaysOnItsBranch(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p, old, _ := handOver(t)
		friendsT := time.Now().Unix()
		pass(time.Hour)
		old.start(t).playRounds("old")
		r := p.reader(t)
		head := must(r.NewestOf(t.Context(), p.archives()[0].Branch))
		if got := playIn(must(r.At(t.Context(), head, friendsT)).Save); got != "shared" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAServerThatHasLostItsStatePrunesNothingOldAndAsks(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		s := m.start(t)
		s.playRounds("one", "two")
		s.stop()
		check(t, m.store().BackupState().Write([]byte(`{"backupStateVersion": 1, "bra`)))

		m.retention = history.Retention{Newest: 1}
		s = m.start(t)
		pass(2 * time.Minute)
		s.wantDiverged()
		p.wantKinds(t, "full light light full")
	})
}

func TestACopiedWorldContinuesTheLineAndPrunesNoneOfIt(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		original := newMachine(t, p.Folder)
		s := original.start(t)
		s.playRounds("one", "two")
		s.stop()

		copied := &machine{disk: original.disk.Kill(), place: p.Folder, retention: history.Retention{Newest: 1}}
		check(t, copied.store().BackupState().Write(must(backup.StateOfCopy(original.store().BackupState()))))
		s = copied.start(t)
		s.playRounds("three", "four")
		pass(time.Minute)
		s.wantHealthy()
		p.wantKinds(t, "full light light full light")
		p.wantNewestPlay(t, "four")
	})
}
