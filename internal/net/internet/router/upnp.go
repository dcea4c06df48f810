package router

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/huin/goupnp"
	igd "github.com/huin/goupnp/dcps/internetgateway2"
	"github.com/huin/goupnp/httpu"
	"github.com/huin/goupnp/soap"
	"github.com/huin/goupnp/ssdp"
)

const (
	searchTime = 2500 * time.Millisecond
	// ownDescription marks the mappings that this program has made. It changes and deletes no others.
	ownDescription = "Driftlands"
)

// Error codes of the Internet Gateway Device standard. Routers use both for a mapping that they do not have.
const (
	codeInvalidIndex = 713
	codeNoSuchEntry  = 714
)

// directClient uses no proxy and follows no redirect, so that requests go to the router alone.
var directClient = http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	Timeout:       requestTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A wanService is what the three kinds of connection service have in common.
type wanService interface {
	GetServiceClient() *goupnp.ServiceClient
	GetExternalIPAddressCtx(context.Context) (string, error)
	GetSpecificPortMappingEntryCtx(ctx context.Context, remote string, port uint16, protocol string) (
		localPort uint16, localHost string, enabled bool, description string, leaseSecs uint32, err error)
	AddPortMappingCtx(ctx context.Context, remote string, port uint16, protocol string,
		localPort uint16, localHost string, enabled bool, description string, leaseSecs uint32) error
	DeletePortMappingCtx(ctx context.Context, remote string, port uint16, protocol string) error
}

type upnpClient struct {
	service wanService
	addedAt time.Time
}

// discoverUPnP returns nil if the router does not answer. Any device can answer a search, so the others are ignored.
func discoverUPnP(ctx context.Context, router, local netip.Addr) client {
	var offline client
	for _, location := range search(ctx, router, local) {
		for _, service := range servicesAt(ctx, location) {
			calls := service.GetServiceClient().SOAPClient
			if calls.EndpointURL.Hostname() != router.String() {
				continue
			}
			calls.HTTPClient = directClient
			found := &upnpClient{service: service}
			// A router may list several connections, of which one is in use.
			if outer, err := found.outerAddress(ctx); err == nil && outer.IsGlobalUnicast() {
				return found
			}
			offline = found
		}
	}
	return offline
}

func search(ctx context.Context, router, local netip.Addr) (locations []*url.URL) {
	searcher, err := httpu.NewHTTPUClientAddr(local.String())
	if err != nil {
		return nil
	}
	defer searcher.Close()
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	responses, _ := ssdp.RawSearch(ctx, searcher, ssdp.UPNPRootDevice, 2) //nolint:bodyclose // they are datagrams
	for _, response := range responses {
		if location, err := response.Location(); err == nil && location.Hostname() == router.String() {
			locations = append(locations, location)
		}
	}
	return locations
}

func servicesAt(ctx context.Context, location *url.URL) (all []wanService) {
	goupnp.HTTPClientDefault = &directClient
	device, err := goupnp.DeviceByURLCtx(ctx, location)
	if err != nil {
		return nil
	}
	// Each of these fails if the device has no service of its kind.
	ip2, _ := igd.NewWANIPConnection2ClientsFromRootDevice(device, location)
	ip1, _ := igd.NewWANIPConnection1ClientsFromRootDevice(device, location)
	ppp, _ := igd.NewWANPPPConnection1ClientsFromRootDevice(device, location)
	return appendServices(appendServices(appendServices(all, ip2), ip1), ppp)
}

func appendServices[S wanService](all []wanService, more []S) []wanService {
	for _, service := range more {
		all = append(all, service)
	}
	return all
}

// faultCode returns 0 unless the router has answered with an error.
func faultCode(err error) int {
	if fault, ok := errors.AsType[*soap.SOAPFaultError](err); ok {
		return fault.Detail.UPnPError.Errorcode
	}
	return 0
}

func (*upnpClient) protocol() string { return "UPnP" }

func (c *upnpClient) outerAddress(ctx context.Context) (netip.Addr, error) {
	text, err := c.service.GetExternalIPAddressCtx(ctx)
	if err != nil && faultCode(err) == 0 {
		return netip.Addr{}, err
	}
	outer, _ := netip.ParseAddr(text)
	return outer, nil
}

// An owner is who has made the router's mapping for a route.
type owner int

const (
	nobody owner = iota
	thisProgram
	someoneElse
)

// ownerOf returns a Problem if the router has a mapping for the port that does not serve the route.
func (c *upnpClient) ownerOf(ctx context.Context, r route) (owner, error) {
	port, host, isEnabled, description, _, err := c.service.GetSpecificPortMappingEntryCtx(ctx, "", r.publicPort, "TCP")
	holder := net.JoinHostPort(host, strconv.Itoa(int(port)))
	switch code := faultCode(err); {
	case code == codeNoSuchEntry || code == codeInvalidIndex:
		return nobody, nil
	case err != nil:
		return nobody, refusal(r, err)
	case holder != r.local.String():
		return someoneElse, r.taken("leads to " + holder)
	case description == ownDescription:
		return thisProgram, nil
	case !isEnabled:
		return someoneElse, r.taken("is switched off")
	}
	return someoneElse, nil
}

// add asks first, because a router may overwrite the mapping that it has.
func (c *upnpClient) add(ctx context.Context, r route) error {
	owner, err := c.ownerOf(ctx, r)
	if err != nil || owner == someoneElse || owner == thisProgram && time.Since(c.addedAt) < lease/2 {
		return err
	}
	addFor := func(duration time.Duration) error {
		return c.service.AddPortMappingCtx(ctx, "", r.publicPort, "TCP",
			r.local.Port(), r.local.Addr().String(), true, ownDescription, uint32(duration.Seconds()))
	}
	err = addFor(lease)
	if faultCode(err) != 0 { // routers that have only permanent mappings do not agree on a code for that
		err = addFor(0)
	}
	// After a refused renewal the mapping still stands. When its lease ends, the next call makes it again.
	isRefusedRenewal := owner == thisProgram && faultCode(err) != 0
	if err != nil && !isRefusedRenewal {
		return refusal(r, err)
	}
	c.addedAt = time.Now()
	return nil
}

// refusal translates an answer of the router, and returns any other error unchanged.
func refusal(r route, err error) error {
	if code := faultCode(err); code != 0 {
		return r.refused(fmt.Sprintf("UPnP error %d", code))
	}
	return err
}

func (c *upnpClient) remove(ctx context.Context, r route) error {
	owner, err := c.ownerOf(ctx, r)
	if owner != thisProgram {
		return err
	}
	return c.service.DeletePortMappingCtx(ctx, "", r.publicPort, "TCP")
}
