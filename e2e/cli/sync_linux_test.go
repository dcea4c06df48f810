package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// Killing a process cannot show whether it synced, so this test traces the system calls.
func TestTheRealDiskSyncsTheFileBeforeItsRenameAndTheFolderAfter(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	create := Command("world", "create", "--data-dir", t.TempDir())
	cmd := exec.Command(
		RequireProgram(t, "strace"),
		append([]string{"-f", "-y", "-o", trace, "-e", "trace=fsync,/^rename"}, create.Args...)...)
	cmd.Env = create.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(trace)
	Check(t, err)
	var calls []string
	syncOrRename := regexp.MustCompile(`(fsync)\(\d+<.*/([^/>]+)>|(rename).*?"[^"]*/([^/"]+)"`)
	for _, match := range syncOrRename.FindAllStringSubmatch(string(text), -1) {
		calls = append(calls, match[1]+match[3]+" "+match[2]+match[4])
	}
	const want = "fsync save.json.tmp, rename save.json.tmp, fsync new.tmp, rename new.tmp, fsync worlds"
	if got := strings.Join(calls, ", "); !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
}
