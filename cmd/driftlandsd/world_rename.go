package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

func newWorldRename() *cobra.Command {
	c := &cobra.Command{
		Use:     "rename [WORLD] NEW_NAME",
		Short:   "Give a stopped world another name",
		Long:    "Rename a stopped world, unless another has that name. Restoring a snapshot keeps the new name.",
		Example: "  driftlandsd world rename winter\n  driftlandsd world rename home winter",
		Args:    cobra.RangeArgs(1, 2),
	}
	return cli.WorldCommand(c, cli.NeedsContent, func(j cli.Job) error {
		configured := j.Setup.Host.World
		name := strings.TrimSpace(j.Args[len(j.Args)-1])
		if !worlds.IsValidName(name) {
			return cli.UsageErrorf("NEW_NAME: must have 1 to 64 characters, and no control characters")
		}
		if err := lockChosenWorld(j, j.Args[:len(j.Args)-1]); err != nil {
			return err
		}
		all, err := j.Setup.Catalog.List()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(e store.Entry) bool { return e.WorldName == name && e.Path != j.Store.String() }) {
			return cli.UsageErrorf("another world is called %q already", name)
		}
		_, oldName := j.Store.Identify()
		return cli.CallAndReport(j, admin.RenameWorld, name, func(w io.Writer, _ store.Entry) {
			fmt.Fprintf(w, "The world %q is now called %q.\n", oldName, name)
			if configured == oldName && oldName != name && oldName != "" {
				fmt.Fprintln(w, "Change --world, or the world setting, wherever it has the old name.")
			}
		})
	})
}
