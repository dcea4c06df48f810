package e2e

import (
	"os/exec"
	"testing"
)

func TestTheAlertsFireForAWorldWithoutAServerAndNotForAHealthyOne(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(requireProgram(t, "promtool"), "test", "rules", "testdata/alerts-test.yml").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
