package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// skipMissing skips a test on a machine that lacks a prerequisite. In CI it fails the test instead.
func skipMissing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// requireProgram returns the path of a program on the PATH, or calls skipMissing.
func requireProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		skipMissing(t, name+" on the PATH")
	}
	return path
}

func requireNodeModules(t *testing.T) {
	t.Helper()
	for _, name := range []string{"playwright-core", "jsqr", "axe-core"} {
		if _, err := os.Stat(filepath.Join("../node_modules", name)); err != nil {
			skipMissing(t, "npm ci")
		}
	}
}

// runNodeTests runs two files at a time.
func runNodeTests(t *testing.T, env []string, files ...string) {
	if runtime.GOOS == "windows" {
		skipMissing(t, "signals, which Windows lacks")
	}
	args := []string{"--experimental-websocket", "--test", "--test-timeout=420000", "--test-reporter=spec", "--test-concurrency=2"}
	node := exec.CommandContext(t.Context(), requireProgram(t, "node"), append(args, files...)...)
	node.Dir = "../web/test"
	node.Env = slices.Concat(command().Env, env, []string{"DRIFTLANDSD=" + binary})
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
	requireProgram(t, "nginx")
	runNodeTests(t, append(env, "CHROMIUM="+requireProgram(t, "chromium")), files...)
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
		"characters.test.js", "clumsy.test.js", "layout.test.js", "messages.test.js", "packs.test.js", "presses.test.js")
}
