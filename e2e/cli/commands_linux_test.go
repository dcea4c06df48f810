package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"driftlands/internal/admin"

	. "driftlands/e2e/harness"
)

// exampleInvite is the code that the commands' examples use.
const exampleInvite = "K5TQ2ZJ7WMAB3XYD"

// Each command's first example in --help runs twice: on a live world, and on a stopped copy. That world has
// the player Ada, who has built a wall, and the co-host Mia.
func TestEveryAdminCommandWorksLiveAndOffline(t *testing.T) {
	t.Parallel()
	for _, spec := range admin.Routes {
		if spec.Name == "" {
			continue
		}
		t.Run(spec.Name, func(t *testing.T) {
			help, _ := Command(append(strings.Fields(spec.Name), "--help")...).Output()
			example := regexp.MustCompile(`Examples:\n(?:  .*\n)*?  (driftlandsd ` + spec.Name + `\b[^&|\n]*)`).FindSubmatch(help)
			if example == nil {
				t.Fatalf("cmd/driftlandsd has no command %q with an example", spec.Name)
			}

			data := NewWorld(t)
			GrantAda(t, data, 20)
			if spec.Name == "run" {
				writeScript(t, data, `command("unclaim", lambda e: storage.set("free", e.text), operator=True)`)
			}
			d := Launch(t, ServeCommand(data, "--invite", exampleInvite))
			d.Join("Ada").MustDo("place", Fields{"structureId": "wall", "x": 1, "y": 2, "rotation": 0})
			runCLI(t, data, "cohost", "add", "Mia")
			if lifted, isLifting := map[string]string{"unban": "ban", "unmute": "mute"}[spec.Name]; isLifting {
				runCLI(t, data, lifted, "Ada")
			}
			runCLI(t, data, "activity") // which waits until the log is written
			stopped := t.TempDir()
			runCLI(t, data, "world", "copy", "--to", stopped)
			t.Run("live", func(t *testing.T) { runExample(t, spec, string(example[1]), data, true) })
			t.Run("offline", func(t *testing.T) { runExample(t, spec, string(example[1]), stopped, !spec.NeedsServer) })
		})
	}
}

func runExample(t *testing.T, spec admin.Spec, example, dataDir string, shouldWork bool) {
	savePath := SavePath(t, dataDir)
	listPath := filepath.Join(filepath.Dir(savePath), "access.json")
	save, list := ReadFile(t, savePath), ReadFile(t, listPath)

	cmd := exec.Command("sh", "-c", example+" --json")
	cmd.Env = append(Command().Env, "PATH="+filepath.Dir(Binary)+":"+os.Getenv("PATH"), "DRIFTLANDS_DATA_DIR="+dataDir)
	if !shouldWork {
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "not running") {
			t.Errorf("%v: %s", cmd.ProcessState, out)
		}
		return
	}
	if out := Output(t, cmd); !json.Valid([]byte(out)) {
		t.Errorf("--json printed %q", out)
	}
	if spec.ChangesWorld && ReadFile(t, savePath) == save {
		t.Error("it is declared with ChangesWorld, but the save is as it was")
	}
	if changed := ReadFile(t, listPath) != list; changed != spec.ChangesAccess {
		t.Errorf("ChangesAccess is %t, but whether the access list changed is %t", spec.ChangesAccess, changed)
	}
}
