package host

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/client"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
)

// restore begins a hand-over to a save. pin is called during the pause.
func (r *harness) restore(save *persist.Document, pin func() error) <-chan error {
	result := make(chan error, 1)
	go func() {
		result <- r.HandOver(context.Background(), func(context.Context, *persist.Document) (*Host, error) {
			if err := pin(); err != nil {
				return nil, err
			}
			world, err := r.world.Next(save, newLoader(r.settings, shippedContent(), time.Now()), zerolog.Nop())
			if err != nil {
				return nil, err
			}
			return New(world, r.settings, testOptions(zerolog.Nop())), nil
		})
	}()
	return result
}

// onNext calls before ahead of the next disk operation of a kind, and returns nil.
func (r *harness) onNext(kind string, before func() error) error {
	var isDone atomic.Bool
	r.disk.Intercept(func(op disktest.Op) error {
		if op.Kind == kind && !isDone.Swap(true) {
			return before()
		}
		return nil
	})
	return nil
}

func (r *harness) saveHasAda() bool {
	return strings.Contains(readSaves(r.t, r.disk.Kill(), r.world.Store.String())["save.json"], `"Ada"`)
}

func diskFull() error { return syscall.ENOSPC }

func TestAHandOverThatFailsDisconnectsNobodyAndKeepsTheWorld(t *testing.T) {
	hang := func() error {
		time.Sleep(defaults().Host.StopTimeout.Value() + time.Second)
		return nil
	}
	for name, c := range map[string]struct {
		before func(*harness)
		pin    func(*harness) error
		want   string
	}{
		"SavesAreFailing": {before: func(r *harness) { r.onSync(diskFull) }, want: "not on disk yet"},
		"TheFinalFlushFails": {want: "not on disk yet", before: func(r *harness) {
			r.onSync(func() error {
				if r.holdPause.Load() {
					return diskFull()
				}
				return nil
			})
		}},
		"ThePinFails":     {pin: func(*harness) error { return errors.New("no pin") }, want: "no pin"},
		"ThePinPanics":    {pin: func(*harness) error { panic("a bug") }, want: "a bug"},
		"ThePinHangs":     {pin: func(*harness) error { return hang() }, want: "does not answer"},
		"TheBootFails":    {pin: func(r *harness) error { return r.onNext("sync", diskFull) }, want: "could not start"},
		"TheBootHalfEnds": {pin: func(r *harness) error { return r.onNext("syncdir", diskFull) }, want: "could not start"},
		"TheBootHangs":    {pin: func(r *harness) error { return r.onNext("sync", hang) }, want: "does not answer"},
		"TheBootPanics": {want: "a bug", pin: func(r *harness) error {
			return r.onNext("sync", func() error { panic("a bug") })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, func(r *harness) {
				t := r.t
				empty := r.Document()
				ada, _ := r.join("Ada")
				r.do(ada, "move", client.Fields{"dx": 1, "dy": 0})
				if c.before != nil {
					c.before(r)
				}
				began, firstDrain := time.Now(), ada.Drain
				result := r.restore(empty, func() error { return c.pin(r) })
				check(t, ada.Until(t.Context(), func() bool { return len(result) > 0 }))
				if err := <-result; !strings.Contains(fmt.Sprint(err), c.want) || r.Successor() != nil {
					t.Fatalf("got %v, want %q", err, c.want)
				}
				want(t, "the loop kept ticking", ada.Drain-firstDrain >= int64(time.Since(began)/tickPeriod)-1, true)

				r.disk.Intercept(nil)
				failedAt := ada.Drain
				check(t, ada.Until(t.Context(), func() bool { return ada.Durable > failedAt }))
				want(t, "the save is this run's", r.saveHasAda(), true)
				r.do(ada, "say", client.Fields{"text": "still here"})
				check(t, r.stop())
			})
		})
	}
}

func TestAHandOverEndsWithEverythingDurableAndRunsNoLateCommand(t *testing.T) {
	withHarness(t, func(r *harness) {
		t := r.t
		empty := r.Document()
		ada, _ := r.join("Ada")
		late := make(chan error, 1)
		var wasSaved bool
		result := r.restore(empty, func() error {
			wasSaved = r.saveHasAda()
			go func() {
				_, err := r.Apply(t.Context(), game.Give{Player: ada.Welcome.You, Item: "wood", Count: 1})
				late <- err
			}()
			time.Sleep(time.Second)
			return nil
		})
		want[error](t, "the close", ada.Until(t.Context(), func() bool { return false }), protocol.Stopping)
		check(t, errors.Join(<-result, r.wait()))
		want(t, "durable", ada.Durable, ada.Drain)
		want(t, "the late command", <-late, ErrStopping)
		want(t, "saved before the pin", wasSaved, true)
		want(t, "restored", r.saveHasAda(), false)
		want(t, "has a successor", r.Successor() != nil, true)
	})
}

func TestAStopDuringAHandOverKeepsTheWorldAsItWas(t *testing.T) {
	for name, pin := range map[string]func(r *harness, stop func() error) error{
		"InThePin":  func(_ *harness, stop func() error) error { return stop() },
		"InTheBoot": func(r *harness, stop func() error) error { return r.onNext("sync", stop) },
	} {
		t.Run(name, func(t *testing.T) {
			withHarness(t, func(r *harness) {
				t := r.t
				empty := r.Document()
				ada, _ := r.join("Ada")
				result := r.restore(empty, func() error {
					return pin(r, func() error {
						r.cancel()
						time.Sleep(time.Second)
						return nil
					})
				})
				want[error](t, "the close", ada.Until(t.Context(), func() bool { return false }), protocol.Stopping)
				check(t, r.wait())
				want(t, "the hand-over was refused", errors.Is(<-result, ErrStopping), true)
				want(t, "the successor", r.Successor(), nil)
				want(t, "the save is this run's", r.saveHasAda(), true)
			})
		})
	}
}

// A hookedLog is an activity.Database that stores nothing.
type hookedLog struct {
	activity.Database
	write func() error
}

func (l hookedLog) Write(context.Context, func(*sql.Tx) error) error { return l.write() }

func withLog(t *testing.T, write func() error, test func(*harness)) {
	withPreparedHarness(t, func(r *harness) {
		r.Activity = activity.NewWriter(activity.Log{Database: hookedLog{write: write}}, zerolog.Nop())
		go r.Activity.Run(r.looping)
	}, test)
}

func TestTheActivityLogGetsAnEntryOnlyOnceItIsDurable(t *testing.T) {
	withLog(t, func() error { return nil }, func(r *harness) {
		t := r.t
		r.onSync(diskFull)
		ada, _ := r.join("Ada")
		r.readFor(ada, 5*time.Second)
		want(t, "entries while saves fail", r.Activity.Health().Written, 0)
		r.disk.Intercept(nil)
		r.readFor(ada, 5*time.Second)
		want(t, "entries afterwards", r.Activity.Health().Written, 1)
	})
}

func TestABrokenActivityLogStopsNeitherPlayNorSaving(t *testing.T) {
	for name, write := range map[string]func() error{
		"Failing":   diskFull,
		"Panicking": func() error { panic("a bug") },
		"Frozen": func() error {
			time.Sleep(45 * time.Second)
			return context.DeadlineExceeded
		},
	} {
		t.Run(name, func(t *testing.T) {
			withLog(t, write, func(r *harness) {
				t := r.t
				ada, _ := r.join("Ada")
				r.readFor(ada, 20*time.Second)
				began := time.Now()
				go func() { _, _ = r.Apply(t.Context(), game.Give{Player: ada.Welcome.You, Item: "wood", Count: 1}) }()
				r.readFor(ada, time.Second)
				r.do(ada, "discard", client.Fields{"itemId": "wood", "count": 1})
				discardedAt := ada.Drain
				check(t, ada.Until(t.Context(), func() bool { return ada.Durable >= discardedAt }))
				want(t, "ready", r.ready(), true)
				want(t, "the status has the problem", r.Status().Activity.Problem != "", true)
				go readUntilError(ada)
				check(t, r.stop())
				want(t, "nothing waited for the log", time.Since(began) < 5*time.Second, true)
			})
		})
	}
}

func readUntilError(c *client.Client) {
	_ = c.Until(context.Background(), func() bool { return false })
}
