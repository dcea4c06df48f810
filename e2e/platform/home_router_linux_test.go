package platform

import (
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"driftlands/internal/admin"

	. "driftlands/e2e/harness"
)

var homeRouter = flag.Bool("home-router", false, "also run the tests with a router; scripts/home-router sets this")

// A home is two network namespaces: a machine, and a router with miniupnpd. The test's own namespace is the outside.
//
//	machine 192.168.1.2 ── 192.168.1.1 router 11.N.0.2 ── 11.N.0.1 outside
//
// miniupnpd refuses the ranges that are reserved for examples. No packet can leave these namespaces.
type home struct {
	t               *testing.T
	machine, router string // the namespaces
	subnet          string // 11.N.0.
	dataDir         string
	env             []string
	miniupnpd       *exec.Cmd
}

var homes atomic.Int32

const emptyFirewall = `flush ruleset
table inet filter {
	chain forward { type filter hook forward priority 0; policy drop; iifname "lan" accept; ct state established accept; jump miniupnpd; }
	chain miniupnpd { }
	chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
	chain postrouting { type nat hook postrouting priority 100; jump postrouting_miniupnpd; oifname "wan" masquerade; }
	chain prerouting_miniupnpd { }
	chain postrouting_miniupnpd { }
}
`

func TestHomeRouter(t *testing.T) {
	if !*homeRouter {
		t.Skip("scripts/home-router runs this")
	}
	devices, err := net.Interfaces()
	Check(t, err)
	for _, device := range devices {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			t.Fatal("this must run in a network namespace of its own, but there is ", device.Name)
		}
	}
	for _, protocol := range []string{"UPnP", "NAT-PMP"} {
		t.Run("one command lets a friend in by "+protocol, func(t *testing.T) { letAFriendIn(newHome(t), protocol) })
		t.Run("a neighbour keeps its port by "+protocol, func(t *testing.T) { respectANeighbour(newHome(t), protocol) })
		t.Run("a second NAT is named by "+protocol, func(t *testing.T) { nameASecondNAT(newHome(t), protocol) })
		t.Run("a router that forbids port 443 is named by "+protocol, func(t *testing.T) { nameARefusal(newHome(t), protocol) })
	}
	t.Run("a router that comes late is used", func(t *testing.T) { waitForARouter(newHome(t)) })
	t.Run("the mapping follows the machine", func(t *testing.T) { followTheMachine(newHome(t)) })
	t.Run("an outage leaves no mapping and no stale link", func(t *testing.T) { surviveAnOutage(newHome(t)) })
	t.Run("a forwarding made by hand is used and left alone", func(t *testing.T) { keepAForwarding(newHome(t)) })
	t.Run("a virtual adapter gives no link", func(t *testing.T) { passOverAnAdapter(newHome(t)) })
	t.Run("a link by IPv6 says who cannot open it", func(t *testing.T) { warnOfIPv6(newHome(t)) })
	t.Run("a machine with a public address needs no router", func(t *testing.T) { useOwnAddress(newHome(t)) })
}

func newHome(t *testing.T) *home {
	t.Parallel()
	n := homes.Add(1)
	h := &home{
		t:       t,
		machine: fmt.Sprint("machine", n),
		router:  fmt.Sprint("router", n),
		subnet:  fmt.Sprintf("11.%d.0.", n),
		dataDir: NewWorld(t),
	}
	h.ip("netns add ROUTER", "netns add MACHINE",
		"link add to-ROUTER type veth peer name wan netns ROUTER",
		"addr add SUBNET1/24 dev to-ROUTER", "link set to-ROUTER up",
		"-n ROUTER addr add SUBNET2/24 dev wan", "-n ROUTER link set wan up", "-n ROUTER link set lo up",
		"-n ROUTER link add lan type veth peer name eth0 netns MACHINE",
		"-n ROUTER addr add 192.168.1.1/24 dev lan", "-n ROUTER link set lan up",
		"netns exec ROUTER sysctl -qw net.ipv4.ip_forward=1",
		"-n MACHINE addr add 192.168.1.2/24 dev eth0", "-n MACHINE link set eth0 up", "-n MACHINE link set lo up",
		"-n MACHINE route add default via 192.168.1.1")
	h.resetFirewall()
	return h
}

func (h *home) ip(commands ...string) {
	h.t.Helper()
	names := strings.NewReplacer("ROUTER", h.router, "MACHINE", h.machine, "SUBNET", h.subnet)
	for _, line := range commands {
		Output(h.t, exec.Command("ip", strings.Fields(names.Replace(line))...))
	}
}

func inNamespace(name string, words ...string) *exec.Cmd {
	return exec.Command("ip", append([]string{"netns", "exec", name}, words...)...)
}

func (h *home) resetFirewall() {
	nft := inNamespace(h.router, "nft", "-f", "-")
	nft.Stdin = strings.NewReader(emptyFirewall)
	Output(h.t, nft)
}

// forwardings returns the router's rules for what comes from outside.
func (h *home) forwardings() string {
	return Output(h.t, inNamespace(h.router, "nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd"))
}

// bootRouter starts the router anew, without any mapping. It speaks one protocol.
func (h *home) bootRouter(protocol string, settings ...string) {
	h.stopRouter()
	h.resetFirewall()
	yes := map[bool]string{true: "yes", false: "no"}
	dir := h.t.TempDir()
	config := fmt.Sprintf("ext_ifname=wan\nlistening_ip=lan\nipv6_disable=yes\nenable_upnp=%s\nenable_natpmp=%s\n%s\n",
		yes[protocol == "UPnP"], yes[protocol == "NAT-PMP"], strings.Join(settings, "\n"))
	Check(h.t, os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
	h.miniupnpd = inNamespace(h.router, "miniupnpd", "-d", "-f", filepath.Join(dir, "config"), "-P", filepath.Join(dir, "pid"))
	log := LogTo(h.t, h.miniupnpd)
	Check(h.t, h.miniupnpd.Start())
	h.t.Cleanup(h.stopRouter)
	log.Await(map[string]string{"UPnP": "HTTP listening", "NAT-PMP": "Listening for NAT-PMP"}[protocol])
}

func (h *home) stopRouter() {
	if h.miniupnpd != nil {
		_ = h.miniupnpd.Process.Kill()
		_ = h.miniupnpd.Wait()
	}
}

func (h *home) commandIn(namespace string, args ...string) *exec.Cmd {
	cmd := inNamespace(namespace, append(append([]string{Binary}, args...), "--data-dir", h.dataDir)...)
	cmd.Env = append(append(Command().Env, "NO_PROXY=*"), h.env...)
	return cmd
}

func (h *home) serve(args ...string) BannerServer {
	return StartWithBanner(h.t, h.commandIn(h.machine, append([]string{"serve"}, args...)...))
}

// plainURL is the router's address, for a server that is told to take plain HTTP.
func (h *home) plainURL() string { return "http://" + h.subnet + "2:7780/" }

// problems returns what `status --check` prints.
func (h *home) problems() string {
	out, _ := h.commandIn(h.machine, "status", "--check").Output()
	return string(out)
}

// startAuthority also sets what a host would leave to the defaults, or answer on the terminal.
func (h *home) startAuthority() *Pebble {
	authority := NewPebble(h.t, h.subnet+"1", 443, map[string]int{"shortlived": 6 * 86400}).Start()
	h.env = []string{
		"SSL_CERT_FILE=" + authority.OwnCertificate,
		"DRIFTLANDS_ACME_DIRECTORY=" + authority.Directory,
		"DRIFTLANDS_ACME_AGREE=yes",
	}
	return authority
}

func (h *home) awaitForwarding(text string) {
	h.t.Helper()
	Within(h.t, Patience, "the router forwards "+text, func() bool { return strings.Contains(h.forwardings(), text) })
}

func letAFriendIn(h *home, protocol string) {
	t := h.t
	authority := h.startAuthority()
	h.bootRouter(protocol)
	s := h.serve("--https", "--open-router").AwaitLink("https://" + h.subnet + "2/#")
	WantIn(t, s.Banner.String(), "has reached this server", "dynamic DNS")
	WantIn(t, Output(t, h.commandIn(h.machine, "status")), "forwards port 443 ("+protocol+")")
	s.JoinThrough(authority.Dialer(), "Ada", nil).MustDo("say", Fields{"text": "hello"})
	useHostPage(h, authority)
	if rules := h.forwardings(); strings.Count(rules, "dnat") != 1 {
		t.Errorf("the router has other mappings:\n%s", rules)
	}

	h.bootRouter(protocol)
	h.awaitForwarding("192.168.1.2:7780")
	s.JoinThrough(authority.Dialer(), "Ada", nil).MustDo("say", Fields{"text": "after the router's restart"})

	firstInvite := s.Invite
	h.ip("-n ROUTER addr flush dev wan", "-n ROUTER addr add SUBNET3/24 dev wan")
	s.AwaitLink("https://" + h.subnet + "3/#")
	s.JoinThrough(authority.Dialer(), "Ada", nil).MustDo("say", Fields{"text": "at the new address"})
	WantIn(t, Output(t, h.commandIn(h.machine, "status", "--json")), "has changed from https://"+h.subnet+"2/")
	if s.Invite == firstInvite {
		t.Error("the invite has outlasted its address")
	}
	if authority.Orders() != 2 {
		t.Errorf("there were %d orders for two addresses", authority.Orders())
	}

	s.Stop()
	if rules := h.forwardings(); strings.Contains(rules, "dnat") {
		t.Errorf("the mapping has outlasted the server:\n%s", rules)
	}
}

// useHostPage shows that the server knows the connection to be secure, as a co-host's key from outside needs.
func useHostPage(h *home, authority *Pebble) {
	var coHost admin.NewCoHost
	Check(h.t, json.Unmarshal([]byte(Output(h.t, h.commandIn(h.machine, "cohost", "add", "Bo", "--json"))), &coHost))
	request, _ := http.NewRequest(http.MethodGet, strings.Split(coHost.Link, "#")[0]+"api/status", nil)
	request.Header.Set("Authorization", "Bearer "+coHost.Key)
	response, err := (&http.Transport{TLSClientConfig: authority.Dialer().TLSClientConfig}).RoundTrip(request)
	Check(h.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		h.t.Error("the co-host got ", response.Status)
	}
}

func respectANeighbour(h *home, protocol string) {
	h.bootRouter(protocol)
	h.ip("-n MACHINE addr add 192.168.1.9/24 dev eth0")
	neighbour := *h
	neighbour.dataDir = NewWorld(h.t)
	first := neighbour.serve("--open-router", "--listen", "192.168.1.9:7780", "--public-url", h.plainURL()).AwaitLink(h.plainURL())
	WantIn(h.t, first.Banner.String(), "nothing has checked that from outside", "plain HTTP")

	s := h.serve("--open-router", "--listen", "192.168.1.2:7780")
	s.Banner.Await("port 7780 is taken")
	s.Stop()
	if rules := h.forwardings(); strings.Contains(rules, "192.168.1.2") {
		h.t.Errorf("the second server has left a mapping:\n%s", rules)
	}
	first.JoinThrough(new(websocket.Dialer), "Ada", nil)
}

func nameASecondNAT(h *home, protocol string) {
	authority := h.startAuthority()
	for _, outer := range []string{"10.0.0.2", "100.64.0.2"} {
		h.ip("-n ROUTER addr flush dev wan", "-n ROUTER addr add "+outer+"/24 dev wan")
		h.bootRouter(protocol)
		s := h.serve("--https", "--open-router")
		s.Banner.Await("ask your provider for a public IPv4 address")
		WantIn(h.t, h.problems(), "outer address")
		s.Stop()
	}
	if authority.Requests() != 0 || strings.Contains(h.forwardings(), "dnat") {
		h.t.Error("there was an order or a mapping")
	}
}

func waitForARouter(h *home) {
	s := h.serve("--open-router")
	s.Banner.Await("no router answers")
	WantIn(h.t, s.Banner.String(), "forward TCP port 7780 to 192.168.1.2:7780", "http://192.168.1.2:7780/", "Only this network")
	h.bootRouter("UPnP")
	s.Banner.Await("add --public-url " + h.plainURL())
	WantIn(h.t, h.problems(), "friends on the internet are refused")
	s.Stop()
	s = h.serve("--open-router", "--public-url", h.plainURL()).AwaitLink(h.plainURL())
	s.JoinThrough(new(websocket.Dialer), "Ada", nil)
	if problems := h.problems(); problems != "" {
		h.t.Error(problems)
	}
}

func followTheMachine(h *home) {
	h.bootRouter("UPnP", "secure_mode=no")
	s := h.serve("--open-router", "--public-url", h.plainURL()).AwaitLink(h.plainURL())
	h.ip("-n MACHINE addr flush dev eth0", "-n MACHINE addr add 192.168.1.7/24 dev eth0",
		"-n MACHINE route add default via 192.168.1.1")
	h.awaitForwarding("192.168.1.7:7780")
	s.JoinThrough(new(websocket.Dialer), "Ada", nil)
}

func surviveAnOutage(h *home) {
	link := h.plainURL()
	h.bootRouter("UPnP")
	s := h.serve("--open-router")
	s.Banner.Await(link)
	h.ip("-n ROUTER addr flush dev wan")
	Within(h.t, Patience, "the banner tells of it", func() bool { return strings.Contains(s.Banner.String(), "no public address") })
	s.Stop()
	if rules := h.forwardings(); strings.Contains(rules, "dnat") {
		h.t.Errorf("the mapping has outlasted the server:\n%s", rules)
	}
	WantIn(h.t, Output(h.t, h.commandIn(h.machine, "invite", "list", "--open-router")), link)

	s = h.serve("--open-router")
	s.Banner.Await("Meanwhile there is this link:\nhttp://192.168.1.2:7780/")
}

// nameARefusal has the rules of miniupnpd's sample configuration.
func nameARefusal(h *home, protocol string) {
	authority := h.startAuthority()
	h.bootRouter(protocol, "allow 1024-65535 192.168.1.0/24 1024-65535", "deny 0-65535 0.0.0.0/0 0-65535")
	s := h.serve("--https", "--open-router")
	s.Banner.Await("port 443")
	WantIn(h.t, s.Banner.String(), "is taken, or its rules forbid", "below 1024", "forward TCP port 443 to 192.168.1.2:7780")
	s.Stop()
	if authority.Requests() != 0 || strings.Contains(h.forwardings(), "dnat") {
		h.t.Error("there was an order or a mapping")
	}
}

func keepAForwarding(h *home) {
	const byHand = "TCP:7780:192.168.1.2:7780:0:Made by hand\n"
	leases := filepath.Join(h.t.TempDir(), "leases")
	Check(h.t, os.WriteFile(leases, []byte(byHand), 0o600))
	h.bootRouter("UPnP", "lease_file="+leases)
	h.awaitForwarding("192.168.1.2:7780")
	s := h.serve("--open-router", "--public-url", h.plainURL()).AwaitLink(h.plainURL())
	s.Stop()
	WantIn(h.t, h.forwardings(), "192.168.1.2:7780")
	WantIn(h.t, ReadFile(h.t, leases), byHand)
}

// passOverAnAdapter lists an adapter like Hamachi's first. Its address looks public, and it has a default route of last resort.
func passOverAnAdapter(h *home) {
	h.ip("-n MACHINE link add ham0 index 2000 type veth peer name ham1", "-n MACHINE addr add 25.1.2.3/8 dev ham0",
		"-n MACHINE link set ham0 up", "-n MACHINE link set ham1 up", "-n MACHINE route add default via 25.0.0.1 metric 9000",
		"-n MACHINE addr flush dev eth0", "-n MACHINE link add lan0 index 2100 type bridge", "-n MACHINE link set eth0 master lan0",
		"-n MACHINE addr add 192.168.1.2/24 dev lan0", "-n MACHINE link set lan0 up", "-n MACHINE route add default via 192.168.1.1")
	Within(h.t, Patience, "the bridge is up", func() bool {
		return strings.Contains(Output(h.t, inNamespace(h.machine, "ip", "link", "show", "lan0")), "state UP")
	})
	for _, flags := range [][]string{nil, {"--open-router"}} {
		s := h.serve(flags...)
		s.Banner.Await("#invite=")
		WantIn(h.t, s.Banner.String(), "http://192.168.1.2:7780/")
		s.Stop()
	}
}

// warnOfIPv6 serves on a rented machine whose IPv4 address is behind its provider's NAT.
func warnOfIPv6(h *home) {
	authority := h.startAuthority()
	prefix := "2001:db8:" + strings.TrimPrefix(h.machine, "machine") + "::"
	h.ip("link add to-MACHINE type veth peer name ens5 netns MACHINE", "addr add "+prefix+"1/64 dev to-MACHINE nodad",
		"addr add 172.31.0.1/32 dev to-MACHINE", "link set to-MACHINE up", "route add 172.31.0.2 dev to-MACHINE",
		"-n MACHINE link del eth0", "-n MACHINE addr add "+prefix+"2/64 dev ens5 nodad",
		"-n MACHINE addr add 172.31.0.2/24 dev ens5", "-n MACHINE link set ens5 up", "-n MACHINE route add default via 172.31.0.1",
		"addr add SUBNET1/32 dev to-MACHINE")
	Within(h.t, Patience, "the interface is up", func() bool {
		return strings.Contains(Output(h.t, inNamespace(h.machine, "ip", "link", "show", "ens5")), "state UP")
	})
	s := h.serve("--https", "--listen", ":443").AwaitLink("https://[" + prefix + "2]/#")
	WantIn(h.t, s.Banner.String(), "without IPv6 cannot join", "--public-url")
	s.JoinThrough(authority.Dialer(), "Ada", nil)
}

// useOwnAddress serves in the router's namespace, as on a rented server.
func useOwnAddress(h *home) {
	authority := h.startAuthority()
	s := StartWithBanner(h.t, h.commandIn(h.router, "serve", "--https", "--listen", ":443"))
	s.AwaitLink("https://" + h.subnet + "2/#")
	s.JoinThrough(authority.Dialer(), "Ada", nil)
}
