package daemon

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/net/internet"
	"driftlands/internal/protocol"
	"driftlands/internal/report/webhook"
)

const (
	// internetStopTimeout bounds the wait for the router to remove its mapping, and for the tunnel to close.
	internetStopTimeout = 1200 * time.Millisecond
	// leaveTimeout bounds the wait for the disk and the loop, when the address has changed.
	leaveTimeout = 5 * time.Second
)

// startInternet returns a function that stops the work, and waits a moment for the router.
func (d *daemon) startInternet() (stop func()) {
	if !d.Host.ReachesOut() {
		return func() {}
	}
	listen := d.gamePort.address().AddrPort()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { d.internet.Run(ctx, netip.AddrPortFrom(listen.Addr().Unmap(), listen.Port())) })
	return func() {
		cancel()
		endsWithin(internetStopTimeout, running.Wait)
	}
}

// leaveAddress ends the secrets that browsers hold for an IP address which the server no longer has.
func (d *daemon) leaveAddress(formerURL, presentURL string) error {
	r := d.current.Load()
	retired := r.world.Access.LeaveAddress(formerURL, presentURL, game.PlayerKeysIn(r.host.View()), time.Now())
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	err := r.world.Access.Save(ctx) // the run retries, and reports a failure
	for _, name := range retired.CoHosts {
		d.streams.EndStreamsOf(name)
	}
	// A client takes this reason as a cue to reconnect, so only those with a retired token stay out.
	var disconnecting sync.WaitGroup
	online := r.host.OnlinePlayers() // nobody, before the run has begun
	for _, player := range retired.Players {
		if slices.ContainsFunc(online, func(p game.PlayerInfo) bool { return p.Key == player }) {
			disconnecting.Go(func() { _, _ = r.host.Apply(ctx, game.Kick{Player: player, Reason: protocol.Stopping}) })
		}
	}
	disconnecting.Wait()
	d.log.Warn().Int("players", len(retired.Players)).Strs("coHosts", retired.CoHosts).Str("advice", internet.ChangeAdvice).
		Msg(internet.ChangeText(formerURL, presentURL))
	d.publish(webhook.Event{Kind: webhook.AddressChanged, Detail: "it is now " + presentURL + ". For the host: " + internet.ChangeAdvice})
	return err
}
