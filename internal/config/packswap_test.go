package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"driftlands/internal/base/disk"
)

const oldManifest, newManifest = `{"prefix": "a", "version": "1"}`, `{"prefix": "a", "version": "2"}`

var errBroken = errors.New("the disk is broken")

// A failingDisk fails the write with the number failAt. If isKilled, no later write happens either.
type failingDisk struct {
	disk.OS
	failAt, writes int
	isKilled       bool
}

func (d *failingDisk) try(write func() error) error {
	d.writes++
	if d.writes == d.failAt || d.isKilled && d.writes > d.failAt {
		return errBroken
	}
	return write()
}

func (d *failingDisk) Rename(from, to string) error {
	return d.try(func() error { return d.OS.Rename(from, to) })
}

func (d *failingDisk) Remove(path string) error {
	return d.try(func() error { return d.OS.Remove(path) })
}

func (d *failingDisk) SyncDir(dir string) error {
	if filepath.Base(dir) != packsFolder {
		return nil
	}
	return d.try(func() error { return nil })
}

// packFiles returns every file in the packs folder but the lock.
func packFiles(t *testing.T, dataDir string) files {
	found := files{}
	folder := os.DirFS(filepath.Join(dataDir, packsFolder))
	check(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != swapLockName {
			var data []byte
			data, err = fs.ReadFile(folder, name)
			found[name] = string(data)
		}
		return err
	}))
	return found
}

// manifestInUse returns "" if there is no pack.
func manifestInUse(t *testing.T, dataDir string) (manifests string) {
	for _, p := range loadFrom(t, dataDir).Packs {
		manifests += string(p.Contents()["pack.json"])
	}
	return manifests
}

// planSwap installs a pack with this manifest, or for "" removes the pack.
func planSwap(t *testing.T, dataDir, manifest string) *PackSwap {
	s := loadFrom(t, dataDir)
	swap, err := s.NewPackSwap(time.Now())
	check(t, err)
	if manifest == "" {
		swap.Remove(s.Collection, "a")
	} else {
		check(t, swap.Install(s.Collection, fromArchive(t, files{"packs/a/pack.json": manifest}).Packs[0]))
	}
	return swap
}

func succeed() error { return nil }

// eachSwap runs a test for each form of an installed pack, with each change to it.
func eachSwap(t *testing.T, test func(t *testing.T, start files, manifest string)) {
	oldZip := zipOf(t, files{"pack.json": oldManifest, "notes.txt": "mine"})
	for name, start := range map[string]files{
		"nothing":               {"packs/a.zip": "not a pack"},
		"a zip":                 {"packs/a.zip": oldZip},
		"a zip of another name": {"packs/a-1.zip": oldZip},
		"a folder":              {"packs/a/pack.json": oldManifest, "packs/a/notes.txt": "mine"},
		"a folder over a zip":   {"packs/a/pack.json": oldManifest, "packs/a.zip": zipOf(t, files{"pack.json": `{"prefix": "a"}`})},
	} {
		t.Run("add over "+name, func(t *testing.T) { test(t, start, newManifest) })
		t.Run("remove "+name, func(t *testing.T) { test(t, start, "") })
	}
}

func TestASwapDeletesNothing(t *testing.T) {
	eachSwap(t, func(t *testing.T, start files, manifest string) {
		dir := dataDirWith(t, start)
		check(t, planSwap(t, dir, manifest).Run(disk.OS{}, succeed))
		if got := manifestInUse(t, dir); got != manifest {
			t.Errorf("the pack in use is %q", got)
		}
		kept := slices.Collect(maps.Values(packFiles(t, dir)))
		for name, text := range start {
			if !slices.Contains(kept, text) {
				t.Errorf("%s is gone", name)
			}
		}
	})
}

func TestASwapThatFailsLeavesEveryFileAsItWas(t *testing.T) {
	eachSwap(t, func(t *testing.T, start files, manifest string) {
		dir := dataDirWith(t, start)
		before := packFiles(t, dir)
		refused := errors.New("the reload is refused")
		var err error
		for failAt := 1; !errors.Is(err, refused); failAt++ {
			fsys := &failingDisk{failAt: failAt}
			err = planSwap(t, dir, manifest).Run(fsys, func() error {
				fsys.failAt = 0
				return refused
			})
			if after := packFiles(t, dir); err == nil || !maps.Equal(before, after) {
				t.Fatalf("write %d gave %v, and left %q", failAt, err, slices.Sorted(maps.Keys(after)))
			}
		}
	})
}

func TestASwapThatIsKilledLeavesTheOldPackOrTheNewAndCanBeRunAgain(t *testing.T) {
	eachSwap(t, func(t *testing.T, start files, manifest string) {
		// The refusal makes the sweep cover the steps that put the files back.
		for failAt, isKilled := 1, true; isKilled; failAt++ {
			dir := dataDirWith(t, start)
			old := manifestInUse(t, dir)
			fsys := &failingDisk{failAt: failAt, isKilled: true}
			_ = planSwap(t, dir, manifest).Run(fsys, func() error { return errors.New("the reload is refused") })
			isKilled = fsys.writes >= failAt
			if got := manifestInUse(t, dir); got != old && got != manifest {
				t.Fatalf("after a kill at write %d, the pack in use is %q", failAt, got)
			}
			check(t, planSwap(t, dir, manifest).Run(&failingDisk{}, succeed))
			if got := manifestInUse(t, dir); got != manifest {
				t.Fatalf("after a kill at write %d and a second run, the pack in use is %q", failAt, got)
			}
		}
	})
}

func TestASwapRefusesBesideAnotherAndAfterAnother(t *testing.T) {
	dir := dataDirWith(t, files{"packs/a/pack.json": oldManifest})
	second := planSwap(t, dir, "")
	var beside error
	check(t, planSwap(t, dir, newManifest).Run(disk.OS{}, func() error {
		beside = second.Run(disk.OS{}, succeed)
		return nil
	}))
	after := second.Run(disk.OS{}, succeed)
	if !strings.Contains(fmt.Sprint(beside), "another command") || !strings.Contains(fmt.Sprint(after), "have changed since") {
		t.Errorf("got %v, and then %v", beside, after)
	}
}
