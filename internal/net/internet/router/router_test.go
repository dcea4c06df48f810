package router

import (
	"net/netip"
	"strings"
	"testing"
)

// scripts/home-router tests the rest, with a real router.
func TestAnOuterAddressThatLetsNobodyInIsNamed(t *testing.T) {
	for address, want := range map[string]string{
		"192.168.0.2":   "is private",
		"172.16.0.2":    "is private",
		"100.127.255.1": "is behind carrier-grade NAT",
		"192.0.0.2":     "is behind carrier-grade NAT",
		"0.0.0.0":       "no public address",
		"169.254.1.1":   "no public address",
		"":              "no public address",
	} {
		ip, _ := netip.ParseAddr(address)
		if text := notPublic(ip).Text; IsPublic(ip) || !strings.Contains(text, want) {
			t.Errorf("%q: %s", address, text)
		}
	}
	if !IsPublic(netip.MustParseAddr("100.128.0.1")) {
		t.Error("the first address after the carriers' range is public")
	}
}
