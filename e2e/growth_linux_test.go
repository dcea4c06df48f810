package e2e

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/base/disk"
	"driftlands/internal/protocol"
)

// atEachSize runs a benchmark once for each size, on a world with that many structures.
func atEachSize(b *testing.B, sizes []int, run func(b *testing.B, dataDir string)) {
	for _, size := range sizesToRun(sizes) {
		b.Run(fmt.Sprint(size), func(b *testing.B) { run(b, bigWorld(b, size)) })
	}
}

var worldSizes = []int{500, 5_000, 50_000}

func adminGet(t testing.TB, dataDir, path string) string {
	endpoint := endpointOf(t, dataDir)
	_, text := fetch(t, http.MethodGet, "http://"+endpoint.Address+path, endpoint.Token, "")
	return text
}

// BenchmarkBuilding has eight players each place or demolish ten floors a second.
func BenchmarkBuilding(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) { measureBuilding(b, dataDir, false) })
}

// BenchmarkBuildingWhileBusy adds, every second, a history snapshot, a late join,
// and each player tearing down one of the oldest structures.
func BenchmarkBuildingWhileBusy(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		writeConfig(b, dataDir, "save.json", `{"historyIntervalSecs": 1}`)
		measureBuilding(b, dataDir, true)
	})
}

func measureBuilding(b *testing.B, dataDir string, busy bool) {
	d := serve(b, dataDir)
	var durable samples
	stopBuilding := d.startBuilding(busy, &durable)
	before := adminGet(b, dataDir, "/metrics")
	cpu := d.measureCPU()
	after := adminGet(b, dataDir, "/metrics")
	status := statusOf(b, dataDir)
	stopBuilding()
	peak := d.peakMB()
	d.stop()

	rise := func(metric string) float64 {
		return numberAfter(b, after, "driftlands_"+metric) - numberAfter(b, before, "driftlands_"+metric)
	}
	mean := func(metric string) float64 { return rise(metric+"_seconds_sum") / rise(metric+"_seconds_count") }
	reportAll(b, map[string]float64{
		"changes/s":      float64(len(durable.all)) / measureTime().Seconds(),
		"tick-µs":        mean("tick_duration") * 1e6,
		"late-p99-ms":    status.Tick.LateP99Ms,
		"durable-p99-ms": durable.percentileMs(99),
		"flush-ms":       mean("flush_duration") * 1000,
		"bare-write-ms":  bareWriteMs(b, savePath(b, dataDir)),
		"cpu-%":          cpu,
		"peak-MB":        peak,
	})
}

// startBuilding has eight players join a big world, and build until stop is called.
func (d *daemon) startBuilding(busy bool, durable *samples) (stop func()) {
	var players []player
	for i := range 8 {
		players = append(players, d.join(builderName(i)))
	}
	settle()
	ctx, cancel := context.WithCancel(d.t.Context())
	var all sync.WaitGroup
	for i, p := range players {
		all.Go(func() { p.build(ctx, i, busy, durable) })
	}
	if busy {
		all.Go(func() { d.keepJoining(ctx) })
	}
	return func() {
		cancel()
		all.Wait()
	}
}

// build places and demolishes floors until ctx ends. It times each change from its result until a tick
// reports the change as durable.
func (p player) build(ctx context.Context, builder int, tearsDownOld bool, durable *samples) {
	p.do("move", fields{"dx": 0, "dy": 0}) // this reads the ticks that have piled up
	for n, standing := 0, ""; ctx.Err() == nil; n++ {
		next := time.Now().Add(50*time.Millisecond + rand.N(100*time.Millisecond))
		x, y := plotOf(builder, n%freePlots)
		if tearsDownOld && n%10 == 0 && n/10 < oldPlots {
			p.do("demolish", fields{"instanceId": fmt.Sprint(n/10*builders + builder + 1)})
		} else if standing == "" {
			standing = p.do("place", fields{"structureId": "floor", "x": x, "y": y, "rotation": 0}).InstanceID
		} else {
			p.do("demolish", fields{"instanceId": standing})
			standing = ""
		}
		durable.add(p.untilDurable())
		time.Sleep(time.Until(next))
	}
}

func (p player) untilDurable() time.Duration {
	drain, confirmed := p.Drain, time.Now()
	p.until(func() bool { return p.Durable >= drain })
	return time.Since(confirmed)
}

func (d *daemon) keepJoining(ctx context.Context) {
	for n := 0; ctx.Err() == nil; n++ {
		ws, _, err := websocket.DefaultDialer.Dial("ws://"+d.address+"/ws", nil)
		check(d.t, err)
		hello := fields{"type": "hello", "protocol": protocol.Version, "token": tokenOf(builderName(8 + n%2))}
		check(d.t, ws.WriteJSON(hello))
		_, welcome, err := ws.NextReader()
		check(d.t, err)
		_, err = io.Copy(io.Discard, welcome)
		check(d.t, err)
		_ = ws.Close()
		time.Sleep(time.Second/2 + rand.N(time.Second))
	}
}

// bareWriteMs is the mean time to write, sync and rename a file's bytes, and sync their folder.
func bareWriteMs(b *testing.B, path string) float64 {
	text, err := os.ReadFile(path)
	check(b, err)
	const rounds = 50
	var took time.Duration
	for range rounds {
		// Pause as the server does between flushes, because a disk and a core that are kept busy respond faster.
		time.Sleep(20 * time.Millisecond)
		began := time.Now()
		check(b, disk.Replace(disk.OS{}, filepath.Join(filepath.Dir(path), "bare"), text, 0o644))
		took += time.Since(began)
	}
	return inMs(took) / rounds
}

// BenchmarkADrainOf500Rows times only those bursts that fell into one drain.
func BenchmarkADrainOf500Rows(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		measureBursts(b, serve(b, dataDir), endpointOf(b, dataDir).Address)
	})
}

func metric(b *testing.B, adminAddress, name string) float64 {
	_, text := fetch(b, http.MethodGet, "http://"+adminAddress+"/metrics", "", "")
	return numberAfter(b, text, "driftlands_"+name)
}

// measureBursts times the flush itself, and the wait until a tick reports the burst as durable.
func measureBursts(b *testing.B, d *daemon, adminAddress string) {
	var players []player
	for i := range builders {
		players = append(players, d.join(builderName(i)))
	}
	settle()
	const each = 500 / builders
	var durable, flushes samples
	var standing [builders][each]string
	for b.Loop() {
		flushed := metric(b, adminAddress, "flush_duration_seconds_sum")
		players[0].do("move", fields{"dx": 0, "dy": 0}) // so the next tick is far off
		for i, p := range players {
			for n, id := range standing[i] {
				x, y := plotOf(i, n)
				kind, command := "place", fields{"structureId": "floor", "x": x, "y": y, "rotation": 0}
				if id != "" {
					kind, command = "demolish", fields{"instanceId": id}
				}
				_, err := p.Send(kind, command)
				check(b, err)
			}
		}
		for i, p := range players {
			for n := 0; n < each; {
				tick, err := p.Next()
				check(b, err)
				for _, result := range tick.Results {
					if !result.OK {
						b.Fatalf("%+v", result)
					}
					standing[i][n], n = result.InstanceID, n+1
				}
				if i == 0 && len(tick.Changes["structures"]) == builders*each {
					durable.add(p.untilDurable())
					secs := metric(b, adminAddress, "flush_duration_seconds_sum") - flushed
					flushes.add(time.Duration(secs * float64(time.Second)))
				}
			}
		}
		time.Sleep(time.Second / 2) // to stay within the limit on commands
	}
	if len(durable.all) == 0 && !testing.Short() {
		b.Fatal("no burst fell into one drain")
	}
	reportAll(b, map[string]float64{
		"drains":         float64(len(durable.all)),
		"flush-p50-ms":   flushes.percentileMs(50),
		"flush-max-ms":   flushes.percentileMs(100),
		"durable-p50-ms": durable.percentileMs(50),
		"durable-max-ms": durable.percentileMs(100),
	})
}

// BenchmarkStart times a start until the port is open. It reports the peak memory
// at that point, and again after the first flush and history snapshot.
func BenchmarkStart(b *testing.B) {
	atEachSize(b, append(worldSizes, 500_000), func(b *testing.B, dataDir string) {
		var starts samples
		var listening, settled float64
		for b.Loop() {
			address := freeAddress(b).String()
			d, took := startTimed(b, serveCommand(dataDir, "--listen", address), address)
			starts.add(took)
			listening = max(listening, d.peakMB())
			fetch(b, http.MethodGet, "http://"+address+"/healthz", "", "")
			settle()
			settled = max(settled, d.peakMB())
			d.stop()
		}
		reportAll(b, map[string]float64{
			"start-ms":     starts.percentileMs(50),
			"listening-MB": listening,
			"settled-MB":   settled,
		})
	})
}

// BenchmarkAnEmptyServer also counts the bytes that it writes to the disk.
func BenchmarkAnEmptyServer(b *testing.B) {
	atEachSize(b, worldSizes, func(b *testing.B, dataDir string) {
		d := serve(b, dataDir)
		settle()
		before := d.proc("io", "write_bytes")
		wakeUps := d.wakeUps()
		cpu := d.measureCPU()
		reportAll(b, map[string]float64{
			"cpu-%":         cpu,
			"wake-ups/s":    (d.wakeUps() - wakeUps) / measureTime().Seconds(),
			"written-bytes": d.proc("io", "write_bytes") - before,
			"MB":            d.residentMB(),
		})
	})
}
