package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/worlds/recovery"
)

func newBackup() *cobra.Command {
	c := cli.Group("backup", "Write, check and restore archives of a world in a folder or a bucket",
		newBackupCreate(), newBackupList(), newBackupVerify(), newBackupRestore(), newBackupKeep())
	c.Long = c.Short + ".\n" +
		"--to and --from default to the running server's place, or else to the backupTo setting.\n" +
		"In a place with several worlds, --world chooses by name or id. Only restore needs the server stopped."
	return c
}

// placeFlag adds --to or --from.
func placeFlag(c *cobra.Command, name, what string) {
	c.Flags().String(name, "", what+" (default: the server's, or the backupTo setting)")
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("this command takes no argument; name the place with --%s", name)
		}
		return nil
	}
}

// findPlace returns the place in a flag, or else the running server's, or else the setting's.
func findPlace(j cli.Job, flag string) (config.BackupPlace, error) {
	if !j.Cmd.Flags().Changed(flag) {
		status, _ := j.ServerStatus() // there may be no server, or no world
		if place := cmp.Or(config.BackupPlace(status.Backup.Place), j.Setup.Host.BackupTo); place != "" {
			return place, nil
		}
		return "", cli.UsageErrorf("give a folder or s3://BUCKET/PREFIX with --%s, or set backupTo", flag)
	}
	text, _ := j.Cmd.Flags().GetString(flag)
	place := config.BackupPlace(text)
	if place == "" {
		return "", cli.UsageErrorf("--%s: cannot be empty", flag)
	}
	if err := place.Check(); err != nil {
		return "", cli.UsageErrorf("--%s: %w", flag, err)
	}
	return place.Absolute()
}

func openTarget(j cli.Job) (backup.Place, error) {
	place, err := findPlace(j, "to")
	if err != nil {
		return nil, err
	}
	if err := j.Setup.CheckBackupPlace(place); err != nil {
		return nil, cli.UsageErrorf("--to: %w", err)
	}
	return backup.Open(place), nil
}

func openSource(j cli.Job) (recovery.Source, error) {
	from, err := findPlace(j, "from")
	if err != nil {
		return recovery.Source{}, err
	}
	source := recovery.ParseSource(from)
	source.Progress = j.Progress
	source.Warn = j.Warn
	return source, nil
}

func fileSize(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func newBackupVerify() *cobra.Command {
	c := &cobra.Command{
		Use:   "verify",
		Short: "Read every archive, and exit 1 if any is damaged",
		Long: "Read every archive, and check its checksums, save, access list, history, activity log and full archive.\n" +
			"It exits 1 if any is damaged.",
		Example: "  driftlandsd backup verify --from /mnt/usb/driftlands",
	}
	placeFlag(c, "from", "the `place`, or one archive in it")
	return cli.WorldCommand(c, cli.NeedsNothing, func(j cli.Job) error {
		source, err := openSource(j)
		if err != nil {
			return err
		}
		v, err := source.Verify(j.Ctx, j.Setup.Host.World)
		if err != nil {
			return err
		}
		err = cli.Report(c, v, func(w io.Writer) {
			for _, damage := range v.Damaged {
				fmt.Fprintf(w, "%s\n  %s\n", display.Text(damage.Name), display.Text(damage.Problem))
			}
			fmt.Fprintf(w, "Archives checked: %d. Damaged: %d.\n", v.Checked, len(v.Damaged))
		})
		if err == nil && !v.OK {
			return cli.Reported(errors.New("an archive is damaged"))
		}
		return err
	})
}
