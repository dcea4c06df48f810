package e2e

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// SIGQUIT makes the Go runtime exit in the same way as a fatal error does.
func TestACrashEndsWithNoCodeThatKeepsSystemdFromRestarting(t *testing.T) {
	t.Parallel()
	unit := readFile(t, "../deploy/driftlandsd.service")
	final := strings.Fields(regexp.MustCompile(`RestartPreventExitStatus=(.*)`).FindStringSubmatch(unit)[1])
	cmd := serveCommand(newWorld(t))
	cmd.Dir = t.TempDir() // for any core dump
	d := launch(t, cmd)
	d.signal(syscall.SIGQUIT)
	if code := d.exitCode(); code == 0 || slices.Contains(final, strconv.Itoa(code)) {
		t.Errorf("it exits %d", code)
	}
}

func TestAStandbyIsReadyFeedsTheWatchdogAndHasMetrics(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	holder := serve(t, data)
	socket := "@" + filepath.Base(filepath.Dir(t.TempDir()))
	systemd, err := net.ListenPacket("unixgram", socket)
	check(t, err)
	defer systemd.Close()
	readNotification := func(want string) {
		t.Helper()
		check(t, systemd.SetDeadline(time.Now().Add(30*time.Second)))
		for message := make([]byte, 200); ; {
			n, _, err := systemd.ReadFrom(message)
			check(t, err)
			if strings.Contains(string(message[:n]), want) {
				return
			}
		}
	}
	address := freeAddress(t).String()
	cmd := serveCommand(data, "--standby", "--admin-listen", address)
	cmd.Env = append(cmd.Env, "NOTIFY_SOCKET="+socket, "WATCHDOG_USEC=600000")
	check(t, cmd.Start())
	defer (&daemon{t: t, cmd: cmd}).kill()

	readNotification("READY=1\nSTATUS=standby")
	readNotification("WATCHDOG=1")
	_, metrics := fetch(t, "GET", "http://"+address+"/metrics", "", "")
	wantIn(t, metrics, "\ndriftlands_standby 1\n")
	holder.stop()
	readNotification("STATUS=serving")
	_, metrics = fetch(t, "GET", "http://"+address+"/metrics", "", "")
	wantIn(t, metrics, "\ndriftlands_standby 0\n")
}

// strace delays the status command just after it has checked the lock. The server starts during that delay.
func TestLookingAtACrashedWorldNeverKeepsItsServerFromStarting(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	serve(t, data).kill()
	trace := filepath.Join(t.TempDir(), "trace")
	looking := command("status", "--data-dir", data)
	looking.Path = requireProgram(t, "strace")
	looking.Args = append(
		[]string{"strace", "-f", "-o", trace, "-e", "trace=flock", "-e", "inject=flock:delay_exit=1s"},
		looking.Args...)
	var done sync.WaitGroup
	done.Go(func() { _ = looking.Run() })
	defer done.Wait()
	eventually(t, "the look", func() bool {
		text, _ := os.ReadFile(trace)
		return strings.Contains(string(text), "flock(")
	})
	serve(t, data).stop()
}

func TestAStrangerWhoGuessesKeepsNoFriendWithAGeneratedInviteOut(t *testing.T) {
	t.Parallel()
	d := serve(t, newWorld(t))
	stranger := *d
	stranger.invite = "a-wrong-guess"
	for i := range 3 {
		eventually(t, "the guesses are throttled", func() bool {
			_, err := stranger.dial("Eve")
			return strings.HasSuffix(err.Error(), "Flooding")
		})
		d.join("Friend " + strconv.Itoa(i))
	}
}
