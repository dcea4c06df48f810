package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newSay() *cobra.Command {
	c := &cobra.Command{
		Use:     "say TEXT",
		Short:   "Say something in everyone's chat",
		Long:    "Send up to 500 characters to everyone's chat.",
		Example: `  driftlandsd say "Back in ten minutes"`,
		Args:    cobra.MinimumNArgs(1),
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Say, admin.SayRequest{Text: strings.Join(j.Args, " ")},
			func(w io.Writer, _ admin.SayRequest) { fmt.Fprintln(w, "Said.") })
	})
}
