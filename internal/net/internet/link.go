package internet

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/config"
	"driftlands/internal/net/internet/router"
)

// GameURL is where friends find a game that listens at an address. It ends in a slash.
func GameURL(settings config.Host, listening string) string {
	if settings.PublicURL != "" {
		return strings.TrimSuffix(string(settings.PublicURL), "/") + "/"
	}
	host, port, _ := net.SplitHostPort(listening)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = lanAddress(onDefaultRoute(localAddresses())).String()
	}
	if settings.UsesTLS() {
		return "https://" + net.JoinHostPort(host, port) + "/"
	}
	return "http://" + net.JoinHostPort(host, port) + "/"
}

// StoppedGameURL is GameURL while no server is running. It asks no router, and takes the address of the last run.
func StoppedGameURL(settings config.Host) string {
	if last := LastURL(settings); last != "" && settings.PublicURL == "" {
		return last
	}
	return GameURL(settings, string(settings.Listen))
}

// MayHaveMoved reports whether StoppedGameURL has an address that only the last run has seen. A stranger may have it now.
func MayHaveMoved(settings config.Host) bool {
	return settings.PublicURL == "" && LastURL(settings) != ""
}

// A localAddress is an address of this machine, with the name of its interface.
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
	innerBridge = regexp.MustCompile(
		`(?i)^(docker|br-|veth|virbr|vmnet|vmware|vbox|virtualbox|bridge\d|cni|flannel|podman|lx[cd]br|incusbr)`)
	tunnel = regexp.MustCompile(`(?i)^(u?tun|tap|wg|tailscale|zt|zerotier|ppp)`)
)

// onDefaultRoute keeps the addresses of the default route's interface, because a name or an address does not tell a
// virtual adapter from a real one. It keeps all if there is no such route, or if a VPN has taken it over.
func onDefaultRoute(all []localAddress) []localAddress {
	source := defaultSource()
	i := slices.IndexFunc(all, func(a localAddress) bool { return a.ip == source })
	if i < 0 || tunnel.MatchString(all[i].device) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(a localAddress) bool { return a.device != all[i].device })
}

// defaultSource returns the address from which this machine would reach the internet, or the zero address.
func defaultSource() netip.Addr {
	for _, anywhere := range []string{"203.0.113.1:9", "[2001:db8::1]:9"} {
		if conn, err := net.Dial("udp", anywhere); err == nil { // this picks a route, and sends nothing
			_ = conn.Close()
			return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
		}
	}
	return netip.Addr{}
}

// lanAddress prefers a real network to a VPN, and a VPN to a bridge for this machine's own containers.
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

// PublicAddress returns a public address of this machine at which the game listens, or the zero address.
// It keeps to the address that the links have, and otherwise prefers IPv4, which every friend can reach.
func PublicAddress(settings config.Host) netip.Addr {
	last, _ := netip.ParseAddr(config.PublicURL(LastURL(settings)).Parsed().Hostname())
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
