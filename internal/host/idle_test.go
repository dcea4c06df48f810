package host

import (
	"testing"
	"testing/synctest"
	"time"

	"driftlands/internal/game"
)

func TestAnEmptyServerStillMakesFiftyDrainsASecond(t *testing.T) {
	withHarness(t, func(r *harness) {
		time.Sleep(10 * time.Second)
		if c, _ := r.join("Ada"); c.Drain < 500 || c.Drain > 501 {
			r.t.Errorf("the welcome is of drain %d", c.Drain)
		}
	})
}

func TestTheFirstPlayerWaitsNoLongerThanATickAtAnyMomentOfTheSleep(t *testing.T) {
	for asleep := time.Millisecond; asleep < 2*idlePeriod; asleep += 173 * time.Millisecond {
		withHarness(t, func(r *harness) {
			time.Sleep(asleep)
			began := time.Now()
			ada, _ := r.join("Ada")
			want(r.t, "the welcome comes within a tick", time.Since(began) <= tickPeriod, true)
			want(r.t, "its drain", ada.Drain, int64(time.Since(r.started)/tickPeriod))
		})
	}
}

func TestASleepingServerIsHealthyAndItsStatusIsUpToDate(t *testing.T) {
	withHarness(t, func(r *harness) {
		for range 10 {
			time.Sleep(371 * time.Millisecond)
			want(r.t, "healthy", r.Healthy(), true)
			want(r.t, "the drain", r.Status().Drain, int64(time.Since(r.started)/tickPeriod))
		}
	})
}

func TestWaitingTimersDoNotWakeAnEmptyServer(t *testing.T) {
	c := withScript(t, shippedContent(), `
timer("ring", lambda e: print("rung"))
command("wait", lambda e: [after(60, "ring") for i in range(100)], operator=True)`)
	observe := func(timers int) (wakeUps int, flushes int64) {
		withHarnessOf(t, c, func(r *harness) {
			for i := range 2000 { // each command needs 20 drains' share of fuel
				if i%20 == 0 && i/20*100 < timers {
					r.push(operator, 0, game.RunCommand{Name: "wait", Output: new([]string)})
				}
				r.tick(time.Now())
			}
			want(r.t, "rows", r.View().Table("pack:sim").Len(), timers+1)
			check(r.t, r.flusher.Flush())
		}, func(r *harness) {
			ticks := map[time.Time]bool{}
			for range 50 * time.Second / tickPeriod {
				time.Sleep(tickPeriod)
				synctest.Wait()
				ticks[r.latest.Load().at] = true
			}
			wakeUps, flushes = len(ticks), r.flusher.Durable().Flushes
			time.Sleep(11 * time.Second)
			want(r.t, "a timer has run", r.log.has("rung"), timers > 0)
		})
		return wakeUps, flushes
	}
	wakeUps, flushes := observe(10_000)
	usualWakeUps, usualFlushes := observe(0)
	want(t, "wake-ups", wakeUps, usualWakeUps)
	want(t, "flushes, with the one of the timers' rows", flushes, usualFlushes+1)
}
