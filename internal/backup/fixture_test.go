package backup_test

import (
	"bytes"
	"os"
	"testing"

	"driftlands/internal/store/history"
)

const fixtureDir = "testdata/format-1/"

// The package recovery restores the same archives.
func TestAServerGoesOnFromTheStateAndTheArchivesOfFormat1(t *testing.T) {
	at(t, goldenTime, func(t *testing.T) {
		p := newPlace(t)
		for _, entry := range must(os.ReadDir(fixtureDir)) {
			p.overwrite(t, entry.Name(), must(os.ReadFile(fixtureDir+entry.Name())))
		}
		p.wantKinds(t, "full light")
		p.wantRestorable(t)
		head := p.onlyHead(t)
		if playIn(head.Save) != "Mirabel" || !bytes.Equal(head.Access, goldenAccess) {
			t.Fatalf("got %s and %s", head.Save, head.Access)
		}

		m := newMachine(t, p.Folder)
		m.settings = must(p.reader(t).FullFor(t.Context(), head)).Settings
		m.retention = history.Retention{Newest: 1}
		check(t, m.store().Overwrite(parse(head.Save)))
		check(t, m.store().BackupState().Write(must(os.ReadFile(fixtureDir+"backup.json"))))
		s := m.start(t)
		s.wantHealthy()
		p.wantKinds(t, "full light") // it knows that both are its own, and up to date

		s.playRounds("later", "2", "3", "4", "5", "last")
		next := p.onlyHead(t)
		if next.Full != head.Full || next.Parent != head.Branch || len(next.Ancestors) != 2 || len(next.Rejected) != 1 {
			t.Errorf("got %+v", next.Manifest)
		}
		if hasPlay(p, "Mirabel") {
			t.Error("the old light archive was not pruned")
		}
	})
}
