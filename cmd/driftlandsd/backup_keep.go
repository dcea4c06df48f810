package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/cli"
	"driftlands/internal/worlds/recovery"
)

func newBackupKeep() *cobra.Command {
	c := &cobra.Command{
		Use:   "keep",
		Short: "Go on with this world, after its backups have diverged",
		Long: "Choose this world over every other branch in the place, and write a full archive that says so.\n" +
			"Nothing is deleted: `backup restore --branch ID` can still restore another branch.",
		Example: "  driftlandsd backup keep",
	}
	placeFlag(c, "to", "the `place` of the backups")
	return cli.WorldCommand(c, cli.NeedsAPI|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) error {
		archiver, err := newArchiver(j)
		if err != nil {
			return err
		}
		others, err := divergedHeads(j, archiver.Place)
		if err != nil {
			return err
		}
		if len(others) > 0 {
			question := "This world lacks the play of:" + recovery.DescribeHeads(others) + "\nGo on with this world anyway?"
			if err := j.Confirm(question); err != nil {
				return err
			}
		}
		return cli.CallAndReport(j, admin.KeepBackups, archiver, func(w io.Writer, written recovery.Written) {
			printWritten(w, written)
			fmt.Fprintln(w, "A restore now picks this world. Make sure that no other host goes on playing.")
		})
	})
}

// divergedHeads returns the newest archives of the branches that the job's world does not supersede.
func divergedHeads(j cli.Job, place backup.Place) ([]*backup.Unpacked, error) {
	own, err := backup.ReadSummary(j.Store.BackupState())
	if err != nil {
		return nil, err
	}
	id, _ := j.Store.Identify()
	archives, err := backup.List(j.Ctx, place, id)
	if err != nil {
		return nil, err
	}
	archives = slices.DeleteFunc(archives, func(a backup.Archive) bool { return own.Supersedes(a.Name) })
	reader := backup.Reader{Place: place, Archives: archives, Progress: j.Progress, Warn: j.Warn}
	return reader.Heads(j.Ctx)
}
