package host

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/drain"
	"driftlands/internal/table"
)

// Boot makes the first flush, which proves that the store is writable. Call it after the
// port is open, so that a restart loop on a busy port rotates no previous save away.
func (h *Host) Boot(now time.Time) error {
	commit := h.tables.Commit()
	h.publish(commit, now)
	h.endOfDrain(drain.Outcome{Idle: true}, commit, now)
	if err := h.flusher.Flush(); err != nil {
		return fmt.Errorf("saving to %s: %w", h.world.Store, err)
	}
	return nil
}

// Run hosts a booted world until ctx ends, the run fails or it is handed over.
// It returns nil only if everything is on disk.
func (h *Host) Run(ctx context.Context) error {
	defer close(h.ended)
	defer context.AfterFunc(ctx, h.quit)()
	// Abandoning the writers ends them without a last archive, and waits for none of them.
	writing, abandon := context.WithCancel(context.Background())
	defer abandon()
	loaded := h.View()
	w := writers{
		flushing:     h.start(writing, h.flusher.Run),
		checking:     h.start(writing, h.watchStore),
		snapshotting: h.start(writing, func(ctx context.Context) { h.takeSnapshots(ctx, loaded) }),
		backingUp:    h.start(writing, func(ctx context.Context) { h.backUp(writing, ctx.Done()) }),
	}
	h.play()
	if h.hasHandedOver() {
		// Everything is durable, and the store is the next run's. Players are waiting, so nothing is waited for.
		h.saved.Store(true)
		h.closeClients(time.Now(), nil)
		return nil
	}
	return h.stop(w)
}

// Saved reports whether the final flush has succeeded. If Run has returned without that,
// a write may still be under way, and the world's lock must not be released.
func (h *Host) Saved() bool { return h.saved.Load() }

// IsStopping reports whether the run has stopped taking input.
func (h *Host) IsStopping() bool { return h.stopping.Load() }

// play runs the loop and its watcher, and returns after the last drain.
func (h *Host) play() {
	watching := h.start(context.Background(), h.watch)
	h.guard(func() {
		h.loop(h.looping)
		if h.Successor() == nil {
			h.Log.Info().Msg("stopping")
		}
		h.lastDrain(time.Now())
	})
	h.queue.Close()
	h.stopping.Store(true)
	watching.stop()
	<-watching.done
}

// writers are the tasks that touch the disk. They outlast the loop, and any of them may hang.
type writers struct {
	flushing, checking, snapshotting, backingUp task
}

// takeSnapshots makes its last snapshot after ctx has ended, if the final flush has succeeded.
func (h *Host) takeSnapshots(ctx context.Context, loaded table.View) {
	if h.Snapshotter == nil {
		return
	}
	defer h.Snapshotter.Close()
	ticker := time.NewTicker(time.Duration(h.settings.Save.HistoryIntervalSecs) * time.Second)
	defer ticker.Stop()
	h.Snapshotter.Snapshot(loaded, time.Now())
	debug.FreeOSMemory() // an empty server allocates too little for Go to collect what a load or a reload has left
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			h.Snapshotter.Snapshot(h.View(), time.Now())
		}
	}
	if h.Saved() && !h.hasHandedOver() {
		h.Snapshotter.Snapshot(h.View(), time.Now())
	}
}

// A task is a goroutine that is stopped separately from the others.
type task struct {
	stop context.CancelFunc
	done chan struct{} // gets one value
}

// endsBy waits for the task until the deadline, and reports whether it has ended.
func (t task) endsBy(deadline context.Context) bool {
	select {
	case <-t.done:
		return true
	case <-deadline.Done():
		return len(t.done) > 0
	}
}

func (h *Host) start(ctx context.Context, work func(context.Context)) task {
	ctx, stop := context.WithCancel(ctx)
	t := task{stop, make(chan struct{}, 1)}
	go func() {
		h.guard(func() { work(ctx) })
		t.done <- struct{}{}
	}()
	return t
}

// guard turns a panic into a stop. The game may then be in the middle of a drain,
// but the flusher has only ever been given complete drains, so the final flush is safe.
func (h *Host) guard(work func()) {
	if err := parallel.Catch(work); err != nil {
		err = fmt.Errorf("stopped by a bug, please report it: %w", err)
		h.panicked.CompareAndSwap(nil, &err)
		h.quit()
	}
}
