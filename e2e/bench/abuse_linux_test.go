package bench

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// An operation is one command of an honest player, who waits for each result.
func BenchmarkHonestPlayerUnderAbuse(b *testing.B) {
	d := ServeWithFullLog(b, ServeCommand(NewWorld(b)))
	ada := d.Join("Ada")
	ctx, cancel := context.WithCancel(b.Context())
	var abusers sync.WaitGroup
	abusers.Go(func() { AbuseAll(ctx, d) })
	var waits []time.Duration
	first := ada.Drain
	for b.Loop() {
		began := time.Now()
		ada.MustDo("move", Fields{"dx": 0, "dy": 0})
		waits = append(waits, time.Since(began))
	}
	slices.Sort(waits)
	b.ReportMetric(float64(ada.Drain-first)/b.Elapsed().Seconds(), "drains/s")
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(d.PeakMB(), "peak-MB")
	cancel()
	abusers.Wait()
}
