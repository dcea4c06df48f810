package host

import (
	"context"
	"fmt"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/game"
	"driftlands/internal/persist"
)

// HandOver ends this run in favour of the next, or fails and plays on without disconnecting anyone.
//
// It pauses the game, and waits until everything is durable. prepare then gets the final state of the world, and
// returns the next run, which has not booted. Once that run's first flush has succeeded, this run ends, and
// Successor returns the next. The loop keeps ticking during the pause, so the clients still hear from it.
func (h *Host) HandOver(ctx context.Context, prepare func(context.Context, *persist.Document) (*Host, error)) error {
	// A disk that is failing already should not even pause the game.
	if err := h.makeDurable(ctx, game.Checkpoint{}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), h.settings.Host.StopTimeout.Value())
	defer cancel()
	h.holdPause.Store(true)
	next, err := h.pauseAndBoot(ctx, prepare)
	if err != nil {
		h.holdPause.Store(false)
		return err
	}
	h.successor.Store(next)
	h.endLoop()
	return nil
}

// Successor returns the run that is to follow, after Run has returned. It is nil if the server is to stop.
func (h *Host) Successor() *Host {
	if h.stopWanted.Load() {
		return nil
	}
	return h.successor.Load()
}

func (h *Host) hasHandedOver() bool { return h.successor.Load() != nil }

// makeDurable applies an action, and waits until the world and the access list are on disk.
func (h *Host) makeDurable(ctx context.Context, action game.Action) error {
	if _, err := h.Apply(ctx, action); err != nil {
		return err
	}
	if _, err := h.Save(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, h.settings.Host.StopTimeout.Value())
	defer cancel()
	return h.world.Access.Save(ctx)
}

func (h *Host) pauseAndBoot(
	ctx context.Context, prepare func(context.Context, *persist.Document) (*Host, error),
) (*Host, error) {
	if err := h.makeDurable(ctx, game.Pause{}); err != nil {
		return nil, err
	}
	final := h.Document()
	// On a goroutine of its own, because the game must resume even if the disk hangs.
	var next *Host
	err := parallel.NewMutex().Do(ctx, func() (err error) {
		next, err = prepare(ctx, final)
		return err
	})
	if err != nil {
		return nil, err
	}

	err = h.flusher.Yield(ctx, func() error {
		if h.stopWanted.Load() {
			return ErrStopping
		}
		err := next.Boot(time.Now())
		if err == nil && h.stopWanted.Load() {
			return ErrStopping // the stop saves this run's world, of which it also makes its last snapshot and backup
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the new run could not start: %w", err)
	}
	return next, nil
}

// Document returns the save of the world as it is now.
func (h *Host) Document() *persist.Document {
	return persist.Parse(h.world.From, h.world.Encoder.Fork().Encode(h.View()).Text())
}
