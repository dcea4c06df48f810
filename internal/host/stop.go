package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
)

// connectionsTimeout bounds the wait for connections to end after the final flush.
// Only a newcomer whose admission is stuck on the disk takes this long.
const connectionsTimeout = 1200 * time.Millisecond

// stop saves the world, tells the clients, and waits for the last snapshot and the last archive.
func (h *Host) stop(w writers) error {
	deadline, cancel := context.WithTimeout(context.Background(), h.settings.Host.StopTimeout.Value())
	defer cancel()
	failure := h.finalFlush(deadline, w.flushing)
	h.saved.Store(failure == nil)
	h.stopFailed.Store(failure != nil)
	h.releaseActivity()
	if panicked := h.panicked.Load(); panicked != nil {
		failure = errors.Join(*panicked, failure)
	}

	h.closeClients(time.Now(), failure)
	disconnecting := h.start(context.Background(), func(context.Context) { h.server.Wait() })
	connectionsDeadline, cancel := context.WithTimeout(context.Background(), connectionsTimeout)
	defer cancel()

	w.checking.stop()
	w.snapshotting.stop()
	w.backingUp.stop()
	if h.Saved() && !w.snapshotting.endsBy(deadline) {
		h.Log.Warn().Msg("the history did not get its last snapshot in time")
	}
	failure = h.awaitLastBackup(deadline, w.backingUp, failure)
	disconnecting.endsBy(connectionsDeadline)
	return failure
}

// finalFlush writes the world and the access list, and waits for the disk until the deadline.
// Its error says how much play the store lacks.
func (h *Host) finalFlush(deadline context.Context, flushing task) error {
	timeout := h.settings.Host.StopTimeout.Value()
	slow := time.AfterFunc(2*time.Duration(h.settings.Save.FlushDeadlineMs)*time.Millisecond, func() {
		h.Log.Warn().Stringer("stopTimeout", timeout).Msg("still waiting for the final flush")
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

	durable := h.flusher.Durable().Drain
	last := h.latest.Load().drain
	if deadline.Err() != nil {
		cause := h.saveProblem()
		if durable < last {
			cause = h.flusher.Health(time.Now()).Problem
		}
		err = fmt.Errorf("the world was not saved within %v: %s", timeout, cmp.Or(cause, "the disk does not answer"))
	}
	if durable >= last {
		return err
	}
	return fmt.Errorf("%w. %s was last saved at drain %d, and lacks what changed from then to drain %d, %v of play",
		err, h.world.Store, durable, last, time.Duration(last-durable)*tickPeriod)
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

// closeClients tells the clients whether everything is durable, and closes their connections.
func (h *Host) closeClients(now time.Time, failure error) {
	defer h.server.Close()
	if failure != nil {
		h.clients.CloseAll(protocol.StoppingUnsaved)
		h.Observer.Stopped(failure)
		return
	}
	outcome := h.game.Step(now.Unix(), nil)
	commit := h.tables.Commit()
	h.clients.Broadcast(outcome, commit, drain.Durable{Drain: commit.Drain})
	h.clients.CloseAll(protocol.Stopping)
	if h.Successor() != nil {
		return
	}
	h.Observer.Stopped(nil)
	h.Log.Info().Int64("lastDurableDrain", commit.Drain).Msg("world saved")
}
