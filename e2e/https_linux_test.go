package e2e

import (
	"crypto/tls"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// patience allows for two checks of the router, and an order.
const patience = time.Minute

// A secureHost serves with --https on loopback, with an authority and a webhook of its own.
type secureHost struct {
	machine
	t         *testing.T
	authority *pebble
	port      int
	events    *eventLog
}

func newSecureHost(t *testing.T, lifetimes map[string]int) secureHost {
	t.Parallel()
	port := freeAddress(t).Port
	authority := newPebble(t, "127.0.0.1", port, lifetimes)
	m := machine{t: t, dataDir: newWorld(t), env: []string{"SSL_CERT_FILE=" + authority.ownCertificate}}
	return secureHost{m, t, authority, port, newEventLog(t)}
}

// A bannerServer is a running server whose banners can be read.
type bannerServer struct {
	*daemon
	banner, log logFile
}

func startWithBanner(t *testing.T, cmd *exec.Cmd) bannerServer {
	s := bannerServer{daemon: &daemon{t: t, cmd: cmd}}
	s.banner = logTo(t, cmd)
	cmd.Stdout = cmd.Stderr
	s.log = logTo(t, cmd)
	check(t, cmd.Start())
	t.Cleanup(s.kill)
	return s
}

var offeredLink = regexp.MustCompile(`Send this link to your friends:\n(\S+#invite=(\S+))\n.`)

// awaitLink waits until the last link that the host is told to send begins with prefix.
func (s bannerServer) awaitLink(prefix string) bannerServer {
	s.t.Helper()
	within(s.t, patience, "the banner offers "+prefix, func() bool {
		for _, match := range offeredLink.FindAllStringSubmatch(s.banner.String(), -1) {
			s.link, s.invite = match[1], match[2]
		}
		return strings.HasPrefix(s.link, prefix)
	})
	return s
}

func (h secureHost) url(name string) string { return fmt.Sprintf("https://%s:%d/", name, h.port) }

func (h secureHost) serveArgs(name string) []string {
	listen := "127.0.0.1"
	if net.ParseIP(name) != nil {
		listen = name
	}
	return []string{
		"serve", "--https", "--listen", fmt.Sprint(listen, ":", h.port), "--public-url", h.url(name),
		"--acme-directory", h.authority.directory, "--webhook", h.events.url,
	}
}

func (h secureHost) serve(name string) bannerServer {
	return startWithBanner(h.t, h.command(append(h.serveArgs(name), "--acme-agree")...))
}

// dialer verifies the name in a URL, but finds it at 127.0.0.1.
func (h secureHost) dialer() *websocket.Dialer {
	dialer := h.authority.dialer()
	dialer.NetDial = func(network, _ string) (net.Conn, error) { return net.Dial(network, fmt.Sprint("127.0.0.1:", h.port)) }
	return dialer
}

func (h secureHost) awaitEvent(event string) {
	h.t.Helper()
	eventually(h.t, "the webhook gets "+event, func() bool { return h.events.has(event) })
}

func (h secureHost) metrics() string {
	_, text := fetch(h.t, "GET", "http://"+endpointOf(h.t, h.dataDir).Address+"/metrics", "", "")
	return text
}

func (h secureHost) serialNumber() string {
	conn, err := tls.Dial("tcp", fmt.Sprint("127.0.0.1:", h.port), &tls.Config{InsecureSkipVerify: true})
	check(h.t, err)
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
			h.authority.start()
			s := h.serve(name).awaitLink(h.url(name))
			ada := s.joinThrough(h.dialer(), "Ada", nil)
			first := h.serialNumber()
			ada.until(func() bool { return h.serialNumber() != first })
			s.joinThrough(h.dialer(), "Bo", nil)
			ada.do("say", fields{"text": "still here"})
			s.stop()
		})
	}
}

func TestHTTPSKeepsItsCertificateInPrivateAndRedirectsPlainRequests(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.start()
	s := h.serve("game.example").awaitLink(h.url("game.example"))
	wantIn(t, s.banner.String(), "The certificate authority has reached this server")
	wantIn(t, h.run("status"), "the certificate lasts until")
	wantIn(t, h.metrics(), "driftlands_certificate_healthy 1", "driftlands_certificates_obtained_total 1")
	h.run("status", "--check")
	h.run("healthcheck", "--listen", fmt.Sprint("127.0.0.1:", h.port))

	for _, path := range []string{"", "ws", "host/api/status", "/evil.example/?a=b"} {
		request, _ := http.NewRequest(http.MethodGet, fmt.Sprint("http://127.0.0.1:", h.port, "/", path), nil)
		request.Host = "evil.example"
		response, err := http.DefaultTransport.RoundTrip(request)
		check(t, err)
		_ = response.Body.Close()
		if location := response.Header.Get("Location"); location != h.url("game.example")+path {
			t.Errorf("/%s: %s, to %q", path, response.Status, location)
		}
	}

	// Neither a reload nor a restart orders again.
	first := h.serialNumber()
	h.run("reload")
	s.joinThrough(h.dialer(), "Ada", nil)
	archives := t.TempDir()
	h.run("backup", "create", "--to", archives)
	s.kill()
	s = h.serve("game.example").awaitLink(h.url("game.example"))
	if h.serialNumber() != first || h.authority.orders() != 1 {
		t.Errorf("there were %d orders", h.authority.orders())
	}
	wantIn(t, s.banner.String(), "Nothing has checked that it leads here")

	keys := 0
	check(t, filepath.WalkDir(filepath.Join(h.dataDir, "internet"), func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		if !entry.IsDir() && strings.Contains(readFile(t, path), "PRIVATE KEY") {
			keys++
		}
		return err
	}))
	zips, _ := filepath.Glob(filepath.Join(archives, "*.zip"))
	if keys != 2 || len(zips) == 0 {
		t.Fatalf("%d keys, and the archives %q", keys, zips)
	}
	for _, zip := range zips {
		if strings.Contains(output(t, exec.Command(requireProgram(t, "unzip"), "-p", zip)), "PRIVATE KEY") {
			t.Error("a key is in ", zip)
		}
	}
}

func TestAnAuthorityThatIsDownDelaysNoPlayAndIsReported(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 12})
	s := h.serve("game.example")
	s.banner.await("the authority cannot be reached")
	h.awaitEvent("certificateFailing")
	wantIn(t, h.exits(1, "status", "--check"), "the certificate for game.example could not be obtained", "connection refused")
	wantIn(t, h.metrics(), "driftlands_certificate_healthy 0")
	h.run("healthcheck", "--listen", fmt.Sprint("127.0.0.1:", h.port))
	if _, _, err := websocket.DefaultDialer.Dial(fmt.Sprint("ws://127.0.0.1:", h.port, "/ws"), nil); err == nil {
		t.Error("the server has fallen back to plain HTTP")
	}

	h.authority.start()
	s.awaitLink(h.url("game.example"))
	ada := s.joinThrough(h.dialer(), "Ada", nil)
	h.awaitEvent("certificateRecovered")

	h.authority.stop()
	ada.until(func() bool { return h.events.has("certificateEnding") })
	wantIn(t, h.exits(1, "status", "--check"), "the certificate expire")
	ada.do("say", fields{"text": "still here"})
}

func TestARefusalIsToldInTheAuthoritysWordsAndRestartsDoNotRepeatTheOrder(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.start()
	const reason = "forbidden by policy"
	requests := 0
	for start := range 4 {
		s := h.serve("blocked.example")
		s.banner.await(reason)
		wantIn(t, h.run("status"), "FAILING", reason)
		if start == 0 {
			requests = h.authority.requests()
			h.awaitEvent("certificateFailing")
		}
		s.kill()
	}
	if h.authority.requests() != requests || requests == 0 {
		t.Errorf("the first start made %d requests, and all made %d", requests, h.authority.requests())
	}
	h.events.mu.Lock()
	defer h.events.mu.Unlock()
	wantIn(t, h.events.bodies.String(), reason)
}

func TestAValidationThatDoesNotArriveIsReported(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.start()
	h.port = freeAddress(t).Port // not the one that the authority tries
	s := h.serve("game.example")
	s.banner.await("Failed to connect")
	wantIn(t, s.banner.String(), "no firewall blocks the port", "The next order is at")
}

func TestANewAddressGetsACertificateAndAReminderUntilTheSecretsAreReplaced(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.start()
	s := h.serve("127.0.0.2").awaitLink(h.url("127.0.0.2"))
	s.joinThrough(h.authority.dialer(), "Ada", nil)
	h.run("cohost", "add", "Bo")
	s.stop()
	if list := h.run("invite", "list", "--https", "--listen", fmt.Sprint(":", h.port)); strings.Contains(list, "127.0.0.2") {
		t.Errorf("a public URL has outlasted its setting:\n%s", list)
	}

	s = h.serve("127.0.0.3").awaitLink(h.url("127.0.0.3"))
	ada := s.joinThrough(h.authority.dialer(), "Ada", nil)
	h.awaitEvent("addressChanged")
	s.log.await("invite create --all-players --replace")
	wantIn(t, h.exits(1, "status", "--check"), "has changed from "+h.url("127.0.0.2"), "cohost remove")

	changedT := h.status().Internet.ChangedT
	eventually(t, "the second of the change has passed", func() bool { return time.Now().Unix() > changedT })
	h.run("cohost", "remove", "Bo")
	h.run("cohost", "add", "Bo")
	h.run("invite", "revoke", s.invite)
	h.run("invite", "create", "--all-players")
	h.exits(1, "status", "--check")
	wantIn(t, h.run("invite", "create", "--all-players", "--replace"), h.url("127.0.0.3")+"#invite=RETURN-")
	wantIn(t, fmt.Sprint(ada.Until(t.Context(), func() bool { return false })), "NotInvited")
	h.run("status", "--check")
}

func TestALinkFromAStoppedServersLastAddressComesWithAWarning(t *testing.T) {
	t.Parallel()
	const warning = "its address may no longer be https://203.0.113.7/"
	m := machine{t: t, dataDir: newWorld(t)}
	writeConfig(t, m.dataDir, "host.json", `{"https": true, "listen": ":443"}`)
	check(t, os.Mkdir(filepath.Join(m.dataDir, "internet"), 0o700))
	check(t, os.WriteFile(filepath.Join(m.dataDir, "internet", "address-443.json"), []byte(`{"url": "https://203.0.113.7/"}`), 0o600))
	wantIn(t, m.exits(0, "invite", "create"), warning, "https://203.0.113.7/#invite=")
	wantIn(t, m.exits(0, "cohost", "add", "Bo"), warning)
	for _, args := range [][]string{{"cohost", "list"}, {"invite", "list", "--public-url", "https://game.example:443"}} {
		if text := m.exits(0, args...); strings.Contains(text, "may no longer") {
			t.Errorf("%q: %s", args, text)
		}
	}
}

func TestTheTermsAreAcceptedOnceOnATerminalWhichAlsoShowsAQRCode(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.start()
	h.env = append(h.env, "DRIFTLANDS_PACK=../examples/packs/orchard") // which must not be read twice
	wantIn(t, h.exits(2, h.serveArgs("game.example")...), "--acme-agree")
	wantIn(t, h.exits(2, append([]string{"config", "check"}, h.serveArgs("game.example")[1:]...)...), "--acme-agree")
	onTerminal := func(answer string) bannerServer {
		line := "exec " + strings.Join(h.command(h.serveArgs("game.example")...).Args, " ")
		cmd := exec.Command(requireProgram(t, "script"), "--quiet", "--return", "--command", line, os.DevNull)
		cmd.Env = h.command().Env
		keyboard, err := cmd.StdinPipe()
		check(t, err)
		s := startWithBanner(t, cmd)
		s.banner.await("Do you accept them?")
		fmt.Fprintln(keyboard, answer)
		return s
	}
	if code := onTerminal("").exitCode(); code != 2 || h.authority.requests() != 0 {
		t.Fatalf("without a yes, the exit code is %d, after %d requests", code, h.authority.requests())
	}
	s := onTerminal("y")
	s.banner.await("Send this link")
	wantIn(t, s.banner.String(), "Do%20what%20thou%20wilt", "█▀")
	h.run("stop")
	s.exitCode()

	s = startWithBanner(t, h.command(h.serveArgs("game.example")...)).awaitLink(h.url("game.example"))
	if strings.Contains(s.banner.String(), "█") {
		t.Error("a file has got a QR code")
	}
}
