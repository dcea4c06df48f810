package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantExit(t *testing.T, code int, message string, args ...string) {
	t.Helper()
	cmd := command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), message) {
		t.Errorf("%q: %v\n%s", args, cmd.ProcessState, out)
	}
}

func TestAFirstServeMakesOneWorldAndKeepsItsInviteOutOfTheLog(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "not", "there yet")
	var log strings.Builder
	cmd := serveCommand(data, "--log-level", "debug")
	cmd.Stderr = &log
	first := launch(t, cmd)
	first.join("Ada")
	first.stop()
	if again := serve(t, data); again.invite != first.invite || len(first.invite) < 16 {
		t.Errorf("the invites are %s and %s", first.invite, again.invite)
	}
	if text := log.String(); strings.Contains(text, first.invite) || strings.Contains(text, tokenOf("Ada")) ||
		!strings.Contains(text, "player joined") {
		t.Error(text)
	}
	info, err := os.Stat(filepath.Join(filepath.Dir(savePath(t, data)), "access.json"))
	if err != nil || info.Mode() != 0o600 {
		t.Error(info, err)
	}
}

func TestASecondServerExits5AndAKilledOneLeavesNoStaleLock(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	wantExit(t, 5, "another process", "serve", "--data-dir", data, "--listen", "127.0.0.1:0")
	wantExit(t, 0, "here now", "tide", "--data-dir", data)
	d.kill()
	serve(t, data).stop()
}

func TestARestartLoopOnABusyPortRotatesNoBackup(t *testing.T) {
	t.Parallel()
	busy, data := serve(t, newWorld(t)), newWorld(t)
	wantExit(t, 1, "--listen", "serve", "--data-dir", data, "--listen", busy.address)
	if backups, _ := filepath.Glob(filepath.Join(data, "worlds", "*", "save.*.json")); len(backups) > 0 {
		t.Error(backups)
	}
}
