package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/store"
	"driftlands/internal/worlds/recovery"
)

// A deletion is the result of `world delete`.
type deletion struct {
	store.Entry
	Archive recovery.Written `json:"archive"`
}

func newWorldDelete() *cobra.Command {
	c := &cobra.Command{
		Use:     "delete [WORLD]",
		Short:   "Write a full archive of a stopped world, and then delete the world",
		Example: "  driftlandsd world delete winter",
		Args:    cobra.MaximumNArgs(1),
	}
	// Not backupTo: the world may live on as a copy that backs up there, and this archive would fork its backups.
	c.Flags().String("to", "", "the `place` for the archive (default: archives in the data folder)")
	return cli.WorldCommand(c, cli.NeedsContent|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) (err error) {
		if err := lockChosenWorld(j, j.Args); err != nil {
			return err
		}
		var place backup.Place = recovery.LocalArchives(disk.OS{}, *j.Setup)
		if c.Flags().Changed("to") {
			if place, err = openTarget(j); err != nil {
				return err
			}
		}
		d := deletion{Entry: store.Entry{Path: j.Store.String()}}
		d.WorldID, d.WorldName = j.Store.Identify()
		question := fmt.Sprintf("This writes a full archive of the world %q to %s, and then deletes %s with all that is in it.\n"+
			"Delete it?", d.WorldName, display.Text(place.String()), display.Text(d.Path))
		if err := j.Confirm(question); err != nil {
			return err
		}
		if !c.Flags().Changed("to") {
			if err := disk.MkdirAll(disk.OS{}, place.String()); err != nil {
				return cli.UsageErrorf("%w; give another place for the archive with --to", err)
			}
		}
		if d.Archive, err = recovery.Delete(j.Ctx, *j.Setup, j.Maintenance, place); err != nil {
			return err
		}
		return cli.Report(c, d, func(w io.Writer) {
			printWritten(w, d.Archive)
			fmt.Fprintf(w, "Deleted the world %q. To bring it back:\n  driftlandsd backup restore --from %s%s\n",
				d.WorldName, display.ShellWord(d.Archive.Path), locationFlags(j))
		})
	})
}
