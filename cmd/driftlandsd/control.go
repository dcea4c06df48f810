package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
)

func newSay() *cobra.Command {
	c := &cobra.Command{
		Use:     "say TEXT",
		Short:   "Say something in everyone's chat",
		Example: `  driftlandsd say "Back in ten minutes"`,
		Args:    cobra.MinimumNArgs(1),
	}
	return adminCommand(c, func(j job) error {
		return callAndReport(j, admin.Say, admin.SayRequest{Text: strings.Join(j.args, " ")},
			func(w io.Writer, _ admin.SayRequest) { fmt.Fprintln(w, "Said.") })
	})
}

func newSave() *cobra.Command {
	c := &cobra.Command{
		Use:     "save",
		Short:   "Return once everything so far is on disk, positions too",
		Example: "  driftlandsd save && driftlandsd snapshot create",
	}
	return adminCommand(c, func(j job) error {
		return callAndReport(j, admin.Save, admin.Empty{}, func(w io.Writer, _ admin.SaveResult) {
			fmt.Fprintln(w, "Everything is on disk.")
		})
	})
}

func newStop() *cobra.Command {
	c := &cobra.Command{
		Use:   "stop",
		Short: "Save and stop the server, now or later",
		Long: "Save and stop the server, and wait until it has. " +
			"With a flag, only plan the stop, in place of any earlier plan.",
		Example: "  driftlandsd stop\n  driftlandsd stop --in 5m\n  driftlandsd stop --when-empty",
	}
	var request admin.StopRequest
	c.Flags().String("in", "", "after a countdown of this `time`, which players see")
	c.Flags().BoolVar(&request.WhenEmpty, "when-empty", false, "when the last player leaves")
	c.Flags().BoolVar(&request.Cancel, "cancel", false, "call off a planned stop")
	c.MarkFlagsMutuallyExclusive("in", "when-empty", "cancel")
	return adminCommand(c, func(j job) (err error) {
		if request.InSecs, err = secondsFlag(c, "in", 7); err != nil {
			return err
		}
		return callAndReport(j, admin.Stop, request, func(w io.Writer, s admin.StopResult) {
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

// secondsFlag returns the value of a duration flag, rounded up to seconds, or 0 if the flag was not given.
func secondsFlag(c *cobra.Command, name string, maxDays int64) (int64, error) {
	if !c.Flags().Changed(name) {
		return 0, nil
	}
	duration, ok := parseDuration(c.Flag(name).Value.String())
	secs := int64((duration + time.Second - 1) / time.Second)
	if ok && secs > 0 && secs <= maxDays*86400 {
		return secs, nil
	}
	return 0, usageErrorf(`--%s: must be a time like "90s", "5m" or "2d12h", above zero and at most %dd`, name, maxDays)
}

func newReload() *cobra.Command {
	c := &cobra.Command{
		Use:   "reload",
		Short: "Read the settings, the content and the packs again, without stopping",
		Long: "Check the settings, the content and the packs, and go on with them. Players reconnect by themselves.\n" +
			"If the check fails, nothing changes and nobody is disconnected.",
		Example: "  driftlandsd reload",
	}
	return adminCommand(c, func(j job) error {
		return callAndReport(j, admin.Reload, admin.Empty{}, func(w io.Writer, r admin.ReloadResult) {
			fmt.Fprintln(w, "Reloaded.")
			if len(r.NeedsRestart) > 0 {
				fmt.Fprintf(w, "These settings have changed too, but need a restart: %s\n", strings.Join(r.NeedsRestart, ", "))
			}
			for _, warning := range r.Warnings {
				fmt.Fprintf(w, "Warning: %s\n", display.Text(warning))
			}
		})
	})
}
