package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/store"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

// A CopyResult is where a world was copied to.
type CopyResult struct {
	store.Entry
	HasHistory  bool `json:"hasHistory"`
	HasSettings bool `json:"hasSettings"` // the target has the world's settings and packs
	// UnsavedMs is how much play the copy lacks, because the server had not been able to save it.
	UnsavedMs int64 `json:"unsavedMs"`
}

// ReadWhole reads the save and the access list, and opens the history if it can.
//
// It needs no lock. The save and the access list are only ever replaced atomically, and
// the list is read second, so it knows every player in the save.
func (m *Maintenance) ReadWhole(ctx context.Context) (*store.NewWorld, *Loaded, error) {
	loaded, err := m.Load(true)
	if err != nil {
		return nil, nil, err
	}
	n := &store.NewWorld{WorldID: string(loaded.Header.WorldID), WorldName: loaded.Header.WorldName, Save: loaded.Document}
	if n.Access, err = m.Store.Access().Read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, disk.Explain(err)
	}
	if err := m.checkAccess(); err != nil {
		m.Warn(err)
	}
	n.Activity = &activity.Source{Log: m.Store.Activity(), Warn: m.Warn}
	// No trouble with the history may stand in the way of copying the world.
	if n.History, err = m.History(ctx, history.Reader); err != nil && !errors.Is(err, history.ErrNoHistory) {
		m.Warn(fmt.Errorf("the copy has no history: %w", err))
	}
	return n, loaded, nil
}

// CopyTo adds the world to another catalog, completely or not at all. A database lists it under name, unless that is "".
// prepare, unless it is nil, is called just before the world is added, with the number of worlds in the target.
func (m *Maintenance) CopyTo(
	ctx context.Context, target store.Catalog, name string, prepare func(otherWorlds int) error,
) (CopyResult, error) {
	// This is read first, so that the copy claims no archive that is newer than its save.
	backupState, err := backup.StateOfCopy(m.Store.BackupState())
	if err != nil {
		m.Warn(fmt.Errorf("the copy will not know this world's backups as its own: %w", err))
	}
	n, _, err := m.ReadWhole(ctx)
	if err != nil {
		return CopyResult{}, err
	}
	n.WorldName = cmp.Or(name, n.WorldName)
	n.BackupState = backupState

	others, err := target.List()
	if err == nil {
		err = checkAbsent(others, n.WorldID)
	}
	if err == nil && prepare != nil {
		err = prepare(len(others))
	}
	if err != nil {
		return CopyResult{}, err
	}
	entry, err := Add(ctx, target, n)
	if errors.Is(err, history.ErrUnreadable) {
		m.Warn(fmt.Errorf("the copy has no history: %w", err))
		n.History = nil
		entry, err = Add(ctx, target, n)
	}
	if err == nil && len(others) == 1 {
		m.Warn(fmt.Errorf("%s now holds two worlds, so `serve` needs --world there", target))
	}
	return CopyResult{Entry: entry, HasHistory: n.History != nil}, err
}

// Add stores a world in a catalog that does not have it yet.
func Add(ctx context.Context, target store.Catalog, n *store.NewWorld) (store.Entry, error) {
	return target.Add(ctx, func(existing []store.Entry) (*store.NewWorld, error) {
		return n, checkAbsent(existing, n.WorldID)
	})
}

func checkAbsent(existing []store.Entry, worldID string) error {
	for _, e := range existing {
		if e.WorldID == worldID || filepath.Base(e.Path) == worldID {
			return fmt.Errorf("%s has this world already, and saves are never merged or overwritten; copy it somewhere else", e.Path)
		}
	}
	return nil
}
