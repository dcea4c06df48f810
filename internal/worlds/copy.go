package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"driftlands/internal/disk"
	"driftlands/internal/persist/history"
	"driftlands/internal/store"
)

// A Copy is where a world was copied to.
type Copy struct {
	store.Entry
	HasHistory bool `json:"hasHistory"`
}

// CopyTo puts the world in another site, whole or not at all. It needs no
// lock: the save and the access list are only ever replaced atomically, and the
// list is read second, so it knows every player in the save.
// A database lists it under name, if that is not "".
func (w *Workshop) CopyTo(ctx context.Context, target store.Site, name string) (Copy, error) {
	loaded, err := w.Load(true)
	if err != nil {
		return Copy{}, err
	}
	n := &store.Newcomer{WorldID: string(loaded.Header.WorldID), WorldName: cmp.Or(name, loaded.Header.WorldName), Save: loaded.Text}
	if n.Access, err = w.Store.Access().Read(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Copy{}, disk.Explain(err)
	}
	if err := w.CheckAccess(); err != nil {
		w.Warn(err)
	}
	if n.History, err = w.History(ctx, history.Reader); errors.Is(err, history.ErrUnusable) { // which must not stand in the way of a backup
		w.Warn(fmt.Errorf("the copy has no history: %w", err))
	} else if err != nil && !errors.Is(err, history.ErrNone) {
		return Copy{}, err
	}
	entry, err := target.Add(ctx, func(existing []store.Entry) (*store.Newcomer, error) {
		for _, e := range existing {
			if e.WorldID == n.WorldID || filepath.Base(e.Path) == n.WorldID {
				return nil, fmt.Errorf("%s has this world already, and saves are never merged or overwritten; copy it somewhere else", e.Path)
			}
		}
		return n, nil
	})
	return Copy{entry, n.History != nil}, err
}
