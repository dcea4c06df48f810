package daemon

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
	return s.CheckOutput(place.Folder())
}

func (s Setup) uploaderOptions(world store.Store, loaded *worlds.Loaded, version string) backup.Options {
	return backup.Options{
		Place:          backup.Open(s.Host.BackupTo),
		Store:          world,
		Encoder:        loaded.Encoder.Fork(),
		Loaded:         loaded.Document,
		IsPreviousSave: len(loaded.Skipped) > 0,
		Settings:       s.World(),
		Omitted:        s.OmittedKeys(),
		Interval:       s.Host.BackupInterval.Value(),
		Retention:      s.retention(),
		Version:        version,
	}
}

// newUploader returns nil while backups are off.
func (r *run) newUploader() *backup.Uploader {
	if r.Host.BackupTo == "" {
		return nil
	}
	options := r.uploaderOptions(r.world.Store, r.world.Loaded, r.daemon.Version)
	options.Tracker = r.daemon.backups
	options.Log = r.daemon.log
	return backup.NewUploader(options)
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
	options := s.uploaderOptions(m.Store, loaded, m.Version)
	options.Tracker = backup.NewTracker(m.Store.BackupState())
	options.Log = zerolog.Nop()
	return backup.SendOnce(ctx, options, backup.World{View: loaded.World.Tables().Peek(), Access: stored.Access})
}

// beginBackup answers `backup create`.
func (r *run) beginBackup(ctx context.Context, request backup.Request) (backup.Ticket, error) {
	position, err := r.daemon.backups.Next(ctx, request, r.host.LastPlayers())
	// When the world's own disk fails, the archive matters most. But a choice must last.
	if errors.Is(err, backup.ErrNotRecorded) && len(request.Reject) == 0 {
		err = nil
	}
	return backup.Ticket{Position: position, Settings: r.World(), Omitted: r.OmittedKeys()}, err
}
