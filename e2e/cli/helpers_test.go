package cli

import (
	"flag"
	"testing"

	. "driftlands/e2e/harness"
)

var slow = flag.Bool("slow", false, "also run the tests that wait for more than half a minute")

func skipUnlessSlow(t *testing.T) {
	if !*slow {
		t.Skip("scripts/slow-tests runs this")
	}
}

func serveLogged(t testing.TB, dataDir string, args ...string) (*Daemon, LogFile) {
	cmd := ServeCommand(dataDir, args...)
	log := LogTo(t, cmd)
	return Launch(t, cmd), log
}
