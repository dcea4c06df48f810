package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newUnban() *cobra.Command {
	c := playerCommand("unban", "Let a banned player back in", "They have their character and items as before.")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Unban, admin.PlayerRef{Player: j.Args[0]}, func(w io.Writer, p admin.Player) {
			fmt.Fprintf(w, "%s may join.\n", nameOf(p))
		})
	})
}
