package bench

import (
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// BenchmarkBackupLateness alternates runs without backups and with backups to MinIO, while eight players build.
// The server reports the lateness of its last minute, so a -benchtime above that measures no more.
func BenchmarkBackupLateness(b *testing.B) {
	structures, rounds := 50_000, 3
	if testing.Short() {
		structures, rounds = 500, 1
	}
	bucket := StartMinIO(b).NewBucket(b)
	var archives int64
	lateness := func(backsUp bool) float64 {
		m := bucket.MachineAt(BigWorld(b, structures))
		var d *Daemon
		if backsUp {
			d, _ = m.Serve()
		} else {
			d = Serve(b, m.DataDir)
		}
		stopBuilding := d.StartBuilding(false, new(Samples))
		time.Sleep(MeasureTime())
		status := m.Status()
		stopBuilding()
		d.Stop()
		if status.Backup.Failures > 0 {
			b.Fatalf("%+v", status.Backup)
		}
		archives += status.Backup.Made
		return status.Tick.LateP99Ms
	}
	var without, with []float64
	for range rounds {
		without = append(without, lateness(false))
		with = append(with, lateness(true))
	}
	b.Logf("each run's p99 in ms: without backups %v, with backups %v", without, with)
	reportAll(b, map[string]float64{
		"without-p99-ms": median(without),
		"with-p99-ms":    median(with),
		"added-ms":       median(with) - median(without),
		"archives":       float64(archives),
	})
}

// BenchmarkBackupTraffic counts the requests to a bucket while eight players build, and scales them up to three hours.
// The server keeps only its newest archive, so it deletes as many as it writes, like one whose place has filled up.
func BenchmarkBackupTraffic(b *testing.B) {
	atEachSize(b, []int{1_000, 50_000}, func(b *testing.B, dataDir string) {
		WriteConfig(b, dataDir, "save.json", `{"historyNewest": 1}`)
		store, requests := StartMinIO(b).BehindCounter(b)
		d, _ := store.NewBucket(b).MachineAt(dataDir).ServeBackedUp()
		stopBuilding := d.StartBuilding(false, new(Samples))
		Settle() // so that the count neither begins nor ends during a round
		before := requests.Read()
		time.Sleep(MeasureTime())
		after := requests.Read()
		stopBuilding()
		d.Stop()

		counted := map[string]float64{}
		for kind := range after {
			counted[kind] = float64(after[kind] - before[kind])
		}
		b.Logf("at the start: %v; in %v of play: %v", before, MeasureTime(), counted)
		scale := float64(3*time.Hour) / float64(MeasureTime())
		figures := map[string]float64{
			"full-kB":    float64(before["bytes"]) / 1e3,
			"light-kB":   counted["bytes"] / max(counted["PUT"], 1) / 1e3,
			"MB/evening": counted["bytes"] * scale / 1e6,
		}
		for _, kind := range []string{"PUT", "HEAD", "LIST", "GET", "DELETE"} {
			figures[kind+"/evening"] = counted[kind] * scale
		}
		reportAll(b, figures)
	})
}
