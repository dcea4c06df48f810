package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/cli"
	"driftlands/internal/game/content"
	"driftlands/internal/worlds/setup"
)

func newPackList() *cobra.Command {
	c := &cobra.Command{
		Use:   "list",
		Short: "List the packs, with their versions and settings",
		Long: "List the packs in the order in which they load, as the next start or reload would have them.\n" +
			"To change a pack's setting, run `driftlandsd config set PREFIX.NAME VALUE`.",
		Example: "  driftlandsd pack list",
	}
	return cli.Command(c, func([]string) error {
		s, err := cli.LoadSetup(c, cli.NeedsContent)
		if err != nil {
			return err
		}
		for _, warning := range slices.Concat(s.Warnings, s.Misfits, s.Game.HostWarnings) {
			c.PrintErrln("driftlandsd: warning:", warning)
		}
		packs := s.ListPacks()
		return cli.Report(c, packs, func(w io.Writer) {
			if len(packs) == 0 {
				fmt.Fprintln(w, "There are no packs. `driftlandsd pack add FILE` installs one.")
			}
			for i, p := range packs {
				if i > 0 {
					fmt.Fprintln(w)
				}
				printPack(w, p)
			}
		})
	})
}

func printPack(w io.Writer, p setup.ListedPack) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(w, "  %s\t%s\n", label, display.Text(text))
		}
	}
	fmt.Fprintln(w, p.Prefix)
	row("Name", string(p.Name))
	row("Version", cmp.Or(string(p.Version), "none"))
	row("Author", string(p.Author))
	row("Description", string(p.Description))
	for prefix, least := range content.Sorted(p.Requires) {
		row("Requires", fmt.Sprintf("%s %s or later", prefix, least))
	}
	row("Scripts", map[bool]string{true: "yes", false: "no"}[p.HasScripts])
	row("Path", p.Path)
	for name, setting := range content.Sorted(p.Settings) {
		row("Setting", fmt.Sprintf("%s = %s", name, jsonfile.Encode(p.Values[string(name)])))
		row("", string(setting.Help))
	}
}
