package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"driftlands/internal/base/disk"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/store/history"
)

// A RestorePlan is a restore that has been tried in memory, and has changed nothing yet.
type RestorePlan struct {
	Snapshot history.Snapshot `json:"restored" show:"cohost"`
	// Changes is what it would do, in players' terms.
	Changes []string `json:"changes" show:"cohost"`
	// Undo is the world as it was before. It is nil if no save was valid.
	Undo *history.Snapshot `json:"undo,omitzero" show:"cohost"`

	save      *persist.Document
	candidate *Loaded
	current   *Loaded
	damaged   []persist.Damage
}

// worldID returns the id in the save. If no save is valid it returns the id in the history, unless
// what is left of a save, or the folder's name, shows that the history is another world's.
func (m *Maintenance) worldID(ctx context.Context, current *Loaded) (string, error) {
	if current != nil {
		return string(current.Header.WorldID), nil
	}
	all, err := m.history.List(ctx)
	savedID, _ := m.Store.Identify()
	candidateIDs := []string{savedID, filepath.Base(m.Store.String())}
	candidateIDs = slices.DeleteFunc(candidateIDs, func(id string) bool { return persist.WorldID(id).Check() != nil })
	for _, s := range all {
		if len(candidateIDs) == 0 || slices.Contains(candidateIDs, s.WorldID) {
			return s.WorldID, nil
		}
	}
	return cmp.Or(candidateIDs...), err
}

// loadCurrent loads the world that a restore would replace. If every save is damaged, it returns nil and no error.
// For a save of another version, it returns only the Document and the world's id, which is enough to pin it.
func (m *Maintenance) loadCurrent() (current *Loaded, damaged []persist.Damage, err error) {
	loader := m.Loader
	loader.Migrate = true
	attempts, err := loader.Attempts(m.Store)
	if err != nil {
		return nil, nil, err
	}
	for a := range attempts {
		switch {
		case a.Problem == nil:
			return a.Loaded, damaged, nil
		case errors.Is(a.Problem, persist.ErrVersion):
			id, _ := m.Store.Identify()
			return &Loaded{Document: a.Document, Header: persist.Header{WorldID: persist.WorldID(id)}}, damaged, nil
		case a.Document == nil && !a.Missing && !errors.Is(a.Problem, disk.ErrTooLarge):
			return nil, nil, a.Problem
		}
		damaged = append(damaged, a.Damage)
	}
	return nil, damaged, nil
}

// PlanRestore loads the snapshot that choose picks, and compares it with the current world.
// With migrate, the snapshot may be of an older config version.
func (m *Maintenance) PlanRestore(
	ctx context.Context, choose func(worldID string) (history.Snapshot, error), migrate bool,
) (*RestorePlan, error) {
	if _, err := m.History(ctx, history.Reader); err != nil {
		return nil, err
	}
	m.Progress("loading the world")
	current, damaged, err := m.loadCurrent()
	if err != nil {
		return nil, err
	}
	id, err := m.worldID(ctx, current)
	if err != nil {
		return nil, err
	}
	s, err := choose(id)
	if err != nil {
		return nil, err
	}
	candidate, err := m.LoadSnapshot(ctx, s, migrate)
	if errors.Is(err, persist.ErrVersion) && s.ConfigVersion < m.Loader.ConfigVersion {
		return nil, fmt.Errorf("%w: snapshot %d has configVersion %d and this server has %d; "+
			"add --migrate to restore it and bring it up to date", persist.ErrVersion, s.ID, s.ConfigVersion, m.Loader.ConfigVersion)
	} else if err != nil {
		return nil, err
	}
	if string(candidate.Header.WorldID) != id {
		return nil, fmt.Errorf("snapshot %d is of the world %s, and this is %q; export it to a folder of its own instead",
			s.ID, candidate.Header.WorldID, id)
	}

	r := newRestorePlan(current, damaged, candidate)
	r.Snapshot = s
	r.keepName(candidate)
	if s.ConfigVersion != m.Loader.ConfigVersion {
		r.save = encode(candidate)
	}
	// Whatever destroyed every save may have taken the access list too, and the world would still not start.
	if list := m.Store.Access(); current == nil && access.IsUnrecoverable(list) {
		r.Changes = append(r.Changes, "a new access list, as that is damaged too: "+
			"everyone in the world can join, and the bans and invites are gone")
		r.damaged = append(r.damaged, persist.Damage{Path: list.String()})
	}
	return r, nil
}

func newRestorePlan(current *Loaded, damaged []persist.Damage, candidate *Loaded) *RestorePlan {
	r := &RestorePlan{save: candidate.Document, candidate: candidate, damaged: damaged}
	r.compareWith(current)
	return r
}

func (r *RestorePlan) compareWith(current *Loaded) {
	r.current = current
	if current != nil && current.World != nil {
		r.Changes = game.Diff(current.World, r.candidate.World)
	} else {
		r.Changes = []string{"the whole world, as the present save cannot be loaded"}
	}
}

// World returns the world that would be restored.
func (r *RestorePlan) World() *game.Game { return r.candidate.World }

// PinFinal is Pin for a served world, whose run has ended with the save final. It returns the save to go on with.
func (m *Maintenance) PinFinal(ctx context.Context, r *RestorePlan, final *persist.Document) (*persist.Document, error) {
	current, err := m.Loader.Decode(final)
	if err != nil {
		return nil, err
	}
	r.compareWith(current)
	return persist.Parse(final.Path, r.save.Text()), m.Pin(ctx, r)
}

// keepName is needed because a restore takes back play, and not `world rename`.
func (r *RestorePlan) keepName(candidate *Loaded) {
	if r.current != nil && r.current.Document.WorldName != candidate.Header.WorldName {
		candidate.Encoder.Rename(r.current.Document.WorldName)
		r.save = encode(candidate)
	}
}

// Restore pins the current world and then replaces it, atomically.
func (m *Maintenance) Restore(ctx context.Context, r *RestorePlan) error {
	if err := m.Pin(ctx, r); err != nil {
		return fmt.Errorf("nothing was restored, because %w", err)
	}
	return m.ReplaceSave(ctx, r)
}

// Pin is the first half of Restore. It does nothing if no save is valid.
func (m *Maintenance) Pin(ctx context.Context, r *RestorePlan) error {
	if r.current == nil {
		return nil
	}
	undo, err := m.Snapshot(ctx, r.current, history.BeforeRestore, "", true)
	if err != nil {
		return fmt.Errorf("the present world could not be pinned: %w", err)
	}
	r.Undo = &undo
	return nil
}

// ReplaceSave is the second half of Restore.
func (m *Maintenance) ReplaceSave(ctx context.Context, r *RestorePlan) error {
	return m.replace(ctx, r.save, r.damaged)
}

// NewestValidSnapshot returns the newest snapshot that a world without a valid save could be restored from.
func (m *Maintenance) NewestValidSnapshot(ctx context.Context) (history.Snapshot, error) {
	h, err := m.History(ctx, history.Reader)
	if err != nil {
		return history.Snapshot{}, err
	}
	all, err := h.List(ctx)
	id, _ := m.worldID(ctx, nil)
	for _, s := range all {
		if _, err := m.LoadSnapshot(ctx, s, true); err == nil && s.WorldID == id {
			return s, nil
		}
	}
	return history.Snapshot{}, cmp.Or(err, errors.New("none of its snapshots is a valid save of this world"))
}
