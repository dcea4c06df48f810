package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"driftlands/internal/disk"
	"driftlands/internal/history"
)

const (
	// buildingName is the folder of a new world until all its files are written.
	buildingName   = "new.tmp"
	createLockName = "create.lock"
)

// A DataDir is a data folder.
type DataDir struct {
	FS   disk.FS
	Path string
}

// String returns the folder that holds the worlds' own.
func (d DataDir) String() string { return filepath.Join(d.Path, "worlds") }

// Open implements Site.
func (d DataDir) Open(e Entry) Store { return NewFolder(d.FS, e.Path) }

// List implements Site. Even an empty folder counts: it may be all that is left
// of a world, and no new one is ever made in its place unasked.
func (d DataDir) List() ([]Entry, error) {
	found, err := d.FS.List(d.String())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("listing the worlds: %w", disk.Explain(err))
	}
	var entries []Entry
	for _, f := range found {
		if !f.IsDir || strings.HasSuffix(f.Name, ".tmp") {
			continue
		}
		path := filepath.Join(d.String(), f.Name)
		id, name := NewFolder(d.FS, path).Identify()
		// File systems, sync tools and NAS boxes leave folders of their own.
		if foreign := f.Name == "lost+found" || strings.ContainsAny(f.Name[:1], ".@"); id != "" || !foreign {
			entries = append(entries, Entry{id, name, path})
		}
	}
	return entries, nil
}

// Add implements Site. It builds the world under a temporary name, and renames it into place.
func (d DataDir) Add(ctx context.Context, choose func([]Entry) (*NewWorld, error)) (_ Entry, err error) {
	defer func() { err = disk.Explain(err) }()
	if err := disk.MkdirAll(d.FS, d.String()); err != nil {
		return Entry{}, err
	}
	lock, err := takeLock(d.FS, filepath.Join(d.Path, createLockName))
	if err != nil {
		return Entry{}, err
	}
	defer lock.Close()
	existing, err := d.List()
	if err != nil {
		return Entry{}, err
	}
	n, err := choose(existing)
	if n == nil || err != nil {
		return Entry{}, err
	}
	building := NewFolder(d.FS, filepath.Join(d.String(), buildingName))
	if err := d.FS.Remove(building.Dir); err != nil {
		return Entry{}, err
	}
	if err := d.FS.Mkdir(building.Dir); err != nil {
		return Entry{}, err
	}
	if err := cmp.Or(building.fill(ctx, n), ctx.Err()); err != nil {
		return Entry{}, errors.Join(err, d.FS.Remove(building.Dir))
	}
	entry := Entry{n.WorldID, n.WorldName, filepath.Join(d.String(), n.WorldID)}
	return entry, disk.Publish(d.FS, building.Dir, entry.Path)
}

// fill writes the save last, which syncs the folder for all.
func (f *Folder) fill(ctx context.Context, n *NewWorld) error {
	if n.History != nil {
		h, err := f.History(ctx, history.Writer)
		if err != nil {
			return err
		}
		if err := errors.Join(h.Import(ctx, n.History), h.Close()); err != nil {
			return err
		}
	}
	if n.Access != nil {
		if err := f.Access().Write(n.Access); err != nil {
			return err
		}
	}
	return f.Overwrite(n.Save)
}
