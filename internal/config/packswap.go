package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/pack"
)

const (
	swapLockName   = ".lock"
	swapTempName   = ".new.zip.tmp"
	maxOldZipBytes = 512 << 20
)

// A PackSwap is the steps that add, replace or remove the pack of one prefix in the packs folder.
//
// Each step is atomic, and only one of them changes which pack is in use. So whenever the process is killed, the
// folder has the whole old pack or the whole new one. That is why a new pack is always written as a zip file:
// a zip can take another's place in one rename, and beside a folder of its prefix it is unused until that has gone.
type PackSwap struct {
	// Path is the new pack's zip file, or "" for a removal.
	Path string
	// SetAside has the paths under which the old files are kept.
	SetAside []string

	settings    Settings
	fingerprint string
	now         time.Time
	steps       []swapStep
}

// A swapStep has changed nothing if it fails. No undo needs space on the disk.
type swapStep struct{ do, undo func(disk.FS) error }

// NewPackSwap begins a swap without steps. Call it before ReadPacks, so that Run notices any later change of the files.
func (s Settings) NewPackSwap(now time.Time) (*PackSwap, error) {
	if s.Host.Pack != nil {
		return nil, errors.New("--pack, or the pack setting, names the packs in use, so the packs folder is not read. " +
			"Change that list, or leave it out")
	}
	return &PackSwap{settings: s, fingerprint: s.Fingerprint(), now: now}, nil
}

// Remove adds the steps that set aside the pack with this prefix.
func (w *PackSwap) Remove(installed pack.Collection, prefix string) {
	w.setShadowedAside(installed, prefix)
	if i, found := pack.FindPrefix(installed.Packs, prefix); found {
		w.setAside(installed.Packs[i].Path)
	}
}

// Install adds the steps that put p in the place of any pack with its prefix.
func (w *PackSwap) Install(installed pack.Collection, p pack.Pack) error {
	zip, err := p.Zip(w.now)
	if err != nil {
		return err
	}
	prefix := p.Prefix()
	w.setShadowedAside(installed, prefix)
	i, found := pack.FindPrefix(installed.Packs, prefix)
	if found && pack.IsZip(installed.Packs[i].Path) {
		w.Path = w.placeFor(prefix, installed.Packs[i].Path)
		return w.replaceZip(installed.Packs[i].Path, zip)
	}
	w.Path = w.placeFor(prefix, "")
	w.create(w.Path, zip)
	if found {
		w.setAside(installed.Packs[i].Path)
	}
	return nil
}

// placeFor names the new zip file after the prefix. Of the names that are taken, it may have only that of the old zip.
func (w *PackSwap) placeFor(prefix, oldZip string) string {
	name := pack.FolderNames([]pack.Pack{{Path: prefix}})[0]
	return disk.UnusedName(filepath.Join(w.dir(), name), ".zip", func(path string) bool { return exists(path) && path != oldZip })
}

func (w *PackSwap) dir() string { return w.settings.PackSource().Dir }

// setShadowedAside must come first, or such a zip would come into use when the folder that hides it goes.
func (w *PackSwap) setShadowedAside(installed pack.Collection, prefix string) {
	for _, p := range installed.Shadowed {
		if p.Prefix() == prefix {
			w.setAside(p.Path)
		}
	}
}

func (w *PackSwap) setAside(path string) {
	aside := asidePath(path, w.now)
	w.SetAside = append(w.SetAside, aside)
	w.steps = append(w.steps, swapStep{do: rename(path, aside), undo: rename(aside, path)})
}

func (w *PackSwap) create(path string, data []byte) {
	remove := func(fsys disk.FS) error { return fsys.Remove(path) }
	w.steps = append(w.steps, swapStep{do: w.write(path, data), undo: remove})
}

// replaceZip copies the old zip instead of renaming it, because there must be no moment without the pack.
func (w *PackSwap) replaceZip(oldPath string, zip []byte) error {
	old, err := disk.OS{}.ReadFile(oldPath, maxOldZipBytes)
	if err != nil {
		return err
	}
	aside := asidePath(oldPath, w.now)
	w.SetAside = append(w.SetAside, aside)
	w.create(aside, old)
	w.steps = append(w.steps, swapStep{do: w.write(oldPath, zip), undo: rename(aside, oldPath)})
	if oldPath != w.Path { // the old name may state the old version
		w.steps = append(w.steps, swapStep{do: rename(oldPath, w.Path), undo: rename(w.Path, oldPath)})
	}
	return nil
}

func rename(from, to string) func(disk.FS) error {
	return func(fsys disk.FS) error { return fsys.Rename(from, to) }
}

func (w *PackSwap) write(path string, data []byte) func(disk.FS) error {
	return func(fsys disk.FS) error {
		temp := filepath.Join(w.dir(), swapTempName)
		err := disk.WriteAndSync(fsys, temp, data, 0o644)
		if err == nil {
			err = fsys.Rename(temp, path)
		}
		if err != nil {
			_ = fsys.Remove(temp) // if this fails, the next swap removes the file
		}
		return err
	}
}

// Run carries out the steps, and then calls takeEffect. If either fails, it takes back the steps.
func (w *PackSwap) Run(fsys disk.FS, takeEffect func() error) error {
	lock, err := w.lock(fsys)
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	defer lock.Close()
	done, err := w.doSteps(fsys)
	if err == nil {
		err = takeEffect()
	}
	if err == nil {
		return nil
	}
	if undoErr := w.undoSteps(fsys, done); undoErr != nil {
		return fmt.Errorf("%w\nPutting the files back has failed too: %w\n"+
			"`driftlandsd pack list` shows which packs are in place. What was set aside has a hidden name in %s",
			err, disk.Explain(undoErr), display.Text(w.dir()))
	}
	return fmt.Errorf("%w\nThe packs are as they were", err)
}

// lock keeps out other swaps, and refuses if the files are no longer those that were checked.
func (w *PackSwap) lock(fsys disk.FS) (disk.Lock, error) {
	if err := disk.MkdirAll(fsys, w.dir()); err != nil {
		return nil, disk.Explain(err)
	}
	lock, err := fsys.Lock(filepath.Join(w.dir(), swapLockName))
	if errors.Is(err, disk.ErrLocked) {
		return nil, errors.New("another command is adding or removing a pack; try again when it has ended")
	} else if err != nil {
		return nil, disk.Explain(err)
	}
	if w.settings.Fingerprint() != w.fingerprint {
		_ = lock.Close()
		return nil, errors.New("the packs or the settings have changed since they were checked; try again")
	}
	return lock, nil
}

// doSteps syncs after each step, so that a power cut cannot keep a later step without an earlier one.
func (w *PackSwap) doSteps(fsys disk.FS) (done []swapStep, err error) {
	for _, step := range w.steps {
		if err := step.do(fsys); err != nil {
			return done, disk.Explain(err)
		}
		done = append(done, step)
		if err := fsys.SyncDir(w.dir()); err != nil {
			return done, disk.Explain(err)
		}
	}
	return done, nil
}

func (w *PackSwap) undoSteps(fsys disk.FS, done []swapStep) error {
	for _, step := range slices.Backward(done) {
		if err := step.undo(fsys); err != nil {
			return err
		}
		if err := fsys.SyncDir(w.dir()); err != nil {
			return err
		}
	}
	return nil
}
