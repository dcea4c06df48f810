package cli

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// maxRefusalMiB is the most memory that the refusal of a hostile file may take.
const maxRefusalMiB = 256

// archiveFiles are the files of an archive, by path.
type archiveFiles map[string][]byte

func unzip(t *testing.T, data []byte) archiveFiles {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	Check(t, err)
	files := archiveFiles{}
	for _, f := range r.File {
		contents, err := r.Open(f.Name)
		Check(t, err)
		files[f.Name], err = io.ReadAll(contents)
		Check(t, err)
	}
	return files
}

func (files archiveFiles) pathOf(name string) string {
	for path := range files {
		if strings.HasPrefix(path, "worlds/") && filepath.Base(path) == name {
			return path
		}
	}
	panic("the archive has no " + name)
}

func (files archiveFiles) runSQL(t *testing.T, name, statements string) {
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, files[files.pathOf(name)], 0o600))
	db, err := sql.Open("sqlite", path)
	Check(t, err)
	_, err = db.Exec(statements)
	Check(t, err)
	Check(t, db.Close())
	files[files.pathOf(name)] = []byte(ReadFile(t, path))
}

// write gives every file its right checksum. If zeros is not "", it adds 768 MiB of them under that path.
func (files archiveFiles) write(t *testing.T, path, zeros string) {
	var manifest map[string]any
	Check(t, json.Unmarshal(files["manifest.json"], &manifest))
	delete(files, "manifest.json")
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	sums := map[string]any{}
	add := func(name string, contents []byte, times int) {
		file, err := w.Create(name)
		Check(t, err)
		hash := sha256.New()
		for range times {
			_, err := io.MultiWriter(file, hash).Write(contents)
			Check(t, err)
		}
		sums[name] = map[string]any{"bytes": len(contents) * times, "sha256": fmt.Sprintf("%x", hash.Sum(nil))}
	}
	for name, contents := range files {
		add(name, contents, 1)
	}
	if zeros != "" {
		add(zeros, make([]byte, 1<<20), 768)
	}
	manifest["files"] = sums
	text, err := json.Marshal(manifest)
	Check(t, err)
	add("manifest.json", text, 1)
	Check(t, w.Close())
	Check(t, os.WriteFile(path, out.Bytes(), 0o600))
}

func TestAHostileArchiveIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	p := backedUpWorld(t).Place
	const columns = "i AS id, 'b' AS branch, i AS position, 1 AS t, '' AS player, 0 AS x, 0 AS y, NULL AS former_name"
	replaceLog := func(rows, entry string) func(*testing.T, archiveFiles) {
		return func(t *testing.T, files archiveFiles) {
			files.runSQL(t, "activity.sqlite", "DROP TABLE activity; CREATE VIEW activity AS WITH RECURSIVE n(i) AS "+
				"(SELECT 1 UNION ALL SELECT i + 1 FROM n "+rows+") SELECT "+columns+", "+entry+" AS entry FROM n")
		}
	}
	for name, c := range map[string]struct {
		change      func(*testing.T, archiveFiles)
		zeros, want string
	}{
		"an empty invite": {want: "must have 8 to 128 characters", change: func(_ *testing.T, files archiveFiles) {
			path := files.pathOf("access.json")
			files[path] = bytes.Replace(files[path], []byte(`"invites": {`), []byte(`"invites": {"": {"id": 9, "createdT": 1, "used": 0},`), 1)
		}},
		"a view of large blobs": {want: "its tables are not those", change: replaceLog("WHERE i < 30", "zeroblob(10000000)")},
		"an endless view":       {want: "its tables are not those", change: replaceLog("", "x''")},
		"a trigger": {want: "its tables are not those", change: func(t *testing.T, files archiveFiles) {
			files.runSQL(t, "history.sqlite", "CREATE TRIGGER sqliteXt AFTER INSERT ON snapshots BEGIN SELECT 1; END")
		}},
		"zeros": {want: "is refused", zeros: "worlds/x/history.sqlite", change: func(*testing.T, archiveFiles) {}},
	} {
		t.Run(name, func(t *testing.T) {
			files := unzip(t, p.Read(p.Files()[0]))
			c.change(t, files)
			path := filepath.Join(t.TempDir(), p.Files()[0])
			files.write(t, path, c.zeros)

			friend := p.NewMachine()
			cmd := exec.Command("sh", "-c", `ulimit -d "$0" && exec "$@"`, fmt.Sprint(maxRefusalMiB<<10),
				Binary, "backup", "restore", "--from", path, "--yes", "--data-dir", friend.DataDir)
			log := LogTo(t, cmd)
			Check(t, cmd.Start())
			defer func() { _ = cmd.Process.Kill() }()
			log.Await(c.want)
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != 1 || Exists(friend.DataDir) {
				t.Errorf("%v:\n%s", cmd.ProcessState, log)
			}
		})
	}
}
