package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"driftlands/internal/game"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
	"driftlands/internal/store"
	"driftlands/internal/table"
	"driftlands/internal/webhook"
)

const (
	tickPeriod = time.Second / protocol.TickRate
	maxCatchUp = 5
	// idleTicks are put off until the next while nobody is connected: waking costs far more than they do.
	idleTicks = 3
	// hangUpLimit bounds the wait for connections after the final flush. Only one
	// that is stuck in the disk, being admitted, takes this long.
	hangUpLimit = 1200 * time.Millisecond
	unlockLimit = 1200 * time.Millisecond
)

// Boot makes the first flush, which proves that the folder is writable. Call it
// with the listener open, so that a restart loop on a busy port rotates no backup.
func (h *Host) Boot(now time.Time) error {
	h.endOfDrain(h.tables.Commit(), now)
	if err := h.flusher.Flush(); err != nil {
		return fmt.Errorf("saving to %s: %w", h.world.Store, err)
	}
	return nil
}

// Run hosts a booted world until ctx ends or the operator stops it. It returns nil only if
// everything is on disk. It releases the world only then: after a failed flush a write may
// still be under way, so the lock stays held until the process ends.
func (h *Host) Run(ctx context.Context, listener net.Listener) error {
	defer close(h.ended)
	defer context.AfterFunc(ctx, h.quit)()
	h.failure = h.run(listener)
	return h.failure
}

func (h *Host) run(listener net.Listener) error {
	limit := &gamenet.ConnLimit{MaxPending: h.settings.Host.MaxPlayers + SpareConns, MaxTotal: h.MaxConns}
	server := gamenet.NewServer(h.clients, h.backend(), limit, h.log)
	serving := start(func(ctx context.Context) error {
		defer h.quit()
		return server.Run(ctx, listener)
	})
	loaded := h.View()
	var saved atomic.Bool
	flushing := h.background(h.flusher.Run)
	watching := h.background(h.watch)
	posting := h.background(h.webhook.Run)
	keeping := h.background(func(ctx context.Context) { h.keepHistory(ctx, loaded, &saved) })
	checking := h.background(h.watchStore)
	h.webhook.Send(webhook.Event{Kind: webhook.Started})
	if len(h.world.Skipped) > 0 {
		h.webhook.Send(webhook.Event{Kind: webhook.BackupLoaded})
	}

	h.guard(func() {
		h.loop(h.looping)
		h.log.Info().Msg("stopping")
		h.lastDrain(time.Now())
	})
	h.queue.Close()
	h.stopping.Store(true)
	watching.stop()
	<-watching.done
	deadline, cancel := context.WithTimeout(context.Background(), h.settings.Host.StopTimeout.Value())
	defer cancel()
	failure := h.finalFlush(deadline, flushing)
	saved.Store(failure == nil)
	if bug := h.panicked.Load(); bug != nil {
		failure = errors.Join(*bug, failure)
	}
	h.closeClients(time.Now(), failure)

	checking.stop() // not waited for, as the disk may hang
	serving.stop()
	posting.stop()
	keeping.stop()
	hungUp := time.After(hangUpLimit)
	if saved.Load() {
		h.release(deadline, keeping)
	}
	<-posting.done
	select {
	case err := <-serving.done:
		return errors.Join(failure, err)
	case <-hungUp:
		return failure
	}
}

// release waits for the last snapshot and unlocks the world, but not on a disk that has stopped answering.
func (h *Host) release(deadline context.Context, keeping task) {
	select {
	case <-keeping.done:
	case <-deadline.Done():
		h.log.Warn().Msg("the history did not get its last snapshot in time")
	}
	unlocking := start(func(context.Context) error { return h.world.Close() })
	defer unlocking.stop()
	select {
	case <-unlocking.done:
	case <-time.After(unlockLimit):
		h.log.Warn().Msg("the world is saved, but could not be unlocked in time")
	}
}

// watchStore retries a failed write of the access list, and checks the store, once a second.
func (h *Host) watchStore(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if h.world.Access.Unsaved() {
			_ = h.world.Access.Save(ctx) // a failure shows as the list's problem
		}
		if ctx.Err() == nil {
			_ = h.checkStore() // and this one as checkProblem
		}
	}
}

// checkStore has a folder look for files that were deleted or replaced while it is served.
func (h *Host) checkStore() error {
	folder, isFolder := h.world.Store.(*store.Folder)
	if !isFolder {
		return nil
	}
	rewritten, err := folder.Check()
	for _, path := range rewritten {
		h.log.Warn().Str("file", path).Msg("a file was deleted or changed while the world is served, and has been written again")
	}
	var problem string
	if err != nil {
		problem = err.Error()
	}
	h.checkProblem.Store(&problem)
	return err
}

// keepHistory makes one last snapshot after ctx has ended, if the final flush has succeeded.
func (h *Host) keepHistory(ctx context.Context, loaded table.View, saved *atomic.Bool) {
	if h.Snapshotter == nil {
		return
	}
	defer h.Snapshotter.Close()
	ticker := time.NewTicker(time.Duration(h.settings.Save.HistoryIntervalSecs) * time.Second)
	defer ticker.Stop()
	h.Snapshotter.Snapshot(loaded, time.Now())
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			h.Snapshotter.Snapshot(h.View(), time.Now())
		}
	}
	if saved.Load() {
		h.Snapshotter.Snapshot(h.View(), time.Now())
	}
}

// A task is a goroutine that has its own time to stop.
type task struct {
	stop context.CancelFunc
	done chan error
}

func start(run func(context.Context) error) task {
	ctx, stop := context.WithCancel(context.Background())
	t := task{stop, make(chan error, 1)}
	go func() { t.done <- run(ctx) }()
	return t
}

func (h *Host) background(work func(context.Context)) task {
	return start(func(ctx context.Context) error {
		h.guard(func() { work(ctx) })
		return nil
	})
}

// guard turns a panic into a stop. The world may then be half changed, but the
// flusher has only ever been given whole drains.
func (h *Host) guard(work func()) {
	defer func() {
		if problem := recover(); problem != nil {
			err := fmt.Errorf("stopped by a bug, please report it: %v\n%s", problem, debug.Stack())
			h.panicked.CompareAndSwap(nil, &err)
			h.quit()
		}
	}()
	work()
}

// loop keeps a grid on the monotonic clock. After a stall it makes up a few
// ticks, and lets the rest go.
func (h *Host) loop(ctx context.Context) {
	timer := time.NewTimer(tickPeriod)
	defer timer.Stop()
	for due := time.Now().Add(tickPeriod); ; due = due.Add(tickPeriod) {
		var dozed time.Duration
		if h.clients.Empty() && time.Now().Before(due) {
			dozed = idleTicks * tickPeriod
		}
		planned := due.Add(dozed)
		due = clampCatchUp(planned, time.Now())
		timer.Reset(time.Until(due))
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		for range dozed / tickPeriod {
			now := time.Now()
			h.step(nil, now) // so whoever joined meanwhile sees no hurried drains
			h.Metrics.Ticked(0, time.Since(now))
		}
		now := time.Now()
		h.batcher.Collect()
		h.tick(now)
		h.Metrics.Ticked(now.Sub(planned), time.Since(now))
	}
}

// clampCatchUp moves a tick that is long overdue up the grid, leaving maxCatchUp to be made up.
func clampCatchUp(due, now time.Time) time.Time {
	return due.Add(max(now.Sub(due)/tickPeriod-maxCatchUp+1, 0) * tickPeriod)
}

func (h *Host) lastDrain(now time.Time) {
	h.stopping.Store(true)
	h.batcher.Collect()
	h.queue.Push("", protocol.Input{Action: game.Stop{}})
	h.queue.Close()
	h.tick(now)
}

// finalFlush writes the world and the access list, and waits for the disk until the deadline.
func (h *Host) finalFlush(deadline context.Context, flushing task) error {
	timeout := h.settings.Host.StopTimeout.Value()
	slow := time.AfterFunc(2*time.Duration(h.settings.Save.FlushDeadlineMs)*time.Millisecond, func() {
		h.log.Warn().Stringer("stopTimeout", timeout).Msg("still waiting for the final flush")
	})
	defer slow.Stop()

	flushing.stop()
	result := make(chan error, 1)
	go func() {
		err := errors.New("the final flush ran into a bug")
		h.guard(func() { err = h.saveEverything(deadline, flushing) })
		result <- err
	}()
	var err error
	select {
	case err = <-result:
		if err == nil {
			return nil
		}
	case <-deadline.Done():
	}
	if deadline.Err() != nil {
		cause := cmp.Or(h.saveProblem(), "the disk does not answer")
		err = fmt.Errorf("the world was not saved within %v: %s", timeout, cause)
	}
	durable, last := h.flusher.Durable().Drain, h.latest.Load().drain
	if durable >= last {
		return err
	}
	return fmt.Errorf("%w. It was last saved at drain %d; what changed from then to drain %d, %v of play, is lost from %s",
		err, durable, last, time.Duration(last-durable)*tickPeriod, h.world.Store)
}

// saveEverything begins no write after ctx has ended.
func (h *Host) saveEverything(ctx context.Context, flushing task) error {
	<-flushing.done
	for _, save := range []func(context.Context) error{
		h.flusher.FlushWithRetry,
		h.world.Access.Save,
		func(context.Context) error { return h.checkStore() },
	} {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// closeClients tells the clients whether everything is durable, and closes them.
func (h *Host) closeClients(now time.Time, failure error) {
	if failure != nil {
		h.clients.Shut(protocol.StoppingUnsaved)
		h.webhook.Send(webhook.Event{Kind: webhook.StoppedUnsaved})
		return
	}
	outcome, commit := h.game.Step(now.Unix(), nil), h.tables.Commit()
	h.clients.Broadcast(outcome, commit, gamenet.Durable{Drain: commit.Drain})
	h.clients.Shut(protocol.Stopping)
	h.webhook.Send(webhook.Event{Kind: webhook.Stopped})
	h.log.Info().Int64("lastDurableDrain", commit.Drain).Msg("world saved")
}
