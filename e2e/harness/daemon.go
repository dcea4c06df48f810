package harness

import (
	"bufio"
	"bytes"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Binary is the daemon under test.
var Binary string

// Command prepares a driftlandsd command without the developer's own DRIFTLANDS_ variables.
// Its proxy does not exist, so it can reach no certificate authority beyond loopback.
func Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DRIFTLANDS_") })
	cmd.Env = append(cmd.Env, "HTTPS_PROXY=http://127.0.0.1:1", "NO_PROXY=", "no_proxy=")
	return cmd
}

// Output runs a program, expects it to succeed, and returns its stdout.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &problems)
	}
	return string(out)
}

// NewWorld returns a data folder with a world whose first land, at the eastern pier, is a meadow.
func NewWorld(t testing.TB) string {
	dir := t.TempDir()
	Output(t, Command("world", "create", "--data-dir", dir, "--seed", "7"))
	return dir
}

func SavePath(t testing.TB, dataDir string) string {
	paths, _ := filepath.Glob(filepath.Join(dataDir, "worlds", "*", "save.json"))
	if len(paths) != 1 {
		t.Fatalf("the saves are %q", paths)
	}
	return paths[0]
}

func FreeAddress(t testing.TB) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// A Daemon is a running "driftlandsd serve" process.
type Daemon struct {
	T                     testing.TB
	Cmd                   *exec.Cmd
	Link, Address, Invite string
	Dialer                websocket.Dialer // how the test's players connect
	Watchdog              *time.Timer      // kills the process, so that a test that hangs fails with the daemon's log
}

func ServeCommand(dataDir string, args ...string) *exec.Cmd {
	return Command(append([]string{"serve", "--data-dir", dataDir, "--listen", "127.0.0.1:0"}, args...)...)
}

func Serve(t testing.TB, dataDir string) *Daemon {
	t.Helper()
	return Launch(t, ServeCommand(dataDir))
}

var linkPattern = regexp.MustCompile(`^https?://(127\.0\.0\.1:\d+)/(?:#invite=(.+))?$`)

// Launch starts a daemon and waits until it prints its join link. The daemon is killed when the test
// ends, and its log is shown if the test has failed.
func Launch(t testing.TB, cmd *exec.Cmd) *Daemon {
	t.Helper()
	var log strings.Builder
	if cmd.Stderr == nil {
		cmd.Stderr = &log
	}
	stdout, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	d := &Daemon{T: t, Cmd: cmd}
	d.Watchdog = time.AfterFunc(4*time.Minute+BenchTime(), func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		d.Watchdog.Stop()
		d.Kill()
		if t.Failed() {
			t.Logf("the daemon's log:\n%.4000s", &log)
		}
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := linkPattern.FindStringSubmatch(lines.Text()); match != nil {
			d.Link, d.Address, d.Invite = match[0], match[1], match[2]
			return d
		}
	}
	t.Fatal("no link was printed")
	return nil
}

// BenchTime returns -benchtime, rounded down to seconds and at least two seconds.
func BenchTime() time.Duration {
	span, _ := time.ParseDuration(flag.Lookup("test.benchtime").Value.String()) // 0 for a count, like 1x
	return max(span.Truncate(time.Second), 2*time.Second)
}

func (d *Daemon) Kill() {
	_ = d.Cmd.Process.Kill()
	_ = d.Cmd.Wait()
}

func (d *Daemon) Signal(s os.Signal) {
	if runtime.GOOS == "windows" {
		d.T.Skip("Windows cannot send signals")
	}
	Check(d.T, d.Cmd.Process.Signal(s))
}

// Stop sends SIGTERM and expects a clean exit.
func (d *Daemon) Stop() {
	d.T.Helper()
	d.Signal(syscall.SIGTERM)
	Check(d.T, d.Cmd.Wait())
}

// ExitCode waits for the daemon to exit by itself, and returns its exit code. It kills the daemon after 30 seconds.
func (d *Daemon) ExitCode() int {
	defer time.AfterFunc(30*time.Second, func() { _ = d.Cmd.Process.Kill() }).Stop()
	_ = d.Cmd.Wait()
	return d.Cmd.ProcessState.ExitCode()
}

func WorldDir(t testing.TB, dataDir string) string { return filepath.Dir(SavePath(t, dataDir)) }
