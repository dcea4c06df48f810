package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/drain"
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
)

// connectionsTimeout bounds the wait for connections to end after the final flush.
// Only a newcomer whose admission is stuck on the disk takes this long.
const connectionsTimeout = 1200 * time.Millisecond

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

// Run hosts a booted world until ctx ends, the operator stops it or it is handed over, and then closes listener.
// It returns nil only if everything is on disk.
func (h *Host) Run(ctx context.Context, listener net.Listener) error {
	defer close(h.ended)
	defer context.AfterFunc(ctx, h.quit)()
	h.failure = h.run(listener)
	return h.failure
}

// Saved reports whether the final flush has succeeded. If Run has returned without that,
// a write may still be under way, and the world's lock must not be released.
func (h *Host) Saved() bool { return h.saved.Load() }

func (h *Host) run(listener net.Listener) error {
	server := h.newServer()
	serving := start(func(ctx context.Context) error {
		err := server.Run(ctx, listener)
		if ctx.Err() == nil {
			h.quit()
		}
		return err
	})
	loaded := h.View()
	flushing := h.startGuarded(h.flusher.Run)
	watching := h.startGuarded(h.watch)
	posting := h.startGuarded(h.webhook.Run)
	snapshotting := h.startGuarded(func(ctx context.Context) { h.takeSnapshots(ctx, loaded) })
	checking := h.startGuarded(h.watchStore)
	running, endRun := context.WithCancel(context.Background())
	defer endRun()
	backingUp := h.startBackups(running)
	if h.StartEvent == webhook.Restored {
		h.clients.MarkRestored()
	}
	h.webhook.Send(webhook.Event{Kind: h.StartEvent})
	if len(h.world.Skipped) > 0 {
		h.webhook.Send(webhook.Event{Kind: webhook.BackupLoaded})
	}

	h.guard(func() {
		h.loop(h.looping)
		if h.Successor() == nil {
			h.log.Info().Msg("stopping")
		}
		h.lastDrain(time.Now())
	})
	h.queue.Close()
	h.stopping.Store(true)
	watching.stop()
	<-watching.done
	if h.hasHandedOver() {
		// Everything is durable, and the store is the next run's. Players are waiting, so nothing is waited for.
		h.saved.Store(true)
		h.closeClients(time.Now(), nil)
		endRun()
		for _, t := range []task{flushing, checking, serving, posting, snapshotting, backingUp} {
			t.stop()
		}
		return nil
	}

	deadline, cancel := context.WithTimeout(context.Background(), h.settings.Host.StopTimeout.Value())
	defer cancel()
	failure := h.finalFlush(deadline, flushing)
	h.saved.Store(failure == nil)
	h.stopFailed.Store(failure != nil)
	h.releaseActivity()
	if panicked := h.panicked.Load(); panicked != nil {
		failure = errors.Join(*panicked, failure)
	}
	h.closeClients(time.Now(), failure)

	checking.stop() // it is not waited for, because the disk may hang
	serving.stop()
	posting.stop()
	snapshotting.stop()
	backingUp.stop()
	connectionsTimedOut := time.After(connectionsTimeout)
	if h.Saved() && !snapshotting.endsBy(deadline) {
		h.log.Warn().Msg("the history did not get its last snapshot in time")
	}
	failure = h.awaitLastBackup(deadline, backingUp, failure)
	<-posting.done
	select {
	case err := <-serving.done:
		return errors.Join(failure, err)
	case <-connectionsTimedOut:
		return failure
	}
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
	done chan error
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

func start(run func(context.Context) error) task {
	ctx, stop := context.WithCancel(context.Background())
	t := task{stop, make(chan error, 1)}
	go func() { t.done <- run(ctx) }()
	return t
}

func (h *Host) startGuarded(work func(context.Context)) task {
	return start(func(ctx context.Context) error {
		h.guard(func() { work(ctx) })
		return nil
	})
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
