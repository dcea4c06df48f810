package daemon

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"driftlands/internal/config"
	"driftlands/internal/net/internet"
	"driftlands/internal/net/internet/router"
)

// internetStopTimeout bounds the wait for the router to remove its mapping.
const internetStopTimeout = 1200 * time.Millisecond

// publicAddress returns a public address of this machine at which the game listens, or the zero address.
// It keeps to the address that the links have, and otherwise prefers IPv4, which every friend can reach.
func publicAddress(settings config.Host) netip.Addr {
	last, _ := netip.ParseAddr(config.PublicURL(internet.LastURL(settings)).Parsed().Hostname())
	listen := settings.Listen.IP()
	all := localAddresses()
	outward := onDefaultRoute(all)
	var candidates []netip.Addr
	for _, a := range all {
		isListening := !listen.IsValid() || listen.IsUnspecified() || listen == a.ip
		leadsOut := a.ip == listen || a.ip == last || slices.Contains(outward, a)
		if isListening && leadsOut && router.IsPublic(a.ip) && !innerBridge.MatchString(a.device) {
			candidates = append(candidates, a.ip)
		}
	}
	firstIPv4 := slices.IndexFunc(candidates, netip.Addr.Is4)
	switch {
	case slices.Contains(candidates, last):
		return last
	case len(candidates) > 0:
		return candidates[max(firstIPv4, 0)]
	}
	return netip.Addr{}
}

// checkCertificateName refuses --https if nothing can give the name for the certificate.
func checkCertificateName(settings config.Host) error {
	if settings.HTTPS && !settings.OpenRouter && settings.PublicURL == "" && !publicAddress(settings).IsValid() {
		return errors.New("--https: the server listens on no public address, so a certificate has no name. " +
			"At home, add --open-router. Otherwise give the name or the address as --public-url")
	}
	return nil
}

// startInternet returns a function that stops the work, and waits a moment for the router.
func (d *daemon) startInternet() (stop func()) {
	if d.internet == nil {
		return func() {}
	}
	d.internet.Load()
	listen := d.gamePort.address().AddrPort()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		d.internet.Run(ctx, netip.AddrPortFrom(listen.Addr().Unmap(), listen.Port()))
	}()
	return func() {
		cancel()
		select {
		case <-done:
		case <-time.After(internetStopTimeout):
		}
	}
}
