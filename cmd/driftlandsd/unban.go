package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
)

func newUnban() *cobra.Command {
	return playerCommand("unban", "Let a banned player back in", admin.Unban, func(w io.Writer, p admin.Player) {
		fmt.Fprintf(w, "%s may join.\n", nameOf(p))
	})
}
