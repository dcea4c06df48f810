package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game"
	"driftlands/internal/pack"
)

func newPack() *cobra.Command {
	return cli.Group("pack", "List, add, remove, write and test packs", newPackList(), newPackAdd(), newPackRemove(), newPackNew(), newPackTest())
}

// A startedPack is the result of `pack new`.
type startedPack struct {
	Path   string `json:"path"`
	Prefix string `json:"prefix"`
}

func newPackNew() *cobra.Command {
	c := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a small working pack, to edit",
		Long: "Write a small working pack into packs in the data folder: an item with an image, its recipe, a patch,\n" +
			"a script with its test, and stubs for an editor. NAME is the pack's folder, and the prefix of its ids.",
		Example: "  driftlandsd pack new sea_caves && driftlandsd serve --watch",
		Args:    cobra.ExactArgs(1),
	}
	return cli.Command(c, func(args []string) error {
		prefix := args[0]
		settings, err := cli.LoadSettings(c, "dataDir")
		if err != nil {
			return err
		}
		dir, err := settings.PackSource().PlaceOfNew(prefix)
		if err != nil {
			return cli.UsageErrorf("%w", err)
		}
		if err := pack.WriteNew(disk.OS{}, dir, prefix, game.ScriptStubs()); err != nil {
			return err
		}
		return cli.Report(c, startedPack{dir, prefix}, func(w io.Writer) {
			fmt.Fprintf(w, "Wrote the pack %s to %s\n", prefix, display.Text(dir))
			if settings.Host.Pack != nil {
				fmt.Fprintln(w, "Your pack setting names the packs in use, so add this one to it.")
			} else {
				fmt.Fprintln(w, "The world in this data folder gets it at the next start or `driftlandsd reload`.")
			}
			fmt.Fprintln(w, "To see each change as you save it, run `driftlandsd serve --watch`.")
			fmt.Fprintf(w, "To run its tests: driftlandsd pack test %s\n", display.Text(dir))
		})
	})
}
