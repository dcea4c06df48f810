package admin

import (
	"context"
	"mime"
	"net/http"
	"path/filepath"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
	"driftlands/internal/game"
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

// An ArchivesRequest names a place, or one archive in it.
type ArchivesRequest struct {
	From config.BackupPlace `json:"from"`
}

func (c *call) source(from config.BackupPlace) recovery.Source {
	source := recovery.ParseSource(from)
	source.Progress = func(string) {}
	source.Warn = func(err error) { c.Log.Warn().Msg(err.Error()) }
	return source
}

func (c *call) listArchives(ctx context.Context, request ArchivesRequest) ([]recovery.Restorable, error) {
	// The owner names the folder that they once chose, and not the one that was made in it.
	if folder := request.From.Folder(); folder != "" && isFolder(filepath.Join(folder, backupFolderName)) {
		request.From = config.BackupPlace(filepath.Join(folder, backupFolderName))
	}
	return c.source(request.From).List(ctx)
}

func (c *call) restoreArchive(ctx context.Context, request ArchivesRequest) (recovery.Restored, error) {
	found, err := c.source(request.From).Find(ctx, recovery.Choice{})
	if err != nil {
		return recovery.Restored{}, err
	}
	isOtherWorld := string(found.Archive.WorldID) != c.Server.Status().WorldID
	if isOtherWorld && (len(game.PlayerKeysIn(c.World.View())) > 0 || c.Setup.Host.World != "") {
		return recovery.Restored{}, invalidRequest("that backup is of another world, which cannot take the place of this one. " +
			"Start a second world as the manual says, and restore the backup there")
	}
	restore := recovery.Restore{Setup: c.Setup, FS: disk.OS{}, Found: found, Replace: true, Template: *c.Maintenance()}
	err = c.Server.Restart(func(ctx context.Context) error {
		defer restore.Close()
		if err := restore.Plan(ctx); err != nil {
			return err
		}
		return restore.Run(ctx)
	})
	if err != nil {
		return recovery.Restored{}, err
	}
	c.Service = c.Server.Service()
	c.note("backupRestored", Player{}, "restored the world from its backup of %s", display.Time(restore.Result.CreatedT))
	return restore.Result, nil
}

func serveDownload(w http.ResponseWriter, r *http.Request, s *Service, caller Caller) {
	dir, remove, err := disk.MakeTempDir()
	if err != nil {
		writeOutcome(w, s, caller, nil, err)
		return
	}
	defer remove()
	_, _ = s.World.Save(r.Context()) // if the disk is failing, an archive of what it has is all the more welcome
	world := s.Maintenance()
	defer world.Close()
	archiver := recovery.Archiver{World: world, Place: backup.Folder{FS: disk.OS{}, Path: dir}, Begin: s.Server.BeginBackup}
	written, err := archiver.Write(r.Context())
	if err != nil {
		writeOutcome(w, s, caller, nil, err)
		return
	}
	s.Log.Info().Msg("the operator downloaded an archive")
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": written.FileName}))
	http.ServeFile(w, r, written.Path)
}
