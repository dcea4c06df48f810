package e2e

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"
)

// runCLI runs a driftlandsd command on a data folder, expects it to succeed, and returns its stdout.
func runCLI(t *testing.T, dataDir string, args ...string) string {
	t.Helper()
	return output(t, command(append(args, "--data-dir", dataDir)...))
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// serveWithWalls serves a new world, has Ada build three walls, and waits until they are durable.
func serveWithWalls(t *testing.T) (dataDir string, d *daemon, ada player) {
	dataDir = newWorld(t)
	grantAda(t, dataDir, 50)
	d = serve(t, dataDir)
	ada = d.join("Ada")
	for x := range 3 {
		ada.do("place", fields{"structureId": "wall", "x": x, "y": 2, "rotation": 0})
	}
	built := ada.Drain
	ada.until(func() bool { return ada.Durable >= built })
	return dataDir, d, ada
}

func wantWalls(t *testing.T, dataDir string, want int) {
	t.Helper()
	d := serve(t, dataDir)
	ada := d.join("Ada")
	if got := len(ada.Tables()["structures"]); got != want {
		t.Errorf("there are %d walls, want %d", got, want)
	}
	_ = ada.Close()
	d.stop()
}

func TestDemolishRestoreToBeforeAndUndoTheRestore(t *testing.T) {
	t.Parallel()
	data, d, ada := serveWithWalls(t)
	runCLI(t, data, "snapshot", "create", "--name", "base")
	for _, id := range []string{"1", "2"} {
		ada.do("demolish", fields{"instanceId": id})
	}
	demolished := ada.Drain
	ada.until(func() bool { return ada.Durable >= demolished })
	wantIn(t, runCLI(t, data, "snapshot", "diff", "base"), "2 walls gone", "4 wood more in Ada's bag")
	wantExit(t, 5, "stop that process first", "snapshot", "restore", "base", "--yes", "--data-dir", data)
	d.stop()

	wantExit(t, 2, "2 walls new", "snapshot", "restore", "base", "--data-dir", data)
	undo := regexp.MustCompile(`To undo it: driftlandsd (.*)`).FindStringSubmatch(
		runCLI(t, data, "snapshot", "restore", "base", "--yes"),
	)
	wantWalls(t, data, 3)
	wantExit(t, 0, "2 walls gone", append(strings.Fields(undo[1]), "--yes")...)
	wantWalls(t, data, 1)

	var pictures [2][]byte
	for i, args := range [][]string{nil, {"--snapshot", "base"}} {
		path := filepath.Join(t.TempDir(), "map.png")
		runCLI(t, data, append([]string{"world", "map", "-o", path}, args...)...)
		pictures[i], _ = os.ReadFile(path)
		_, err := png.Decode(bytes.NewReader(pictures[i]))
		check(t, err)
	}
	if bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the maps do not show the walls")
	}
}

func TestWithEveryJSONFileZeroedTheMessageGivesTheCommandThatRestores(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	d.stop()
	paths, _ := filepath.Glob(filepath.Join(data, "worlds", "*", "*.json"))
	for _, path := range paths {
		check(t, os.WriteFile(path, make([]byte, 2000), 0o644))
	}
	cmd := serveCommand(data, "--log-format", "console")
	out, _ := cmd.CombinedOutput()
	advice := regexp.MustCompile(`driftlandsd (snapshot restore .*)`).FindSubmatch(out)
	if cmd.ProcessState.ExitCode() != 4 || advice == nil {
		t.Fatalf("%v\n%s", cmd.ProcessState, out)
	}
	wantExit(t, 0, "a damaged file is kept as", append(strings.Fields(string(advice[1])), "--yes")...)
	if kept, _ := filepath.Glob(filepath.Join(data, "worlds", "*", "*.unreadable-*")); len(kept) != len(paths) {
		t.Errorf("of %q, kept %q", paths, kept)
	}
	wantWalls(t, data, 3)
}

func TestAFlippedByteIsFoundByVerifyAndRefusedByRestore(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	runCLI(t, data, "snapshot", "create")
	save, path := savePath(t, data), filepath.Join(filepath.Dir(savePath(t, data)), "history.sqlite")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	var blob []byte
	check(t, db.QueryRow("SELECT data FROM blobs ORDER BY length(data) DESC").Scan(&blob))
	check(t, db.Close())
	file, _ := os.ReadFile(path)
	for at := bytes.Index(file, blob); at >= 0; at = bytes.Index(file, blob) {
		file[at+len(blob)/2] ^= 1
	}
	check(t, os.WriteFile(path, file, 0o644))

	before, _ := os.ReadFile(save)
	wantExit(t, 1, "snapshot 1 is damaged", "snapshot", "verify", "--data-dir", data)
	wantExit(t, 1, "snapshot 1 is damaged", "snapshot", "restore", "1", "--yes", "--data-dir", data)
	if after, _ := os.ReadFile(save); !bytes.Equal(before, after) {
		t.Error("the save has changed")
	}
}

func TestAKillDuringACopyLeavesAWholeCopyOrNone(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	defer d.stop()
	began := time.Now()
	runCLI(t, data, "world", "copy", "--to", t.TempDir())
	took := time.Since(began)
	rng, killed := rand.New(rand.NewPCG(4, 4)), 0
	for range 8 {
		target := t.TempDir()
		cmd := command("world", "copy", "--to", target, "--data-dir", data)
		check(t, cmd.Start())
		time.AfterFunc(time.Duration(rng.Int64N(int64(took))), func() { _ = cmd.Process.Kill() })
		if cmd.Wait() != nil {
			killed++
		}
		if runCLI(t, target, "world", "list", "--json") == "[]\n" {
			runCLI(t, data, "world", "copy", "--to", target)
		}
		runCLI(t, target, "world", "verify")
		wantIn(t, runCLI(t, target, "world", "inspect"), "Structures: 3")
		wantIn(t, runCLI(t, target, "snapshot", "list"), "auto")
	}
	if killed == 0 {
		t.Error("none was killed before its end")
	}
}

// Each command first runs to its end to be timed, and then runs again and is killed at a random moment.
func TestAKillDuringASnapshotOrARestoreLosesNothing(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	save := savePath(t, data)
	empty, _ := os.ReadFile(save)
	var worlds [2]string
	for i := range worlds {
		var rows []string
		for id := range 3000 {
			rows = append(rows,
				fmt.Sprintf(`"%d":{"structureId":"wall","x":%d,"y":%d,"rotation":0,"w":1,"h":1,"builtBy":""}`, id+1, id, i))
		}
		worlds[i] = strings.Replace(string(empty), `"structures": {}`, `"structures": {`+strings.Join(rows, ",")+"}", 1)
		check(t, os.WriteFile(save, []byte(worlds[i]), 0o644))
		runCLI(t, data, "snapshot", "create")
	}
	rng, killed := rand.New(rand.NewPCG(3, 3)), 0
	for round := range 16 {
		// This save is in no snapshot yet, so only the undo snapshot that the restore pins can preserve it.
		present := strings.Replace(worlds[0], `"rotation":0`, fmt.Sprintf(`"rotation":0%*s`, round+1, ""), 1)
		args := [][]string{{"snapshot", "create"}, {"snapshot", "restore", "2", "--yes"}}[round%2]
		began := time.Now()
		runCLI(t, data, args...)
		took := time.Since(began)
		check(t, os.WriteFile(save, []byte(present), 0o644))
		cmd := command(append(args, "--data-dir", data)...)
		check(t, cmd.Start())
		time.AfterFunc(took/2+time.Duration(rng.Int64N(int64(took/2))), func() { _ = cmd.Process.Kill() })
		if cmd.Wait() != nil {
			killed++
		}

		runCLI(t, data, "snapshot", "verify")
		if after, _ := os.ReadFile(save); string(after) != present {
			var all []struct{ ID int }
			check(t, json.Unmarshal([]byte(runCLI(t, data, "snapshot", "list", "--json")), &all))
			exported := filepath.Join(t.TempDir(), "undo.json")
			runCLI(t, data, "snapshot", "export", fmt.Sprint(all[0].ID), "-o", exported)
			if undo, _ := os.ReadFile(exported); string(after) != worlds[1] || string(undo) != present {
				t.Fatalf("round %d: the save is neither the old one, nor the new one with the old one pinned", round)
			}
		}
	}
	if killed == 0 {
		t.Error("none was killed before its end")
	}
}

func TestSnapshotsComeAtTheStartAndTheStopButNotForAnIdleRun(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	d.stop()
	first := runCLI(t, data, "snapshot", "list", "--json")
	wantIn(t, first, `"structures": 0`, `"structures": 3`, `"kind": "auto"`)
	serve(t, data).stop()
	if diff := cmp.Diff(first, runCLI(t, data, "snapshot", "list", "--json")); diff != "" {
		t.Error(diff)
	}
}

func TestABrokenHistoryDisturbsNeitherPlayNorTheSave(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	check(t, os.Mkdir(filepath.Join(filepath.Dir(savePath(t, data)), "history.sqlite"), 0o755))
	var log strings.Builder
	cmd := serveCommand(data)
	cmd.Stderr = &log
	d := launch(t, cmd)
	d.join("Ada")
	d.stop()
	wantIn(t, log.String(), "the history is getting no snapshots")
	wantIn(t, runCLI(t, data, "world", "inspect"), "Ada")
}

func TestACopyMadeWhileServingOpensAsItIs(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	runCLI(t, data, "snapshot", "create", "--name", "base")
	target := filepath.Join(t.TempDir(), "a backup? 100% #1")
	runCLI(t, data, "world", "copy", "--to", target)
	wantExit(t, 1, "has this world already", "world", "copy", "--to", target, "--data-dir", data)
	wantIn(t, runCLI(t, target, "snapshot", "list"), "base")
	copied := serve(t, target)
	if copied.invite != d.invite || len(copied.join("Ada").Tables()["structures"]) != 3 {
		t.Error("the copy has another invite, or lacks the walls")
	}
}

func TestRemoveAPackPlayPutItBackAndAllIsThere(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	grantAda(t, data, 50)
	text, _ := os.ReadFile(savePath(t, data))
	text = bytes.Replace(text, []byte(`"stacks":[`), []byte(`"stacks":[{"itemId":"orchard.apple","count":9},`), 1)
	text = bytes.Replace(text, []byte(`"meadow": {}`), []byte(`"meadow": {}, "orchard.isle": {}`), 1)
	check(t, os.WriteFile(savePath(t, data), text, 0o644))
	check(t, os.CopyFS(filepath.Join(data, "packs"), os.DirFS("../examples/packs")))

	d := serve(t, data)
	ada := d.join("Ada")
	ada.do("place", fields{"structureId": "orchard.press", "x": 1, "y": 0, "rotation": 0})
	ada.do("craft", fields{"recipeId": "orchard.cider"})
	ada.do("store", fields{"container": "s1", "itemId": "orchard.cider", "count": 1})
	d.stop()

	movedPack := filepath.Join(t.TempDir(), "orchard")
	check(t, os.Rename(filepath.Join(data, "packs", "orchard"), movedPack))
	var log strings.Builder
	cmd := serveCommand(data)
	cmd.Stderr = &log
	d = launch(t, cmd)
	d.join("Ada").do("place", fields{"structureId": "wall", "x": 0, "y": 2, "rotation": 0})
	d.stop()
	wantIn(t, log.String(), `the content pack \"orchard\" is missing`)

	ada = launch(t, serveCommand(data, "--pack", movedPack)).join("Ada")
	ada.do("craft", fields{"recipeId": "orchard.cider"})
	ada.do("store", fields{"container": "s1", "itemId": "orchard.cider", "count": 1})
	got := countItem(ada.Mirror, "sharedStorage", "s1", "orchard.cider")
	if got != 2 || len(ada.Tables()["structures"]) != 2 {
		t.Errorf("there is %d cider, and the structures are %s", got, ada.Tables()["structures"])
	}
}
