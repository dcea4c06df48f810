package host

import (
	"errors"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
)

func (r *rig) saved() string {
	text, err := r.disk.Kill().ReadFile(r.world.Store.Live(), 1<<20)
	check(r.t, err)
	return string(text)
}

// rename makes a saved change, by joining again under another name.
func (r *rig) rename(name, newName string) *client.Client {
	hello := helloOf(name)
	hello.Name = newName
	c, err := client.Join(r.socket(), hello)
	check(r.t, err)
	return c
}

func TestALateFlushIsLoggedLoudlyAndTheLoopHolds50Hz(t *testing.T) {
	withRig(t, func(r *rig) {
		r.onSync(func() error { time.Sleep(2 * time.Second); return nil })
		ada, _ := r.join("Ada")
		joined, began := ada.Drain, time.Now()
		for range 99 {
			r.do(ada, "move", client.Fields{"dx": 1, "dy": 0})
		}
		want(r.t, "drains", ada.Drain-joined, 99)
		want(r.t, "their time", time.Since(began), 99*20*time.Millisecond)
		want(r.t, "durable during the flush", ada.Durable, joined-1)
		at, _ := ada.Motion("1")
		want(r.t, "the walk", at[0], 50+990)
		want(r.t, "logged", r.log.has(`"level":"warn","lastDurableDrain":`) && r.log.has("save flush late"), true)

		r.do(ada, "move", client.Fields{"dx": 0, "dy": 0})
		check(r.t, ada.Until(r.t.Context(), func() bool { return ada.Durable >= joined }))
		want(r.t, "told within two drains of the flush's end", time.Since(began) <= 2040*time.Millisecond, true)
	})
}

func TestNoFileIsTouchedOnTheLoopsGoroutineDuringPlay(t *testing.T) {
	withRig(t, func(r *rig) {
		var operations atomic.Int64
		r.disk.Intercept(func(op disktest.Op) error {
			if operations.Add(1); strings.Contains(string(debug.Stack()), "(*Host).loop") {
				r.t.Errorf("the loop did %v", op)
			}
			return nil
		})
		ada, _ := r.join("Ada")
		r.listen(ada, 2*time.Minute) // checkpoints, and a land that leaves
		want(r.t, "the disk was used", operations.Load() > 100, true)
	})
}

func TestAFullDiskShowsEverywhereAndSavingResumesByItself(t *testing.T) {
	withRig(t, func(r *rig) {
		want(r.t, "ready", r.status("/readyz"), http.StatusOK)
		r.onSync(func() error { return syscall.ENOSPC })
		ada, _ := r.join("Ada")
		joined := ada.Drain
		r.listen(ada, 5*time.Second)
		want(r.t, "in ticks", ada.SaveFailing && ada.Durable < joined, true)
		bo, _ := r.join("Bo")
		want(r.t, "in a welcome", bo.Welcome.SaveFailing, true)
		want(r.t, "ready", r.status("/readyz"), http.StatusServiceUnavailable)
		want(r.t, "healthy", r.status("/healthz"), http.StatusOK)
		want(r.t, "in the log", r.log.has("free some space"), true)

		r.disk.Intercept(nil)
		r.listen(ada, 2*time.Second)
		want(r.t, "afterwards", !ada.SaveFailing && ada.Durable == ada.Drain-1 && strings.Contains(r.saved(), `"Bo"`), true)
		want(r.t, "ready", r.status("/readyz"), http.StatusOK)
	})
}

func TestAStopWaitsForTheFlushAndThenSaysThatAllIsDurable(t *testing.T) {
	withRig(t, func(r *rig) {
		ada, _ := r.join("Ada")
		r.onSync(func() error { time.Sleep(3 * time.Second); return nil })
		r.do(ada, "move", client.Fields{"dx": 1, "dy": 0})
		synctest.Wait()
		r.cancel()
		synctest.Wait()
		want(r.t, "ready", r.status("/readyz"), http.StatusServiceUnavailable)
		err := ada.Until(r.t.Context(), func() bool { return false })
		want[error](r.t, "the close", err, protocol.Stopping)
		want(r.t, "durable", ada.Durable, ada.Drain)
		want(r.t, "saved", strings.Contains(r.saved(), `"name":"Ada","x":60`), true)
		want(r.t, "warned", r.log.has("still waiting"), true)
		check(r.t, r.wait())
	})
}

func TestAFinalFlushThatFailsOrHangsSaysWhatWasLostInTime(t *testing.T) {
	for _, trouble := range []func() error{
		func() error { return syscall.EIO },
		func() error { time.Sleep(20 * time.Second); return nil },
	} {
		withRig(t, func(r *rig) {
			r.join("Ada")
			synctest.Wait()
			r.onSync(trouble)
			ada := r.rename("Ada", "Ida")
			began := time.Now()
			r.cancel()
			want[error](r.t, "the close", ada.Until(r.t.Context(), func() bool { return false }), protocol.StoppingUnsaved)
			if err := r.wait(); err == nil || !strings.Contains(err.Error(), "not saved within 8s") ||
				time.Since(began) > 9500*time.Millisecond {
				r.t.Errorf("after %v: %v", time.Since(began), err)
			}
		})
	}
}

func TestAPanicFlushesTheLastWholeDrain(t *testing.T) {
	withRig(t, func(r *rig) {
		r.join("Ada")
		synctest.Wait()
		r.onSync(func() error { time.Sleep(time.Second); return nil })
		r.rename("Ada", "Ida")
		r.rename("Ada", "Oda")
		// This name cannot be encoded, so the drain breaks with its rows half committed.
		r.queue.Push("bug", game.Input{Connection: "bug", Action: game.Join{Player: strings.Repeat("b", 32), Name: "\xff"}})
		err := r.wait()
		want(r.t, "reported", err != nil && strings.Contains(err.Error(), "stopped by a bug"), true)
		want(r.t, "saved", strings.Contains(r.saved(), `"Oda"`) && !strings.Contains(r.saved(), strings.Repeat("b", 32)), true)
	})
}

func TestAStartThatCannotSaveSaysWhatToDo(t *testing.T) {
	for problem, advice := range map[error]string{syscall.EACCES: "writable by user ", syscall.EBUSY: "mount the folder"} {
		d := disktest.New()
		_, err := openHost(d, config.Defaults(), shippedContent(), time.Now(), zerolog.Nop())
		check(t, err)
		d = d.Kill()
		d.Intercept(func(op disktest.Op) error {
			if op.Kind == "rename" {
				return problem
			}
			return nil
		})
		_, err = openHost(d, config.Defaults(), shippedContent(), time.Now(), zerolog.Nop())
		if !errors.Is(err, problem) || !strings.Contains(err.Error(), advice) || !strings.Contains(err.Error(), "save.json") {
			t.Error(err)
		}
	}
}

func TestAPanicOffTheLoopAlsoEndsInAFlush(t *testing.T) {
	withRig(t, func(r *rig) {
		r.join("Ada")
		synctest.Wait()
		var once sync.Once
		r.onSync(func() error {
			once.Do(func() { panic("in the flusher") })
			return nil
		})
		r.rename("Ada", "Ida")
		err := r.wait()
		want(r.t, "reported", err != nil && strings.Contains(err.Error(), "in the flusher"), true)
		want(r.t, "saved", strings.Contains(r.saved(), `"Ida"`), true)
	})
}

func TestAStalledLoopIsUnhealthyAndMakesUpFiveTicksAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		h, err := openHost(disktest.New(), config.Defaults(), shippedContent(), began, zerolog.Nop())
		check(t, err)
		want(t, "healthy at first", h.Healthy(), true)
		time.Sleep(3*time.Second + time.Millisecond)
		want(t, "healthy or ready after a stall", h.Healthy() || h.ready(), false)
		want(t, "the next tick", clampCatchUp(began, time.Now()).Sub(began), 3*time.Second-4*tickPeriod)
		want(t, "after a short stall", clampCatchUp(began, began.Add(3*tickPeriod)), began)
	})
}
