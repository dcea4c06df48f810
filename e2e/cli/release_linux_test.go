package cli

// The release tests hold today's binary to what each release did. A test observes a binary and writes down facts, one to
// a line. scripts/add-release runs the tests on a release's binary and keeps the facts in testdata/releases/VERSION.
// Every other run must observe all of the kept facts, and may observe more.

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

var recordRelease = flag.String("record-release", "", "the version whose fixtures to write, for scripts/add-release")

// A release is the path of a folder of fixtures.
type release string

func (r release) path(names ...string) string {
	return filepath.Join(string(r), filepath.Join(names...))
}

// eachRelease runs a parallel subtest for every release, or only for the one that is being recorded.
func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	entries, err := os.ReadDir("testdata/releases")
	Check(t, err)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return !entry.IsDir() || *recordRelease != "" && entry.Name() != *recordRelease
	})
	if len(entries) == 0 {
		t.Fatal("testdata/releases has no release to test")
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			test(t, release(filepath.Join("testdata/releases", entry.Name())))
		})
	}
}

// facts is a set of lines that each say one thing about a binary.
type facts map[string]bool

func (f facts) add(format string, args ...any) { f[fmt.Sprintf(format, args...)] = true }

// addValues adds the path and value of every leaf in a decoded JSON value.
func (f facts) addValues(path string, value any) {
	object, _ := value.(map[string]any)
	for key, member := range object {
		f.addValues(path+"."+key, member)
	}
	array, _ := value.([]any)
	for i, element := range array {
		f.addValues(fmt.Sprintf("%s[%d]", path, i), element)
	}
	if len(object)+len(array) == 0 {
		text, _ := json.Marshal(value)
		f.add("%s = %s", path, text)
	}
}

// addTypes adds the path and type of every part of a decoded JSON value. An array's elements share one path.
func (f facts) addTypes(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		f.add("%s is an object", path)
		for key, member := range value {
			if strings.HasSuffix(path, ".ancestors") {
				key = "BRANCH" // its id is random
			}
			f.addTypes(path+"."+key, member)
		}
	case []any:
		f.add("%s is an array", path)
		for _, element := range value {
			f.addTypes(path+"[]", element)
		}
	case string:
		f.add("%s is a string", path)
	case json.Number:
		f.add("%s is a number", path)
	case bool:
		f.add("%s is a boolean", path)
	default:
		f.add("%s is null", path)
	}
}

// checkOrRecord compares the facts with a file, or writes the file when a release is being recorded.
func (f facts) checkOrRecord(t *testing.T, file string) {
	t.Helper()
	if *recordRelease != "" {
		lines := slices.Sorted(maps.Keys(f))
		Check(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	f.mustContain(t, file, nil)
}

// mustContain fails the test if a fact in the file was not observed, unless it matches except, which may be nil.
func (f facts) mustContain(t *testing.T, file string, except *regexp.Regexp) {
	t.Helper()
	recorded := strings.Split(strings.TrimSpace(ReadFile(t, file)), "\n")
	lost := slices.DeleteFunc(recorded, func(fact string) bool {
		return f[fact] || except != nil && except.MatchString(fact)
	})
	if len(lost) > 0 {
		t.Errorf("these lines of %s no longer hold:\n%s", file, strings.Join(lost, "\n"))
	}
}

// decodeExactly keeps numbers as they are written.
func decodeExactly[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("decoding %q: %v", text, err)
	}
	return value
}

// An installation is a temporary data folder with a release's settings and packs, and perhaps a database.
type installation struct {
	t       *testing.T
	dataDir string
	workDir string         // where commands run
	db      *pgtest.Server // nil if the worlds are in the data folder
}

// install returns an installation without a world. The store "database" gets a database; any other is a folder.
func (r release) install(t *testing.T, store string) installation {
	in := installation{t: t, dataDir: t.TempDir(), workDir: t.TempDir()}
	for _, name := range []string{"config", "packs"} {
		Check(t, os.CopyFS(filepath.Join(in.dataDir, name), os.DirFS(r.path(name))))
	}
	if store == "database" {
		in.db = pgtest.Start(t)
	}
	return in
}

// installWorld returns an installation with one of the worlds that the release wrote.
func (r release) installWorld(t *testing.T, store string) installation {
	if store == "archives" { // the settings and the pack must come from them too
		in := installation{t: t, dataDir: t.TempDir(), workDir: t.TempDir()}
		Check(t, os.CopyFS(in.workDir, os.DirFS(r.path(store))))
		in.run("backup verify --from place")
		in.run("backup restore --from place --yes")
		return in
	}
	in := r.install(t, store)
	if in.db != nil {
		in.db.SQL(ReadFile(t, r.path(store, "dump.sql")))
	} else {
		Check(t, os.CopyFS(filepath.Join(in.dataDir, "worlds"), os.DirFS(r.path(store, "worlds"))))
	}
	return in
}

// command takes the arguments as one line, and splits it at spaces.
func (in installation) command(line string) *exec.Cmd {
	cmd := Command(strings.Fields(line)...)
	cmd.Dir = in.workDir
	cmd.Env = append(cmd.Env, "DRIFTLANDS_DATA_DIR="+in.dataDir, "DRIFTLANDS_LISTEN=127.0.0.1:0")
	if in.db != nil {
		cmd.Env = append(cmd.Env, "DRIFTLANDS_STORE="+in.db.URL())
	}
	return cmd
}

// run expects a command to succeed, and returns its stdout.
func (in installation) run(format string, args ...any) string {
	in.t.Helper()
	return Output(in.t, in.command(fmt.Sprintf(format, args...)))
}

func (in installation) serve(flags ...string) *Daemon {
	in.t.Helper()
	return Launch(in.t, in.command("serve "+strings.Join(flags, " ")))
}
