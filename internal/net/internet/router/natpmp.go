package router

import (
	"context"
	"net/netip"
	"strings"

	natpmp "github.com/jackpal/go-nat-pmp"
)

type pmpClient struct {
	router *natpmp.Client
}

// discoverPMP returns nil if the router does not answer.
func discoverPMP(router, local netip.Addr) client {
	found := &pmpClient{router: natpmp.NewClientWithLocalAndTimeout(router.AsSlice(), local.AsSlice(), requestTimeout)}
	if _, err := found.router.GetExternalAddress(); err != nil && !isPMPRefusal(err) {
		return nil
	}
	return found
}

// isPMPRefusal reports whether the router has answered with an error. The library has no type for that.
func isPMPRefusal(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "Non-zero result code")
}

func (*pmpClient) protocol() string { return "NAT-PMP" }

func (c *pmpClient) outerAddress(context.Context) (netip.Addr, error) {
	result, err := c.router.GetExternalAddress()
	switch {
	case isPMPRefusal(err):
		return netip.Addr{}, nil
	case err != nil:
		return netip.Addr{}, err
	}
	return netip.AddrFrom4(result.ExternalIPAddress), nil
}

func (c *pmpClient) add(ctx context.Context, r route) error {
	result, err := c.router.AddPortMappingWithDuration("tcp", int(r.local.Port()), int(r.publicPort), lease)
	switch {
	case isPMPRefusal(err):
		return r.refused("NAT-PMP: " + err.Error())
	case err != nil:
		return err
	}
	if result.MappedExternalPort != r.publicPort {
		_ = c.remove(ctx, r) // if this fails, the lease ends it
		return r.refused("NAT-PMP offers another port")
	}
	return nil
}

// remove can only ever remove a mapping to this machine's own port.
func (c *pmpClient) remove(_ context.Context, r route) error {
	_, err := c.router.AddPortMapping("tcp", int(r.local.Port()), 0, 0)
	return err
}
