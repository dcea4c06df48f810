package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "driftlands/e2e/harness"
	"driftlands/internal/admin"
)

// An ownersPage makes the requests of that page.
type ownersPage struct {
	Machine
	t            *testing.T
	address, key string
}

func openOwnersPage(t *testing.T, m Machine) ownersPage {
	var owner admin.OwnerLink
	Check(t, json.Unmarshal([]byte(m.Run("owner", "--json")), &owner))
	_, linkKey, _ := strings.Cut(owner.Link, "/owner/#key=")
	p := ownersPage{m, t, EndpointOf(t, m.DataDir).Address, linkKey}
	var session struct{ Key string }
	Check(t, json.Unmarshal([]byte(p.want(http.StatusOK, "POST /session", "")), &session))
	p.want(http.StatusUnauthorized, "POST /session", "") // a link works once
	p.key = session.Key
	return p
}

func (p ownersPage) want(status int, route, body string) string {
	p.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	got, answer := Fetch(p.t, method, "http://"+p.address+"/owner/api"+path, p.key, body)
	if got != status {
		p.t.Fatalf("%s: got %d, want %d: %s", route, got, status, answer)
	}
	return answer
}

// statusOf sends the head of a request, and no body.
func statusOf(t *testing.T, address, route string, headers ...string) int {
	conn, err := net.Dial("tcp", address)
	Check(t, err)
	defer conn.Close()
	Check(t, conn.SetDeadline(time.Now().Add(Patience)))
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n", route, strings.Join(headers, "\r\n"))
	var protocol string
	var status int
	_, err = fmt.Fscan(conn, &protocol, &status)
	Check(t, err)
	return status
}

func TestOnlyTheOwnersPageReachesTheOwnersRoutes(t *testing.T) {
	t.Parallel()
	m := Machine{T: t, DataDir: NewWorld(t)}
	d, log := m.Serve()
	var coHost admin.NewCoHost
	Check(t, json.Unmarshal([]byte(m.Run("cohost", "add", "Bo", "--json")), &coHost))
	p := openOwnersPage(t, m)
	bearer := func(key string) string { return "Authorization: Bearer " + key }
	own, host := bearer(p.key), "Host: "+p.address

	for _, spec := range admin.Routes {
		method, path, _ := strings.Cut(spec.Route, " ")
		type attempt struct {
			what, address, prefix string
			want                  int
			headers               []string
		}
		attempts := []attempt{
			{"no key", p.address, "/owner/api", 401, []string{host}},
			{"a co-host's key", p.address, "/owner/api", 401, []string{host, bearer(coHost.Key)}},
			{"a foreign Origin", p.address, "/owner/api", 403, []string{host, own, "Origin: http://evil.example"}},
			{"another local Origin", p.address, "/owner/api", 403, []string{host, own, "Origin: http://" + d.Address}},
			{"a foreign Host", p.address, "/owner/api", 403, []string{"Host: evil.example", own}},
			{"a proxy", p.address, "/owner/api", 403, []string{host, own, "X-Forwarded-For: 203.0.113.7"}},
			{"the game's port", d.Address, "/owner/api", map[string]int{"GET": 404, "POST": 405}[method], []string{host, own}},
		}
		if spec.Role == admin.Owner {
			attempts = append(attempts,
				attempt{"the co-hosts' API", d.Address, "/host/api", 404, []string{host, bearer(coHost.Key)}},
				attempt{"the admin API", p.address, "", 404, []string{host, bearer(EndpointOf(t, m.DataDir).Token)}})
		}
		for _, a := range attempts {
			if got := statusOf(t, a.address, method+" "+a.prefix+path, a.headers...); got != a.want {
				t.Errorf("%s with %s: got %d, want %d", spec.Route, a.what, got, a.want)
			}
		}
	}
	if got := statusOf(t, p.address, "GET /owner/api/log", host, own, "Origin: http://"+p.address); got != http.StatusOK {
		t.Error("the page itself gets ", got)
	}
	for _, length := range []string{"Content-Length: 67108865", "Transfer-Encoding: chunked"} {
		if got := statusOf(t, p.address, "POST /owner/api/packs", host, own, length); got != http.StatusRequestEntityTooLarge {
			t.Errorf("an upload with %s gets %d", length, got)
		}
	}
	if strings.Contains(log.String(), "/owner/") || strings.Contains(log.String(), p.key) {
		t.Error("the link is in the log:\n", log)
	}
}

func TestSettingsAreAppliedOrRolledBack(t *testing.T) {
	t.Parallel()
	m := Machine{T: t, DataDir: NewWorld(t), Env: []string{"DRIFTLANDS_LOG_LEVEL=info"}}
	WriteConfig(t, m.DataDir, "host.json", "{\n  // For the club.\n  \"maxPlayers\": 5 // no more\n}\n")
	file := filepath.Join(m.DataDir, "config", "host.json")
	first, second := FreeAddress(t).String(), FreeAddress(t).String()
	m.Run("config", "set", "listen", first)
	d := Launch(t, m.Command("serve"))
	d.Join("Ada")
	p := openOwnersPage(t, m)

	const secret = "http://127.0.0.1:1/a-secret-path"
	m.Run("config", "set", "maxPlayers", "7", "webhook", secret)
	WantIn(t, m.Run("status"), "of 7")
	WantIn(t, ReadFile(t, file), "// For the club.", `"maxPlayers": 7`, "// no more")
	settings := p.want(http.StatusOK, "GET /settings", "")
	WantIn(t, settings, `"fixedBy":"DRIFTLANDS_LOG_LEVEL"`)
	if text := settings + p.want(http.StatusOK, "GET /log", "") + m.Run("activity"); strings.Contains(text, "a-secret-path") {
		t.Error("a secret is in ", text)
	}

	before := ReadFile(t, file)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer taken.Close()
	WantIn(t, m.Exits(2, "config", "set", "maxPlayers", "0"), "maxPlayers")
	WantIn(t, m.Exits(2, "config", "set", "maxPlayer", "3"), `did you mean "maxPlayers"`)
	WantIn(t, m.Exits(2, "config", "set", "world", "other"), "would not find its world")
	WantIn(t, p.want(http.StatusBadRequest, "POST /settings", `{"set": {"logLevel": "debug"}}`), "fixed by DRIFTLANDS_LOG_LEVEL")
	WantIn(t, m.Exits(1, "config", "set", "listen", taken.Addr().String()), "The settings are as they were")
	WantIn(t, m.Exits(1, "config", "set", "backupTo", filepath.Join(t.TempDir(), "absent")), "The settings are as they were")
	if after := ReadFile(t, file); after != before {
		t.Errorf("the file has become:\n%s", after)
	}
	d.Join("Ada")

	p.want(http.StatusOK, "POST /settings", `{"set": {"listen": "`+second+`"}, "unset": ["maxPlayers"]}`)
	d.Address = second
	d.Join("Ada")
	WantIn(t, m.Run("status"), "of 32")
	d.Stop()
}

func TestAKillDuringAChangeOfSettingsLeavesTheOldOrTheNew(t *testing.T) {
	t.Parallel()
	m := Machine{T: t, DataDir: NewWorld(t)}
	file := filepath.Join(m.DataDir, "config", "host.json")
	WriteConfig(t, m.DataDir, "host.json", `{"homestead": false, "maxPlayers": 1, "acmeEmail": "1@example.org"} // kept`)
	random := rand.New(rand.NewPCG(28, 1))
	for range 12 {
		d, _ := m.Serve()
		n := m.Status().MaxPlayers
		WantIn(t, ReadFile(t, file), fmt.Sprintf(`"maxPlayers": %d,`, n), fmt.Sprintf(`"%d@example.org"`, n), "// kept")
		d.Join("Ada")
		// The second setting takes a restart within the process.
		body := fmt.Sprintf(`{"set": {"maxPlayers": "%d", "acmeEmail": "%d@example.org"}}`, n+1, n+1)
		endpoint := EndpointOf(t, m.DataDir)
		conn, err := net.Dial("tcp", endpoint.Address)
		Check(t, err)
		fmt.Fprintf(conn, "POST /settings HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
			endpoint.Address, endpoint.Token, len(body), body)
		time.Sleep(time.Duration(random.Int64N(int64(120 * time.Millisecond)))) // this picks the moment, and waits for nothing
		d.Kill()
		_ = conn.Close()
	}
}

// unpackedArchive returns the folder of the archive that ARCHIVE names. Without one, it lays out the two files that
// a start needs, because scripts/package takes minutes.
func unpackedArchive(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "My downloads")
	Check(t, os.Mkdir(dir, 0o700))
	if archive := os.Getenv("ARCHIVE"); archive != "" {
		Output(t, exec.Command("tar", "--strip-components=1", "-C", dir, "-xf", archive))
	} else {
		Output(t, exec.Command("cp", Binary, filepath.Join(dir, "driftlandsd")))
		Output(t, exec.Command("cp", "../deploy/desktop/start", filepath.Join(dir, "Start Driftlands.sh")))
	}
	return dir
}

func TestSlowlyAWorldIsSetUpAndRestoredWithNoCommandTyped(t *testing.T) {
	skipUnlessSlow(t)
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	RequireProgram(t, "zip")
	runBrowserTests(t, append(h.Env,
		"UNPACKED="+unpackedArchive(t), "ACME_DIRECTORY="+h.authority.Directory, fmt.Sprint("PORT=", h.port)), "owner.test.js")
}

func TestAFailedChangeOfTheAddressRetiresNothing(t *testing.T) {
	h := newSecureHost(t, map[string]int{"default": 3600})
	h.authority.Start()
	h.Run("config", "set", "https", "true", "acmeAgree", "true", "acmeDirectory", h.authority.Directory,
		"listen", fmt.Sprint("127.0.0.1:", h.port), "publicUrl", h.url("127.0.0.1"))
	s := StartWithBanner(t, h.Command("serve")).AwaitLink(h.url("127.0.0.1"))
	WantIn(t, h.Exits(1, "config", "set", "publicUrl", h.url("blocked.example")), "forbidden by policy", "as they were")
	s.JoinThrough(h.dialer(), "Ada", nil)
}

func TestLeavingAPublicURLWithAnIPAddressReplacesTheInvite(t *testing.T) {
	t.Parallel()
	m := Machine{T: t, DataDir: NewWorld(t)}
	// A reload does not try the address, so nothing is sent there.
	setURL := func(url string) { WriteConfig(t, m.DataDir, "host.json", `{"publicUrl": "`+url+`"}`) }
	setURL("http://192.168.1.2:7780")
	address := FreeAddress(t).String()
	d := StartWithBanner(t, m.Command("serve", "--listen", address)).AwaitLink("http://192.168.1.2")
	d.Address = address
	for i, url := range []string{"http://203.0.113.7:7780", "https://game.example"} {
		setURL(url)
		m.Run("reload")
		if _, err := d.Dial(fmt.Sprint("Friend ", i)); (err == nil) == (i == 1) {
			t.Errorf("at %s, the first invite gives %v", url, err)
		}
	}
	WantIn(t, m.Exits(0, "status", "--check"), "has changed from http://203.0.113.7:7780")
}
