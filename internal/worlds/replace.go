package worlds

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/store/access"
	"driftlands/internal/store/history"
)

// The steps with which a restore from a backup replaces a world. Those that write need the lock.

// PlanReplacement compares the current world with a save from elsewhere.
func (m *Maintenance) PlanReplacement(candidate *Loaded) (*RestorePlan, error) {
	current, damaged, err := m.loadCurrent()
	if err != nil {
		return nil, err
	}
	r := newRestorePlan(current, damaged, candidate)
	// Encoding an older save again would migrate it unasked.
	if _, configVersion := candidate.Document.Versions(); configVersion == m.Loader.ConfigVersion {
		r.keepName(candidate)
	}
	return r, nil
}

// IsDone reports whether the live save is the wanted one already.
func (r *RestorePlan) IsDone() bool {
	return r.current != nil && len(r.damaged) == 0 && bytes.Equal(r.current.Document.Text(), r.save.Text())
}

// HasCurrent reports whether the world has a valid save, which Pin can keep.
func (r *RestorePlan) HasCurrent() bool { return r.current != nil }

// WorldName returns the name that the world will have.
func (r *RestorePlan) WorldName() string { return r.save.WorldName }

// IsUnplayed reports whether it is certain that nobody has ever joined the world.
func (m *Maintenance) IsUnplayed(ctx context.Context) bool {
	current, damaged, err := m.loadCurrent()
	if err != nil || len(damaged) > 0 || current.World == nil || current.World.HasPlayers() {
		return false
	}
	list, err := access.Read(m.Store.Access(), zerolog.Nop())
	if err != nil || len(list.Records()) > 0 {
		return false
	}
	h, err := m.History(ctx, history.Reader)
	if err != nil {
		return errors.Is(err, history.ErrNoHistory)
	}
	snapshots, err := h.List(ctx)
	return err == nil && !slices.ContainsFunc(snapshots, func(s history.Snapshot) bool { return s.Players > 0 })
}

// ImportHistoryIfNone fills the world's history from another, unless it has snapshots. Histories are never merged.
func (m *Maintenance) ImportHistoryIfNone(ctx context.Context, other *history.History) error {
	h, err := m.History(ctx, history.Writer)
	if err != nil {
		return err
	}
	if snapshots, err := h.List(ctx); err != nil || len(snapshots) > 0 {
		return err
	}
	return h.Import(ctx, other)
}

// ReplaceAccess sets the present access list aside, if there is one and it differs, and writes another.
func (m *Maintenance) ReplaceAccess(text []byte) error {
	file := m.Store.Access()
	present, err := file.Read()
	switch {
	case err == nil && bytes.Equal(present, text):
		return nil
	case err == nil:
		_, err = m.Store.SetAside(file.String(), time.Unix(m.Loader.Now, 0))
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err == nil {
		err = file.Write(text)
	}
	return disk.Explain(err)
}
