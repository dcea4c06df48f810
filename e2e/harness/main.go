// Package harness is what the tests of the real binary share: it builds and starts the binary, and plays on it.
package harness

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Main is the TestMain of each package of tests. They all work in the folder e2e, which has their testdata.
func Main(m *testing.M) {
	if _, err := os.Stat("testdata"); err != nil { // a test that starts itself again is there already
		if err := os.Chdir(".."); err != nil {
			panic(err)
		}
	}
	flag.StringVar(&Binary, "binary", "", "the absolute path of a driftlandsd to test, in place of a fresh build")
	// Most of these tests spend more time waiting than computing.
	_ = flag.Set("test.parallel", fmt.Sprint(runtime.GOMAXPROCS(0)+1))
	flag.Parse()
	forgetOutsideWorld()
	// Under nohup, SIGHUP is ignored. Handle it here so that the daemons do not inherit that.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	if Binary != "" {
		os.Exit(m.Run())
	}
	os.Exit(buildAndRun(m))
}

// forgetOutsideWorld keeps every child process from the developer's own S3 store and service manager.
// A test that gives a process keys takes them from bucketStore.env, together with an address on loopback.
func forgetOutsideWorld() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || name == "INVOCATION_ID" || name == "NOTIFY_SOCKET" {
			_ = os.Unsetenv(name)
		}
	}
}

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "driftlandsd")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Chmod(dir, 0o755) // some tests run the binary as another user
	Binary = filepath.Join(dir, "driftlandsd")
	if runtime.GOOS == "windows" {
		Binary += ".exe"
	}
	build := exec.Command("go", "build", "-trimpath", "-o", Binary, "../cmd/driftlandsd")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, out)
		return 1
	}
	return m.Run()
}
