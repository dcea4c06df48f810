package cli

import (
	"os/exec"
	"testing"

	. "driftlands/e2e/harness"
)

func TestTheAlertsFireForAWorldWithoutAServerAndNotForAHealthyOne(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(RequireProgram(t, "promtool"), "test", "rules", "testdata/alerts-test.yml").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
