package cli

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
	"driftlands/internal/admin"
)

// A secureHost serves with --https on loopback, with an authority and a webhook of its own.
type secureHost struct {
	Machine
	t         *testing.T
	authority *Pebble
	port      int
	events    *eventLog
}

func newSecureHost(t *testing.T, lifetimes map[string]int) secureHost {
	t.Parallel()
	port := FreeAddress(t).Port
	authority := NewPebble(t, "127.0.0.1", port, lifetimes)
	m := Machine{T: t, DataDir: NewWorld(t), Env: []string{"SSL_CERT_FILE=" + authority.OwnCertificate}}
	return secureHost{m, t, authority, port, newEventLog(t)}
}

func (h secureHost) url(name string) string { return fmt.Sprintf("https://%s:%d/", name, h.port) }

func (h secureHost) serveArgs(name string) []string {
	listen := "127.0.0.1"
	if net.ParseIP(name) != nil {
		listen = name
	}
	return []string{
		"serve", "--https", "--listen", fmt.Sprint(listen, ":", h.port), "--public-url", h.url(name),
		"--acme-directory", h.authority.Directory, "--webhook", h.events.url,
	}
}

func (h secureHost) serve(name string) BannerServer {
	return StartWithBanner(h.t, h.Command(append(h.serveArgs(name), "--acme-agree")...))
}

// dialer verifies the name in a URL, but finds it at 127.0.0.1.
func (h secureHost) dialer() *websocket.Dialer {
	dialer := h.authority.Dialer()
	dialer.NetDial = func(network, _ string) (net.Conn, error) { return net.Dial(network, fmt.Sprint("127.0.0.1:", h.port)) }
	return dialer
}

func (h secureHost) awaitEvent(event string) {
	h.t.Helper()
	Eventually(h.t, "the webhook gets "+event, func() bool { return h.events.has(event) })
}

func (h secureHost) metrics() string {
	_, text := Fetch(h.t, "GET", "http://"+EndpointOf(h.t, h.DataDir).Address+"/metrics", "", "")
	return text
}

func (h secureHost) serialNumber() string {
	conn, err := tls.Dial("tcp", fmt.Sprint("127.0.0.1:", h.port), &tls.Config{InsecureSkipVerify: true})
	Check(h.t, err)
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0].SerialNumber.String()
}

func TestHTTPSGetsAndRenewsACertificateWithoutDroppingAnyone(t *testing.T) {
	t.Parallel()
	for name, lifetimes := range map[string]map[string]int{
		"game.example": {"default": 12},
		"127.0.0.1":    {"default": 3600, "other": 3600, "shortlived": 12}, // an address must get the short one
	} {
		t.Run(name, func(t *testing.T) {
			h := newSecureHost(t, lifetimes)
			h.authority.Start()
			s := h.serve(name).AwaitLink(h.url(name))
			ada := s.JoinThrough(h.dialer(), "Ada", nil)
			first := h.serialNumber()
			ada.WaitUntil(func() bool { return h.serialNumber() != first })
			s.JoinThrough(h.dialer(), "Bo", nil)
			ada.MustDo("say", Fields{"text": "still here"})
			s.Stop()
		})
	}
}

func TestHTTPSKeepsItsCertificateInPrivateAndRedirectsPlainRequests(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	s := h.serve("game.example").AwaitLink(h.url("game.example"))
	WantIn(t, s.Banner.String(), "The certificate authority has reached this server")
	WantIn(t, h.Run("status"), "the certificate lasts until")
	WantIn(t, h.metrics(), "driftlands_certificate_healthy 1", "driftlands_certificates_obtained_total 1")
	h.Run("status", "--check")
	h.Run("healthcheck", "--listen", fmt.Sprint("127.0.0.1:", h.port))

	for _, path := range []string{"", "ws", "host/api/status", "/evil.example/?a=b"} {
		request, _ := http.NewRequest(http.MethodGet, fmt.Sprint("http://127.0.0.1:", h.port, "/", path), nil)
		request.Host = "evil.example"
		response, err := http.DefaultTransport.RoundTrip(request)
		Check(t, err)
		_ = response.Body.Close()
		if location := response.Header.Get("Location"); location != h.url("game.example")+path {
			t.Errorf("/%s: %s, to %q", path, response.Status, location)
		}
	}

	// Neither a reload nor a restart orders again.
	first := h.serialNumber()
	h.Run("reload")
	s.JoinThrough(h.dialer(), "Ada", nil)
	archives := t.TempDir()
	h.Run("backup", "create", "--to", archives)
	s.Kill()
	s = h.serve("game.example").AwaitLink(h.url("game.example"))
	if h.serialNumber() != first || h.authority.Orders() != 1 {
		t.Errorf("there were %d orders", h.authority.Orders())
	}
	WantIn(t, s.Banner.String(), "Nothing has checked that it leads here")

	keys := 0
	Check(t, filepath.WalkDir(filepath.Join(h.DataDir, "internet"), func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		if !entry.IsDir() && strings.Contains(ReadFile(t, path), "PRIVATE KEY") {
			keys++
		}
		return err
	}))
	zips, _ := filepath.Glob(filepath.Join(archives, "*.zip"))
	if keys != 2 || len(zips) == 0 {
		t.Fatalf("%d keys, and the archives %q", keys, zips)
	}
	for _, zip := range zips {
		if strings.Contains(Output(t, exec.Command(RequireProgram(t, "unzip"), "-p", zip)), "PRIVATE KEY") {
			t.Error("a key is in ", zip)
		}
	}
}

func TestAnAuthorityThatIsDownDelaysNoPlayAndIsReported(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 12})
	s := h.serve("game.example")
	s.Banner.Await("the authority cannot be reached")
	h.awaitEvent("certificateFailing")
	WantIn(t, h.Exits(1, "status", "--check"), "the certificate for game.example could not be obtained", "connection refused")
	WantIn(t, h.metrics(), "driftlands_certificate_healthy 0")
	h.Run("healthcheck", "--listen", fmt.Sprint("127.0.0.1:", h.port))
	if _, _, err := websocket.DefaultDialer.Dial(fmt.Sprint("ws://127.0.0.1:", h.port, "/ws"), nil); err == nil {
		t.Error("the server has fallen back to plain HTTP")
	}

	h.authority.Start()
	s.AwaitLink(h.url("game.example"))
	ada := s.JoinThrough(h.dialer(), "Ada", nil)
	h.awaitEvent("certificateRecovered")

	h.authority.Stop()
	ada.WaitUntil(func() bool { return h.events.has("certificateEnding") })
	WantIn(t, h.Exits(1, "status", "--check"), "the certificate expire")
	ada.MustDo("say", Fields{"text": "still here"})
}

func TestARefusalIsToldInTheAuthoritysWordsAndRestartsDoNotRepeatTheOrder(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	const reason = "forbidden by policy"
	requests := 0
	for start := range 4 {
		s := h.serve("blocked.example")
		s.Banner.Await(reason)
		WantIn(t, h.Run("status"), "FAILING", reason)
		if start == 0 {
			requests = h.authority.Requests()
			h.awaitEvent("certificateFailing")
		}
		s.Kill()
	}
	if h.authority.Requests() != requests || requests == 0 {
		t.Errorf("the first start made %d requests, and all made %d", requests, h.authority.Requests())
	}
	h.events.mu.Lock()
	defer h.events.mu.Unlock()
	WantIn(t, h.events.bodies.String(), reason)
}

func TestAValidationThatDoesNotArriveIsReported(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	h.port = FreeAddress(t).Port // not the one that the authority tries
	s := h.serve("game.example")
	s.Banner.Await("Failed to connect")
	WantIn(t, s.Banner.String(), "no firewall blocks the port", "The next order is at")
}

func TestANewAddressRetiresWhatBrowsersHoldForTheOldOne(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	s := h.serve("127.0.0.2").AwaitLink(h.url("127.0.0.2"))
	// hello returns the server's first answer, or why it has closed the connection.
	hello := func(origin string, fields Fields, commands ...Fields) string {
		t.Helper()
		header := http.Header{}
		if origin != "" {
			header.Set("Origin", origin)
		}
		conn, _, err := h.authority.Dialer().Dial("wss"+strings.TrimPrefix(strings.Split(s.Link, "#")[0], "https")+"ws", header)
		Check(t, err)
		defer conn.Close()
		fields["type"], fields["protocol"] = "hello", 1
		Check(t, conn.WriteJSON(fields))
		var answer struct {
			Type, You string
			Results   []struct{ OK bool }
		}
		for answer.You == "" {
			if err := conn.ReadJSON(&answer); err != nil {
				return err.Error()
			}
		}
		for _, command := range commands {
			Check(t, conn.WriteJSON(command))
			for answer.Results = nil; len(answer.Results) == 0; {
				Check(t, conn.ReadJSON(&answer))
			}
		}
		return "joined as " + answer.You
	}
	page := strings.TrimSuffix(h.url("127.0.0.2"), "/")
	const passphrase = "gulls over the pier"
	joined := map[string]string{}
	for name, origin := range map[string]string{"Ada": page, "Bo": page, "Lan": "https://192.168.1.5:7780", "Bot": ""} {
		joined[name] = hello(origin, Fields{"token": TokenOf(name), "name": name, "invite": s.Invite})
		WantIn(t, joined[name], "joined")
	}
	hello(page, Fields{"token": TokenOf("Ada")}, Fields{"type": "setPassphrase", "seq": 1, "passphrase": passphrase})
	var cy admin.NewCoHost
	Check(t, json.Unmarshal([]byte(h.Run("cohost", "add", "Cy", "--json")), &cy))
	request, _ := http.NewRequest(http.MethodGet, page+"/host/api/status", nil)
	request.Header = http.Header{"Authorization": {"Bearer " + cy.Key}, "Driftlands-Page": {page}}
	response, err := (&http.Transport{TLSClientConfig: h.authority.Dialer().TLSClientConfig}).RoundTrip(request)
	Check(t, err)
	Check(t, response.Body.Close())
	oldInvite := s.Invite
	s.Stop()
	if list := h.Run("invite", "list", "--https", "--listen", fmt.Sprint(":", h.port)); strings.Contains(list, "127.0.0.2") {
		t.Errorf("a public URL has outlasted its setting:\n%s", list)
	}

	s = h.serve("127.0.0.3").AwaitLink(h.url("127.0.0.3"))
	h.awaitEvent("addressChanged")
	for name, want := range map[string]string{"Ada": "NotInvited", "Bo": "NotInvited", "Lan": joined["Lan"], "Bot": joined["Bot"]} {
		WantIn(t, hello("", Fields{"token": TokenOf(name), "name": name, "invite": s.Invite}), want)
	}
	returning := Fields{"token": TokenOf("Ada anew"), "name": "Ada", "passphrase": passphrase, "invite": oldInvite}
	WantIn(t, hello("", returning), "NotInvited")
	returning["invite"] = s.Invite
	WantIn(t, hello("", returning), joined["Ada"])

	WantIn(t, h.Exits(1, "status", "--check"), "has changed from "+h.url("127.0.0.2"), "link of their own: Bo, the co-host Cy")
	WantIn(t, h.Exits(0, "invite", "list"), h.url("127.0.0.3")+"#invite="+s.Invite, "Bo")
	h.Run("cohost", "add", "Cy")
	WantIn(t, h.Run("invite", "create", "--player", "Bo"), h.url("127.0.0.3")+"#invite=RETURN-")
	h.Run("status", "--check")
	s.Stop()
	h.events.mu.Lock()
	defer h.events.mu.Unlock()
	for _, text := range []string{s.Log.String(), h.events.bodies.String(), h.Run("activity")} {
		if strings.Contains(text, s.Invite) || strings.Contains(text, passphrase) {
			t.Error("a secret is in:\n", text)
		}
	}
}

func TestALinkFromAStoppedServersLastAddressComesWithAWarning(t *testing.T) {
	t.Parallel()
	const warning = "its address may no longer be https://203.0.113.7/"
	m := Machine{T: t, DataDir: NewWorld(t)}
	WriteConfig(t, m.DataDir, "host.json", `{"https": true, "listen": ":443"}`)
	Check(t, os.Mkdir(filepath.Join(m.DataDir, "internet"), 0o700))
	Check(t, os.WriteFile(filepath.Join(m.DataDir, "internet", "address-443.json"), []byte(`{"url": "https://203.0.113.7/"}`), 0o600))
	WantIn(t, m.Exits(0, "invite", "create"), warning, "https://203.0.113.7/#invite=")
	WantIn(t, m.Exits(0, "cohost", "add", "Bo"), warning)
	for _, args := range [][]string{{"cohost", "list"}, {"invite", "list", "--public-url", "https://game.example:443"}} {
		if text := m.Exits(0, args...); strings.Contains(text, "may no longer") {
			t.Errorf("%q: %s", args, text)
		}
	}
}

func TestTheTermsAreAcceptedOnceOnATerminalWhichAlsoShowsAQRCode(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	h.Env = append(h.Env, "DRIFTLANDS_PACK=../examples/packs/orchard") // which must not be read twice
	WantIn(t, h.Exits(2, h.serveArgs("game.example")...), "--acme-agree")
	WantIn(t, h.Exits(2, append([]string{"config", "check"}, h.serveArgs("game.example")[1:]...)...), "--acme-agree")
	onTerminal := func(answer string) BannerServer {
		line := "exec " + strings.Join(h.Command(h.serveArgs("game.example")...).Args, " ")
		cmd := exec.Command(RequireProgram(t, "script"), "--quiet", "--return", "--command", line, os.DevNull)
		cmd.Env = h.Command().Env
		keyboard, err := cmd.StdinPipe()
		Check(t, err)
		s := StartWithBanner(t, cmd)
		s.Banner.Await("Do you accept them?")
		fmt.Fprintln(keyboard, answer)
		return s
	}
	if code := onTerminal("").ExitCode(); code != 2 || h.authority.Requests() != 0 {
		t.Fatalf("without a yes, the exit code is %d, after %d requests", code, h.authority.Requests())
	}
	s := onTerminal("y")
	s.Banner.Await("Send this link")
	WantIn(t, s.Banner.String(), "Do%20what%20thou%20wilt", "█▀")
	h.Run("stop")
	s.ExitCode()

	s = StartWithBanner(t, h.Command(h.serveArgs("game.example")...)).AwaitLink(h.url("game.example"))
	if strings.Contains(s.Banner.String(), "█") {
		t.Error("a file has got a QR code")
	}
}
