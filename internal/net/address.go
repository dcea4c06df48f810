package net

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientAddress goes back along X-Forwarded-For only as long as each hop is
// trusted, because a client can begin that header with anything.
func clientAddress(r *http.Request, proxies []netip.Prefix) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	address := peer.Addr()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		address = before.Unmap().WithZone("")
	}
	return address.String()
}
