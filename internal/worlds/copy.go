package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"driftlands/internal/disk"
	"driftlands/internal/history"
	"driftlands/internal/store"
)

// A CopyResult is where a world was copied to.
type CopyResult struct {
	store.Entry
	HasHistory bool `json:"hasHistory"`
	// UnsavedMs is how much play the copy lacks, because the server had not been able to save it.
	UnsavedMs int64 `json:"unsavedMs"`
}

// CopyTo adds the world to another catalog, completely or not at all. A database lists it under name, unless that is "".
//
// It needs no lock. The save and the access list are only ever replaced atomically, and
// the list is read second, so it knows every player in the save.
func (m *Maintenance) CopyTo(ctx context.Context, target store.Catalog, name string) (CopyResult, error) {
	loaded, err := m.Load(true)
	if err != nil {
		return CopyResult{}, err
	}
	n := &store.NewWorld{
		WorldID:   string(loaded.Header.WorldID),
		WorldName: cmp.Or(name, loaded.Header.WorldName),
		Save:      loaded.Document,
	}
	if n.Access, err = m.Store.Access().Read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return CopyResult{}, disk.Explain(err)
	}
	if err := m.checkAccess(); err != nil {
		m.Warn(err)
	}
	// No trouble with the history may stand in the way of copying the world.
	if n.History, err = m.History(ctx, history.Reader); err != nil && !errors.Is(err, history.ErrNoHistory) {
		m.Warn(fmt.Errorf("the copy has no history: %w", err))
	}
	entry, err := m.add(ctx, target, n)
	if errors.Is(err, history.ErrUnreadable) {
		m.Warn(fmt.Errorf("the copy has no history: %w", err))
		n.History = nil
		entry, err = m.add(ctx, target, n)
	}
	return CopyResult{Entry: entry, HasHistory: n.History != nil}, err
}

func (m *Maintenance) add(ctx context.Context, target store.Catalog, n *store.NewWorld) (store.Entry, error) {
	var others int
	entry, err := target.Add(ctx, func(existing []store.Entry) (*store.NewWorld, error) {
		for _, e := range existing {
			if e.WorldID == n.WorldID || filepath.Base(e.Path) == n.WorldID {
				return nil, fmt.Errorf(
					"%s has this world already, and saves are never merged or overwritten; copy it somewhere else",
					e.Path)
			}
		}
		others = len(existing)
		return n, nil
	})
	if err == nil && others == 1 {
		m.Warn(fmt.Errorf("%s now holds two worlds, so `serve` needs --world there", target))
	}
	return entry, err
}
