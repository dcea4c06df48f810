package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"driftlands/internal/cli"
	"driftlands/internal/config"
)

// newMan returns the hidden command with which scripts/package writes the manual pages.
func newMan() *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write the manual pages to a folder",
		Example: "  driftlandsd man /usr/local/share/man/man1",
		Args:    cobra.ExactArgs(1),
		Hidden:  true,
		RunE: cli.MarkRunErrors(func(c *cobra.Command, args []string) error {
			if err := (config.Settings{}).CheckOutputPath(args[0]); err != nil {
				return cli.UsageErrorf("DIR: %w", err)
			}
			c.Root().DisableAutoGenTag = true
			header := &doc.GenManHeader{Section: "1", Source: "driftlandsd " + version, Manual: "Driftlands"}
			return doc.GenManTree(c.Root(), header, args[0])
		}),
	}
}
