package internet

import (
	"net/netip"
	"strings"
	"testing"
)

func TestTheLinkPrefersTheLANToAVPNAndToDockersBridge(t *testing.T) {
	all := []localAddress{{"lo", netip.MustParseAddr("127.0.0.1")}, {"eth1", netip.MustParseAddr("169.254.3.4")}}
	for _, better := range []string{"docker0 172.17.0.1", "tailscale0 100.64.0.9", "wlan0 2001:db8::7", "br0 192.168.1.20"} {
		device, ip, _ := strings.Cut(better, " ")
		if all = append(all, localAddress{device, netip.MustParseAddr(ip)}); lanAddress(all).String() != ip {
			t.Errorf("of %v it took %v", all, lanAddress(all))
		}
	}
}
