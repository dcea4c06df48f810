package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/protocol"
	"driftlands/internal/store/postgres/pgtest"
)

func (d *daemon) hello(token, invite string) (player string, err error) {
	c, err := client.Dial(d.t.Context(), "ws://"+d.address+"/ws", protocol.Hello{Token: tokenOf(token), Invite: invite})
	if err != nil {
		return "", err
	}
	defer c.Close()
	return c.Welcome.You, nil
}

func returnLink(t *testing.T, dataDir, player string) (invite admin.Invite) {
	check(t, json.Unmarshal([]byte(runCLI(t, dataDir, "invite", "create", "--player", player, "--json")), &invite))
	return invite
}

func TestAReturnLinkExpiresAndEndsWithAnyOtherThatIsUsedOrNotNeeded(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	d.join("Ada")
	d.join("Bo")
	older, newer, bos := returnLink(t, data, "Ada"), returnLink(t, data, "Ada"), returnLink(t, data, "Bo")
	if lasts := time.Duration(older.ExpiresT-older.CreatedT) * time.Second; lasts != 7*24*time.Hour {
		t.Errorf("the link lasts %v", lasts)
	}
	wantResult := func(token string, invite admin.Invite, want string) {
		t.Helper()
		_, err := d.hello(token, invite.Code)
		wantIn(t, fmt.Sprint(err), want)
	}
	wantResult("Ada-phone", newer, "<nil>")
	wantResult("Thief", older, "NotInvited")

	unneeded := returnLink(t, data, "Ada")
	wantResult("Ada-phone", newer, "<nil>") // a client that reconnects sends its old invite, which closes nothing
	wantResult("Ada", bos, "<nil>")         // nor does another player's
	wantIn(t, runCLI(t, data, "invite", "list"), unneeded.Link, bos.Link)
	wantResult("Ada", unneeded, "<nil>")
	wantResult("Thief", unneeded, "NotInvited")
	wantResult("Bo-phone", bos, "<nil>")
}

func TestABanClosesTheInviteThatThePlayerCameBy(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	serveChosen := func() *daemon { return launch(t, serveCommand(data, "--invite", "the-chosen-code")) }
	d := serveChosen()
	d.join("Ada")
	d.join("Eve")
	out := runCLI(t, data, "ban", "Eve")
	_, err := d.dial("Mallory")
	wantIn(t, fmt.Sprint(err), "NotInvited")

	d.stop()
	d = serveChosen()
	if d.invite != codeIn(out) {
		t.Errorf("the standing invite is %s after:\n%s", d.invite, out)
	}
	d.join("Ada")
	d.join("Cy")
	wantIn(t, runCLI(t, data, "ban", "Cy", "--keep-invite"), "still open")
	d.join("Di")
}

func TestAnInviteForAnEmptyPlayerIsRefused(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	serve(t, data)
	endpoint := endpointOf(t, data)
	for _, body := range []string{`{"player": ""}`, `{"player": " "}`, `{"player": null}`} {
		if status, text := fetch(t, "POST", "http://"+endpoint.Address+"/invites", endpoint.Token, body); status != 400 {
			t.Errorf("%s: %d %s", body, status, text)
		}
	}
}

func TestRemovingACoHostPrintsCommandsThatNamePlayersByKey(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	ada := d.join("Ada").Welcome.You
	var coHost admin.NewCoHost
	check(t, json.Unmarshal([]byte(runCLI(t, data, "cohost", "add", "Mia", "--json")), &coHost))
	fetch(t, "POST", "http://"+d.address+"/host/api/invites", coHost.Key, `{"player": "Ada", "replace": true}`)
	wantIn(t, runCLI(t, data, "cohost", "remove", "Mia"), "--player "+ada)
}

func TestConfigInitKeepsHostSettingsPrivate(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "config")
	runCLI(t, filepath.Dir(dir), "config", "init", dir)
	info, err := os.Stat(filepath.Join(dir, "host.json"))
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("host.json has the mode %v", info.Mode())
	}
}

func TestAnUnreadableFileThatReplacedTheAccessListIsKept(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("this needs root")
	}
	const service = 999
	data := newWorld(t)
	check(t, os.Chmod(filepath.Dir(data), 0o755))
	output(t, exec.Command("chown", "-R", fmt.Sprint(service), data))
	cmd := serveCommand(data)
	cmd.Dir = data
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: service, Gid: service}}
	d := launch(t, cmd)

	list, theirs := filepath.Join(worldDir(t, data), "access.json"), filepath.Join(data, "theirs")
	check(t, os.WriteFile(theirs, []byte("the only copy"), 0o600))
	check(t, os.Rename(theirs, list))
	d.join("Ada")
	kept, _ := filepath.Glob(list + ".replaced-*")
	if len(kept) != 1 || readFile(t, kept[0]) != "the only copy" {
		t.Errorf("the kept files are %q", kept)
	}
}

func TestABanThatCannotBeSavedYetIsLogged(t *testing.T) {
	t.Parallel()
	m := absentFolder(t).machineAt(newWorld(t))
	serve(t, m.dataDir).join("Eve")
	list := filepath.Join(worldDir(t, m.dataDir), "access.json")
	if err := unix.Mount(list, list, "", unix.MS_BIND, ""); err != nil { // a mount point cannot be replaced
		t.Skipf("this needs the right to mount a file system: %v", err)
	}
	defer func() { _ = unix.Unmount(list, unix.MNT_DETACH) }()
	wantIn(t, m.exits(1, "ban", "Eve"), "is in force")
	check(t, unix.Unmount(list, unix.MNT_DETACH))
	eventually(t, "the log has the ban", func() bool { return strings.Contains(m.run("activity"), "banned Eve") })
}

func TestOnlyServeAndMigrateUpgradeADatabase(t *testing.T) {
	t.Parallel()
	for _, upgrade := range []string{"serve", "migrate"} {
		w := dbWorld{t, pgtest.Start(t), t.TempDir()}
		w.db.SQL(readFile(t, release(releaseWithoutBackups).path("database", "dump.sql")))
		for _, name := range []string{"config", "packs"} {
			check(t, os.CopyFS(filepath.Join(w.home, name), os.DirFS(release(releaseWithoutBackups).path(name))))
		}
		version := func() string { return w.db.SQL("SELECT version FROM driftlands.schema_version") }
		_ = w.cliCommand("status").Run()
		for _, line := range []string{"world create --if-missing", "world list", "players", "activity", "world migrate --dry-run"} {
			output(t, w.cliCommand(strings.Fields(line)...))
		}
		if version() != "1" {
			t.Fatal("a command has upgraded the schema")
		}
		if upgrade == "serve" {
			w.serve().stop()
		} else {
			output(t, w.cliCommand("world", "migrate", "--yes"))
		}
		if version() != "2" {
			t.Errorf("%s has not upgraded the schema", upgrade)
		}
	}
}

// enterOwnNetwork moves the test's goroutine, and the processes that it starts, to a network with no link to any other.
// It has a public address, a VPN's address, and a carrier's address from the same range as the VPN's.
func enterOwnNetwork(t *testing.T) {
	ip := requireProgram(t, "ip")
	runtime.LockOSThread() // the thread ends with the test
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Skipf("this needs the right to make a network namespace: %v", err)
	}
	for _, line := range []string{
		"link add eth0 type veth peer name tailscale0",
		"addr add 11.0.0.1/24 dev eth0", "addr add 100.70.0.1/24 dev eth0", "addr add 100.100.0.1/32 dev tailscale0",
		"link set lo up", "link set eth0 up", "link set tailscale0 up",
	} {
		output(t, exec.Command(ip, strings.Fields(line)...))
	}
}

// getHere makes its connection on the caller's thread, which an http.Client would not.
func getHere(t *testing.T, address, path, host string) string {
	conn, err := net.Dial("tcp4", address)
	check(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", path, host)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %.200s", response.StatusCode, body)
}

func TestSecretsTravelInClearOnlyOnPrivateNetworks(t *testing.T) {
	t.Parallel()
	enterOwnNetwork(t)
	data := newWorld(t)
	runCLI(t, data, "cohost", "add", "Mia")
	start := func(args ...string) (*daemon, logFile) {
		cmd := command(append([]string{"serve", "--data-dir", data, "--listen", "0.0.0.0:7780"}, args...)...)
		log := logTo(t, cmd)
		d, _ := startTimed(t, cmd, "127.0.0.1:7780")
		return d, log
	}
	const public, carrier, vpn, loopback = "11.0.0.1:7780", "100.70.0.1:7780", "100.100.0.1:7780", "127.0.0.1:7780"
	const refused, key = "403 This connection is not encrypted", "/host/api/status"
	d, log := start()
	for _, c := range []struct{ address, path, host, want string }{
		{public, "/", public, refused},
		{public, "/ws", public, refused},
		{carrier, "/ws", carrier, refused},
		{public, "/healthz", public, "200"},
		{vpn, "/ws", vpn, "101"},
		{vpn, key, vpn, "401"},
		{vpn, key, "attic.tail1234.ts.net:7780", "401"},
		{carrier, key, carrier, "403"},
		{loopback, key, loopback, "401"},
		{loopback, key, "tunnel.example.org:4242", "403"},
	} {
		if got := getHere(t, c.address, c.path, c.host); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %.40s", c, got)
		}
	}
	d.stop()
	wantIn(t, log.String(), `"peer":"11.0.0.1"`, `"peer":"100.70.0.1"`)

	start("--public-url", "http://"+public)
	wantIn(t, getHere(t, public, "/ws", public), "101")
	wantIn(t, getHere(t, public, key, public), "403")
}
