package net

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// forwardingHeaders show that a request has passed through a proxy, as does any header that starts with X-Forwarded-.
var forwardingHeaders = []string{"Forwarded", "Via", "X-Real-Ip", "Cf-Connecting-Ip", "True-Client-Ip"}

// pageHeader is the origin at which the browser has opened the host page.
const pageHeader = "Driftlands-Page"

// PeerOf returns the address of the machine that has connected. It is not valid, and so
// neither trusted nor private, if the connection has none.
func PeerOf(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return peer.Addr().Unmap().WithZone("")
}

// plainRefusal is what a friend sees in place of the game.
const plainRefusal = `This connection is not encrypted, so someone on the way could steal your character.

Open the game with https://, or ask the host to turn on HTTPS with --https.
A host who accepts the risk can give a --public-url that starts with http://.`

// isPlainFromInternet reports whether the request is known to have crossed the internet in clear.
func isPlainFromInternet(r *http.Request, proxies []netip.Prefix) bool {
	peer := PeerOf(r)
	schemes := forwardedSchemes(r)
	if isAmong(peer, proxies) && schemes != "" {
		client := clientAddress(r, proxies)
		return !isOnlyHTTPS(schemes) && !sharedAddresses.Contains(client) && !isPrivate(r, client)
	}
	return r.TLS == nil && peer.IsValid() && !isPrivate(r, peer)
}

// refusePlain answers before the page or the WebSocket can send a token.
func (s *Server) refusePlain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.backend.AllowsPlain || !isPlainFromInternet(r, s.backend.Proxies) {
			next.ServeHTTP(w, r)
			return
		}
		s.refusals.Warn().Stringer("peer", PeerOf(r)).
			Str("advice", "turn on --https, or name your proxy in --trusted-proxies, or give a --public-url that starts with http://").
			Msg("refused a plain connection from the internet")
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, plainRefusal, http.StatusForbidden)
	})
}

// CheckConfidential fails unless a secret in the request has been safe from strangers on its way here.
// TLS from a proxy is not enough, because the way to that proxy may have been plain.
// Its error is for the person who made the request.
func CheckConfidential(r *http.Request, proxies []netip.Prefix) error {
	address := PeerOf(r)
	isTrusted := isAmong(address, proxies)
	schemes := forwardedSchemes(r)
	switch {
	case isTrusted && schemes != "" && !isOnlyHTTPS(schemes):
		return errors.New("this connection is not encrypted, so your key could be stolen. Open this page with https://")
	case isTrusted && schemes != "":
		return nil
	case isForwarded(r.Header) && isTrusted:
		return errors.New("the proxy in front of this server does not say whether this connection is encrypted. " +
			"The host must make it send X-Forwarded-Proto")
	case isForwarded(r.Header):
		return errors.New("this connection comes through a proxy that the server does not trust. " +
			"The host must name it in --trusted-proxies, and make it send X-Forwarded-Proto")
	case r.TLS != nil, isPrivate(r, address) && wasOpenedPrivately(r):
		return nil
	}
	return errors.New("this connection is not encrypted, so your key could be stolen. " +
		"Use the server's address on the host's own network, or ask the host to turn on HTTPS")
}

// wasOpenedPrivately looks at the address that the browser has used, because through a tunnel
// or a container's port, a request from the internet seems to come from a private address.
func wasOpenedPrivately(r *http.Request) bool {
	page, err := url.Parse(cmp.Or(r.Header.Get(pageHeader), "http://"+r.Host))
	if err != nil {
		return false
	}
	requested := url.URL{Host: r.Host}
	return page.Scheme == "https" || isPrivateHost(r, page.Hostname()) && isPrivateHost(r, requested.Hostname())
}

func isAmong(address netip.Addr, networks []netip.Prefix) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(address) })
}

// forwardedSchemes returns what the proxies say of each hop, with commas.
func forwardedSchemes(r *http.Request) string {
	return strings.Join(r.Header.Values("X-Forwarded-Proto"), ",")
}

func isOnlyHTTPS(schemes string) bool {
	for scheme := range strings.SplitSeq(schemes, ",") {
		if !strings.EqualFold(strings.TrimSpace(scheme), "https") {
			return false
		}
	}
	return true
}

func isForwarded(header http.Header) bool {
	for name := range header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains(forwardingHeaders, name) {
			return true
		}
	}
	return false
}

// CheckFromThisMachine fails unless a request comes straight from this machine, and from no other site's page.
// The Host matters because such a page can make its own name lead to loopback.
func CheckFromThisMachine(r *http.Request) error {
	name := (&url.URL{Host: r.Host}).Hostname()
	address, _ := netip.ParseAddr(name)
	origin := r.Header.Get("Origin")
	switch {
	case !PeerOf(r).IsLoopback() || isForwarded(r.Header):
		return errors.New("the owner's page opens only on the server's own machine, or through ssh -L")
	case !address.IsLoopback() && !strings.EqualFold(name, "localhost"):
		return errors.New("the owner's page opens only at 127.0.0.1 or localhost")
	case origin != "" && origin != "http://"+r.Host:
		return errors.New("another site cannot use the owner's page")
	}
	return nil
}
