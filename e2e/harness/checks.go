package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func WantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Within(t, 30*time.Second, what, holds)
}

// Within waits for a condition that is promised to hold in a certain time.
func Within(t testing.TB, limit time.Duration, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > limit {
			t.Fatal("this never happened: ", what)
		}
	}
}

// A LogFile is a daemon's log, which can be read while the daemon runs.
type LogFile struct {
	t    testing.TB
	path string
}

func LogTo(t testing.TB, cmd *exec.Cmd) LogFile {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	Check(t, err)
	cmd.Stderr = file
	log := LogFile{t, file.Name()}
	t.Cleanup(func() {
		_ = file.Close()
		if t.Failed() {
			t.Logf("the daemon's log:\n%.4000s", log)
		}
	})
	return log
}

func (l LogFile) String() string { return ReadFile(l.t, l.path) }

func (l LogFile) Await(text string) {
	l.t.Helper()
	Eventually(l.t, "the log says "+text, func() bool { return strings.Contains(l.String(), text) })
}

func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Check(t, err)
	return string(text)
}

// WriteProgram keeps parallel tests from forking meanwhile. A child would hold the file open, and running it would
// then fail as "text file busy".
func WriteProgram(t testing.TB, path, text string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Check(t, os.WriteFile(path, []byte(text), 0o755))
}

func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SkipMissing skips a test on a machine that lacks a prerequisite. In CI it fails the test instead.
func SkipMissing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// RequireProgram returns the path of a program on the PATH, or calls skipMissing.
func RequireProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		SkipMissing(t, name+" on the PATH")
	}
	return path
}
