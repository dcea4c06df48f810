package main

import (
	"net"
	"net/netip"
	"regexp"
	"strings"

	"driftlands/internal/admin"
	"driftlands/internal/config"
)

// gameURL is where friends find a game that listens at an address. It ends in a slash.
func gameURL(settings config.Host, listening string) string {
	if settings.PublicURL != "" {
		return strings.TrimSuffix(string(settings.PublicURL), "/") + "/"
	}
	host, port, _ := net.SplitHostPort(listening)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = lanAddress(localAddresses()).String()
	}
	return scheme(settings) + net.JoinHostPort(host, port) + "/"
}

// dialAddress is where this machine reaches a listener, unless the system picks its port.
func dialAddress(listen config.Address) (address string, isFixed bool) {
	host, port, _ := net.SplitHostPort(string(listen)) // it has been checked
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), port != "0"
}

func scheme(settings config.Host) string {
	if settings.TLSCert != "" {
		return "https://"
	}
	return "http://"
}

func banner(settings config.Host, url, invite string) string {
	text := "Send this link to your friends:\n" + admin.Link(url, invite) + "\n"
	if invite == "" {
		text = "The standing invite is revoked; `driftlandsd invite create` makes another. Those who have played join at:\n" + url + "\n"
	}
	if settings.PublicURL == "" {
		text += "If they reach this machine by another address, as through a router or a container, give it as --public-url.\n"
	}
	return text
}

// A localAddress is one of this machine's, with the name of its interface.
type localAddress struct {
	device string
	ip     netip.Addr
}

func localAddresses() (all []localAddress) {
	devices, _ := net.Interfaces()
	for _, device := range devices {
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && device.Flags&net.FlagRunning != 0 {
				all = append(all, localAddress{device.Name, prefix.Addr()})
			}
		}
	}
	return all
}

var (
	innerBridge = regexp.MustCompile(`(?i)^(docker|br-|veth|virbr|vmnet|vmware|vbox|virtualbox|bridge\d|cni|flannel|podman|lx[cd]br|incusbr)`)
	tunnel      = regexp.MustCompile(`(?i)^(u?tun|tap|wg|tailscale|zt|zerotier|ppp)`)
)

// lanAddress prefers a real network to a VPN, and that to a bridge for this machine's own containers.
func lanAddress(all []localAddress) netip.Addr {
	best, bestRank := netip.AddrFrom4([4]byte{127, 0, 0, 1}), 0
	for _, a := range all {
		rank := 4
		switch {
		case !a.ip.IsGlobalUnicast():
			continue
		case innerBridge.MatchString(a.device):
			rank = 1
		case tunnel.MatchString(a.device):
			rank = 2
		case a.ip.Is6():
			rank = 3
		}
		if rank > bestRank {
			best, bestRank = a.ip, rank
		}
	}
	return best
}
