package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
)

func newKick() *cobra.Command {
	return playerCommand("kick", "Disconnect a player, who may come back", admin.Kick, func(w io.Writer, p admin.Player) {
		fmt.Fprintf(w, "Kicked %s.\n", nameOf(p))
	})
}
