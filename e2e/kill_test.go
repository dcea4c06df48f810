package e2e

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

var kills = flag.Int("kills", 8, "how many times to kill the daemon")

const allWood = 500

var aPieceOfWood = fields{"container": "s1", "itemId": "wood", "count": 1}

func worldWithAChest(t *testing.T) (dataDir string) {
	dataDir = newWorld(t)
	grantAda(t, dataDir, allWood+8)
	d := serve(t, dataDir)
	d.join("Ada").do("place", fields{"structureId": "chest", "x": 1, "y": 0, "rotation": 0})
	d.stop()
	return dataDir
}

func inChest(p player) int64 { return count(p.Mirror, "sharedStorage", "s1", "wood") }

func TestAKillLosesOnlyTheDrainsAfterLastDurableDrain(t *testing.T) {
	t.Parallel()
	dataDir := worldWithAChest(t)
	survive(t, *kills, func() *daemon { return serve(t, dataDir) }, func(d *daemon) { _ = d.cmd.Process.Kill() }, func() {})
}

// In survive, Ada moves wood between her bag and a chest, one piece a command, so
// the chest tells how many of her commands a blow has spared.
func survive(t *testing.T, blows int, start func() *daemon, strike func(*daemon), mend func()) {
	d := start()
	ada := d.join("Ada")
	luck := rand.New(rand.NewPCG(1, 2))
	var allDurable, allLost int64
	for blow := range blows {
		before, kind, sign := inChest(ada), "store", int64(1)
		if before > allWood/2 {
			kind, sign = "take", -1
		}
		placed := ada.Drain
		ada.until(func() bool { return ada.Durable >= placed })
		var striking sync.WaitGroup
		striking.Go(func() {
			time.Sleep(time.Duration(luck.IntN(400_000)) * time.Microsecond)
			strike(d)
		})
		confirmed, durable := transferUntilCut(ada, kind)
		striking.Wait()
		d.kill()
		mend()

		d = start()
		ada = d.join("Ada")
		kept, total := sign*(inChest(ada)-before), inChest(ada)+count(ada.Mirror, "carries", ada.Welcome.You, "wood")
		if kept < durable || kept > confirmed+1 || total != allWood {
			t.Fatalf("blow %d: %d commands were confirmed, %d durable and %d kept; there is %d wood",
				blow, confirmed, durable, kept, total)
		}
		allDurable, allLost = allDurable+durable, allLost+max(confirmed-kept, 0)
	}
	if t.Logf("%d blows: all %d durable commands were kept; %d that were only confirmed were lost",
		blows, allDurable, allLost); allDurable == 0 {
		t.Error("nothing became durable, so nothing was shown")
	}
}

func transferUntilCut(p player, kind string) (confirmed, durable int64) {
	var drains []int64
	for {
		result, err := p.Do(kind, aPieceOfWood)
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
