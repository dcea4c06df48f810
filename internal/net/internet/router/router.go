// Package router asks a home router to forward one TCP port, by UPnP or NAT-PMP.
// It deals only with this machine's default gateway. One goroutine owns a Mapping.
package router

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/jackpal/gateway"
)

const (
	// lease is how long a mapping outlives a server that was killed.
	lease          = 20 * time.Minute
	requestTimeout = 3 * time.Second
)

// A Problem is why the port is not open, with the host's next step.
type Problem struct{ Text, Advice string }

func (p Problem) Error() string { return p.Text }

// A route is the forwarding that is asked for.
type route struct {
	publicPort uint16
	local      netip.AddrPort
}

// A client speaks one protocol to one router.
type client interface {
	protocol() string
	// outerAddress returns the zero address if the router does not tell.
	outerAddress(context.Context) (netip.Addr, error)
	// add makes or renews the mapping. It returns a Problem if the router answers otherwise.
	add(context.Context, route) error
	// remove leaves a mapping alone that someone else has made.
	remove(context.Context, route) error
}

// A Mapping forwards PublicPort of the router to the address Listen, whose IP may be unspecified.
type Mapping struct {
	PublicPort uint16
	Listen     netip.AddrPort

	client client // nil until a router has answered
	route  route
	// wasAdded outlasts the client, so that a mapping is removed also after the router had to be found again.
	wasAdded bool
}

// A State is what the router has said.
type State struct {
	Protocol string
	// Outer is valid if the router has a public address, even if it does not forward the port.
	Outer netip.Addr
}

// Ensure makes the mapping if the router lacks it, and renews it otherwise. Its error is a Problem.
func (m *Mapping) Ensure(ctx context.Context) (State, error) {
	router, local, err := findGateway()
	if err != nil {
		return State{}, Problem{"this machine has no default gateway: " + err.Error(), "connect it to the network"}
	}
	if !m.Listen.Addr().IsUnspecified() {
		local = m.Listen.Addr()
	}
	wanted := route{m.PublicPort, netip.AddrPortFrom(local, m.Listen.Port())}
	if wanted != m.route { // this machine has a new address
		_ = m.Remove(ctx) // if the router refuses that, the lease ends it
		m.client = nil
		m.route = wanted
	}
	if m.client != nil {
		if state, err := m.request(ctx); err == nil {
			return state, nil
		}
	}

	// After a restart, a router may answer on another port.
	found := discoverUPnP(ctx, router, local)
	if found == nil && ctx.Err() == nil {
		found = discoverPMP(router, local)
	}
	if found == nil {
		return State{}, Problem{
			fmt.Sprintf("no router answers UPnP or NAT-PMP at %s", router),
			"turn UPnP on in the router's settings, and let this machine's firewall pass its answers; or " + wanted.byHand(),
		}
	}
	m.client = found
	state, err := m.request(ctx)
	if err != nil && !errors.As(err, new(Problem)) {
		err = Problem{"the router has stopped answering: " + err.Error(), "wait, or restart the router"}
	}
	return state, err
}

// Remove takes the mapping away, if it was made.
func (m *Mapping) Remove(ctx context.Context) error {
	if !m.wasAdded {
		return nil
	}
	m.wasAdded = false
	return m.client.remove(ctx, m.route)
}

// findGateway returns the default gateway, and the address that this machine has on its network.
func findGateway() (router, local netip.Addr, err error) {
	ip, err := gateway.DiscoverGateway()
	if err != nil {
		return router, local, err
	}
	conn, err := net.DialUDP("udp4", nil, &net.UDPAddr{IP: ip, Port: 1}) // this picks a route, and sends nothing
	if err != nil {
		return router, local, err
	}
	defer conn.Close()
	router, _ = netip.AddrFromSlice(ip)
	return router.Unmap(), conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), nil
}

func (m *Mapping) request(ctx context.Context) (State, error) {
	state := State{Protocol: m.client.protocol()}
	outer, err := m.client.outerAddress(ctx)
	if err != nil {
		return state, err
	}
	if !IsPublic(outer) {
		return state, notPublic(outer)
	}
	state.Outer = outer
	err = m.client.add(ctx, m.route)
	m.wasAdded = m.wasAdded || err == nil
	return state, err
}

func (r route) byHand() string {
	return fmt.Sprintf("forward TCP port %d to %s there by hand, and replace --open-router by a --public-url that ends in :%[1]d",
		r.publicPort, r.local)
}

// taken says that the router has shown another mapping for the public port.
func (r route) taken(which string) Problem {
	return Problem{
		fmt.Sprintf("the router's port %d is taken by a forwarding that %s", r.publicPort, which),
		"stop the program that has the port, or remove that forwarding in the router's settings",
	}
}

// refused is any other refusal by the router. Its code does not tell the cause: miniupnpd, which many routers
// run, gives the same answer for a port that is in use and for one that its rules forbid.
func (r route) refused(reason string) Problem {
	return Problem{
		fmt.Sprintf("the router's port %d is taken, or its rules forbid that port, as many do below 1024 (%s)", r.publicPort, reason),
		"free or allow the port in the router's settings; or " + r.byHand(),
	}
}

// carrierRanges are the addresses that providers use between their customers' routers and their own NAT.
var carrierRanges = []netip.Prefix{netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24")}

func isCarrierGrade(ip netip.Addr) bool {
	return slices.ContainsFunc(carrierRanges, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// IsPublic reports whether the internet can route to an address.
func IsPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !isCarrierGrade(ip)
}

func notPublic(outer netip.Addr) Problem {
	const askProvider = "use Tailscale Funnel instead (--tunnel tailscale), or ask your provider for a public IPv4 address"
	switch {
	case isCarrierGrade(outer):
		return Problem{
			fmt.Sprintf("the router's outer address, %s, is behind carrier-grade NAT, which lets nobody in", outer),
			askProvider,
		}
	case outer.IsPrivate():
		return Problem{
			fmt.Sprintf("the router's outer address, %s, is private, so there is another router in front of it", outer),
			"if that one is yours, connect this machine to it, or set it to bridge mode; otherwise " + askProvider,
		}
	}
	return Problem{
		"the router reports no public address: it is offline, or its outer address is private or behind carrier-grade NAT",
		"look at its status page; if it is online and there is no second router of yours, " + askProvider,
	}
}
