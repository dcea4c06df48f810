package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

const (
	// buildingName is the folder of a new world until all its files are written.
	buildingName = "new.tmp"
	// deletingName is the folder of a world that is being deleted.
	deletingName   = "deleted.tmp"
	createLockName = "create.lock"
	// defaultWorldName is the file that names the folder of the world that is meant when none is chosen.
	defaultWorldName     = "default-world"
	maxDefaultWorldBytes = 1 << 10
)

// A DataDir is a data folder. It implements store.Catalog.
type DataDir struct {
	FS   disk.FS
	Path string
}

// String returns the folder that has a folder for each world.
func (d DataDir) String() string { return filepath.Join(d.Path, "worlds") }

// Open implements store.Catalog.
func (d DataDir) Open(e store.Entry) store.Store { return New(d.FS, e.Path) }

// List implements store.Catalog. A world is a folder that has a world's files or id, or is the default world's.
// If there is none, even an empty folder counts: it may be all that is left of a world, and no new one is
// ever made in its place unasked.
func (d DataDir) List() ([]store.Entry, error) {
	found, err := d.FS.List(d.String())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("listing the worlds: %w", disk.Explain(err))
	}
	var worlds, others []store.Entry
	for _, f := range found {
		if !f.IsDir || strings.HasSuffix(f.Name, ".tmp") {
			continue
		}
		entry := store.Entry{Path: filepath.Join(d.String(), f.Name)}
		entry.WorldID, entry.WorldName = New(d.FS, entry.Path).Identify()
		switch {
		case entry.WorldID == "" && disk.IsHidden(f.Name):
		case entry.WorldID != "", persist.WorldID(f.Name).Check() == nil, d.mayHaveWorldFiles(entry.Path), d.IsDefault(entry):
			worlds = append(worlds, entry)
		default:
			others = append(others, entry)
		}
	}
	if worlds == nil {
		return others, nil
	}
	return worlds, nil
}

// mayHaveWorldFiles goes by names, so that a world whose files are all damaged is still found.
func (d DataDir) mayHaveWorldFiles(dir string) bool {
	saves, err := New(d.FS, dir).Candidates()
	return err != nil || len(saves) > 0 ||
		d.exists(filepath.Join(dir, history.FileName)) || d.exists(filepath.Join(dir, access.FileName))
}

func (d DataDir) exists(path string) bool {
	_, err := d.FS.Stat(path)
	return err == nil
}

// IsDefault implements store.Catalog.
func (d DataDir) IsDefault(e store.Entry) bool {
	name, _ := d.FS.ReadFile(filepath.Join(d.Path, defaultWorldName), maxDefaultWorldBytes)
	return strings.TrimSpace(string(name)) == filepath.Base(e.Path)
}

// keepDefault is called before a world is added. While there is one world, commands and starts need no --world.
// If that world has been in use, they go on meaning it.
func (d DataDir) keepDefault(existing []store.Entry) error {
	path := filepath.Join(d.Path, defaultWorldName)
	switch {
	case len(existing) > 1:
		return nil
	case len(existing) == 1 && d.exists(filepath.Join(existing[0].Path, lockName)):
		return disk.Replace(d.FS, path, []byte(filepath.Base(existing[0].Path)+"\n"), savePerm)
	}
	return d.FS.Remove(path)
}

// removeLeftovers removes the world that a dead process was deleting or building.
// What cannot be removed harms nothing, and the next start tries again.
func removeLeftovers(fsys disk.FS, worldsDir string) {
	entries, _ := fsys.List(worldsDir)
	for _, entry := range entries {
		switch path := filepath.Join(worldsDir, entry.Name); entry.Name {
		case deletingName:
			_ = fsys.Remove(path)
		case buildingName:
			// A process that is still building holds this lock.
			if lock, err := fsys.Lock(filepath.Join(filepath.Dir(worldsDir), createLockName)); err == nil {
				_ = fsys.Remove(path)
				_ = lock.Close()
			}
		}
	}
}

// Add implements store.Catalog. It builds the world under a temporary name, and renames it into place.
func (d DataDir) Add(
	ctx context.Context, choose func([]store.Entry) (*store.NewWorld, error),
) (_ store.Entry, err error) {
	defer func() { err = disk.Explain(err) }()
	if err := disk.MkdirAll(d.FS, d.String()); err != nil {
		return store.Entry{}, err
	}
	lock, err := takeLock(d.FS, filepath.Join(d.Path, createLockName))
	if err != nil {
		return store.Entry{}, err
	}
	defer lock.Close()
	existing, err := d.List()
	if err != nil {
		return store.Entry{}, err
	}
	n, err := choose(existing)
	if n == nil || err != nil {
		return store.Entry{}, err
	}
	if err := d.keepDefault(existing); err != nil {
		return store.Entry{}, err
	}
	building := New(d.FS, filepath.Join(d.String(), buildingName))
	if err := d.FS.Remove(building.dir); err != nil {
		return store.Entry{}, err
	}
	if err := d.FS.Mkdir(building.dir); err != nil {
		return store.Entry{}, err
	}
	if err := cmp.Or(building.fill(ctx, n), ctx.Err()); err != nil {
		return store.Entry{}, errors.Join(err, d.FS.Remove(building.dir))
	}
	entry := store.Entry{WorldID: n.WorldID, WorldName: n.WorldName, Path: filepath.Join(d.String(), n.WorldID)}
	return entry, disk.RenameAndSync(d.FS, building.dir, entry.Path)
}

// fill writes the save last, because that also syncs the folder.
func (w *World) fill(ctx context.Context, n *store.NewWorld) error {
	if n.History != nil {
		if err := n.History.CopyToFolder(ctx, w.dir); err != nil {
			return err
		}
	}
	if n.Activity != nil {
		if err := n.Activity.CopyTo(ctx, activity.Log{Database: activity.File{Dir: w.dir}}); err != nil {
			return err
		}
	}
	if n.Access != nil {
		if err := w.Access().Write(n.Access); err != nil {
			return err
		}
	}
	if n.BackupState != nil {
		if err := w.BackupState().Write(n.BackupState); err != nil {
			return err
		}
	}
	return w.Overwrite(n.Save)
}
