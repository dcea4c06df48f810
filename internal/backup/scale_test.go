package backup_test

import (
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/store/history"
)

// A memoryFile is a backup.json that costs no disk operation.
type memoryFile struct{ text []byte }

func (*memoryFile) String() string { return "backup.json" }

func (f *memoryFile) Read() ([]byte, error) {
	if f.text == nil {
		return nil, fs.ErrNotExist
	}
	return f.text, nil
}

func (f *memoryFile) Write(text []byte) error {
	f.text = text
	return nil
}

// addOldArchives puts in the names of n archives from before the first start, a minute apart and perBranch to a
// branch. The files are empty, so a test fails if it reads one.
func addOldArchives(t *testing.T, p testPlace, m *machine, n, perBranch int) {
	state := &memoryFile{}
	var tracker *backup.Tracker
	for i := range n {
		if i%perBranch == 0 {
			tracker = backup.NewTracker(state)
		}
		manifest := backup.Manifest{
			Kind:     backup.Full,
			WorldID:  worldID,
			CreatedT: time.Now().Unix() - 60*int64(n-i),
			Position: must(tracker.Next(t.Context(), backup.Request{}, nil)),
		}
		p.overwrite(t, manifest.Name().String(), nil)
	}
	check(t, p.disk.SyncDir(placeDir))
	check(t, m.store().BackupState().Write(state.text))
}

func TestAmongThousandsOfArchivesARestoreReadsOnlyTheNewest(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		m.retention.Newest = 10_000
		addOldArchives(t, p, m, 2500, 500)
		s := m.start(t)
		s.playRounds("newest")
		s.wantHealthy()
		p.wantNewestPlay(t, "newest")
		if n := len(p.archives()); n != 2502 {
			t.Errorf("the place has %d archives", n)
		}
	})
}

func TestPruningThousandsOfArchivesDelaysNoBackup(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		var removed atomic.Int64
		m := newMachine(t, remotePlace{p, func(request, _ string) error {
			if request == "remove" {
				removed.Add(1)
				time.Sleep(50 * time.Millisecond)
			}
			return nil
		}})
		m.retention = history.Retention{Newest: 5, Hours: 10}
		addOldArchives(t, p, m, 1200, 400)
		p.overwrite(t, "notes.txt", nil)
		otherWorlds := strings.Replace(p.archives()[600].String(), "c5f2", "0000", 1)
		p.overwrite(t, otherWorlds, nil)

		s := m.start(t)
		for i := range 20 {
			name := fmt.Sprint("p", i)
			s.play(name)
			pass(promise)
			p.wantNewestPlay(t, name)
			if i == 0 && removed.Load() > 200 {
				t.Fatal("the prune is too quick to be in the way")
			}
		}
		pass(time.Minute)
		s.wantHealthy()

		hours := map[int64]bool{}
		for _, a := range p.archives() {
			hours[a.CreatedT/3600] = true
		}
		if old := strings.Count(p.kinds(), "full") - 1; len(hours) != 10 || old != 9 {
			t.Errorf("the place has %d old archives, and archives from %d hours", old, len(hours))
		}
		must(p.Size(t.Context(), "notes.txt"))
		must(p.Size(t.Context(), otherWorlds))
	})
}

func TestMoreThanAThousandBranchesAreOneLineAndAForkStillShows(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		m.retention.Newest = 10_000
		s := m.start(t)
		s.playRounds("early")
		s.stop()
		forgotten := &machine{disk: m.disk.Kill(), place: p.Folder, retention: m.retention}

		// Most of the branches are made up at once, because each start reads and writes the whole list.
		manifest := p.onlyHead(t).Manifest
		manifest.Kind = backup.Full
		manifest.Ancestors = backup.Tips{}
		for i := range 980 {
			manifest.Ancestors[manifest.Branch] = manifest.Sequence
			manifest.Branch = backup.Branch(fmt.Sprintf("aaaaaaa%c%c%c", 'a'+i/100, 'a'+i/10%10, 'a'+i%10))
			manifest.Sequence++
			p.overwrite(t, manifest.Name().String(), nil)
		}
		state := &memoryFile{must(backup.StateAfterRestore(nil, manifest, backup.Origin{}))}
		for range 40 {
			manifest.Position = must(backup.NewTracker(state).Next(t.Context(), backup.Request{}, nil))
			p.overwrite(t, manifest.Name().String(), nil)
		}
		check(t, p.disk.SyncDir(placeDir))
		check(t, m.store().BackupState().Write(state.text))

		s = m.start(t)
		s.playRounds("newest")
		s.wantHealthy()
		p.wantNewestPlay(t, "newest")
		if listed := len(p.onlyHead(t).Ancestors); listed > 1000 {
			t.Errorf("the manifest lists %d branches", listed)
		}

		other := forgotten.start(t)
		other.wantDiverged()
		other.playRounds("fork")
		pass(time.Minute)
		s.wantDiverged()
		if heads := must(p.reader(t).Heads(t.Context())); len(heads) != 2 {
			t.Errorf("%d heads", len(heads))
		}
	})
}
