package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/persist"
	"driftlands/internal/persist/history"
)

// CopyTo puts the world in another data folder, whole or not at all. It needs no
// lock: the save and the access list are only ever replaced atomically, and the
// list is read second, so it knows every player in the save.
func (w *Workshop) CopyTo(ctx context.Context, target DataDir) (Entry, error) {
	loaded, err := w.Load(true)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{WorldID: string(loaded.Header.WorldID), WorldName: loaded.Header.WorldName}
	entry.Path = filepath.Join(target.worldsDir(), entry.WorldID)
	err = target.locked(func(existing []Entry) error {
		if i := slices.IndexFunc(existing, func(e Entry) bool { return e.WorldID == entry.WorldID || e.Path == entry.Path }); i >= 0 {
			return fmt.Errorf("%s has this world already, and saves are never merged or overwritten; copy to another folder", existing[i].Path)
		}
		return target.build(entry.Path, func(building persist.Folder) error {
			return cmp.Or(building.Overwrite(loaded.Text), w.copyAccess(building), w.copyHistory(ctx, building), ctx.Err())
		})
	})
	return entry, disk.Explain(err)
}

func (w *Workshop) copyAccess(to persist.Folder) error {
	list, err := w.Folder.FS.ReadFile(w.Folder.Path(access.FileName), persist.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := w.CheckAccess(); err != nil {
		w.Warn(err)
	}
	return disk.Replace(to.FS, to.Path(access.FileName), list, 0o600)
}

func (w *Workshop) copyHistory(ctx context.Context, to persist.Folder) error {
	h, err := w.History(ctx, history.Reader)
	switch {
	case errors.Is(err, history.ErrNone):
		return nil
	case errors.Is(err, history.ErrUnusable): // which must not stand in the way of a backup
		w.Warn(fmt.Errorf("the copy has no history: %w", err))
		return nil
	case err != nil:
		return err
	}
	return h.CopyTo(ctx, to.Path(history.FileName))
}
