package cli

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
	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

func returnLink(t *testing.T, dataDir, player string) (invite admin.Invite) {
	Check(t, json.Unmarshal([]byte(runCLI(t, dataDir, "invite", "create", "--player", player, "--json")), &invite))
	return invite
}

func TestAReturnLinkExpiresAndEndsWithAnyOtherThatIsUsedOrNotNeeded(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	d.Join("Ada")
	d.Join("Bo")
	older, newer, bos := returnLink(t, data, "Ada"), returnLink(t, data, "Ada"), returnLink(t, data, "Bo")
	if lasts := time.Duration(older.ExpiresT-older.CreatedT) * time.Second; lasts != 7*24*time.Hour {
		t.Errorf("the link lasts %v", lasts)
	}
	wantResult := func(token string, invite admin.Invite, want string) {
		t.Helper()
		_, err := d.Hello(token, invite.Code)
		WantIn(t, fmt.Sprint(err), want)
	}
	wantResult("Ada-phone", newer, "<nil>")
	wantResult("Thief", older, "NotInvited")

	unneeded := returnLink(t, data, "Ada")
	wantResult("Ada-phone", newer, "<nil>") // a client that reconnects sends its old invite, which closes nothing
	wantResult("Ada", bos, "<nil>")         // nor does another player's
	WantIn(t, runCLI(t, data, "invite", "list"), unneeded.Link, bos.Link)
	wantResult("Ada", unneeded, "<nil>")
	wantResult("Thief", unneeded, "NotInvited")
	wantResult("Bo-phone", bos, "<nil>")
}

func TestABanClosesTheInviteThatThePlayerCameBy(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	serveChosen := func() *Daemon { return Launch(t, ServeCommand(data, "--invite", "the-chosen-code")) }
	d := serveChosen()
	d.Join("Ada")
	d.Join("Eve")
	out := runCLI(t, data, "ban", "Eve")
	_, err := d.Dial("Mallory")
	WantIn(t, fmt.Sprint(err), "NotInvited")

	d.Stop()
	d = serveChosen()
	if d.Invite != codeIn(out) {
		t.Errorf("the standing invite is %s after:\n%s", d.Invite, out)
	}
	d.Join("Ada")
	d.Join("Cy")
	WantIn(t, runCLI(t, data, "ban", "Cy", "--keep-invite"), "still open")
	d.Join("Di")
}

func TestAnInviteForAnEmptyPlayerIsRefused(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	Serve(t, data)
	endpoint := EndpointOf(t, data)
	for _, body := range []string{`{"player": ""}`, `{"player": " "}`, `{"player": null}`} {
		if status, text := Fetch(t, "POST", "http://"+endpoint.Address+"/invites", endpoint.Token, body); status != 400 {
			t.Errorf("%s: %d %s", body, status, text)
		}
	}
}

func TestRemovingACoHostPrintsCommandsThatNamePlayersByKey(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	ada := d.Join("Ada").Welcome.You
	var coHost admin.NewCoHost
	Check(t, json.Unmarshal([]byte(runCLI(t, data, "cohost", "add", "Mia", "--json")), &coHost))
	Fetch(t, "POST", "http://"+d.Address+"/host/api/invites", coHost.Key, `{"player": "Ada", "replace": true}`)
	WantIn(t, runCLI(t, data, "cohost", "remove", "Mia"), "--player "+ada)
}

func TestConfigInitKeepsHostSettingsPrivate(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "config")
	runCLI(t, filepath.Dir(dir), "config", "init", dir)
	info, err := os.Stat(filepath.Join(dir, "host.json"))
	Check(t, err)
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
	data := NewWorld(t)
	Check(t, os.Chmod(filepath.Dir(data), 0o755))
	Output(t, exec.Command("chown", "-R", fmt.Sprint(service), data))
	cmd := ServeCommand(data)
	cmd.Dir = data
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: service, Gid: service}}
	d := Launch(t, cmd)

	list, theirs := filepath.Join(WorldDir(t, data), "access.json"), filepath.Join(data, "theirs")
	Check(t, os.WriteFile(theirs, []byte("the only copy"), 0o600))
	Check(t, os.Rename(theirs, list))
	d.Join("Ada")
	kept, _ := filepath.Glob(list + ".replaced-*")
	if len(kept) != 1 || ReadFile(t, kept[0]) != "the only copy" {
		t.Errorf("the kept files are %q", kept)
	}
}

func TestABanThatCannotBeSavedYetIsLogged(t *testing.T) {
	t.Parallel()
	m := absentFolder(t).MachineAt(NewWorld(t))
	Serve(t, m.DataDir).Join("Eve")
	list := filepath.Join(WorldDir(t, m.DataDir), "access.json")
	if err := unix.Mount(list, list, "", unix.MS_BIND, ""); err != nil { // a mount point cannot be replaced
		t.Skipf("this needs the right to mount a file system: %v", err)
	}
	defer func() { _ = unix.Unmount(list, unix.MNT_DETACH) }()
	WantIn(t, m.Exits(1, "ban", "Eve"), "is in force")
	Check(t, unix.Unmount(list, unix.MNT_DETACH))
	Eventually(t, "the log has the ban", func() bool { return strings.Contains(m.Run("activity"), "banned Eve") })
}

func TestOnlyServeAndMigrateUpgradeADatabase(t *testing.T) {
	t.Parallel()
	for _, upgrade := range []string{"serve", "migrate"} {
		w := dbWorld{t, pgtest.Start(t), t.TempDir()}
		w.db.SQL(ReadFile(t, release(releaseWithoutBackups).path("database", "dump.sql")))
		for _, name := range []string{"config", "packs"} {
			Check(t, os.CopyFS(filepath.Join(w.home, name), os.DirFS(release(releaseWithoutBackups).path(name))))
		}
		version := func() string { return w.db.SQL("SELECT version FROM driftlands.schema_version") }
		_ = w.cliCommand("status").Run()
		for _, line := range []string{"world create --if-missing", "world list", "players", "activity", "world migrate --dry-run"} {
			Output(t, w.cliCommand(strings.Fields(line)...))
		}
		if version() != "1" {
			t.Fatal("a command has upgraded the schema")
		}
		if upgrade == "serve" {
			w.serve().Stop()
		} else {
			Output(t, w.cliCommand("world", "migrate", "--yes"))
		}
		if version() != "2" {
			t.Errorf("%s has not upgraded the schema", upgrade)
		}
	}
}

// enterOwnNetwork moves the test's goroutine, and the processes that it starts, to a network with no link to any other.
// It has a public address, a VPN's address, and a carrier's address from the same range as the VPN's.
func enterOwnNetwork(t *testing.T) {
	ip := RequireProgram(t, "ip")
	runtime.LockOSThread() // the thread ends with the test
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Skipf("this needs the right to make a network namespace: %v", err)
	}
	for _, line := range []string{
		"link add eth0 type veth peer name tailscale0",
		"addr add 11.0.0.1/24 dev eth0", "addr add 100.70.0.1/24 dev eth0", "addr add 100.100.0.1/32 dev tailscale0",
		"link set lo up", "link set eth0 up", "link set tailscale0 up",
	} {
		Output(t, exec.Command(ip, strings.Fields(line)...))
	}
}

// getHere makes its connection on the caller's thread, which an http.Client would not.
func getHere(t *testing.T, address, path, host string) string {
	conn, err := net.Dial("tcp4", address)
	Check(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", path, host)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	Check(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %.200s", response.StatusCode, body)
}

func TestSecretsTravelInClearOnlyOnPrivateNetworks(t *testing.T) {
	t.Parallel()
	enterOwnNetwork(t)
	data := NewWorld(t)
	runCLI(t, data, "cohost", "add", "Mia")
	start := func(args ...string) (*Daemon, LogFile) {
		cmd := Command(append([]string{"serve", "--data-dir", data, "--listen", "0.0.0.0:7780"}, args...)...)
		log := LogTo(t, cmd)
		d, _ := StartTimed(t, cmd, "127.0.0.1:7780")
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
	d.Stop()
	WantIn(t, log.String(), `"peer":"11.0.0.1"`, `"peer":"100.70.0.1"`)

	start("--public-url", "http://"+public)
	WantIn(t, getHere(t, public, "/ws", public), "101")
	WantIn(t, getHere(t, public, key, public), "403")
}
