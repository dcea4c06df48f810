package host

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store"
)

const (
	watchPeriod = 250 * time.Millisecond
	// stallTimeout is how long the loop can go without a tick and still be healthy.
	stallTimeout = 2 * time.Second
	maxNotices   = 16
)

// watch runs four times a second, or once a second while nobody is connected, and never touches the disk.
// It calls the observer, passes durable activity on to its log, and stops the run if the lock is lost.
// It has the world written again if the store is behind.
func (h *Host) watch(ctx context.Context) {
	defer func() { h.Observer.Watch(time.Now()) }() // for a run that is shorter than one period
	wasFailing := false
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-time.After(time.Until(h.nextWatch())):
			h.Observer.Watch(now)
			h.releaseActivity()
		}
		switch problem := h.world.Store.Problem(); {
		case errors.Is(problem, persist.ErrLost):
			h.quit() // the final flush will be refused, and its error says why
		case errors.Is(problem, store.ErrBehind):
			if !wasFailing {
				h.Log.Warn().Err(problem).Msg("writing the whole world again")
			}
			_, _ = h.Apply(ctx, game.Checkpoint{}) // this fails only at a stop, which flushes too
		}
		wasFailing = h.saveProblem() != ""
	}
}

func (h *Host) nextWatch() time.Time {
	if h.isIdle() {
		return h.nextMultiple(idlePeriod)
	}
	return h.nextMultiple(watchPeriod)
}

// watchStore retries a failed write of the access list, and checks the store, once a second.
func (h *Host) watchStore(ctx context.Context) {
	for key, record := range h.world.Access.Records() {
		if record.Name == "" { // as after an upgrade, or a crash right after a first join
			h.noteName(h.View(), key)
		}
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(h.nextMultiple(time.Second))):
		}
		// A failure of either shows in saveProblem.
		if h.world.Access.Unsaved() {
			_ = h.world.Access.Save(ctx)
		}
		if ctx.Err() == nil {
			_ = h.checkStore()
		}
	}
}

// A StoreCheck is what the checks of the store have found.
type StoreCheck struct {
	mu      sync.Mutex
	err     error    // of the last check
	notices []string // of all runs
}

func (c *StoreCheck) result() (notices []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.notices, c.err
}

func (h *Host) checkStore() error {
	notices, err := h.world.Store.Check()
	c := h.StoreCheck
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = err
	for _, notice := range notices {
		if len(c.notices) < maxNotices && !slices.Contains(c.notices, notice) {
			c.notices = append(c.notices, notice)
			h.Log.Warn().Msg(notice)
		}
	}
	return err
}

// Healthy reports whether the loop is ticking.
func (h *Host) Healthy() bool {
	latest := h.latest.Load()
	if latest.online == 0 {
		return time.Since(latest.at) < idlePeriod+stallTimeout
	}
	return time.Since(latest.at) < stallTimeout
}

func (h *Host) ready() bool {
	return h.Healthy() && !h.stopping.Load() && h.saveProblem() == ""
}

// saveProblem says why the world or its access list is not being saved, or is "".
func (h *Host) saveProblem() string {
	problem := cmp.Or(h.flusher.Health(time.Now()).Problem, h.world.Access.Problem())
	_, checkErr := h.StoreCheck.result()
	if err := cmp.Or(h.world.Store.Problem(), checkErr); problem == "" && err != nil {
		return err.Error()
	}
	return problem
}
