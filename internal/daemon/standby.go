package daemon

import (
	"context"
	"errors"
	"os/signal"
	"time"

	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

const standbyPause = 500 * time.Millisecond

// IsRetryable reports whether an error in getting a world may end by itself.
func IsRetryable(err error) bool {
	return errors.Is(err, persist.ErrInUse) || errors.Is(err, store.ErrUnavailable)
}

// standBy tries to acquire the world for as long as the error is retryable.
// After a signal it returns neither a world nor an error.
func (d *daemon) standBy(ctx context.Context, err error) (*worlds.World, error) {
	ctx, stopCatching := signal.NotifyContext(ctx, stopSignals()...)
	defer stopCatching()
	listenErr := d.listen()
	if d.gamePort.listener == nil {
		return nil, listenErr
	}
	d.servePorts(newDescriptorBudget(d.Host.MaxPlayers))
	event := d.log.Info().Stringer("address", d.gamePort.address())
	if listenErr != nil {
		// The active server may hold this admin port. It closes the port when it releases the world.
		d.log.Warn().Err(listenErr).Msg("this standby has no metrics until it takes over")
	} else {
		event.Stringer("adminAddress", d.adminPort.address())
	}
	event.Msg("starting as a standby")
	go notifySystemd(ctx, "standby: waiting for the world", func() bool { return true })

	var world *worlds.World
	for lastReason := ""; IsRetryable(err); {
		reason := "another process has the world"
		if errors.Is(err, store.ErrUnavailable) {
			reason = err.Error()
		}
		if reason != lastReason {
			lastReason = reason
			d.log.Info().Stringer("address", d.gamePort.address()).Str("reason", reason).Msg("standing by")
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(standbyPause):
		}
		world, err = d.acquire(ctx)
	}
	if world != nil && ctx.Err() != nil {
		return nil, nil
	}
	return world, err
}
