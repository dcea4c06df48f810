package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/net/internet"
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
	return adminCommand(c, func(j cli.Job) error {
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
		problems = append(problems, admin.Problem{Check: check, Text: text, Advice: advice})
	}
	switch {
	case errors.Is(statusErr, admin.ErrNotRunning):
		add("running", statusErr.Error(), "start the server; its log says why it stopped")
	case errors.Is(statusErr, worlds.ErrNoUniqueWorld):
		add("running", statusErr.Error(), "give the --data-dir, --store and --world that the server has")
	case statusErr != nil:
		add("running", "the server could not be asked: "+statusErr.Error(), "look at its process and its log")
	case problems == nil: // an older server, still running after an upgrade, does not send the list
		problems = status.Check()
	}
	if err := j.Setup.Check(); err != nil {
		advice := "fix that, or the next start will fail"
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
func withAdvice(p admin.Problem) string {
	sentences := strings.Replace(p.Text+". What to do: "+p.Advice+".", "?. ", "? ", 1)
	return display.Text(strings.Join(strings.Fields(sentences), " "))
}

func printBackupStatus(w io.Writer, b backup.Health) {
	switch {
	case b.Place == "":
		fmt.Fprintln(w, "Backups\toff; turn them on with --backup-to")
	case b.Problem != "":
		fmt.Fprintf(w, "Backups\tFAILING: %s\n", display.Text(b.Problem))
	case b.LastSentT == 0:
		fmt.Fprintf(w, "Backups\twriting the first archive to %s\n", display.Text(b.Place))
	default:
		fmt.Fprintf(w, "Backups\tok, last archive %v ago, in %s\n", cli.TimeFromNow(b.LastSentT), display.Text(b.Place))
	}
	if b.Diverged != "" {
		fmt.Fprintf(w, "Warning\t%s; `driftlandsd status --check` says what to do\n", display.Text(b.Diverged))
	}
}

func printInternetStatus(w io.Writer, s admin.Status) {
	problems := map[string]string{}
	for _, p := range s.Problems {
		problems[p.Check] = display.Text(p.Text)
	}
	health := s.Internet
	switch {
	case problems[internet.RouterCheck] != "":
		fmt.Fprintf(w, "Router\tFAILING: %s\n", problems[internet.RouterCheck])
	case health.RouterPort != 0:
		fmt.Fprintf(w, "Router\tok, forwards port %d (%s)\n", health.RouterPort, health.RouterProtocol)
	case health.OpenRouter:
		fmt.Fprintln(w, "Router\tasking for the port")
	}
	switch {
	case problems[internet.CertificateCheck] != "":
		fmt.Fprintf(w, "HTTPS\tFAILING: %s\n", problems[internet.CertificateCheck])
	case health.CertificateEndsT != 0:
		fmt.Fprintf(w, "HTTPS\tthe certificate lasts until %s\n", display.Time(health.CertificateEndsT))
	case health.HTTPS:
		fmt.Fprintln(w, "HTTPS\tno certificate yet")
	}
	for _, check := range []string{internet.CertificateEndingCheck, admin.AddressChangedCheck} {
		if problems[check] != "" {
			fmt.Fprintf(w, "Warning\t%s; `driftlandsd status --check` says what to do\n", problems[check])
		}
	}
}

func printStatus(w io.Writer, s admin.Status) {
	fmt.Fprintf(w, "World\t%q at %s, up %v (driftlandsd %s)\n",
		s.WorldName, s.URL, cli.TimeFromNow(s.StartedT), s.Version)
	unsaved := time.Duration(s.UnsavedMs) * time.Millisecond
	switch {
	case !s.SaveHealthy:
		fmt.Fprintf(w, "Saving\tFAILING: %s\n\tlast saved %s; %v of play is not on disk\n",
			display.Text(s.SaveProblem), display.Time(s.LastSavedT), unsaved.Round(time.Second))
	case unsaved > time.Second:
		fmt.Fprintf(w, "Saving\tslow: last saved %v ago, and a change has waited %v\n",
			cli.TimeFromNow(s.LastSavedT), unsaved)
	default:
		fmt.Fprintf(w, "Saving\tok, last saved %v ago\n", cli.TimeFromNow(s.LastSavedT))
	}
	switch h := s.History; {
	case h.Problem != "":
		fmt.Fprintf(w, "History\tFAILING: %s\n", display.Text(h.Problem))
	case h.Made > 0:
		fmt.Fprintf(w, "History\tok, last snapshot %v ago, %.1f MB\n", cli.TimeFromNow(h.LastMadeT), float64(h.Bytes)/1e6)
	default:
		fmt.Fprintln(w, "History\tok, nothing new to keep")
	}
	printBackupStatus(w, s.Backup)
	printInternetStatus(w, s)
	if s.History.Lost != "" {
		fmt.Fprintf(w, "Warning\tthe history lost its snapshots: %s\n", display.Text(s.History.Lost))
	}
	if s.Activity.Problem != "" {
		fmt.Fprintf(w, "Activity\tFAILING: %s\n", display.Text(s.Activity.Problem))
	}
	if s.WebhookProblem != "" {
		fmt.Fprintf(w, "Webhook\tFAILING: %s\n", display.Text(s.WebhookProblem))
	}
	if s.LoadedBackup != "" {
		fmt.Fprintf(w, "Warning\tthe save was damaged, so this run began from %s\n", display.Text(s.LoadedBackup))
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(w, "Warning\t%s\n", display.Text(warning))
	}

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
	if s.StopsT > 0 {
		fmt.Fprintf(w, "Stops\tin %v\n", cli.TimeFromNow(s.StopsT))
	} else if s.StopsWhenEmpty {
		fmt.Fprintln(w, "Stops\twhen the last player leaves")
	}
}
