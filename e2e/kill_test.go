package e2e

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"
)

var kills = flag.Int("kills", 8, "how many times to kill the daemon")

// Ada moves wood between her bag and a chest, one piece a command, so the chest
// tells how many of her commands a kill has spared.
func TestAKillLosesOnlyTheDrainsAfterLastDurableDrain(t *testing.T) {
	t.Parallel()
	const wood = 500
	data := newWorld(t)
	grantAda(t, data, wood+8)
	d := serve(t, data)
	ada := d.join("Ada")
	ada.do("place", fields{"structureId": "chest", "x": 1, "y": 0, "rotation": 0})
	inChest := func() int64 { return count(ada.Mirror, "sharedStorage", "s1", "wood") }

	luck := rand.New(rand.NewPCG(1, 2))
	var allDurable, allLost int64
	for kill := range *kills {
		before, kind, sign := inChest(), "store", int64(1)
		if before > wood/2 {
			kind, sign = "take", -1
		}
		placed := ada.Drain
		ada.until(func() bool { return ada.Durable >= placed })
		victim := d.cmd.Process
		time.AfterFunc(time.Duration(luck.IntN(400_000))*time.Microsecond, func() { _ = victim.Kill() })
		confirmed, durable := transferUntilCut(ada, kind)
		d.kill()

		d = serve(t, data)
		ada = d.join("Ada")
		kept, total := sign*(inChest()-before), inChest()+count(ada.Mirror, "carries", ada.Welcome.You, "wood")
		if kept < durable || kept > confirmed+1 || total != wood {
			t.Fatalf("kill %d: %d commands were confirmed, %d durable and %d kept; there is %d wood", kill, confirmed, durable, kept, total)
		}
		allDurable, allLost = allDurable+durable, allLost+max(confirmed-kept, 0)
	}
	if t.Logf("%d kills: all %d durable commands were kept; %d that were only confirmed were lost", *kills, allDurable, allLost); allDurable == 0 {
		t.Error("nothing became durable, so nothing was shown")
	}
}

func transferUntilCut(p player, kind string) (confirmed, durable int64) {
	var drains []int64
	for {
		result, err := p.Do(kind, fields{"container": "s1", "itemId": "wood", "count": 1})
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
