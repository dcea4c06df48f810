package main

import (
	"context"
	"errors"
	"os/signal"
	"time"

	"github.com/rs/zerolog"

	gamenet "driftlands/internal/net"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

const standbyPause = 500 * time.Millisecond

// An opener gets the world that is to be served.
type opener struct {
	setup
	log   zerolog.Logger
	found store.Store
}

func (o *opener) open(ctx context.Context) (world *worlds.World, err error) {
	if o.found == nil {
		if o.found, err = o.findOrCreate(ctx); err != nil {
			return nil, err
		}
	}
	world, err = worlds.Open(o.found, o.loader(), string(o.Host.Invite), o.log)
	if errors.Is(err, persist.ErrNoWholeSave) {
		err = withRestoreAdvice(ctx, err, o.setup, o.found)
	}
	return world, err
}

func (o *opener) findOrCreate(ctx context.Context) (store.Store, error) {
	if o.Host.World == "" {
		made, err := worlds.Create(ctx, o.site, worlds.Plan{Seed: newSeed(), IfMissing: true}, o.loader())
		if err != nil {
			return nil, err
		}
		if made.Path != "" {
			o.log.Info().Str("path", made.Path).Msg("world created")
		}
	}
	return o.findWorld()
}

func mayPass(err error) bool {
	return errors.Is(err, persist.ErrInUse) || errors.Is(err, store.ErrAway)
}

// standBy tries again for as long as the obstacle may pass. After a signal it returns neither a world nor an error.
func (o *opener) standBy(ctx context.Context, port *gamePort, obstacle error) (world *worlds.World, err error) {
	ctx, letGo := signal.NotifyContext(ctx, stopSignals()...)
	defer letGo()
	listener, err := port.listen()
	if err != nil {
		return nil, err
	}
	defer gamenet.StandBy(listener, string(o.Host.BasePath))()

	for logged := ""; mayPass(obstacle); world, obstacle = o.open(ctx) {
		reason := "another process has the world"
		if errors.Is(obstacle, store.ErrAway) {
			reason = obstacle.Error()
		}
		if reason != logged {
			logged = reason
			o.log.Info().Stringer("address", listener.Addr()).Str("reason", reason).Msg("standing by")
		}
		select {
		case <-ctx.Done():
			return nil, nil
		case <-time.After(standbyPause):
		}
	}
	if world != nil && ctx.Err() != nil {
		return nil, world.Close()
	}
	return world, obstacle
}
