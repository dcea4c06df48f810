package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

func wantExit(t *testing.T, code int, message string, args ...string) {
	t.Helper()
	cmd := Command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), message) {
		t.Errorf("%q: %v\n%s", args, cmd.ProcessState, out)
	}
}

func TestAFirstServeMakesOneWorldAndKeepsItsInviteOutOfTheLog(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "not", "there yet")
	var log strings.Builder
	cmd := ServeCommand(data, "--log-level", "debug")
	cmd.Stderr = &log
	first := Launch(t, cmd)
	first.Join("Ada")
	first.Stop()
	if again := Serve(t, data); again.Invite != first.Invite || len(first.Invite) < 16 {
		t.Errorf("the invites are %s and %s", first.Invite, again.Invite)
	}
	if text := log.String(); strings.Contains(text, first.Invite) || strings.Contains(text, TokenOf("Ada")) ||
		!strings.Contains(text, "player joined") {
		t.Error(text)
	}
	info, err := os.Stat(filepath.Join(filepath.Dir(SavePath(t, data)), "access.json"))
	if err != nil || info.Mode() != 0o600 {
		t.Error(info, err)
	}
}

func TestASecondServerExits5AndAKilledOneLeavesNoStaleLock(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	wantExit(t, 5, "another process", "serve", "--data-dir", data, "--listen", "127.0.0.1:0")
	wantExit(t, 0, "here now", "tide", "--data-dir", data)
	d.Kill()
	Serve(t, data).Stop()
}

func TestARestartLoopOnABusyPortRotatesNoBackup(t *testing.T) {
	t.Parallel()
	busy, data := Serve(t, NewWorld(t)), NewWorld(t)
	wantExit(t, 1, "--listen", "serve", "--data-dir", data, "--listen", busy.Address)
	if backups, _ := filepath.Glob(filepath.Join(data, "worlds", "*", "save.*.json")); len(backups) > 0 {
		t.Error(backups)
	}
}
