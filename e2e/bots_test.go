package e2e

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"driftlands/internal/client/bots"
)

// startBots returns a function that waits for the report.
func (d *daemon) startBots(args ...string) func() (bots.Report, error) {
	cmd := command(append([]string{"bots", "--url", d.link, "--json"}, args...)...)
	var out, progress bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &progress
	check(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return func() (report bots.Report, err error) {
		err = cmd.Wait()
		if json.Unmarshal(out.Bytes(), &report) != nil {
			d.t.Fatalf("no report: %v\n%s", err, &progress)
		}
		return report, err
	}
}

func TestSlowlyBotsPlayTheWholeGame(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	d := serve(t, newWorld(t))
	report, err := d.startBots("--count", "12", "--for", "35s")()
	check(t, err)
	for _, kind := range []string{"move", "harvest", "attack", "craft", "place"} {
		if report.Commands[kind] == 0 {
			t.Errorf("no %s succeeded: %+v", kind, report)
		}
	}
	if report.Joins != 12 || report.Latency.P50 == 0 || report.Durable.P50 == 0 {
		t.Errorf("%+v", report)
	}
	d.stop()
}

func TestBotsReportWhoWasTurnedAway(t *testing.T) {
	t.Parallel()
	d := launch(t, serveCommand(newWorld(t), "--max-players", "2"))
	report, err := d.startBots("--count", "3", "--for", "3s")()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || report.Joins != 2 ||
		report.Drops["Full"] == 0 {
		t.Errorf("%v: %+v", err, report)
	}
	out, err := command("bots", "--url", d.address, "--invite", "wrong").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "NotInvited") {
		t.Errorf("%v: %s", err, out)
	}
}
