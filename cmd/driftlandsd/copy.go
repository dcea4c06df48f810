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
		Example: "  driftlandsd world copy --to /mnt/backup/driftlands-$(date +%F)\n  driftlandsd world copy --to postgres://driftlands@db.example/driftlands",
	}
	to := c.Flags().String("to", "", "the other data `folder`, or a postgres:// URL")
	_ = c.MarkFlagRequired("to") // it has just been added
	name := c.Flags().String("name", "", "the name that a database lists it under (default: its own)")
	return worldCommand(c, despiteBrokenSettings, func(j job) error {
		target, err := j.setup.CopyTarget(*to)
		if err != nil {
			return usageErrorf("--to: %w", err)
		}
		if _, isFolder := target.(folder.DataDir); c.Flags().Changed("name") && (isFolder || !isName(*name)) {
			return usageErrorf(
				"--name: is for a copy to a database, and must have 1 to 64 characters, and no control characters")
		}
		// A copy keeps the save's bytes, so it needs content only to tell a valid save from a damaged one.
		if err := j.loadContent(); err != nil {
			j.Warn(fmt.Errorf("warning: checking the save against the built-in content, because of this: %w", err))
			j.Loader = daemon.FallbackLoader()
		}
		status := j.warnIfUnsaved()
		made, err := j.CopyTo(j.ctx, target, *name)
		if err != nil {
			return err
		}
		if isBehind(status) {
			made.UnsavedMs = status.UnsavedMs
		}
		return report(c, made, func(w io.Writer) {
			fmt.Fprintf(w, "Copied the world %q to %s\n", made.WorldName, display.Text(made.Path))
			if j.setup.ConfigDir != "" || len(j.setup.Packs) > 0 {
				fmt.Fprintln(w, "Your settings and packs were not copied. To serve it from there, bring them along.")
			}
		})
	})
}
