package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/game"
)

func newRun() *cobra.Command {
	c := &cobra.Command{
		Use:   "run [NAME [TEXT]]",
		Short: "Run a command that a pack has added",
		Long: "Run a command that a pack's script has added for the operator, and show what it prints.\n" +
			"It returns once the change is on disk. Without NAME, list those commands. To start the server, use `serve`.",
		Example: "  driftlandsd run unclaim 12 7\n  driftlandsd run",
		Args:    cobra.ArbitraryArgs,
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		if len(j.Args) == 0 {
			return cli.CallAndReport(j, admin.ListScriptCommands, admin.Empty{}, printScriptCommands)
		}
		request := admin.RunRequest{Name: j.Args[0], Text: strings.Join(j.Args[1:], " ")}
		return cli.CallAndReport(j, admin.RunScriptCommand, request, func(w io.Writer, result admin.RunResult) {
			for _, line := range result.Output {
				fmt.Fprintln(w, display.Text(line))
			}
			if len(result.Output) == 0 {
				fmt.Fprintln(w, "Done.")
			}
		})
	})
}

func printScriptCommands(w io.Writer, commands []game.ScriptCommand) {
	for _, c := range commands {
		fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s (from %s)  %s", c.Name, c.Pack, display.Text(c.Help))))
	}
	if len(commands) == 0 {
		fmt.Fprintln(w, "No pack has added a command for the operator.")
	}
}
