package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"driftlands/internal/game"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
	"driftlands/internal/webhook"
)

const (
	tickPeriod = time.Second / protocol.TickRate
	maxCatchUp = 5
	// dozeTicks are put off until the next while nobody is connected: waking costs far more than they do.
	dozeTicks = 3
	// hangUpLimit bounds the wait for connections after the final flush. Only one
	// that is stuck in the disk, being admitted, takes this long.
	hangUpLimit = 1200 * time.Millisecond
)

// Boot makes the first flush, which proves that the folder is writable. Call it
// with the listener open, so that a restart loop on a busy port rotates no backup.
func (h *Host) Boot(now time.Time) error {
	h.endOfDrain(h.tables.Commit(), now)
	if err := h.saves.Flush(); err != nil {
		return fmt.Errorf("saving to %s: %w", h.world.Store, err)
	}
	return nil
}

// Run hosts a booted world until ctx ends or the operator stops it. It returns
// nil only if everything is on disk.
func (h *Host) Run(ctx context.Context, listener net.Listener) error {
	defer close(h.ended)
	defer context.AfterFunc(ctx, h.quit)()
	if h.failure = h.run(listener); h.failure == nil {
		// Whoever waited for the end finds the lock free. After a failure a write may still be under way.
		_ = h.world.Close()
	}
	return h.failure
}

func (h *Host) run(listener net.Listener) error {
	server := gamenet.NewServer(h.clients, h.backend(), h.settings.Host.MaxPlayers, h.log)
	serving := start(func(ctx context.Context) error {
		defer h.quit()
		return server.Run(ctx, listener)
	})
	loaded := h.View()
	flushing, watching, posting := h.background(h.saves.Run), h.background(h.watch), h.background(h.hook.Run)
	keeping := h.background(func(ctx context.Context) { h.keepHistory(ctx, loaded) })
	defer h.background(h.retryAccess).stop() // not waited for, as the disk may hang
	if h.hook.Send(webhook.Event{Kind: webhook.Started}); len(h.world.Skipped) > 0 {
		h.hook.Send(webhook.Event{Kind: webhook.BackupLoaded})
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
	deadline := time.After(h.settings.Host.StopTimeout.Value())
	failure := h.finalFlush(flushing)
	if bug := h.bug.Load(); bug != nil {
		failure = errors.Join(*bug, failure)
	}
	h.farewell(time.Now(), failure)

	serving.stop()
	posting.stop()
	keeping.stop()
	hungUp := time.After(hangUpLimit)
	select {
	case <-keeping.done:
	case <-deadline:
		h.log.Warn().Msg("the history did not get its last snapshot in time")
	}
	<-posting.done
	select {
	case err := <-serving.done:
		return errors.Join(failure, err)
	case <-hungUp:
		return failure
	}
}

func (h *Host) retryAccess(ctx context.Context) {
	for retry := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-retry:
			if h.world.Access.Problem() != "" {
				_ = h.world.Access.Save() // a failure shows as the problem
			}
		}
	}
}

// keepHistory makes one last snapshot after ctx has ended.
func (h *Host) keepHistory(ctx context.Context, loaded table.View) {
	if h.History == nil {
		return
	}
	defer h.History.Close()
	ticker := time.NewTicker(time.Duration(h.settings.Save.HistoryIntervalSecs) * time.Second)
	defer ticker.Stop()
	h.History.Keep(loaded, time.Now())
	for {
		select {
		case <-ctx.Done():
			h.History.Keep(h.latest.Load().view, time.Now())
			return
		case <-ticker.C:
			h.History.Keep(h.latest.Load().view, time.Now())
		}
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
			h.bug.CompareAndSwap(nil, &err)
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
			dozed = dozeTicks * tickPeriod
		}
		planned := due.Add(dozed)
		due = forgive(planned, time.Now())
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
		h.pacer.Collect()
		h.tick(now)
		h.Metrics.Ticked(now.Sub(planned), time.Since(now))
	}
}

// forgive moves a tick that is long overdue up the grid, leaving maxCatchUp to be made up.
func forgive(due, now time.Time) time.Time {
	return due.Add(max(now.Sub(due)/tickPeriod-maxCatchUp+1, 0) * tickPeriod)
}

func (h *Host) lastDrain(now time.Time) {
	h.stopping.Store(true)
	h.pacer.Collect()
	h.queue.Push("", protocol.Input{Action: game.Stop{}})
	h.queue.Close()
	h.tick(now)
}

// finalFlush waits for the disk, but no longer than the stop time-out.
func (h *Host) finalFlush(flushing task) error {
	timeout := h.settings.Host.StopTimeout.Value()
	slow := time.AfterFunc(2*time.Duration(h.settings.Save.FlushDeadlineMs)*time.Millisecond, func() {
		h.log.Warn().Stringer("stopTimeout", timeout).Msg("still waiting for the final flush")
	})
	defer slow.Stop()

	flushing.stop()
	final := start(func(ctx context.Context) error {
		return errors.Join(<-flushing.done, h.saves.Insist(ctx), h.world.Access.Save())
	})
	defer final.stop()
	select {
	case err := <-final.done:
		return err
	case <-time.After(timeout):
		return fmt.Errorf("the world was not saved within %v: %s holds it up to drain %d, and what changed from then to drain %d, %v of play, is lost",
			timeout, h.world.Store, h.saves.Durable().Drain, h.latest.Load().drain,
			time.Duration(h.latest.Load().drain-h.saves.Durable().Drain)*tickPeriod)
	}
}

// farewell tells the clients whether everything is durable, and closes them.
func (h *Host) farewell(now time.Time, failure error) {
	if failure != nil {
		h.clients.Shut(protocol.StoppingUnsaved)
		h.hook.Send(webhook.Event{Kind: webhook.StoppedUnsaved})
		return
	}
	outcome, commit := h.game.Step(now.Unix(), nil), h.tables.Commit()
	h.clients.Broadcast(outcome, commit, gamenet.Durable{Drain: commit.Drain})
	h.clients.Shut(protocol.Stopping)
	h.hook.Send(webhook.Event{Kind: webhook.Stopped})
	h.log.Info().Int64("lastDurableDrain", commit.Drain).Msg("world saved")
}
