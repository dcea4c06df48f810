package main

import (
	"errors"
	"fmt"
	"strings"

	"driftlands/internal/base/display"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

// Helpers for the commands that use snapshots.

// findSnapshot opens the history for reading and finds a snapshot by its id or name.
func (j job) findSnapshot(idOrName string) (*history.History, history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNoHistory) {
		err = usageErrorf("%w", err)
	}
	if err != nil {
		return nil, history.Snapshot{}, err
	}
	s, err := h.Find(j.ctx, idOrName)
	return h, s, err
}

// snapshotToChange is like findSnapshot, but returns the history open for writing.
func (j job) snapshotToChange(idOrName string) (*history.History, history.Snapshot, error) {
	_, s, err := j.findSnapshot(idOrName)
	if err != nil {
		return nil, s, err
	}
	h, err := j.History(j.ctx, history.Writer)
	return h, s, err
}

// loadSnapshotOrCurrent loads a snapshot for reading. If idOrName is empty, it loads the current world.
func (j job) loadSnapshotOrCurrent(idOrName string) (*worlds.Loaded, error) {
	if idOrName == "" {
		return j.loadCurrent(true)
	}
	_, s, err := j.findSnapshot(idOrName)
	if err != nil {
		return nil, err
	}
	return j.LoadSnapshot(j.ctx, s, true)
}

func playTime(secs int64) string { return fmt.Sprintf("%d:%02d h", secs/3600, secs/60%60) }

func describeSnapshot(s history.Snapshot) string {
	text := fmt.Sprintf("snapshot %d (%s, %s)", s.ID, display.Text(string(s.Kind)), display.Time(s.CreatedT))
	if s.Name != "" {
		text += fmt.Sprintf(" %q", s.Name)
	}
	return text
}

func changeList(changes []string) string {
	if len(changes) == 0 {
		return "  no structure, item, player or discovery differs\n"
	}
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&text, "  %s\n", display.Text(change))
	}
	return text.String()
}

// listSnapshots returns the history and its snapshots. If the world has no history, all three results are nil.
func (j job) listSnapshots() (*history.History, []history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNoHistory) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	all, err := h.List(j.ctx)
	return h, all, err
}
