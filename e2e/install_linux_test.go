package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func runIn(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	return output(t, cmd)
}

// The package is unpacked into a folder. If the test runs as root, it then chroots there and runs the
// unit's command as a service user, and the operator's commands as root.
func TestTheDebianPackageHostsAGameAsItsUnitSays(t *testing.T) {
	t.Parallel()
	dist, root := t.TempDir(), t.TempDir()
	dpkg, deb := requireProgram(t, "dpkg-deb"), "driftlandsd_9.8.7_"+runtime.GOARCH+".deb"
	runIn(t, "..", "scripts/package", "9.8.7", dist, "linux/"+runtime.GOARCH)
	wantIn(t, runIn(t, dist, "sha256sum", "-c", "SHA256SUMS"), deb+": OK", ".tar.gz: OK")
	wantIn(t, runIn(t, dist, dpkg, "-X", deb, root), "man1/driftlandsd-invite-create.1.gz",
		"bash-completion/completions/driftlandsd")
	wantIn(t, runIn(t, root, "usr/bin/driftlandsd", "version"), "9.8.7")
	if os.Geteuid() != 0 {
		t.Skip("the rest needs root")
	}

	const service = 999
	state := filepath.Join(root, "var/lib/driftlands")
	check(t, os.MkdirAll(state, 0o755))
	check(t, os.Chown(state, service, service))
	as := func(id uint32, words ...string) *exec.Cmd {
		return &exec.Cmd{
			Path: words[0], Args: words, Dir: "/",
			Env:         []string{"HOME=/root", "DRIFTLANDS_LISTEN=127.0.0.1:0"},
			SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: id, Gid: id}},
		}
	}
	sudo := func(args ...string) string {
		out, err := as(0, append([]string{"/usr/bin/driftlandsd"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, out)
		}
		return string(out)
	}
	unit, _ := os.ReadFile(filepath.Join(root, "lib/systemd/system/driftlandsd.service"))
	execStart := strings.Fields(string(regexp.MustCompile(`ExecStart=(.*)`).FindSubmatch(unit)[1]))

	systemd, err := net.ListenPacket("unixgram", filepath.Join(root, "n"))
	check(t, err)
	defer systemd.Close()
	check(t, os.Chmod(filepath.Join(root, "n"), 0o666))
	_ = systemd.SetDeadline(time.Now().Add(2 * time.Minute))
	readNotification := func() string {
		message := make([]byte, 100)
		n, _, err := systemd.ReadFrom(message)
		check(t, err)
		return string(message[:n])
	}
	cmd := as(service, execStart...)
	cmd.Env = append(cmd.Env, "NOTIFY_SOCKET=/n", "WATCHDOG_USEC=600000")
	d := launch(t, cmd)
	wantIn(t, readNotification(), "READY=1")
	wantIn(t, readNotification(), "WATCHDOG=1")
	d.join("Ada").do("say", fields{"text": "hello"})
	wantIn(t, sudo("status"), "1 of 32: Ada")
	sudo("stop")
	check(t, d.cmd.Wait())

	// After root changes the stopped world, the service user must still own every file.
	sudo("ban", "Ada")
	sudo("give", "Ada", "wood", "1")
	sudo("world", "reset-clock", "--yes")
	if strays := runIn(t, state, "find", ".", "-uid", "0"); strays != "" {
		t.Error("root owns ", strays)
	}
	_, err = launch(t, as(service, execStart...)).dial("Ada")
	if err == nil || !strings.Contains(err.Error(), "Banned") {
		t.Error(err)
	}
}
