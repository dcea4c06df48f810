package setup

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/config"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

// CheckBackupPlace refuses a folder whose archives would break a start. The folder need not exist.
func (s Setup) CheckBackupPlace(place config.BackupPlace) error {
	if place.Folder() == "" {
		return nil
	}
	return s.CheckOutputPath(place.Folder())
}

// UploaderOptions says how to back up a loaded world. The caller adds a Tracker and a Log.
func (s Setup) UploaderOptions(world store.Store, loaded *worlds.Loaded, version string) backup.Options {
	return backup.Options{
		Place:          backup.Open(s.Host.BackupTo),
		Store:          world,
		Encoder:        loaded.Encoder.Fork(),
		Loaded:         loaded.Document,
		IsPreviousSave: len(loaded.Skipped) > 0,
		Settings:       s.World(),
		Omitted:        s.OmittedKeys(),
		Interval:       s.Host.BackupInterval.Value(),
		Retention:      s.Retention(),
		Version:        version,
	}
}

// BackUpStopped sends a world that no server has to the backups, if it has any. It needs LoadContent and the world's lock.
func (s Setup) BackUpStopped(ctx context.Context, m *worlds.Maintenance) error {
	if s.Host.BackupTo == "" {
		state, err := backup.ReadSummary(m.Store.BackupState())
		if err == nil && len(state.SettingsHashes) > 0 {
			err = errors.New("the server has made backups, and this command does not see its backupTo setting. " +
				"To send the change now, run `driftlandsd backup create --to PLACE`")
		}
		return err
	}
	m.Progress("backing up")
	stored, loaded, err := m.ReadWhole(ctx)
	if err != nil {
		return err
	}
	options := s.UploaderOptions(m.Store, loaded, m.Version)
	options.Tracker = backup.NewTracker(m.Store.BackupState())
	options.Log = zerolog.Nop()
	return backup.SendOnce(ctx, options, backup.World{View: loaded.World.Tables().Peek(), Access: stored.Access})
}
