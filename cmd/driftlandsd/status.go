package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/health"
	"driftlands/internal/worlds"
)

func newStatus() *cobra.Command {
	c := &cobra.Command{
		Use:   "status",
		Short: "Show whether the world is safe, who is on, and the tide",
		Long: "Show whether the world is safe, who is on, and the tide. It exits 1 if the server is not running.\n" +
			"With --check, print only what needs attention, a line for each problem, and exit 1 if there is any.\n" +
			"A notice, such as that backups are off, goes to stderr and leaves the exit code at 0.",
		Example: "  driftlandsd status\n  driftlandsd status --check || echo 'the world needs you'",
	}
	check := c.Flags().Bool("check", false, "exit 1 if anything needs attention, and say what to do")
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		status, err := cli.Call(j, admin.GetStatus, admin.Empty{})
		switch {
		case *check:
			return reportProblems(j, status, err)
		case errors.Is(err, admin.ErrNotRunning):
			return errors.Join(err, cli.Report(c, map[string]bool{"running": false}, func(io.Writer) {}))
		case err != nil:
			return err
		}
		return cli.Report(c, status, func(w io.Writer) { printStatus(w, status) })
	})
}

// reportProblems prints what `status --check` finds. A failure to get the status is a problem too.
func reportProblems(j cli.Job, status admin.Status, statusErr error) error {
	problems := status.Problems
	add := func(check, text, advice string) {
		problems = append(problems, health.Finding{Check: check, Text: text, Advice: cmp.Or(advice, health.Named(check).Advice)})
	}
	switch {
	case errors.Is(statusErr, admin.ErrNotRunning):
		add("running", statusErr.Error(), "")
	case errors.Is(statusErr, worlds.ErrNoUniqueWorld):
		add("running", statusErr.Error(), "give the --data-dir, --store and --world that the server has")
	case statusErr != nil:
		add("running", "the server could not be asked: "+statusErr.Error(), "look at its process and its log")
	}
	if err := j.Setup.Check(); err != nil {
		advice := ""
		first, _, hasMore := strings.Cut(err.Error(), "\n")
		if hasMore {
			advice = "fix all that `driftlandsd config check` lists, or the next start will fail"
		}
		add("settings", first, advice)
	}
	result := map[string]any{"ok": len(problems) == 0, "problems": problems, "notices": status.Notices}
	err := cli.Report(j.Cmd, result, func(w io.Writer) {
		for _, p := range problems {
			fmt.Fprintln(w, withAdvice(p))
		}
		// Scripts take any line on stdout for a problem.
		for _, notice := range status.Notices {
			j.Cmd.PrintErrln("Notice:", withAdvice(notice))
		}
	})
	if err == nil && len(problems) > 0 {
		return cli.Reported(errors.New("something needs attention"))
	}
	return err
}

// withAdvice returns one line.
func withAdvice(p health.Finding) string {
	sentences := strings.Replace(p.Text+". What to do: "+p.Advice+".", "?. ", "? ", 1)
	return display.Text(strings.Join(strings.Fields(sentences), " "))
}

// printHealth gives each part of the server a line, and each other problem a warning.
func printHealth(w io.Writer, s admin.Status) {
	lines := map[string]string{
		"Saving":  describeSaving(s),
		"History": describeHistory(s.History),
		"Backups": describeBackups(s.Backup),
		"Router":  describeRouter(s.Internet),
		"Tunnel":  s.Internet.Tunnel,
		"HTTPS":   describeCertificate(s.Internet),
	}
	labels := []string{"Saving", "History", "Backups", "Router", "Tunnel", "HTTPS"}
	var warnings []string
	for _, p := range s.Problems {
		switch check := health.Named(p.Check); {
		case check.Label != "":
			lines[check.Label] = "FAILING: " + strings.TrimPrefix(p.Text, check.Public+": ")
			if !slices.Contains(labels, check.Label) {
				labels = append(labels, check.Label)
			}
		case !slices.Contains(s.Warnings, p.Text):
			warnings = append(warnings, p.Text+"; `driftlandsd status --check` says what to do")
		}
	}
	for _, label := range labels {
		if lines[label] != "" {
			fmt.Fprintf(w, "%s\t%s\n", label, display.Text(lines[label]))
		}
		if label == "Saving" && !s.SaveHealthy {
			unsaved := time.Duration(s.UnsavedMs) * time.Millisecond
			fmt.Fprintf(w, "\tlast saved %s; %v of play is not on disk\n", display.Time(s.LastSavedT), unsaved.Round(time.Second))
		}
	}
	for _, warning := range append(warnings, s.Warnings...) {
		fmt.Fprintf(w, "Warning\t%s\n", display.Text(warning))
	}
}

func describeSaving(s admin.Status) string {
	if unsaved := time.Duration(s.UnsavedMs) * time.Millisecond; unsaved > time.Second {
		return fmt.Sprintf("slow: last saved %v ago, and a change has waited %v", cli.TimeFromNow(s.LastSavedT), unsaved)
	}
	return fmt.Sprintf("ok, last saved %v ago", cli.TimeFromNow(s.LastSavedT))
}

func describeHistory(h worlds.HistoryHealth) string {
	if h.Made == 0 {
		return "ok, nothing new to keep"
	}
	return fmt.Sprintf("ok, last snapshot %v ago, %.1f MB", cli.TimeFromNow(h.LastMadeT), float64(h.Bytes)/1e6)
}

func describeBackups(b backup.Health) string {
	switch {
	case b.Place == "":
		return "off; turn them on with --backup-to"
	case b.LastSentT == 0:
		return "writing the first archive to " + b.Place
	}
	return fmt.Sprintf("ok, last archive %v ago, in %s", cli.TimeFromNow(b.LastSentT), b.Place)
}

func describeRouter(h internet.Health) string {
	switch {
	case h.RouterPort != 0:
		return fmt.Sprintf("ok, forwards port %d (%s)", h.RouterPort, h.RouterProtocol)
	case h.OpenRouter:
		return "asking for the port"
	}
	return ""
}

func describeCertificate(h internet.Health) string {
	switch {
	case h.CertificateEndsT != 0:
		return "the certificate lasts until " + display.Time(h.CertificateEndsT)
	case h.HTTPS:
		return "no certificate yet"
	}
	return ""
}

func printStatus(w io.Writer, s admin.Status) {
	fmt.Fprintf(w, "World\t%q at %s, up %v (driftlandsd %s)\n",
		s.WorldName, s.URL, cli.TimeFromNow(s.StartedT), s.Version)
	printHealth(w, s)
	fmt.Fprintf(w, "Players\t%d of %d", s.PlayersOnline, s.MaxPlayers)
	separator := ": "
	for _, p := range s.Online {
		fmt.Fprint(w, separator, display.Text(p.Name))
		separator = ", "
	}
	fmt.Fprintln(w)
	for _, b := range s.Tide {
		if b.Docked {
			fmt.Fprintf(w, "Pier %d\t%s, leaves in %v\n", b.Socket+1, display.Text(b.Name), cli.TimeFromNow(b.DepartsT))
		} else {
			fmt.Fprintf(w, "Pier %d\tempty; %s comes in %v\n", b.Socket+1, display.Text(b.Name), cli.TimeFromNow(b.ArrivesT))
		}
	}
	if s.Ticking {
		fmt.Fprintf(w, "Ticks\t%.2f ms each; 99 in 100 take under %.2f ms and start under %.1f ms late\n",
			s.Tick.P50Ms, s.Tick.P99Ms, s.Tick.LateP99Ms)
	} else {
		fmt.Fprintln(w, "Ticks\tSTALLED")
	}
	if c := s.Countdown; c != nil {
		fmt.Fprintf(w, "Restore\tof snapshot %d in %v, by %s; `driftlandsd snapshot restore --cancel` calls it off\n",
			c.SnapshotID, cli.TimeFromNow(c.EndsT), display.Text(c.By))
	}
	if s.StopsT > 0 {
		fmt.Fprintf(w, "Stops\tin %v\n", cli.TimeFromNow(s.StopsT))
	} else if s.StopsWhenEmpty {
		fmt.Fprintln(w, "Stops\twhen the last player leaves")
	}
}
