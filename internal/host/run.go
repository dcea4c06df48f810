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
)

const (
	tickPeriod = time.Second / protocol.TickRate
	maxCatchUp = 5
	// hangUpLimit bounds the wait for connections after the final flush. Only one
	// that is stuck in the disk, being admitted, takes this long.
	hangUpLimit = 1200 * time.Millisecond
)

// Boot makes the first flush, which proves that the folder is writable. Call it
// with the listener open, so that a restart loop on a busy port rotates no backup.
func (h *Host) Boot(now time.Time) error {
	h.endOfDrain(h.tables.Commit(), now)
	if err := h.saves.Flush(); err != nil {
		return fmt.Errorf("saving to %s: %w", h.world.Folder.Dir, err)
	}
	return nil
}

// Run hosts a booted world until ctx ends. It returns nil only if everything is on disk.
func (h *Host) Run(ctx context.Context, listener net.Listener) error {
	ctx, h.quit = context.WithCancel(ctx)
	defer h.quit()
	server := gamenet.NewServer(h.clients, h.backend(), h.settings.Host.MaxPlayers, h.log)
	serving := start(func(ctx context.Context) error {
		defer h.quit()
		return server.Run(ctx, listener)
	})
	flushing := start(func(ctx context.Context) error {
		h.guard(func() { h.saves.Run(ctx) })
		return nil
	})

	loaded := h.latest.Load().view
	keeping := start(func(ctx context.Context) error {
		h.keepHistory(ctx, loaded)
		return nil
	})

	h.guard(func() {
		h.loop(ctx)
		h.log.Info().Msg("stopping")
		h.lastDrain(time.Now())
	})
	h.queue.Close()
	h.stopping.Store(true)
	deadline := time.After(h.settings.Host.StopTimeout.Value())
	failure := h.finalFlush(flushing)
	if bug := h.bug.Load(); bug != nil {
		failure = errors.Join(*bug, failure)
	}
	h.farewell(time.Now(), failure)

	serving.stop()
	hungUp := time.After(hangUpLimit)
	keeping.stop()
	select {
	case <-keeping.done:
	case <-deadline:
		h.log.Warn().Msg("the history did not get its last snapshot in time")
	}
	select {
	case err := <-serving.done:
		return errors.Join(failure, err)
	case <-hungUp:
		return failure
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
		due = forgive(due, time.Now())
		timer.Reset(time.Until(due))
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			h.tick(time.Now())
		}
	}
}

// forgive moves a tick that is long overdue up the grid, leaving maxCatchUp to be made up.
func forgive(due, now time.Time) time.Time {
	return due.Add(max(now.Sub(due)/tickPeriod-maxCatchUp+1, 0) * tickPeriod)
}

func (h *Host) lastDrain(now time.Time) {
	h.stopping.Store(true)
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
		return errors.Join(<-flushing.done, h.saves.Insist(ctx))
	})
	defer final.stop()
	select {
	case err := <-final.done:
		return err
	case <-time.After(timeout):
		return fmt.Errorf("the world was not saved within %v: %s holds it up to drain %d, and what changed from then to drain %d, %v of play, is lost",
			timeout, h.world.Folder.Dir, h.saves.Durable().Drain, h.latest.Load().drain,
			time.Duration(h.latest.Load().drain-h.saves.Durable().Drain)*tickPeriod)
	}
}

// farewell tells the clients whether everything is durable, and closes them.
func (h *Host) farewell(now time.Time, failure error) {
	if failure != nil {
		h.clients.Shut(protocol.StoppingUnsaved)
		return
	}
	outcome, commit := h.game.Step(now.Unix(), nil), h.tables.Commit()
	h.clients.Broadcast(outcome, commit, gamenet.Durable{Drain: commit.Drain})
	h.clients.Shut(protocol.Stopping)
	h.log.Info().Int64("lastDurableDrain", commit.Drain).Msg("world saved")
}
