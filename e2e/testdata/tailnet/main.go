// Command tailnet stands in for Tailscale's side of a Funnel: its test control server, a relay, and an ingress node
// that passes 127.0.0.1:443 to the machine called "home". It prints the control server's URL.
// scripts/platforms builds it against Tailscale's module, which the server does not depend on.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"tailscale.com/tailcfg"
	"tailscale.com/tsnet"
	"tailscale.com/tstest/integration"
	"tailscale.com/tstest/integration/testcontrol"
	"tailscale.com/types/logger"
	"tailscale.com/util/must"
)

const publicName = "home.example.ts.net"

// noTest is for a function that wants to be in a test.
type noTest struct{ testing.TB }

func (noTest) Helper()             {}
func (noTest) Cleanup(func())      {}
func (noTest) Logf(string, ...any) {}

func main() {
	control := &testcontrol.Server{
		DERPMap:        integration.RunDERPAndSTUN(noTest{}, logger.Discard, "127.0.0.1"),
		DNSConfig:      &tailcfg.DNSConfig{Proxied: true, CertDomains: []string{publicName}},
		MagicDNSDomain: "example.ts.net",
		Logf:           logger.Discard,
	}
	control.HTTPTestServer = httptest.NewServer(control)
	ingress := &tsnet.Server{Dir: os.Args[1], Hostname: "ingress", ControlURL: control.HTTPTestServer.URL}
	must.Get(ingress.Up(context.Background()))
	listener := must.Get(net.Listen("tcp", "127.0.0.1:443"))
	fmt.Println(control.HTTPTestServer.URL)
	for {
		visitor := must.Get(listener.Accept())
		go func() {
			defer visitor.Close()
			log.Print("a visit has ended: ", forward(ingress, visitor))
		}()
	}
}

func forward(ingress *tsnet.Server, visitor net.Conn) error {
	ctx := context.Background()
	for _, peer := range must.Get(must.Get(ingress.LocalClient()).Status(ctx)).Peer {
		if len(peer.PeerAPIURL) == 0 {
			continue
		}
		request := must.Get(http.NewRequest(http.MethodPost, peer.PeerAPIURL[0]+"/v0/ingress", nil))
		request.Header.Set("Tailscale-Ingress-Src", "203.0.113.9:4000")
		request.Header.Set("Tailscale-Ingress-Target", publicName+":443")
		home, err := ingress.Dial(ctx, "tcp", request.Host)
		if err != nil {
			return err
		}
		defer home.Close()
		answers := bufio.NewReader(home)
		must.Do(request.Write(home))
		if response, err := http.ReadResponse(answers, request); err != nil || response.StatusCode != http.StatusSwitchingProtocols {
			return fmt.Errorf("refused: %v %w", response, err)
		}
		go io.Copy(home, visitor)
		_, err = io.Copy(visitor, answers)
		return err
	}
	return nil
}
