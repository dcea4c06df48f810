package cli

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

	. "driftlands/e2e/harness"
)

// SIGQUIT makes the Go runtime exit in the same way as a fatal error does.
func TestACrashEndsWithNoCodeThatKeepsSystemdFromRestarting(t *testing.T) {
	t.Parallel()
	unit := ReadFile(t, "../deploy/driftlandsd.service")
	final := strings.Fields(regexp.MustCompile(`RestartPreventExitStatus=(.*)`).FindStringSubmatch(unit)[1])
	cmd := ServeCommand(NewWorld(t))
	cmd.Dir = t.TempDir() // for any core dump
	d := Launch(t, cmd)
	d.Signal(syscall.SIGQUIT)
	if code := d.ExitCode(); code == 0 || slices.Contains(final, strconv.Itoa(code)) {
		t.Errorf("it exits %d", code)
	}
}

func TestAStandbyIsReadyFeedsTheWatchdogAndHasMetrics(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	holder := Serve(t, data)
	socket := "@" + filepath.Base(filepath.Dir(t.TempDir()))
	systemd, err := net.ListenPacket("unixgram", socket)
	Check(t, err)
	defer systemd.Close()
	readNotification := func(want string) {
		t.Helper()
		Check(t, systemd.SetDeadline(time.Now().Add(30*time.Second)))
		for message := make([]byte, 200); ; {
			n, _, err := systemd.ReadFrom(message)
			Check(t, err)
			if strings.Contains(string(message[:n]), want) {
				return
			}
		}
	}
	address := FreeAddress(t).String()
	cmd := ServeCommand(data, "--standby", "--admin-listen", address)
	cmd.Env = append(cmd.Env, "NOTIFY_SOCKET="+socket, "WATCHDOG_USEC=600000")
	Check(t, cmd.Start())
	defer (&Daemon{T: t, Cmd: cmd}).Kill()

	readNotification("READY=1\nSTATUS=standby")
	readNotification("WATCHDOG=1")
	_, metrics := Fetch(t, "GET", "http://"+address+"/metrics", "", "")
	WantIn(t, metrics, "\ndriftlands_standby 1\n")
	holder.Stop()
	readNotification("STATUS=serving")
	_, metrics = Fetch(t, "GET", "http://"+address+"/metrics", "", "")
	WantIn(t, metrics, "\ndriftlands_standby 0\n")
}

// strace delays the status command just after it has checked the lock. The server starts during that delay.
func TestLookingAtACrashedWorldNeverKeepsItsServerFromStarting(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	Serve(t, data).Kill()
	trace := filepath.Join(t.TempDir(), "trace")
	looking := Command("status", "--data-dir", data)
	looking.Path = RequireProgram(t, "strace")
	looking.Args = append(
		[]string{"strace", "-f", "-o", trace, "-e", "trace=flock", "-e", "inject=flock:delay_exit=1s"},
		looking.Args...)
	var done sync.WaitGroup
	done.Go(func() { _ = looking.Run() })
	defer done.Wait()
	Eventually(t, "the look", func() bool {
		text, _ := os.ReadFile(trace)
		return strings.Contains(string(text), "flock(")
	})
	Serve(t, data).Stop()
}

func TestAStrangerWhoGuessesKeepsNoFriendWithAGeneratedInviteOut(t *testing.T) {
	t.Parallel()
	d := Serve(t, NewWorld(t))
	stranger := *d
	stranger.Invite = "a-wrong-guess"
	for i := range 3 {
		Eventually(t, "the guesses are throttled", func() bool {
			_, err := stranger.Dial("Eve")
			return strings.HasSuffix(err.Error(), "Flooding")
		})
		d.Join("Friend " + strconv.Itoa(i))
	}
}
