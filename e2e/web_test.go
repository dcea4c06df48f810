package e2e

import (
	"os"
	"os/exec"
	"runtime"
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

func runNodeTests(t *testing.T, file string, env ...string) {
	if runtime.GOOS == "windows" {
		skipMissing(t, "signals, which Windows lacks")
	}
	node := exec.CommandContext(t.Context(), requireProgram(t, "node"), "--experimental-websocket", "--test",
		"--test-timeout=420000", "--test-reporter=spec", file)
	node.Dir, node.Env = "../web/test", append(append(command().Env, env...), "DRIFTLANDSD="+binary)
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheSDK(t *testing.T) {
	t.Parallel()
	runNodeTests(t, "sdk.test.js")
}

func TestTheBrowserClient(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("../node_modules/playwright-core"); err != nil {
		skipMissing(t, "npm ci")
	}
	requireProgram(t, "nginx")
	runNodeTests(t, "browser.test.js", "CHROMIUM="+requireProgram(t, "chromium"))
}
