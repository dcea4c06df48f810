package worlds

import (
	"context"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/store/history"
)

// Migrate stores a world that Load has raised to the present config version.
// The old save is pinned, and is also kept as a file that the old server can read.
func (m *Maintenance) Migrate(ctx context.Context, raised *Loaded) (pinned history.Snapshot, oldFile string, err error) {
	if pinned, err = m.Snapshot(ctx, raised, history.BeforeMigrate, "", true); err != nil {
		return pinned, "", err
	}
	if oldFile, err = m.Store.KeepBeforeMigrate(raised.Document, time.Unix(m.Loader.Now, 0)); err != nil {
		return pinned, "", disk.Explain(err)
	}
	return pinned, oldFile, m.replace(ctx, encode(raised), raised.Skipped)
}

// ResetClock pins the current world, and starts a new epoch at the machine's time.
func (m *Maintenance) ResetClock(ctx context.Context, current *Loaded) (history.Snapshot, error) {
	loader := m.Loader
	loader.ResetClock = true
	reset, err := loader.Decode(current.Document)
	if err != nil {
		return history.Snapshot{}, err
	}
	pinned, err := m.Snapshot(ctx, current, history.Manual, "before-reset-clock", true)
	if err != nil {
		return pinned, err
	}
	return pinned, m.replace(ctx, encode(reset), current.Skipped)
}
