package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/daemon"
	"driftlands/internal/display"
	"driftlands/internal/store/folder"
)

func newWorldCopy() *cobra.Command {
	c := &cobra.Command{
		Use:   "copy --to DATA_DIR | URL",
		Short: "Copy a world to another data folder or a database, also while it is served",
		Long: "Copy a world's save, access list and history to a data folder or a database that does not have that world.\n" +
			"Settings and packs are not the world's, and are not copied.",
		Example: "  driftlandsd world copy --to /mnt/backup/driftlands-$(date +%F)\n" +
			"  driftlandsd world copy --to postgres://driftlands@db.example/driftlands",
	}
	to := c.Flags().String("to", "", "the other data `folder`, or a postgres:// URL")
	_ = c.MarkFlagRequired("to") // cannot fail, because the flag exists
	name := c.Flags().String("name", "", "the name that a database lists it under (default: its own)")
	return worldCommand(c, despiteBrokenSettings, func(j job) error {
		target, err := j.setup.CopyTarget(*to)
		if err != nil {
			return usageErrorf("--to: %w", err)
		}
		_, isFolder := target.(folder.DataDir)
		if c.Flags().Changed("name") && (isFolder || !isValidName(*name)) {
			return usageErrorf(
				"--name: is for a copy to a database, and must have 1 to 64 characters, and no control characters")
		}
		// The save is copied byte for byte. Content is needed only to check that the save is not damaged.
		if err := j.loadContent(); err != nil {
			j.Warn(fmt.Errorf("warning: checking the save against the built-in content, because of this: %w", err))
			j.Loader = daemon.FallbackLoader()
		}
		status := j.warnIfUnsaved()
		copied, err := j.CopyTo(j.ctx, target, *name)
		if err != nil {
			return err
		}
		if isBehindOnSaving(status) {
			copied.UnsavedMs = status.UnsavedMs
		}
		return report(c, copied, func(w io.Writer) {
			fmt.Fprintf(w, "Copied the world %q to %s\n", copied.WorldName, display.Text(copied.Path))
			if j.setup.ConfigDir != "" || len(j.setup.Packs) > 0 {
				fmt.Fprintln(w, "Your settings and packs were not copied. To serve it from there, bring them along.")
			}
		})
	})
}
