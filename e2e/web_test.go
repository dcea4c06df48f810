package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// missing skips a test on a machine that lacks something, but never in CI.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

func program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on the PATH")
	}
	return path
}

func runNodeTests(t *testing.T, file string, env ...string) {
	if runtime.GOOS == "windows" {
		missing(t, "signals, which Windows lacks")
	}
	node := exec.CommandContext(t.Context(), program(t, "node"), "--experimental-websocket", "--test",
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
		missing(t, "npm ci")
	}
	program(t, "nginx")
	runNodeTests(t, "browser.test.js", "CHROMIUM="+program(t, "chromium"))
}
