package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// BenchmarkCrowds looks for the most bots at which the loop still holds 50 Hz.
func BenchmarkCrowds(b *testing.B) {
	for _, count := range sizesToRun([]int{32, 256, 512, 768, 1024}) {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dataDir := NewWorld(b)
			d := Launch(b, ServeCommand(dataDir, "--max-players", "1024"))
			wait := d.StartBots("--count", fmt.Sprint(count), "--for", BenchTime().String())
			cpu := d.MeasureCPU()
			report, _ := wait() // the bots fail if any is dropped, but here drops are only counted
			var drops int64
			for _, n := range report.Drops {
				drops += n
			}
			reportAll(b, map[string]float64{
				"drains/s":       report.DrainsPerSec,
				"late-p99-ms":    StatusOf(b, dataDir).Tick.LateP99Ms,
				"p99-ms":         report.Latency.P99,
				"durable-p99-ms": report.Durable.P99,
				"joins":          float64(report.Joins),
				"drops":          float64(drops),
				"cpu-%":          cpu,
				"peak-MB":        d.PeakMB(),
			})
		})
	}
}

// BenchmarkSoak has 64 bots join and leave repeatedly. It reports memory and goroutines for the second
// and the last quarter of the run, and the number of goroutines before and after the run.
func BenchmarkSoak(b *testing.B) {
	dataDir := NewWorld(b)
	d := Launch(b, ServeCommand(dataDir, "--max-players", "64"))
	metric := func(name string) float64 { return NumberAfter(b, AdminGet(b, dataDir, "/metrics"), name) }
	Settle()
	figures := map[string]float64{"goroutines-before": metric("go_goroutines")}
	wait := d.StartBots("--count", "64", "--stay", "1m", "--for", BenchTime().String())
	series := map[string][]float64{}
	for began := time.Now(); time.Since(began) < BenchTime(); time.Sleep(time.Second) {
		series["MB"] = append(series["MB"], d.ResidentMB())
		series["goroutines"] = append(series["goroutines"], metric("go_goroutines"))
	}
	report, err := wait()
	Check(b, err)
	Settle()
	for unit, values := range series {
		n := len(values)
		figures[unit+"-q2"], figures[unit+"-q4"] = median(values[n/4:n/2+1]), median(values[3*n/4:])
	}
	figures["goroutines-after"] = metric("go_goroutines")
	figures["joins"] = float64(report.Joins)
	figures["drains/s"] = report.DrainsPerSec
	figures["p99-ms"], figures["durable-p99-ms"] = report.Latency.P99, report.Durable.P99
	reportAll(b, figures)
	b.Log("done:", report.Commands, "refused:", report.Refusals)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkOverTLS gives the same 64 bots to a plain server, and then to one with a certificate.
func BenchmarkOverTLS(b *testing.B) {
	flags, certPath, _ := NewCertificateFiles(b)
	b.Setenv("SSL_CERT_FILE", certPath) // for the bots
	measure := func(flags ...string) float64 {
		d := Launch(b, ServeCommand(NewWorld(b), append(flags, "--max-players", "64")...))
		defer d.Stop()
		wait := d.StartBots("--count", "64", "--for", (BenchTime() + 2*time.Second).String())
		Settle()
		cpu := d.MeasureCPU()
		_, err := wait()
		Check(b, err)
		return cpu
	}
	plain, secure := measure(), measure(flags...)
	reportAll(b, map[string]float64{"plain-cpu-%": plain, "tls-cpu-%": secure, "tls-x": secure / plain})
}
