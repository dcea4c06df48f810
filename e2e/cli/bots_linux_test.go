package cli

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestBotsNoticeAServerThatHangs(t *testing.T) {
	t.Parallel()
	d := Serve(t, NewWorld(t))
	ada, wait := d.Join("Ada"), d.StartBots("--count", "1", "--for", "15s")
	ada.WaitUntil(func() bool { return len(ada.Tables()["sessionActors"]) == 2 })
	ada.MustDo("move", Fields{"dx": 0, "dy": 0})
	ada.UntilDurable()
	d.Freeze()
	report, err := wait()
	if err == nil || report.Drops["Lost"] == 0 || report.DrainsPerSec > 25 || report.Latency.Max < 5000 {
		t.Errorf("%v: %+v", err, report)
	}
}
