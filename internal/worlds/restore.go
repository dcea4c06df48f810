package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/game"
	"driftlands/internal/history"
	"driftlands/internal/jsonfile"
	"driftlands/internal/persist"
)

// A RestorePlan is one that has been tried in memory, and has changed nothing yet.
type RestorePlan struct {
	Snapshot history.Snapshot `json:"restored"`
	// Changes is what it would do, in players' terms.
	Changes []string `json:"changes"`
	// Undo is the world as it was before. There is none if no save was whole.
	Undo *history.Snapshot `json:"undo,omitzero"`

	text    []byte
	current *Loaded
	damaged []persist.Damage
}

// worldID is the save's. If no save is whole it is the history's, unless the
// remains of a save or the folder's name say that this is another world.
func (w *Maintenance) worldID(ctx context.Context, current *Loaded) (string, error) {
	if current != nil {
		return string(current.Header.WorldID), nil
	}
	all, err := w.history.List(ctx)
	remains, _ := w.Store.Identify()
	clues := slices.DeleteFunc([]string{remains, filepath.Base(w.Store.String())}, func(id string) bool { return persist.WorldID(id).Check() != nil })
	for _, s := range all {
		if len(clues) == 0 || slices.Contains(clues, s.WorldID) {
			return s.WorldID, nil
		}
	}
	return cmp.Or(clues...), err
}

// survey loads the current world, whatever its version. It finds none, and no
// error, if every file is damaged.
func (w *Maintenance) survey() (current *Loaded, damaged []persist.Damage, err error) {
	paths, err := w.Store.Candidates()
	loader := w.Loader
	loader.Migrate = true
	for _, path := range paths {
		raw, err := w.Store.Read(path)
		if errors.Is(err, disk.ErrTooLarge) {
			damaged = append(damaged, persist.Damage{Path: path, Problem: err})
			continue
		} else if err != nil {
			return nil, nil, err
		}
		loaded, err := loader.Decode(path, raw)
		if errors.Is(err, persist.ErrVersion) { // it cannot be loaded here, but it can be pinned
			file, _ := jsonfile.New(path, raw)
			id, _ := w.Store.Identify()
			loaded, err = &Loaded{Text: file.Text, Header: persist.Header{WorldID: persist.WorldID(id)}}, nil
		}
		if err == nil {
			return loaded, damaged, nil
		}
		damaged = append(damaged, persist.Damage{Path: path, Problem: err})
	}
	return nil, damaged, err
}

// PlanRestore takes the snapshot that choose picks through a whole load. With
// migrate, it may be of an older config version, and is raised.
func (w *Maintenance) PlanRestore(ctx context.Context, choose func(worldID string) (history.Snapshot, error), migrate bool) (*RestorePlan, error) {
	if _, err := w.History(ctx, history.Reader); err != nil {
		return nil, err
	}
	w.Progress("loading the world")
	current, damaged, err := w.survey()
	if err != nil {
		return nil, err
	}
	id, err := w.worldID(ctx, current)
	if err != nil {
		return nil, err
	}
	s, err := choose(id)
	if err != nil {
		return nil, err
	}
	candidate, err := w.LoadSnapshot(ctx, s, migrate)
	if errors.Is(err, persist.ErrVersion) && s.ConfigVersion < w.Loader.ConfigVersion {
		return nil, fmt.Errorf("%w: snapshot %d has configVersion %d and this server has %d; add --migrate to restore it and bring it up to date",
			persist.ErrVersion, s.ID, s.ConfigVersion, w.Loader.ConfigVersion)
	} else if err != nil {
		return nil, err
	}
	if string(candidate.Header.WorldID) != id {
		return nil, fmt.Errorf("snapshot %d is of the world %s, and this is %q; export it to a folder of its own instead", s.ID, candidate.Header.WorldID, id)
	}

	r := &RestorePlan{Snapshot: s, text: candidate.Text, current: current, damaged: damaged}
	if s.ConfigVersion != w.Loader.ConfigVersion {
		r.text = encode(candidate)
	}
	if current != nil && current.World != nil {
		r.Changes = game.Diff(current.World, candidate.World)
	} else {
		r.Changes = []string{"the whole world, as the present save cannot be loaded"}
	}
	// Whatever destroyed every save may have taken the access list too, and the world would still not start.
	if list := w.Store.Access(); current == nil && access.IsBlank(list) {
		r.Changes = append(r.Changes, "a new access list, as that is damaged too: everyone in the world can join, and the bans and invites are gone")
		r.damaged = append(r.damaged, persist.Damage{Path: list.String()})
	}
	return r, nil
}

// Restore pins the current world and then replaces it, atomically.
func (w *Maintenance) Restore(ctx context.Context, r *RestorePlan) error {
	if r.current != nil {
		undo, err := w.Snapshot(ctx, r.current, history.BeforeRestore, "", true)
		if err != nil {
			return fmt.Errorf("nothing was restored, because the present world could not be pinned: %w", err)
		}
		r.Undo = &undo
	}
	return w.replace(ctx, r.text, r.damaged)
}

// NewestValidSnapshot returns the newest snapshot that a world without a whole save could be restored from.
func (w *Maintenance) NewestValidSnapshot(ctx context.Context) (history.Snapshot, error) {
	h, err := w.History(ctx, history.Reader)
	if err != nil {
		return history.Snapshot{}, err
	}
	all, err := h.List(ctx)
	id, _ := w.worldID(ctx, nil)
	for _, s := range all {
		if _, err := w.LoadSnapshot(ctx, s, true); err == nil && s.WorldID == id {
			return s, nil
		}
	}
	return history.Snapshot{}, cmp.Or(err, errors.New("none of its snapshots is a whole one of this world"))
}
