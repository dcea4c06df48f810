package cli

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestAKillLosesOnlyTheDrainsAfterLastDurableDrain(t *testing.T) {
	t.Parallel()
	dataDir := WorldWithAChest(t)
	start := func() *Daemon { return Serve(t, dataDir) }
	kill := func(d *Daemon) { _ = d.Cmd.Process.Kill() }
	CheckCrashRecovery(t, *Kills, start, kill, func() {})
}
