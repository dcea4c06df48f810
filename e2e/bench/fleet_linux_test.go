package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"driftlands/internal/client/bots"
	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

// inDatabase copies a data folder's world to a new database, and returns the flags that serve it.
func inDatabase(b *testing.B, dataDir string) (flags []string, adminAddress string) {
	url, address := pgtest.Start(b).URL(), FreeAddress(b).String()
	Output(b, Command("world", "copy", "--data-dir", dataDir, "--to", url))
	return []string{"--store", url, "--admin-listen", address}, address
}

// BenchmarkDatabaseCommit is BenchmarkADrainOf500Rows on PostgreSQL.
func BenchmarkDatabaseCommit(b *testing.B) {
	atEachSize(b, []int{500, 50_000}, func(b *testing.B, dataDir string) {
		flags, adminAddress := inDatabase(b, dataDir)
		measureBursts(b, Launch(b, ServeCommand(dataDir, flags...)), adminAddress)
	})
}

// BenchmarkDatabaseLoad times the load alone, and the full start. The start ends when the join link
// is printed, which is after the first flush.
func BenchmarkDatabaseLoad(b *testing.B) {
	atEachSize(b, []int{500, 50_000}, func(b *testing.B, dataDir string) {
		flags, adminAddress := inDatabase(b, dataDir)
		var loads, starts Samples
		for b.Loop() {
			began := time.Now()
			d := Launch(b, ServeCommand(dataDir, flags...))
			starts.Add(time.Since(began))
			loads.Add(time.Duration(metric(b, adminAddress, "load_duration_seconds") * float64(time.Second)))
			d.Stop()
		}
		reportAll(b, map[string]float64{
			"load-ms":     loads.PercentileMs(50),
			"load-max-ms": loads.PercentileMs(100),
			"start-ms":    starts.PercentileMs(50),
		})
	})
}

// BenchmarkDatabaseFleet serves 50 new worlds from one database, empty and then with four bots in each.
func BenchmarkDatabaseFleet(b *testing.B) {
	db, home, size := pgtest.Start(b), b.TempDir(), 50
	if testing.Short() {
		size = 2
	}
	var fleet []*Daemon
	for i := range size {
		Output(
			b,
			Command("world", "create", "--data-dir", home, "--store", db.URL(), "--name", fmt.Sprint(i), "--seed",
				fmt.Sprint(i)),
		)
		fleet = append(fleet, Launch(b, ServeCommand(home, "--store", db.URL(), "--world", fmt.Sprint(i))))
	}
	for _, players := range []int{0, 4} {
		b.Run(fmt.Sprint(players, "-players"), func(b *testing.B) {
			var waits []func() (bots.Report, error)
			for _, d := range fleet[:min(players, 1)*size] {
				duration := BenchTime() + 2*SettleTime
				waits = append(waits, d.StartBots("--count", fmt.Sprint(players), "--for", duration.String()))
			}
			Settle()
			figures := measureFleet(b, db, fleet)
			for _, wait := range waits {
				report, err := wait()
				Check(b, err)
				figures["worst-durable-p99-ms"] = max(figures["worst-durable-p99-ms"], report.Durable.P99)
			}
			reportAll(b, figures)
		})
	}
}

// measureFleet returns sums over all worlds.
func measureFleet(b *testing.B, db *pgtest.Server, fleet []*Daemon) map[string]float64 {
	number := func(query string) float64 { return NumberAfter(b, "n "+db.SQL("SELECT "+query), "n") }
	counters := func() map[string]float64 {
		all := map[string]float64{
			"database-cpu-%": 100 * processTreeCPUSecs(b, db.Pid()),
			"commits/s":      number("sum(commit_number) FROM worlds"),
			"wal-kB/s":       number("pg_current_wal_lsn() - '0/0'") / 1000,
		}
		for _, d := range fleet {
			all["servers-cpu-%"] += 100 * d.CPUTime().Seconds()
		}
		return all
	}
	began, before := time.Now(), counters()
	time.Sleep(MeasureTime())
	figures := counters()
	for unit := range figures {
		figures[unit] = (figures[unit] - before[unit]) / time.Since(began).Seconds()
	}
	for _, d := range fleet {
		figures["servers-MB"] += d.Proc("smaps_rollup", "Pss") * 1024 / 1e6
		figures["largest-server-MB"] = max(figures["largest-server-MB"], d.ResidentMB())
	}
	figures["connections"] = number("count(*) FROM pg_stat_activity WHERE application_name = 'driftlandsd'")
	figures["tables-MB"] = number("sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables") / 1e6
	return figures
}

// processTreeCPUSecs returns the CPU time of a process and its children, including children that have exited.
func processTreeCPUSecs(b *testing.B, pid int) (secs float64) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		text, _ := os.ReadFile(path) // the process may have exited
		_, afterName, _ := strings.Cut(string(text), ") ")
		if stat := strings.Fields(afterName); len(stat) > 15 &&
			(stat[1] == fmt.Sprint(pid) || path == fmt.Sprintf("/proc/%d/stat", pid)) {
			for _, field := range stat[11:15] {
				hundredths, err := strconv.Atoi(field)
				Check(b, err)
				secs += float64(hundredths) / 100
			}
		}
	}
	return secs
}
