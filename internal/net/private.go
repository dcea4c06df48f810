package net

import (
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
)

// sharedAddresses are those of Tailscale and its like. A carrier's NAT uses them too, so only a VPN makes them private.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

var (
	vpnName = regexp.MustCompile(`(?i)^(wg|tun|utun|zt|ham)|tailscale|wireguard|zerotier|hamachi|vpn`)
	// uplinkName matches the point-to-point interfaces that lead to a carrier.
	uplinkName = regexp.MustCompile(`^(ppp|wwan|wwp|rmnet|venet)`)
	// localName matches the host names that the internet's DNS cannot lead anywhere, and Tailscale's.
	localName = regexp.MustCompile(`(?i)^[^.]+$|\.(localhost|local|localdomain|lan|home|internal|test|home\.arpa|ts\.net)$`)
)

func isLocal(address netip.Addr) bool {
	return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast()
}

// isPrivate reports whether an address, as the request's connection sees it, is on a local network or in a VPN.
func isPrivate(r *http.Request, address netip.Addr) bool {
	if isLocal(address) {
		return true
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	subnet, isVPN := vpnSubnet(local.AddrPort().Addr().Unmap())
	return isVPN && (subnet.Contains(address) || sharedAddresses.Contains(address))
}

// vpnSubnet reports whether a VPN's interface has this address, and returns its subnet.
func vpnSubnet(local netip.Addr) (netip.Prefix, bool) {
	interfaces, _ := net.Interfaces() // without them, nothing counts as a VPN
	for _, i := range interfaces {
		isTunnel := i.Flags&net.FlagPointToPoint != 0 && !uplinkName.MatchString(i.Name)
		if !isTunnel && !vpnName.MatchString(i.Name) {
			continue
		}
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if subnet, err := netip.ParsePrefix(a.String()); err == nil && subnet.Addr() == local {
				return subnet, true
			}
		}
	}
	return netip.Prefix{}, false
}

// isPrivateHost takes the name or address, without a port, at which a browser has opened the server.
func isPrivateHost(r *http.Request, host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return localName.MatchString(strings.TrimSuffix(host, "."))
	}
	return sharedAddresses.Contains(address) || isPrivate(r, address.Unmap())
}
