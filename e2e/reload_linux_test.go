package e2e

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"driftlands/internal/client/bots"
)

const reloadBots = 8

// A reloadTrial is a served world with bots in it, in which Ada moves wood between her bag and a chest.
type reloadTrial struct {
	t         testing.TB
	dataDir   string
	daemon    *daemon
	ada       player
	confirmed int64 // Ada's commands
}

func startReloadTrial(t testing.TB) *reloadTrial {
	r := &reloadTrial{t: t, dataDir: worldWithAChest(t)}
	r.daemon = serve(t, r.dataDir)
	r.ada = r.daemon.join("Ada")
	swarm := bots.New(bots.Options{URL: "ws://" + r.daemon.address + "/ws", Invite: r.daemon.invite, Count: reloadBots})
	ctx, cancel := context.WithCancel(t.Context())
	var playing sync.WaitGroup
	playing.Go(func() {
		if err := swarm.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		cancel()
		playing.Wait()
	})
	return r
}

// reload waits for the bots, and reloads in the middle of Ada's commands. Every confirmed command must be kept.
// It returns the time from the request until Ada has been welcomed again.
func (r *reloadTrial) reload() (pause time.Duration) {
	r.waitForEveryone()
	before, kind, sign := inChest(r.ada), "store", int64(1)
	if before > allWood/2 {
		kind, sign = "take", -1
	}
	r.ada.do(kind, aPieceOfWood)
	endpoint := endpointOf(r.t, r.dataDir)
	var confirmed int64
	var transferring sync.WaitGroup
	transferring.Go(func() { confirmed, _ = transferUntilDisconnected(r.ada, kind) })
	began := time.Now()
	if status, text := fetch(r.t, http.MethodPost, "http://"+endpoint.Address+"/reload", endpoint.Token, ""); status != 200 {
		r.t.Fatal(status, text)
	}
	transferring.Wait()
	confirmed++

	earlierRun := r.ada.Welcome.RunID
	_ = r.ada.Close()
	r.ada = r.daemon.join("Ada")
	pause = time.Since(began)
	kept := sign * (inChest(r.ada) - before)
	total := inChest(r.ada) + countItem(r.ada.Mirror, "carries", r.ada.Welcome.You, "wood")
	if kept != confirmed || total != allWood || r.ada.Welcome.RunID == earlierRun {
		r.t.Fatalf("%d commands were confirmed and %d kept; there is %d wood; the run %s became %s",
			confirmed, kept, total, earlierRun, r.ada.Welcome.RunID)
	}
	r.confirmed += confirmed
	return pause
}

func (r *reloadTrial) waitForEveryone() {
	eventually(r.t, "the bots are back", func() bool { return statusOf(r.t, r.dataDir).PlayersOnline == reloadBots+1 })
}

// usage measures the server with everyone online. Work in progress only ever adds to a figure, so it takes the least
// of several samples. The heap is read straight after a collection, and a sync.Pool takes two of those to empty.
func (r *reloadTrial) usage() map[string]float64 {
	r.waitForEveryone()
	var goroutines, heapBytes []float64
	for range 10 {
		profile := adminGet(r.t, r.dataDir, "/debug/pprof/heap?gc=1&debug=1")
		heapBytes = append(heapBytes, numberAfter(r.t, profile, "# HeapAlloc ="))
		goroutines = append(goroutines, numberAfter(r.t, adminGet(r.t, r.dataDir, "/metrics"), "go_goroutines"))
	}
	return map[string]float64{
		"goroutines": slices.Min(goroutines),
		"heap-MB":    slices.Min(heapBytes) / 1e6,
		"MB":         r.daemon.residentMB(),
	}
}

func TestAReloadUnderBotsKeepsEveryConfirmedCommand(t *testing.T) {
	t.Parallel()
	r := startReloadTrial(t)
	for range 3 {
		r.reload()
	}
}

// BenchmarkReloads compares the server after the last reload with the server after the first tenth of them,
// and fails if it has grown by more than the bots' play explains.
func BenchmarkReloads(b *testing.B) {
	r := startReloadTrial(b)
	reloads := 200
	if testing.Short() {
		reloads = 1
	}
	var pauses samples
	var early map[string]float64
	for i := range reloads {
		r.daemon.watchdog.Reset(time.Minute)
		pauses.add(r.reload())
		if i == reloads/10 {
			early = r.usage()
		}
	}
	late := r.usage()
	figures := map[string]float64{
		"pause-ms":         pauses.percentileMs(50),
		"longest-pause-ms": pauses.percentileMs(100),
		"commands-kept":    float64(r.confirmed),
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
