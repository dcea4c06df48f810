package daemon

import (
	"context"
	"errors"

	"driftlands/internal/backup"
)

// newUploader returns nil while backups are off.
func (r *run) newUploader() *backup.Uploader {
	if r.Host.BackupTo == "" {
		return nil
	}
	options := r.UploaderOptions(r.world.Store, r.world.Loaded, r.daemon.Version)
	options.Tracker = r.daemon.backups
	options.Log = r.daemon.log
	return backup.NewUploader(options)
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
