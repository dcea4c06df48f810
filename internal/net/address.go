package net

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientAddress returns the IP address of the client. It reads X-Forwarded-For from right to left and stops at the
// first address that is not a trusted proxy, because a client can put anything at the start of that header.
func clientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address := PeerOf(r)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !isAmong(address, proxies) {
			break
		}
		address = before.Unmap().WithZone("")
	}
	return address
}
