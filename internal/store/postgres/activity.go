package postgres

import (
	"context"
	"database/sql"

	"driftlands/internal/store/activity"
)

// Activity implements store.Store.
func (w *World) Activity() activity.Log { return activity.Log{Database: activityTables{w}} }

// activityTables is an activity.Database. Its writes need no fence, because every run has a branch of its own.
type activityTables struct{ *World }

func (a activityTables) Read(ctx context.Context, work func(*sql.Tx) error) error {
	if a.db.lacksActivity.Load() {
		return activity.ErrNoLog
	}
	return a.db.transact(ctx, a.entry.WorldID, a.readMode(), work)
}

// Write locks the world's row against deletion until it commits, so a frozen process must not stay in it for long.
func (a activityTables) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if err := a.db.checkActivityTables(); err != nil {
		return err
	}
	return a.db.transact(ctx, a.entry.WorldID, writingLocked, work)
}
