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

// versions is the result of `version`.
type versions struct {
	Version           string `json:"version"`
	Protocol          int    `json:"protocol"`
	SaveFormatVersion int    `json:"saveFormatVersion"`
}

func newVersion() *cobra.Command {
	c := &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of this build",
		Example: "  driftlandsd version --json",
	}
	return cli.Command(c, func([]string) error {
		return cli.Report(c, versions{version, protocol.Version, persist.FormatVersion}, func(w io.Writer) {
			fmt.Fprintf(w, "driftlandsd %s (protocol %d, save format %d)\n",
				version, protocol.Version, persist.FormatVersion)
		})
	})
}
