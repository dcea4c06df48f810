package harness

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
	Daemon    *Daemon
	ada       Player
	Confirmed int64 // Ada's commands
}

func StartReloadTrial(t testing.TB) *reloadTrial {
	r := &reloadTrial{t: t, dataDir: WorldWithAChest(t)}
	r.Daemon = Serve(t, r.dataDir)
	r.ada = r.Daemon.Join("Ada")
	swarm := bots.New(bots.Options{URL: "ws://" + r.Daemon.Address + "/ws", Invite: r.Daemon.Invite, Count: reloadBots})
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

// Reload waits for the bots, and reloads in the middle of Ada's commands. Every confirmed command must be kept.
// It returns the time from the request until Ada has been welcomed again.
func (r *reloadTrial) Reload() (pause time.Duration) {
	r.waitForEveryone()
	before, kind, sign := InChest(r.ada), "store", int64(1)
	if before > AllWood/2 {
		kind, sign = "take", -1
	}
	r.ada.MustDo(kind, APieceOfWood)
	endpoint := EndpointOf(r.t, r.dataDir)
	var confirmed int64
	var transferring sync.WaitGroup
	transferring.Go(func() { confirmed, _ = TransferUntilDisconnected(r.ada, kind) })
	began := time.Now()
	if status, text := Fetch(r.t, http.MethodPost, "http://"+endpoint.Address+"/reload", endpoint.Token, ""); status != 200 {
		r.t.Fatal(status, text)
	}
	transferring.Wait()
	confirmed++

	earlierRun := r.ada.Welcome.RunID
	_ = r.ada.Close()
	r.ada = r.Daemon.Join("Ada")
	pause = time.Since(began)
	kept := sign * (InChest(r.ada) - before)
	total := InChest(r.ada) + CountItem(r.ada.Mirror, "carries", r.ada.Welcome.You, "wood")
	if kept != confirmed || total != AllWood || r.ada.Welcome.RunID == earlierRun {
		r.t.Fatalf("%d commands were confirmed and %d kept; there is %d wood; the run %s became %s",
			confirmed, kept, total, earlierRun, r.ada.Welcome.RunID)
	}
	r.Confirmed += confirmed
	return pause
}

func (r *reloadTrial) waitForEveryone() {
	Eventually(r.t, "the bots are back", func() bool { return StatusOf(r.t, r.dataDir).PlayersOnline == reloadBots+1 })
}

// Usage measures the server with everyone online. Work in progress only ever adds to a figure, so it takes the least
// of several samples. The heap is read straight after a collection, and a sync.Pool takes two of those to empty.
func (r *reloadTrial) Usage() map[string]float64 {
	r.waitForEveryone()
	var goroutines, heapBytes []float64
	for range 10 {
		profile := AdminGet(r.t, r.dataDir, "/debug/pprof/heap?gc=1&debug=1")
		heapBytes = append(heapBytes, NumberAfter(r.t, profile, "# HeapAlloc ="))
		goroutines = append(goroutines, NumberAfter(r.t, AdminGet(r.t, r.dataDir, "/metrics"), "go_goroutines"))
	}
	return map[string]float64{
		"goroutines": slices.Min(goroutines),
		"heap-MB":    slices.Min(heapBytes) / 1e6,
		"MB":         r.Daemon.ResidentMB(),
	}
}
