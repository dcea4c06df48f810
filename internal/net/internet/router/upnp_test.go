package router

import (
	"context"
	"errors"
	"net/netip"
	"testing"

	"github.com/huin/goupnp/soap"
)

// A quirkyRouter gives the answers that miniupnpd cannot be made to give. It has room for one mapping.
type quirkyRouter struct {
	wanService
	absentCode  int // its answer when asked for a mapping that it lacks
	leaseCode   int // its answer to a lease time, or 0
	renewalCode int // its answer to a mapping that it has already, or 0

	description string // of its mapping; "" if it has none
	isOff       bool
}

var testRoute = route{443, netip.MustParseAddrPort("192.168.1.2:7780")}

func fault(code int) error {
	err := new(soap.SOAPFaultError)
	err.Detail.UPnPError.Errorcode = code
	return err
}

func (q *quirkyRouter) GetSpecificPortMappingEntryCtx(context.Context, string, uint16, string) (
	port uint16, host string, isEnabled bool, description string, leaseSecs uint32, err error,
) {
	if q.description == "" {
		return 0, "", false, "", 0, fault(q.absentCode)
	}
	return testRoute.local.Port(), testRoute.local.Addr().String(), !q.isOff, q.description, 0, nil
}

func (q *quirkyRouter) AddPortMappingCtx(
	_ context.Context, _ string, _ uint16, _ string, _ uint16, _ string, _ bool, description string, leaseSecs uint32,
) error {
	switch {
	case q.description != "" && q.renewalCode != 0:
		return fault(q.renewalCode)
	case leaseSecs != 0 && q.leaseCode != 0:
		return fault(q.leaseCode)
	}
	q.description = description
	return nil
}

func (q *quirkyRouter) DeletePortMappingCtx(context.Context, string, uint16, string) error {
	q.description = ""
	return nil
}

func TestAMappingIsMadeRenewedAndRemovedWhicheverCodesARouterUses(t *testing.T) {
	for name, router := range map[string]*quirkyRouter{
		"725 to a lease":      {absentCode: 714, leaseCode: 725},
		"402 to a lease":      {absentCode: 714, leaseCode: 402},
		"501 to a lease":      {absentCode: 714, leaseCode: 501},
		"713 for no mapping":  {absentCode: 713},
		"718 to each renewal": {absentCode: 714, renewalCode: 718},
	} {
		for _, step := range []string{"making", "renewing"} {
			client := upnpClient{service: router} // a new client renews at once
			if err := client.add(t.Context(), testRoute); err != nil || router.description == "" {
				t.Errorf("%s: %s: %v", name, step, err)
			}
		}
		client := upnpClient{service: router}
		if err := client.remove(t.Context(), testRoute); err != nil || router.description != "" {
			t.Errorf("%s: removing: %v", name, err)
		}
	}
}

func TestAForwardingMadeByHandIsLeftAloneAndCountsOnlyIfItIsOn(t *testing.T) {
	for _, isOff := range []bool{false, true} {
		router := &quirkyRouter{description: "Made by hand", isOff: isOff}
		client := upnpClient{service: router}
		err := client.add(t.Context(), testRoute)
		if isTaken := errors.Is(err, testRoute.taken("is switched off")); isTaken != isOff {
			t.Errorf("switched off: %v, but the result is %v", isOff, err)
		}
		_ = client.remove(t.Context(), testRoute)
		if router.description != "Made by hand" {
			t.Errorf("the forwarding is now %q", router.description)
		}
	}
}
