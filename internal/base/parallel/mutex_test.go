package parallel

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAbandonedWriteHoldsTheMutexUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, thaw, repairs := NewMutex(), make(chan error), 0
		for range 2 { // the second write never begins, so it needs no repair
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			err := m.DoOrRepair(ctx, func() error { return <-thaw }, func() { repairs++ })
			cancel()
			if !errors.Is(err, ErrNoAnswer) || repairs != 1 || !m.IsLocked() {
				t.Errorf("got %v after %d repairs", err, repairs)
			}
		}
		close(thaw)
		if err := m.Do(t.Context(), func() error { return nil }); err != nil || m.IsLocked() {
			t.Errorf("after the thaw: %v", err)
		}
	})
}

func TestAWriteThatPanicsIsRepairedBeforeTheMutexIsFree(t *testing.T) {
	m, wasLocked := NewMutex(), false
	err := m.DoOrRepair(t.Context(), func() error { panic("oops") }, func() { wasLocked = m.IsLocked() })
	if err == nil || !strings.Contains(err.Error(), "oops") || !wasLocked || m.IsLocked() {
		t.Errorf("got %v; locked during the repair: %v", err, wasLocked)
	}
}

func TestAFreeMutexIsNotLockedForAContextThatHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := NewMutex()
	for range 100 {
		if m.Lock(ctx) || m.IsLocked() {
			t.Fatal("it was locked")
		}
	}
}
