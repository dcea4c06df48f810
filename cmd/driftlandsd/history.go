package main

import (
	"errors"
	"fmt"
	"strings"

	"driftlands/internal/display"
	"driftlands/internal/history"
	"driftlands/internal/worlds"
)

// Helpers for the commands that use snapshots.

// snapshot finds a snapshot by its id or name.
func (j job) snapshot(choice string) (*history.History, history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNone) {
		err = usageErrorf("%w", err)
	}
	if err != nil {
		return nil, history.Snapshot{}, err
	}
	s, err := h.Find(j.ctx, choice)
	return h, s, err
}

// snapshotToChange is snapshot with the history open for writing.
func (j job) snapshotToChange(choice string) (*history.History, history.Snapshot, error) {
	_, s, err := j.snapshot(choice)
	if err != nil {
		return nil, s, err
	}
	h, err := j.History(j.ctx, history.Writer)
	return h, s, err
}

// loadSnapshotOr loads a snapshot to look at, or for "" the present world.
func (j job) loadSnapshotOr(choice string) (*worlds.Loaded, error) {
	if choice == "" {
		return j.loadPresent(true)
	}
	_, s, err := j.snapshot(choice)
	if err != nil {
		return nil, err
	}
	return j.LoadSnapshot(j.ctx, s, true)
}

func playTime(secs int64) string { return fmt.Sprintf("%d:%02d h", secs/3600, secs/60%60) }

func describe(s history.Snapshot) string {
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

// snapshots returns nothing, and no error, if there is no history.
func (j job) snapshots() (*history.History, []history.Snapshot, error) {
	h, err := j.History(j.ctx, history.Reader)
	if errors.Is(err, history.ErrNone) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	all, err := h.List(j.ctx)
	return h, all, err
}
