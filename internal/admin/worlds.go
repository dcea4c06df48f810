package admin

import (
	"context"

	"driftlands/internal/backup"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
)

func (c *call) renameWorld(ctx context.Context, name string) (store.Entry, error) {
	id, _ := c.stored.Store.Identify()
	loaded, err := c.stored.Load(true)
	if err != nil {
		return store.Entry{}, err
	}
	c.note("worldRenamed", Player{}, "renamed the world to %s", name)
	err = c.stored.Rename(ctx, loaded, name)
	return store.Entry{WorldID: id, WorldName: name, Path: c.stored.Store.String()}, err
}

// An OldWorld says where a migration has kept the world as it was.
type OldWorld struct {
	Snapshot history.Snapshot `json:"snapshot,omitzero"`
	OldFile  string           `json:"oldFile,omitzero"`
}

func (c *call) migrateWorld(ctx context.Context, raised *worlds.Loaded) (OldWorld, error) {
	c.note("migrated", Player{}, "migrated the world to config version %d", raised.Header.ConfigVersion)
	pinned, oldFile, err := c.stored.Migrate(ctx, raised)
	return OldWorld{pinned, oldFile}, err
}

// A ClockReset is the world's new time, and the world as it was.
type ClockReset struct {
	T        int64            `json:"t"`
	Snapshot history.Snapshot `json:"snapshot"`
}

func (c *call) resetClock(ctx context.Context, current *worlds.Loaded) (ClockReset, error) {
	pinned, err := c.stored.ResetClock(ctx, current)
	if err != nil {
		return ClockReset{}, err
	}
	backup.NewTracker(c.stored.Store.BackupState()).NoteRestore(ctx) // the clock has gone back on purpose
	c.note("clockReset", Player{}, "reset the world's clock")
	return ClockReset{c.stored.Loader.Now, pinned}, nil
}
