package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	. "driftlands/e2e/harness"
)

func requireNodeModules(t *testing.T) {
	t.Helper()
	for _, name := range []string{"playwright-core", "jsqr", "axe-core"} {
		if _, err := os.Stat(filepath.Join("../node_modules", name)); err != nil {
			SkipMissing(t, "npm ci")
		}
	}
}

// runNodeTests runs two files at a time.
func runNodeTests(t *testing.T, env []string, files ...string) {
	if runtime.GOOS == "windows" {
		SkipMissing(t, "signals, which Windows lacks")
	}
	args := []string{"--experimental-websocket", "--test", "--test-timeout=420000", "--test-reporter=spec", "--test-concurrency=2"}
	node := exec.CommandContext(t.Context(), RequireProgram(t, "node"), append(args, files...)...)
	node.Dir = "../web/test"
	node.Env = slices.Concat(Command().Env, env, []string{"DRIFTLANDSD=" + Binary})
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheSDK(t *testing.T) {
	t.Parallel()
	runNodeTests(t, nil, "sdk.test.js")
}

// With SCREENSHOTS set to a folder, the tests of the layout and of the host page save a picture of every screen there.
func runBrowserTests(t *testing.T, env []string, files ...string) {
	requireNodeModules(t)
	RequireProgram(t, "nginx")
	runNodeTests(t, append(env, "CHROMIUM="+RequireProgram(t, "chromium")), files...)
}

func TestTheBrowserClient(t *testing.T) {
	t.Parallel()
	runBrowserTests(t, nil, "browser.test.js")
}

func TestAnOldBrowserIsToldSo(t *testing.T) {
	t.Parallel()
	runBrowserTests(t, nil, "old-browser.test.js")
}

func TestSlowlyTheBrowserClientWithHumanTiming(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	runBrowserTests(t, nil,
		"actions.test.js", "characters.test.js", "chat.test.js", "clumsy.test.js", "homestead.test.js",
		"layout.test.js", "messages.test.js", "packs.test.js", "presses.test.js", "scripts.test.js")
}
