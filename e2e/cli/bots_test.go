package cli

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

func TestSlowlyBotsPlayTheWholeGame(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	d := Serve(t, NewWorld(t))
	report, err := d.StartBots("--count", "12", "--for", "35s")()
	Check(t, err)
	for _, kind := range []string{"move", "harvest", "attack", "craft", "place"} {
		if report.Commands[kind] == 0 {
			t.Errorf("no %s succeeded: %+v", kind, report)
		}
	}
	if report.Joins != 12 || report.Latency.P50 == 0 || report.Durable.P50 == 0 {
		t.Errorf("%+v", report)
	}
	d.Stop()
}

func TestBotsReportWhoWasTurnedAway(t *testing.T) {
	t.Parallel()
	d := Launch(t, ServeCommand(NewWorld(t), "--max-players", "2"))
	report, err := d.StartBots("--count", "3", "--for", "3s")()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || report.Joins != 2 ||
		report.Drops["Full"] == 0 {
		t.Errorf("%v: %+v", err, report)
	}
	out, err := Command("bots", "--url", d.Address, "--invite", "wrong").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "NotInvited") {
		t.Errorf("%v: %s", err, out)
	}
}
