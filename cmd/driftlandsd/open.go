package main

import (
	"context"
	"errors"
	"net"
	"os/signal"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/daemon"
	"driftlands/internal/host"
	"driftlands/internal/metrics"
	gamenet "driftlands/internal/net"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

const standbyPause = 500 * time.Millisecond

// An opener gets the world that is to be served.
type opener struct {
	setup
	log    zerolog.Logger
	budget daemon.Budget
	found  store.Store
}

func (o *opener) open(ctx context.Context) (world *worlds.World, err error) {
	if o.found == nil {
		if o.found, err = o.findOrCreate(ctx); err != nil {
			return nil, err
		}
	}
	world, err = worlds.Open(o.found, o.loader(), string(o.Host.Invite), o.log)
	if errors.Is(err, persist.ErrNoValidSave) {
		err = withRestoreAdvice(ctx, err, o.setup, o.found)
	}
	return world, err
}

func (o *opener) findOrCreate(ctx context.Context) (store.Store, error) {
	if o.Host.World == "" {
		made, err := worlds.Create(ctx, o.site, worlds.CreateOptions{Seed: newSeed(), IfMissing: true}, o.loader())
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
	return errors.Is(err, persist.ErrInUse) || errors.Is(err, store.ErrUnavailable)
}

// standBy tries again for as long as the obstacle may pass. After a signal it returns neither a world nor an error.
func (o *opener) standBy(ctx context.Context, port *gamePort, obstacle error) (world *worlds.World, err error) {
	ctx, letGo := signal.NotifyContext(ctx, stopSignals()...)
	defer letGo()
	listener, err := port.listen()
	if err != nil {
		return nil, err
	}
	limit := &gamenet.ConnLimit{MaxPending: host.SpareConns, MaxTotal: o.budget.GameConns}
	defer gamenet.StandBy(listener, string(o.Host.BasePath), limit)()
	event := o.log.Info().Stringer("address", listener.Addr())
	if adminListener, err := net.Listen("tcp", string(o.Host.AdminListen)); err != nil {
		// The server that has the world may have that port too, and gives both up together.
		o.log.Warn().Err(err).Msg("this standby has no metrics until it takes over")
	} else {
		defer serveAdmin(adminListener, admin.StandbyHandler(metrics.StandbyHandler()), o.budget, o.log)()
		event.Stringer("adminAddress", adminListener.Addr())
	}
	event.Msg("starting as a standby")
	go daemon.NotifySystemd(ctx, "standby: waiting for the world", func() bool { return true })

	for logged := ""; mayPass(obstacle); world, obstacle = o.open(ctx) {
		reason := "another process has the world"
		if errors.Is(obstacle, store.ErrUnavailable) {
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
