package net

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func TestAKeyIsAcceptedOnlyOverAConfidentialChannel(t *testing.T) {
	const (
		accepted    = "<nil>"
		plain       = "not encrypted"
		silentProxy = "does not say"
		untrusted   = "does not trust"

		proxy, stranger = "10.0.0.1:1", "203.0.113.9:1"
		https           = "X-Forwarded-Proto: https"
	)
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.1/32"), netip.MustParsePrefix("198.51.100.0/24")}
	for _, c := range []struct {
		peer    string
		isTLS   bool
		headers string // with semicolons
		want    string
	}{
		{stranger, true, "", accepted},
		{stranger, false, "", plain},
		{"[2001:db8::1]:1", false, "", plain},
		{"100.64.0.1:1", false, "", plain}, // shared with a provider's other customers
		{"no address", false, "", plain},

		{"127.0.0.1:1", false, "", accepted},
		{"[::1]:1", false, "", accepted},
		{"192.168.1.7:1", false, "", accepted},
		{"[::ffff:172.16.0.7]:1", false, "", accepted},
		{"[fd00::7]:1", false, "", accepted},
		{"[fe80::7%eth0]:1", false, "", accepted},

		// A tunnel or a container's port makes a stranger seem to be on loopback.
		{"127.0.0.1:1", false, "Host: tunnel.example.org:4242", plain},
		{"172.17.0.1:1", false, "Host: 203.0.113.7:7780", plain},
		{"127.0.0.1:1", false, "Driftlands-Page: http://tunnel.example.org", plain},
		{"127.0.0.1:1", false, "Host: tunnel.example.org;Driftlands-Page: https://tunnel.example.org", accepted},
		{stranger, false, "Driftlands-Page: https://example.org", plain},
		{"172.17.0.1:1", false, "Host: 192.168.1.2:7780", accepted},
		{"192.168.1.7:1", false, "Host: [fd00::2]:7780", accepted},
		{"192.168.1.7:1", false, "Host: raspberrypi.local:7780", accepted},
		{"192.168.1.7:1", false, "Host: attic:7780", accepted},
		{"192.168.1.7:1", false, "Host: attic.local.example.org", plain},

		{stranger, false, https, untrusted},
		{"127.0.0.1:1", false, https, untrusted},
		{"127.0.0.1:1", false, "X-Forwarded-For: 192.168.1.7", untrusted},
		{"127.0.0.1:1", false, "x-forwarded-host: example.org", untrusted},
		{"192.168.1.7:1", false, "Forwarded: proto=https", untrusted},
		{"192.168.1.7:1", false, "X-Real-IP: 203.0.113.9", untrusted},
		{"192.168.1.7:1", false, "CF-Connecting-IP: 203.0.113.9", untrusted},
		{"192.168.1.7:1", false, "Via: 1.1 proxy", untrusted},

		{proxy, false, https, accepted},
		{"[::ffff:10.0.0.1]:1", false, https, accepted},
		{"198.51.100.4:1", false, "X-Forwarded-Proto: HTTPS, https", accepted},
		{"198.51.100.4:1", false, "", plain},
		{proxy, false, "X-Forwarded-Proto: http", plain},
		{proxy, true, "X-Forwarded-Proto: http", plain},
		{proxy, false, "X-Forwarded-Proto: https, http", plain},
		{proxy, false, https + ";X-Forwarded-Proto: http", plain},
		{proxy, false, "X-Forwarded-For: 203.0.113.9", silentProxy},
		{proxy, true, "X-Forwarded-For: 203.0.113.9", silentProxy},
		{"127.0.0.1:1", true, "X-Forwarded-Proto: http", untrusted},
		{proxy, true, https, accepted},
	} {
		r := requestFrom(c.peer, c.isTLS, c.headers)
		if got := fmt.Sprint(CheckConfidential(r, proxies)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// requestFrom takes headers with semicolons.
func requestFrom(peer string, isTLS bool, headers string) *http.Request {
	r := &http.Request{RemoteAddr: peer, Header: http.Header{}}
	if isTLS {
		r.TLS = &tls.ConnectionState{}
	}
	for header := range strings.SplitSeq(headers, ";") {
		if name, value, ok := strings.Cut(header, ": "); ok {
			r.Header.Add(name, value)
		}
	}
	r.Host = cmp.Or(r.Header.Get("Host"), "localhost:7780")
	return r
}

func TestPlayIsRefusedOnlyIfItHasCrossedTheInternetInClear(t *testing.T) {
	const proxy, stranger = "10.0.0.1:1", "203.0.113.9:1"
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.1/32"), netip.MustParsePrefix("198.51.100.0/24")}
	for _, c := range []struct {
		peer      string
		isTLS     bool
		headers   string
		isRefused bool
	}{
		{stranger, false, "", true},
		{"[2001:db8::1]:1", false, "", true},
		{stranger, false, "X-Forwarded-Proto: https", true},
		{proxy, false, "X-Forwarded-Proto: http;X-Forwarded-For: 203.0.113.9", true},
		{stranger, true, "", false},
		{"192.168.1.7:1", false, "", false},
		{"127.0.0.1:1", false, "X-Forwarded-For: 203.0.113.9", false},
		{"198.51.100.4:1", false, "X-Forwarded-Proto: https", false},
		{proxy, false, "X-Forwarded-Proto: http;X-Forwarded-For: 192.168.1.7", false},
	} {
		if isPlainFromInternet(requestFrom(c.peer, c.isTLS, c.headers), proxies) != c.isRefused {
			t.Errorf("%+v", c)
		}
	}
}
