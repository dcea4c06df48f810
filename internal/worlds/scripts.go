package worlds

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"driftlands/internal/store/history"
)

// A MigrationError is the failure of a pack's migration, which only another pack can fix.
type MigrationError struct{ error }

// StartScripts readies the scripts of a world that is about to be served. They migrate their state in memory, and
// the save that the world came from is then pinned. After an error the world must not be served, and the save is as it was.
func (w *World) StartScripts(ctx context.Context, m *Maintenance, log zerolog.Logger) error {
	defer m.Close()
	migrated, err := w.World.StartScripts()
	if err != nil {
		return MigrationError{err}
	}
	if migrated == nil {
		return nil
	}
	pinned, err := m.Snapshot(ctx, w.Loaded, history.BeforeMigrate, "", true)
	if err != nil {
		return fmt.Errorf("the world could not be pinned before a pack's migration: %w", err)
	}
	log.Info().Strs("packs", migrated).Int64("snapshotId", pinned.ID).Msg("packs migrated their saved state")
	return nil
}
