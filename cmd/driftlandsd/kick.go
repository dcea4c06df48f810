package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newKick() *cobra.Command {
	c := playerCommand("kick", "Disconnect a player, who may come back", "A former name works too, if nobody has it now.")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Kick, admin.PlayerRef{Player: j.Args[0]}, func(w io.Writer, p admin.Player) {
			fmt.Fprintf(w, "Kicked %s.\n", nameOf(p))
		})
	})
}
