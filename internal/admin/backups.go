package admin

import (
	"context"

	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/worlds/recovery"
)

func (c *call) beginBackup(ctx context.Context, request backup.Request) (backup.Ticket, error) {
	c.isNoted = true // by keepBackups, once the archive is written; any other archive changes nothing
	if len(request.Reject) > 0 {
		c.log().Interface("rejected", request.Reject).Msg("the operator chose this world over other branches of its backups")
	}
	return c.Server.BeginBackup(ctx, request)
}

func (c *call) keepBackups(ctx context.Context, archiver recovery.Archiver) (recovery.Written, error) {
	c.note("backupKept", Player{}, "chose this world over the other branches of its backups")
	archiver.RejectOthers = true
	return archiver.Write(ctx)
}

func (c *call) restoreBackup(ctx context.Context, planned *recovery.Restore) (recovery.Restored, error) {
	if err := planned.Run(ctx); err != nil {
		return recovery.Restored{}, err
	}
	c.stored.Store = planned.Setup.Catalog.Open(planned.Result.Entry) // the world may be new here
	c.note("backupRestored", Player{}, "restored the world from its backup of %s", display.Time(planned.Result.CreatedT))
	return planned.Result, nil
}
