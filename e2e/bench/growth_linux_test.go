package bench

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"driftlands/internal/base/disk"

	. "driftlands/e2e/harness"
)

// atEachSize runs a benchmark once for each size, on a world with that many structures.
func atEachSize(b *testing.B, sizes []int, run func(b *testing.B, dataDir string)) {
	for _, size := range sizesToRun(sizes) {
		b.Run(fmt.Sprint(size), func(b *testing.B) { run(b, BigWorld(b, size)) })
	}
}

var worldSizes = []int{500, 5_000, 50_000}

// BenchmarkBuilding has eight players each place or demolish ten floors a second.
func BenchmarkBuilding(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) { measureBuilding(b, dataDir, false) })
}

// BenchmarkBuildingWhileBusy adds, every second, a history snapshot, a late join,
// and each player tearing down one of the oldest structures.
func BenchmarkBuildingWhileBusy(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		WriteConfig(b, dataDir, "save.json", `{"historyIntervalSecs": 1}`)
		measureBuilding(b, dataDir, true)
	})
}

func measureBuilding(b *testing.B, dataDir string, busy bool) {
	d := Serve(b, dataDir)
	var durable Samples
	stopBuilding := d.StartBuilding(busy, &durable)
	before := AdminGet(b, dataDir, "/metrics")
	cpu := d.MeasureCPU()
	after := AdminGet(b, dataDir, "/metrics")
	status := StatusOf(b, dataDir)
	stopBuilding()
	peak := d.PeakMB()
	d.Stop()

	rise := func(metric string) float64 {
		return NumberAfter(b, after, "driftlands_"+metric) - NumberAfter(b, before, "driftlands_"+metric)
	}
	mean := func(metric string) float64 { return rise(metric+"_seconds_sum") / rise(metric+"_seconds_count") }
	reportAll(b, map[string]float64{
		"changes/s":      float64(len(durable.All)) / MeasureTime().Seconds(),
		"tick-µs":        mean("tick_duration") * 1e6,
		"late-p99-ms":    status.Tick.LateP99Ms,
		"durable-p99-ms": durable.PercentileMs(99),
		"flush-ms":       mean("flush_duration") * 1000,
		"bare-write-ms":  bareWriteMs(b, SavePath(b, dataDir)),
		"cpu-%":          cpu,
		"peak-MB":        peak,
	})
}

// bareWriteMs is the mean time to write, sync and rename a file's bytes, and sync their folder.
func bareWriteMs(b *testing.B, path string) float64 {
	text, err := os.ReadFile(path)
	Check(b, err)
	const rounds = 50
	var took time.Duration
	for range rounds {
		// Pause as the server does between flushes, because a disk and a core that are kept busy respond faster.
		time.Sleep(20 * time.Millisecond)
		began := time.Now()
		Check(b, disk.Replace(disk.OS{}, filepath.Join(filepath.Dir(path), "bare"), text, 0o644))
		took += time.Since(began)
	}
	return InMs(took) / rounds
}

// BenchmarkADrainOf500Rows times only those bursts that fell into one drain.
func BenchmarkADrainOf500Rows(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		measureBursts(b, Serve(b, dataDir), EndpointOf(b, dataDir).Address)
	})
}

func metric(b *testing.B, adminAddress, name string) float64 {
	_, text := Fetch(b, http.MethodGet, "http://"+adminAddress+"/metrics", "", "")
	return NumberAfter(b, text, "driftlands_"+name)
}

// measureBursts times the flush itself, and the wait until a tick reports the burst as durable.
func measureBursts(b *testing.B, d *Daemon, adminAddress string) {
	var players []Player
	for i := range Builders {
		players = append(players, d.Join(BuilderName(i)))
	}
	Settle()
	const each = 500 / Builders
	var durable, flushes Samples
	var standing [Builders][each]string
	for b.Loop() {
		flushed := metric(b, adminAddress, "flush_duration_seconds_sum")
		players[0].MustDo("move", Fields{"dx": 0, "dy": 0}) // so the next tick is far off
		for i, p := range players {
			for n, id := range standing[i] {
				x, y := PlotOf(i, n)
				kind, command := "place", Fields{"structureId": "floor", "x": x, "y": y, "rotation": 0}
				if id != "" {
					kind, command = "demolish", Fields{"instanceId": id}
				}
				_, err := p.Send(kind, command)
				Check(b, err)
			}
		}
		for i, p := range players {
			for n := 0; n < each; {
				tick, err := p.Next()
				Check(b, err)
				for _, result := range tick.Results {
					if !result.OK {
						b.Fatalf("%+v", result)
					}
					standing[i][n], n = result.InstanceID, n+1
				}
				if i == 0 && len(tick.Changes["structures"]) == Builders*each {
					durable.Add(p.UntilDurable())
					secs := metric(b, adminAddress, "flush_duration_seconds_sum") - flushed
					flushes.Add(time.Duration(secs * float64(time.Second)))
				}
			}
		}
		time.Sleep(time.Second / 2) // to stay within the limit on commands
	}
	if len(durable.All) == 0 && !testing.Short() {
		b.Fatal("no burst fell into one drain")
	}
	reportAll(b, map[string]float64{
		"drains":         float64(len(durable.All)),
		"flush-p50-ms":   flushes.PercentileMs(50),
		"flush-max-ms":   flushes.PercentileMs(100),
		"durable-p50-ms": durable.PercentileMs(50),
		"durable-max-ms": durable.PercentileMs(100),
	})
}

// BenchmarkStart times a start until the port is open. It reports the peak memory
// at that point, and again after the first flush and history snapshot.
func BenchmarkStart(b *testing.B) {
	atEachSize(b, append(worldSizes, 500_000), func(b *testing.B, dataDir string) {
		var starts Samples
		var listening, settled float64
		for b.Loop() {
			address := FreeAddress(b).String()
			d, took := StartTimed(b, ServeCommand(dataDir, "--listen", address), address)
			starts.Add(took)
			listening = max(listening, d.PeakMB())
			Fetch(b, http.MethodGet, "http://"+address+"/healthz", "", "")
			Settle()
			settled = max(settled, d.PeakMB())
			d.Stop()
		}
		reportAll(b, map[string]float64{
			"start-ms":     starts.PercentileMs(50),
			"listening-MB": listening,
			"settled-MB":   settled,
		})
	})
}

// BenchmarkAnEmptyServer also counts the bytes that it writes to the disk.
func BenchmarkAnEmptyServer(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		d := Serve(b, dataDir)
		Settle()
		before := d.Proc("io", "write_bytes")
		wakeUps := d.WakeUps()
		cpu := d.MeasureCPU()
		reportAll(b, map[string]float64{
			"cpu-%":         cpu,
			"wake-ups/s":    (d.WakeUps() - wakeUps) / MeasureTime().Seconds(),
			"written-bytes": d.Proc("io", "write_bytes") - before,
			"MB":            d.ResidentMB(),
		})
	})
}

// BenchmarkDiskWrites counts what four bots make a server write: its saves, and all that the system sends to the disk.
// A second server beside it has the longest debounce.
func BenchmarkDiskWrites(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		walkToTheLands := 35 * time.Second
		if testing.Short() {
			walkToTheLands = 0
		}
		debounced := b.TempDir()
		Check(b, os.CopyFS(debounced, os.DirFS(dataDir)))
		WriteConfig(b, debounced, "save.json", `{"saveDebounceMs": 1000}`)
		counters := map[string]func() float64{}
		for prefix, dataDir := range map[string]string{"": dataDir, "debounced-": debounced} {
			d := Serve(b, dataDir)
			d.StartBots("--count", "4", "--for", (walkToTheLands + MeasureTime() + time.Minute).String()) // the benchmark's end kills them
			counters[prefix+"disk-GB/h"] = func() float64 { return d.Proc("io", "write_bytes") }
			counters[prefix+"saves-GB/h"] = func() float64 {
				return NumberAfter(b, AdminGet(b, dataDir, "/metrics"), "driftlands_save_written_bytes_total")
			}
		}
		time.Sleep(walkToTheLands)
		figures := map[string]float64{}
		for unit, read := range counters {
			figures[unit] = read()
		}
		time.Sleep(MeasureTime())
		for unit, read := range counters {
			figures[unit] = (read() - figures[unit]) / 1e9 / MeasureTime().Hours()
		}
		reportAll(b, figures)
	})
}
