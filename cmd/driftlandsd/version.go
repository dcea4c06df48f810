package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/cli"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

// version is set at link time by scripts/package.
var version = "0.3.0"

func newVersion() *cobra.Command {
	c := &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of this build",
		Example: "  driftlandsd version --json",
		Args:    cobra.NoArgs,
		RunE: cli.MarkRunErrors(func(c *cobra.Command, _ []string) error {
			versions := map[string]any{
				"version":           version,
				"protocol":          protocol.Version,
				"saveFormatVersion": persist.FormatVersion,
			}
			return cli.Report(c, versions, func(w io.Writer) {
				fmt.Fprintf(w, "driftlandsd %s (protocol %d, save format %d)\n",
					version, protocol.Version, persist.FormatVersion)
			})
		}),
	}
	cli.AddJSONFlag(c)
	return c
}
