package daemon

import (
	"context"
	"errors"

	"driftlands/internal/backup"
)

// newUploader returns nil while backups are off. The health of a place lasts for as long as the runs keep to that place.
func (r *run) newUploader() *backup.Uploader {
	if r.Host.BackupTo == "" {
		return nil
	}
	options := r.UploaderOptions(r.world.Store, r.world.Loaded, r.daemon.Version)
	options.Tracker = r.daemon.backups
	if before := r.daemon.current.Load(); before != nil && before.Host.BackupTo == r.Host.BackupTo {
		options.Monitor = before.host.Backups.Monitor
	}
	options.Log = r.daemon.log
	return backup.NewUploader(options)
}

// BeginBackup implements admin.Server.
func (r *run) BeginBackup(ctx context.Context, request backup.Request) (backup.Ticket, error) {
	position, err := r.daemon.backups.Next(ctx, request, r.daemon.players.Names())
	// When the world's own disk fails, the archive matters most. But the choice of `backup keep` must be recorded.
	if errors.Is(err, backup.ErrNotRecorded) && len(request.Reject) == 0 {
		err = nil
	}
	return backup.Ticket{Position: position, Settings: r.World(), Omitted: r.OmittedKeys()}, err
}
