package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

func newBackup() *cobra.Command {
	return group("backup", "Write, check and restore archives of a world in a folder or a bucket",
		newBackupCreate(), newBackupList(), newBackupVerify(), newBackupRestore(), newBackupKeep())
}

// placeFlag adds --to or --from.
func placeFlag(c *cobra.Command, name, what string) {
	c.Flags().String(name, "", what+" (default: the backupTo setting)")
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("this command takes no argument; name the place with --%s", name)
		}
		return nil
	}
}

// findPlace returns the place in a flag, or else the running server's, or else the setting's. It is "" if there is none.
func (j job) findPlace(flag string) (config.BackupPlace, error) {
	if !j.cmd.Flags().Changed(flag) {
		ctx, cancel := context.WithTimeout(j.ctx, queryTimeout)
		defer cancel()
		status, _ := admin.GetStatus.Send(ctx, j.client(), admin.Empty{}) // there may be no server, or no world
		return cmp.Or(config.BackupPlace(status.Backup.Place), j.setup.Host.BackupTo), nil
	}
	text, _ := j.cmd.Flags().GetString(flag)
	place := config.BackupPlace(text)
	if place == "" {
		return "", usageErrorf("--%s: cannot be empty", flag)
	}
	if err := place.Check(); err != nil {
		return "", usageErrorf("--%s: %w", flag, err)
	}
	return place.Absolute()
}

// requirePlace is findPlace for a command that cannot do without.
func (j job) requirePlace(flag string) (config.BackupPlace, error) {
	place, err := j.findPlace(flag)
	if err == nil && place == "" {
		err = usageErrorf("give a folder or s3://BUCKET/PREFIX with --%s, or set backupTo", flag)
	}
	return place, err
}

func (j job) openToWrite(place config.BackupPlace) (backup.Place, error) {
	if err := j.setup.CheckBackupPlace(place); err != nil {
		return nil, usageErrorf("--to: %w", err)
	}
	return backup.Open(place), nil
}

func (j job) source() (recovery.Source, error) {
	from, err := j.requirePlace("from")
	if err != nil {
		return recovery.Source{}, err
	}
	source := recovery.ParseSource(from)
	source.Progress = j.Progress
	source.Warn = j.Warn
	return source, nil
}

func newBackupCreate() *cobra.Command {
	c := &cobra.Command{
		Use:   "create",
		Short: "Write a full archive now, also while the world is served",
		Long: "Write a full archive: the world, its access list, its history, its settings and its packs.\n" +
			"It is never pruned.",
		Example: "  driftlandsd backup create\n  driftlandsd backup create --to /mnt/usb/driftlands",
	}
	placeFlag(c, "to", "an existing folder, or s3://BUCKET/PREFIX: the `place` for the archive")
	return adminCommand(c, func(j job) error {
		archiver, err := j.archiver()
		if err != nil {
			return err
		}
		written, err := archiver.Write(j.ctx)
		if err != nil {
			return err
		}
		return report(c, written, func(w io.Writer) { printWritten(w, written) })
	})
}

func printWritten(w io.Writer, written recovery.Written) {
	fmt.Fprintf(w, "Wrote %s (%s)\n", display.Text(written.Path), fileSize(written.Bytes))
}

func fileSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func (j job) archiver() (recovery.Archiver, error) {
	if _, err := j.findStore(); err != nil {
		return recovery.Archiver{}, err
	}
	to, err := j.requirePlace("to")
	if err != nil {
		return recovery.Archiver{}, err
	}
	place, err := j.openToWrite(to)
	j.Loader = setup.FallbackLoader() // the save is archived byte for byte, and is loaded only to check it
	return recovery.Archiver{World: j.Maintenance, Place: place, Begin: j.beginBackup}, err
}

// beginBackup asks the server, or else takes the lock. If neither works, the archive is still worth writing.
func (j job) beginBackup(ctx context.Context, request backup.Request) (backup.Ticket, error) {
	asking, cancel := context.WithTimeout(ctx, 2*queryTimeout)
	defer cancel()
	ticket, err := admin.BeginBackup.Send(asking, j.client(), request)
	if err == nil {
		j.warnIfUnsaved()
		return ticket, nil
	}
	if errors.Is(err, admin.ErrNotRunning) {
		err = j.Lock()
	}
	state := j.Store.BackupState()
	if err != nil {
		state = recovery.ReadOnly{File: state, Reason: err}
	}
	if err := cmp.Or(j.setup.LoadErr, j.setup.ReadPacks()); err != nil {
		j.Warn(fmt.Errorf("warning: the archive lacks some settings or packs, because of this: %w", err))
	}
	return recovery.BeginOffline(*j.setup, state, j.Warn)(ctx, request)
}

func newBackupKeep() *cobra.Command {
	c := &cobra.Command{
		Use:   "keep",
		Short: "Go on with this world, after its backups have diverged",
		Long: "Choose this world over every other branch in the place, and write a full archive that says so.\n" +
			"Nothing is deleted: `backup restore --branch ID` can still restore another branch.",
		Example: "  driftlandsd backup keep",
	}
	placeFlag(c, "to", "the `place` of the backups")
	return adminCommand(takesLock(destructive(c)), func(j job) error {
		archiver, err := j.archiver()
		if err != nil {
			return err
		}
		others, err := j.divergedHeads(archiver.Place)
		if err != nil {
			return err
		}
		if len(others) > 0 {
			question := "This world lacks the play of:" + recovery.DescribeHeads(others) + "\nGo on with this world anyway?"
			if err := j.confirm(question); err != nil {
				return err
			}
		}
		archiver.RejectOthers = true
		written, err := archiver.Write(j.ctx)
		if err != nil {
			return err
		}
		j.Note(j.ctx, "backupKept", "chose this world over the other branches of its backups")
		return report(c, written, func(w io.Writer) {
			printWritten(w, written)
			fmt.Fprintln(w, "A restore now picks this world. Make sure that no other host goes on playing.")
		})
	})
}

// divergedHeads returns the newest archives of the branches that the job's world does not supersede.
func (j job) divergedHeads(place backup.Place) ([]*backup.Unpacked, error) {
	own, err := backup.ReadSummary(j.Store.BackupState())
	if err != nil {
		return nil, err
	}
	id, _ := j.Store.Identify()
	archives, err := backup.List(j.ctx, place, id)
	if err != nil {
		return nil, err
	}
	archives = slices.DeleteFunc(archives, func(a backup.Archive) bool { return own.Supersedes(a.Name) })
	reader := backup.Reader{Place: place, Archives: archives, Progress: j.Progress, Warn: j.Warn}
	return reader.Heads(j.ctx)
}
