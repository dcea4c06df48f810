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

	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
)

func (r *harness) saved() string {
	text, err := r.disk.Kill().ReadFile(r.world.Store.Live(), 1<<20)
	check(r.t, err)
	return string(text)
}

// rename rejoins a player under a new name, which is a change that has to be saved.
func (r *harness) rename(name, newName string) *client.Client {
	hello := helloFor(name)
	hello.Name = newName
	c, err := client.Join(r.dial(), hello)
	check(r.t, err)
	return c
}

func TestALateFlushIsLoggedLoudlyAndTheLoopHolds50Hz(t *testing.T) {
	withHarness(t, func(r *harness) {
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
	withHarness(t, func(r *harness) {
		var operations atomic.Int64
		r.disk.Intercept(func(op disktest.Op) error {
			if operations.Add(1); strings.Contains(string(debug.Stack()), "(*Host).loop") {
				r.t.Errorf("the loop did %v", op)
			}
			return nil
		})
		ada, _ := r.join("Ada")
		r.readFor(ada, 2*time.Minute) // long enough for tide checkpoints and for a land to depart
		want(r.t, "the disk was used", operations.Load() > 100, true)
	})
}

func TestAFullDiskShowsEverywhereAndSavingResumesByItself(t *testing.T) {
	withHarness(t, func(r *harness) {
		want(r.t, "ready", r.httpStatus("/readyz"), http.StatusOK)
		r.onSync(func() error { return syscall.ENOSPC })
		ada, _ := r.join("Ada")
		joined := ada.Drain
		r.readFor(ada, 5*time.Second)
		want(r.t, "in ticks", ada.SaveFailing && ada.Durable < joined, true)
		bo, _ := r.join("Bo")
		want(r.t, "in a welcome", bo.Welcome.SaveFailing, true)
		want(r.t, "ready", r.httpStatus("/readyz"), http.StatusServiceUnavailable)
		want(r.t, "healthy", r.httpStatus("/healthz"), http.StatusOK)
		want(r.t, "in the log", r.log.has("free some space"), true)

		r.disk.Intercept(nil)
		r.readFor(ada, 2*time.Second)
		recovered := !ada.SaveFailing && ada.Durable == ada.Drain-1 && strings.Contains(r.saved(), `"Bo"`)
		want(r.t, "afterwards", recovered, true)
		want(r.t, "ready", r.httpStatus("/readyz"), http.StatusOK)
	})
}

func TestAStopWaitsForTheFlushAndThenSaysThatAllIsDurable(t *testing.T) {
	withHarness(t, func(r *harness) {
		ada, _ := r.join("Ada")
		r.onSync(func() error { time.Sleep(3 * time.Second); return nil })
		r.do(ada, "move", client.Fields{"dx": 1, "dy": 0})
		synctest.Wait()
		r.cancel()
		synctest.Wait()
		want(r.t, "ready", r.httpStatus("/readyz"), http.StatusServiceUnavailable)
		err := ada.Until(r.t.Context(), func() bool { return false })
		want[error](r.t, "the close", err, protocol.Stopping)
		want(r.t, "durable", ada.Durable, ada.Drain)
		want(r.t, "saved", strings.Contains(r.saved(), `"name":"Ada","x":60`), true)
		want(r.t, "warned", r.log.has("still waiting"), true)
		check(r.t, r.wait())
	})
}

func TestAFinalFlushThatFailsOrHangsSaysWhatWasLostInTime(t *testing.T) {
	for _, fault := range []func() error{
		func() error { return syscall.EIO },
		func() error { time.Sleep(20 * time.Second); return nil },
	} {
		withHarness(t, func(r *harness) {
			r.join("Ada")
			synctest.Wait()
			r.onSync(fault)
			ada := r.rename("Ada", "Ida")
			began := time.Now()
			r.cancel()
			closed := ada.Until(r.t.Context(), func() bool { return false })
			want[error](r.t, "the close", closed, protocol.StoppingUnsaved)
			if err := r.wait(); err == nil || !strings.Contains(err.Error(), "not saved within 8s") ||
				time.Since(began) > 9500*time.Millisecond {
				r.t.Errorf("after %v: %v", time.Since(began), err)
			}
		})
	}
}

func TestAPanicFlushesTheLastWholeDrain(t *testing.T) {
	withHarness(t, func(r *harness) {
		r.join("Ada")
		synctest.Wait()
		r.onSync(func() error { time.Sleep(time.Second); return nil })
		r.rename("Ada", "Ida")
		r.rename("Ada", "Oda")
		// This name cannot be encoded, so the drain panics with its rows half committed.
		unencodable := game.Join{Player: strings.Repeat("b", 32), Name: "\xff"}
		r.queue.Push("bug", game.Input{Connection: "bug", Action: unencodable})
		err := r.wait()
		want(r.t, "reported", err != nil && strings.Contains(err.Error(), "stopped by a bug"), true)
		saved := strings.Contains(r.saved(), `"Oda"`) && !strings.Contains(r.saved(), strings.Repeat("b", 32))
		want(r.t, "saved", saved, true)
	})
}

func TestAStartThatCannotSaveSaysWhatToDo(t *testing.T) {
	for problem, advice := range map[error]string{
		syscall.EACCES: "writable by user ",
		syscall.EBUSY:  "mount the folder",
	} {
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
		if !errors.Is(err, problem) || !strings.Contains(err.Error(), advice) ||
			!strings.Contains(err.Error(), "save.json") {
			t.Error(err)
		}
	}
}

func TestAPanicOffTheLoopAlsoEndsInAFlush(t *testing.T) {
	withHarness(t, func(r *harness) {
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
