package daemon

import (
	"context"
	"net/netip"
	"sync"
	"time"
)

// internetStopTimeout bounds the wait for the router to remove its mapping.
const internetStopTimeout = 1200 * time.Millisecond

// startInternet returns a function that stops the work, and waits a moment for the router.
func (d *daemon) startInternet() (stop func()) {
	if d.internet == nil {
		return func() {}
	}
	d.internet.Load()
	listen := d.gamePort.address().AddrPort()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { d.internet.Run(ctx, netip.AddrPortFrom(listen.Addr().Unmap(), listen.Port())) })
	return func() {
		cancel()
		endsWithin(internetStopTimeout, running.Wait)
	}
}
