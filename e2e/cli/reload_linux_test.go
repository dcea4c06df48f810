package cli

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestAReloadUnderBotsKeepsEveryConfirmedCommand(t *testing.T) {
	t.Parallel()
	r := StartReloadTrial(t)
	for range 3 {
		r.Reload()
	}
}
