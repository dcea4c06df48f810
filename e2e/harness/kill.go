package harness

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

var Kills = flag.Int("kills", 8, "how many times to kill the daemon")

const AllWood = 500

var APieceOfWood = Fields{"container": "s1", "itemId": "wood", "count": 1}

func WorldWithAChest(t testing.TB) (dataDir string) {
	dataDir = NewWorld(t)
	GrantAda(t, dataDir, AllWood+8)
	d := Serve(t, dataDir)
	d.Join("Ada").MustDo("place", Fields{"structureId": "chest", "x": 1, "y": 0, "rotation": 0})
	d.Stop()
	return dataDir
}

func InChest(p Player) int64 { return CountItem(p.Mirror, "sharedStorage", "s1", "wood") }

// CheckCrashRecovery crashes a daemon at a random moment in each round, and checks that no durable
// command is lost. Ada moves wood between her bag and a chest, one piece per command, so the chest
// shows how many of her commands survived. repair runs after each crash, before the next start.
func CheckCrashRecovery(t *testing.T, rounds int, start func() *Daemon, crash func(*Daemon), repair func()) {
	d := start()
	ada := d.Join("Ada")
	rng := rand.New(rand.NewPCG(1, 2))
	var allDurable, allLost int64
	for round := range rounds {
		before, kind, sign := InChest(ada), "store", int64(1)
		if before > AllWood/2 {
			kind, sign = "take", -1
		}
		placed := ada.Drain
		ada.WaitUntil(func() bool { return ada.Durable >= placed })
		var crashing sync.WaitGroup
		crashing.Go(func() {
			time.Sleep(time.Duration(rng.IntN(400_000)) * time.Microsecond)
			crash(d)
		})
		confirmed, durable := TransferUntilDisconnected(ada, kind)
		crashing.Wait()
		d.Kill()
		repair()

		d = start()
		ada = d.Join("Ada")
		kept := sign * (InChest(ada) - before)
		total := InChest(ada) + CountItem(ada.Mirror, "carries", ada.Welcome.You, "wood")
		if kept < durable || kept > confirmed+1 || total != AllWood {
			t.Fatalf("crash %d: %d commands were confirmed, %d durable and %d kept; there is %d wood",
				round, confirmed, durable, kept, total)
		}
		allDurable += durable
		allLost += max(confirmed-kept, 0)
	}
	t.Logf("%d crashes: all %d durable commands were kept; %d that were only confirmed were lost",
		rounds, allDurable, allLost)
	if allDurable == 0 {
		t.Error("nothing became durable, so nothing was shown")
	}
}

func TransferUntilDisconnected(p Player, kind string) (confirmed, durable int64) {
	var drains []int64
	for {
		result, err := p.Do(kind, APieceOfWood)
		if err != nil {
			break
		} else if result.OK {
			drains = append(drains, p.Drain)
		}
	}
	for _, drain := range drains {
		if drain <= p.Durable {
			durable++
		}
	}
	return int64(len(drains)), durable
}
