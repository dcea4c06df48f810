package bench

import (
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// BenchmarkReloads compares the server after the last reload with the server after the first tenth of them,
// and fails if it has grown by more than the bots' play explains.
func BenchmarkReloads(b *testing.B) {
	r := StartReloadTrial(b)
	reloads := 200
	if testing.Short() {
		reloads = 1
	}
	var pauses Samples
	var early map[string]float64
	for i := range reloads {
		r.Daemon.Watchdog.Reset(time.Minute)
		pauses.Add(r.Reload())
		if i == reloads/10 {
			early = r.Usage()
		}
	}
	late := r.Usage()
	figures := map[string]float64{
		"pause-ms":         pauses.PercentileMs(50),
		"longest-pause-ms": pauses.PercentileMs(100),
		"commands-kept":    float64(r.Confirmed),
	}
	// The heap's allowance is under 3 kB for each reload. Resident memory also has garbage, and SQLite's own heap.
	for unit, allowance := range map[string]float64{"goroutines": 5, "heap-MB": 0.5, "MB": 10} {
		figures[unit+"-early"], figures[unit+"-late"] = early[unit], late[unit]
		if late[unit] > early[unit]+allowance {
			b.Errorf("reloads leak: %s went from %.2f to %.2f", unit, early[unit], late[unit])
		}
	}
	reportAll(b, figures)
}
