package recovery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/disk"
	"driftlands/internal/config"
)

var errKilled = errors.New("the process was killed")

// A dyingFS leaves the disk as a kill would: after some changes it makes no more, and so cleans nothing up.
// SQLite does not go through it. Its transactions lie between these steps, and are atomic.
type dyingFS struct {
	unsyncedFS
	stepsLeft int
}

func (d *dyingFS) isDead() bool { return d.stepsLeft < 0 }

func (d *dyingFS) step(change func() error) error {
	if d.stepsLeft--; d.isDead() {
		return errKilled
	}
	return change()
}

// stepIf does not count a call that changes nothing, because a kill before it is the same as a kill after it.
func (d *dyingFS) stepIf(changes bool, change func() error) error {
	if changes || d.isDead() {
		return d.step(change)
	}
	return change()
}

func (d *dyingFS) exists(path string) bool {
	_, err := d.Stat(path)
	return err == nil
}

func (d *dyingFS) Link(from, to string) error {
	return d.step(func() error { return d.OS.Link(from, to) })
}

func (d *dyingFS) Rename(from, to string) error {
	return d.step(func() error { return d.OS.Rename(from, to) })
}

func (d *dyingFS) Remove(path string) error {
	return d.stepIf(d.exists(path), func() error { return d.OS.Remove(path) })
}

func (d *dyingFS) Mkdir(dir string) error {
	return d.stepIf(!d.exists(dir), func() error { return d.OS.Mkdir(dir) })
}

func (d *dyingFS) Create(path string, perm fs.FileMode) (file disk.File, err error) {
	err = d.step(func() error {
		file, err = d.unsyncedFS.Create(path, perm)
		return err
	})
	return dyingFile{file, d}, err
}

type dyingFile struct {
	disk.File
	fs *dyingFS
}

func (f dyingFile) Write(data []byte) (n int, err error) {
	err = f.fs.step(func() error {
		n, err = f.File.Write(data)
		return err
	})
	return n, err
}

var timeInName = regexp.MustCompile(`\d{8}T\d{6}Z`)

// outcome returns the files that two restores must agree on. The history and the archives have times in them.
func (d dataDir) outcome() files {
	found := files{}
	for path, text := range d.files() {
		isIgnored := strings.HasSuffix(path, ".tmp") || strings.HasPrefix(path, "worlds/deleted.tmp/")
		if !isIgnored && !strings.HasPrefix(path, "archives/") && !strings.HasSuffix(path, "history.sqlite") {
			found[timeInName.ReplaceAllString(path, "TIME")] = text
		}
	}
	return found
}

// sweep kills a restore into a copy of a folder before each of its steps, and runs it again.
// It calls afterKill and afterRerun with that copy.
func sweep(t *testing.T, before dataDir, r Restore, afterKill, afterRerun func(dataDir)) {
	contents := before.files()
	undisturbed := newDataDir(t, contents)
	must(undisturbed.restore(unsyncedFS{}, r))
	want := undisturbed.outcome()

	for steps, wasKilled := 0, true; wasKilled; steps++ {
		wasKilled = false
		t.Run(fmt.Sprint("after ", steps, " steps"), func(t *testing.T) {
			d := newDataDir(t, contents)
			fsys := &dyingFS{stepsLeft: steps}
			_, err := d.restore(fsys, r)
			wasKilled = fsys.isDead()
			if wasKilled != (err != nil) || !wasKilled && steps < 10 {
				t.Fatalf("killed: %t, and the result is %v", wasKilled, err)
			}
			afterKill(d)

			_, err = d.restore(unsyncedFS{}, r)
			check(t, err)
			if got := d.outcome(); !maps.Equal(got, want) {
				t.Errorf("the files differ: got %s, want %s", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
			}
			afterRerun(d)
		})
	}
}

// wantSettingsBeforeWorld checks that a start could not serve the restored save without its settings and packs.
func wantSettingsBeforeWorld(found Found, want config.WorldSettings) func(dataDir) {
	return func(d dataDir) {
		isRestored := d.files()[savePath] == string(found.Archive.Save)
		if settings := d.setup(unsyncedFS{}).World(); isRestored && settings.Hash() != want.Hash() {
			d.t.Errorf("the world is there with the settings %s", settings)
		}
	}
}

func wantFixtureHistory(d dataDir) {
	if saves, all := d.snapshots(); !slices.Equal(saves, []string{goldenSave}) || all[0].Name != "first" {
		d.t.Errorf("the history has %+v", all)
	}
}

func TestARestoreIntoAnEmptyFolderCanBeKilledAtAnyStepAndRunAgain(t *testing.T) {
	found := fixture(t)
	sweep(t, newDataDir(t, nil), Restore{Found: found}, wantSettingsBeforeWorld(found, found.Full.Settings), wantFixtureHistory)
}

func TestARestoreOverAnUnplayedWorldCanBeKilledAtAnyStepAndRunAgain(t *testing.T) {
	found := fixture(t)
	before := newDataDir(t, nil)
	unplayedID := before.addUnplayedWorld()
	unplayed := before.files()["worlds/"+unplayedID+"/save.json"]
	sweep(t, before, Restore{Found: found}, wantSettingsBeforeWorld(found, found.Full.Settings), func(d dataDir) {
		wantFixtureHistory(d)
		aside := must(sourceAt(d.t, d.path+"/archives").Find(d.t.Context(), Choice{}))
		if string(aside.Archive.Save) != unplayed {
			d.t.Errorf("what was set aside is %s", aside.Archive.Save)
		}
	})
}

func TestAReplacementCanBeKilledAtAnyStepAndNeverLosesTheReplacedWorld(t *testing.T) {
	found := fixture(t)
	before := playedDir(t, otherSettings)
	wantNotLost := func(d dataDir) {
		present := d.files()
		if present[accessPath] != presentAccess {
			d.t.Error("the access list has changed")
		}
		if present[savePath] == saveOf("Present") {
			return
		}
		saves, all := d.snapshots()
		if i := slices.Index(saves, saveOf("Present")); i < 0 || !all[i].Pinned || saves[len(saves)-1] != goldenSave {
			d.t.Errorf("the history has %+v", all)
		}
	}
	settings := maps.Clone(found.Full.Settings)
	delete(settings, "config/save.json") // it keeps less history than this machine does
	afterKill := func(d dataDir) {
		wantSettingsBeforeWorld(found, settings)(d)
		wantNotLost(d)
	}
	sweep(t, before, Restore{Found: found, Replace: true}, afterKill, wantNotLost)
}

func TestACancelledRestoreSaysWhatItHasDone(t *testing.T) {
	d := newDataDir(t, nil)
	d.addUnplayedWorld()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := Restore{Setup: d.setup(unsyncedFS{}), FS: unsyncedFS{}, Found: fixture(t), Template: template()}
	r.Template.Progress = func(stage string) {
		if stage == "writing the world" {
			cancel()
		}
	}
	defer r.Close()
	check(t, r.Plan(ctx))
	err := r.Run(ctx)
	for _, want := range []string{"cancelled", "set aside as " + r.Result.SetAside, "settings and packs are the archive's", "same command again"} {
		if !errors.Is(err, ErrUnfinished) || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}
