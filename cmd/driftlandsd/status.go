package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
)

func newStatus() *cobra.Command {
	c := &cobra.Command{
		Use: "status", Short: "Show whether the world is safe, who is on, and the tide",
		Long:    "Show whether the world is safe, who is on, and the tide. It exits 1 if the server is not running.",
		Example: "  driftlandsd status\n  driftlandsd status --json | jq .saveHealthy",
	}
	return live(c, func(j job) error {
		err := askAndReport(j, admin.GetStatus, admin.None{}, printStatus)
		if errors.Is(err, admin.ErrNotRunning) {
			return errors.Join(err, report(c, map[string]bool{"running": false}, func(io.Writer) {}))
		}
		return err
	})
}

func since(t int64) time.Duration { return time.Since(time.Unix(t, 0)).Truncate(time.Second).Abs() }

func printStatus(w io.Writer, s admin.Status) {
	fmt.Fprintf(w, "World\t%q at %s, up %v (driftlandsd %s)\n", s.WorldName, s.URL, since(s.StartedT), s.Version)
	switch unsaved := time.Duration(s.UnsavedMs) * time.Millisecond; {
	case !s.SaveHealthy:
		fmt.Fprintf(w, "Saving\tFAILING: %s\n\tlast saved %s; %v of play is not on disk\n", printable(s.SaveProblem), localTime(s.LastSavedT), unsaved.Round(time.Second))
	case unsaved > time.Second:
		fmt.Fprintf(w, "Saving\tslow: last saved %v ago, and a change has waited %v\n", since(s.LastSavedT), unsaved)
	default:
		fmt.Fprintf(w, "Saving\tok, last saved %v ago\n", since(s.LastSavedT))
	}
	switch h := s.History; {
	case h.Problem != "":
		fmt.Fprintf(w, "History\tFAILING: %s\n", printable(h.Problem))
	case h.Made > 0:
		fmt.Fprintf(w, "History\tok, last snapshot %v ago, %.1f MB\n", since(h.LastMadeT), float64(h.Bytes)/1e6)
	default:
		fmt.Fprintln(w, "History\tok, nothing new to keep")
	}
	if s.WebhookProblem != "" {
		fmt.Fprintf(w, "Webhook\tFAILING: %s\n", printable(s.WebhookProblem))
	}
	if s.LoadedBackup != "" {
		fmt.Fprintf(w, "Warning\tthe save was damaged, so this run began from %s\n", printable(s.LoadedBackup))
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(w, "Warning\tat the start: %s\n", printable(warning))
	}

	names := []string{fmt.Sprintf("%d of %d", s.PlayersOnline, s.MaxPlayers)}
	for _, p := range s.Online {
		names = append(names, printable(p.Name))
	}
	fmt.Fprintf(w, "Players\t%s\n", strings.Replace(strings.Join(names, ", "), ",", ":", 1))
	for _, b := range s.Tide {
		if b.Docked {
			fmt.Fprintf(w, "Pier %d\t%s, leaves in %v\n", b.Socket+1, printable(b.Name), since(b.DepartsT))
		} else {
			fmt.Fprintf(w, "Pier %d\tempty; %s comes in %v\n", b.Socket+1, printable(b.Name), since(b.ArrivesT))
		}
	}
	if s.Ticking {
		fmt.Fprintf(w, "Ticks\t%.2f ms each; 99 in 100 take under %.2f ms and start under %.1f ms late\n", s.Tick.P50Ms, s.Tick.P99Ms, s.Tick.LateP99Ms)
	} else {
		fmt.Fprintln(w, "Ticks\tSTALLED")
	}
	if s.StopsT > 0 {
		fmt.Fprintf(w, "Stops\tin %v\n", since(s.StopsT))
	} else if s.StopsWhenEmpty {
		fmt.Fprintln(w, "Stops\twhen the last player leaves")
	}
}
