package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

func newBackupCreate() *cobra.Command {
	c := &cobra.Command{
		Use:   "create",
		Short: "Write a full archive now, also while the world is served",
		Long: "Write a full archive: the world, its access list, its history, its settings and its packs.\n" +
			"It is read back as a check, and is never pruned.",
		Example: "  driftlandsd backup create\n  driftlandsd backup create --to /mnt/usb/driftlands",
	}
	placeFlag(c, "to", "an existing folder, or s3://BUCKET/PREFIX: the `place` for the archive")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		archiver, err := newArchiver(j)
		if err != nil {
			return err
		}
		written, err := archiver.Write(j.Ctx)
		if err != nil {
			return err
		}
		return cli.Report(c, written, func(w io.Writer) { printWritten(w, written) })
	})
}

func printWritten(w io.Writer, written recovery.Written) {
	fmt.Fprintf(w, "Wrote %s (%s)\n", display.Text(written.Path), fileSize(written.Bytes))
}

func newArchiver(j cli.Job) (recovery.Archiver, error) {
	if _, err := j.FindStore(); err != nil {
		return recovery.Archiver{}, err
	}
	place, err := openTarget(j)
	j.Loader = setup.FallbackLoader() // the save is archived byte for byte, and is loaded only to check it
	begin := func(ctx context.Context, request backup.Request) (backup.Ticket, error) {
		return beginBackup(ctx, j, request)
	}
	return recovery.Archiver{World: j.Maintenance, Place: place, Begin: begin}, err
}

// beginBackup asks the server, or else takes the lock. If neither works, the archive is still worth writing.
func beginBackup(ctx context.Context, j cli.Job, request backup.Request) (backup.Ticket, error) {
	ticket, err := cli.Send(j, 2*cli.QueryTimeout, admin.BeginBackup, request)
	if err == nil {
		j.WarnIfUnsaved()
		return ticket, nil
	}
	if errors.Is(err, admin.ErrNotRunning) {
		err = j.Lock()
	}
	state := j.Store.BackupState()
	if err != nil {
		state = recovery.ReadOnly{File: state, Reason: err}
	}
	if err := cmp.Or(j.Setup.LoadErr, j.Setup.ReadPacks()); err != nil {
		j.Warn(fmt.Errorf("warning: the archive lacks some settings or packs, because of this: %w", err))
	}
	return recovery.BeginOffline(*j.Setup, state, j.Warn)(ctx, request)
}
