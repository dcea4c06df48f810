package bench

import (
	"testing"

	. "driftlands/e2e/harness"
)

// BenchmarkWelcome measures a welcome on the wire, and the server's CPU time for it.
func BenchmarkWelcome(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		d := Serve(b, dataDir)
		Settle()
		figures := map[string]float64{}
		var plain, compressed Samples
		join := func(name string, offersCompression bool, cpu *Samples) {
			before := d.CPUTime()
			p, bytes := d.JoinCounting(offersCompression, "")
			cpu.Add(d.CPUTime() - before)
			_ = p.Close()
			figures[name+"-MB"] = float64(*bytes) / 1e6
			figures[name+"-cpu-ms"] = cpu.PercentileMs(50)
		}
		for b.Loop() {
			join("plain", false, &plain)
			join("compressed", true, &compressed)
		}
		reportAll(b, figures)
	})
}
