package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
)

func newReload() *cobra.Command {
	c := &cobra.Command{
		Use:   "reload",
		Short: "Read the settings, the content and the packs again, without stopping",
		Long: "Check the settings, the content and the packs, and go on with them. Players reconnect by themselves.\n" +
			"If the check fails, nothing changes and nobody is disconnected. It names the packs that came, went or changed.",
		Example: "  driftlandsd reload",
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Reload, admin.Empty{}, printReload)
	})
}

func printReload(w io.Writer, r admin.ReloadResult) {
	fmt.Fprintln(w, "Reloaded.")
	for _, change := range r.Packs {
		fmt.Fprintf(w, "The reload %s.\n", change)
	}
	if len(r.NeedsRestart) > 0 {
		fmt.Fprintf(w, "These settings have changed too, but need a restart: %s\n", strings.Join(r.NeedsRestart, ", "))
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "Warning: %s\n", display.Text(warning))
	}
}
