package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "driftlands/e2e/harness"
)

func TestADeeplyNestedFileIsRefusedQuickly(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"config/host.json", "config/content/items.json", "packs/deep/pack.json"} {
		for _, depth := range []int{400_000, 2_000_000} {
			dataDir := t.TempDir()
			path := filepath.Join(dataDir, name)
			Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
			Check(t, os.WriteFile(path, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)), 0o644))

			cmd := Command("config", "check", "--data-dir", dataDir)
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 2 ||
				!strings.Contains(string(out), name+", line 1: lists and objects are nested") {
				t.Errorf("%s, %d deep: %s, %.200s", name, depth, cmd.ProcessState, out)
			}
			if name != "config/host.json" {
				continue
			}
			out, _ = Command("status", "--data-dir", dataDir).CombinedOutput()
			if !strings.HasPrefix(string(out), "driftlandsd: warning: "+path) {
				t.Errorf("status, %d deep: %.200s", depth, out)
			}
		}
	}
}

func TestSettingsWrittenUnderSudoGoToTheOwnerOfTheFolder(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("this needs root")
	}
	const service = 999
	for _, place := range []string{"config", "not/yet/made"} {
		dataDir := t.TempDir()
		Check(t, os.Chmod(filepath.Dir(dataDir), 0o755))
		Check(t, os.Chown(dataDir, service, service))
		configDir := filepath.Join(dataDir, place)
		Output(t,
			exec.Command("sh", "-c", `umask 027 && exec "$0" config init "$1" --data-dir "$2"`, Binary, configDir, dataDir))

		asService := Command("config", "check", "--data-dir", dataDir, "--config-dir", configDir)
		asService.Dir = dataDir
		asService.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: service, Gid: service}}
		WantIn(t, Output(t, asService), "are fine")
	}
}
