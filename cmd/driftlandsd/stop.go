package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
)

func newStop() *cobra.Command {
	c := &cobra.Command{
		Use:   "stop",
		Short: "Save and stop the server, now or later",
		Long: "Save and stop the server, and wait until the world is unlocked.\n" +
			"With a flag, only plan the stop, in place of any earlier plan, tell the players, and return at once.",
		Example: "  driftlandsd stop\n  driftlandsd stop --in 5m\n  driftlandsd stop --when-empty",
	}
	var request admin.StopRequest
	c.Flags().String("in", "", "after a countdown of this `time`, which players see")
	c.Flags().BoolVar(&request.WhenEmpty, "when-empty", false, "when the last player leaves")
	c.Flags().BoolVar(&request.Cancel, "cancel", false, "call off a planned stop")
	c.MarkFlagsMutuallyExclusive("in", "when-empty", "cancel")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) (err error) {
		if request.InSecs, err = cli.SecondsFlag(c, "in", 7); err != nil {
			return err
		}
		return cli.CallAndReport(j, admin.Stop, request, func(w io.Writer, s admin.StopResult) {
			switch {
			case s.Stopped:
				fmt.Fprintln(w, "The server has stopped, with everything on disk.")
			case s.Cancel:
				fmt.Fprintln(w, "The server stays on.")
			case s.WhenEmpty:
				fmt.Fprintln(w, "The server stops when nobody is on. To call it off: driftlandsd stop --cancel")
			default:
				fmt.Fprintf(w, "The server stops at %s. To call it off: driftlandsd stop --cancel\n",
					display.Time(time.Now().Unix()+s.InSecs))
			}
		})
	})
}
