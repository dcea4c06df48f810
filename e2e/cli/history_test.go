package cli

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

	. "driftlands/e2e/harness"
)

// runCLI runs a driftlandsd command on a data folder, expects it to succeed, and returns its stdout.
func runCLI(t *testing.T, dataDir string, args ...string) string {
	t.Helper()
	return Output(t, Command(append(args, "--data-dir", dataDir)...))
}

// serveWithWalls serves a new world, has Ada build three walls, and waits until they are durable.
func serveWithWalls(t *testing.T) (dataDir string, d *Daemon, ada Player) {
	dataDir = NewWorld(t)
	GrantAda(t, dataDir, 50)
	d = Serve(t, dataDir)
	ada = d.Join("Ada")
	for x := range 3 {
		ada.MustDo("place", Fields{"structureId": "wall", "x": x, "y": 2, "rotation": 0})
	}
	built := ada.Drain
	ada.WaitUntil(func() bool { return ada.Durable >= built })
	return dataDir, d, ada
}

func wantWalls(t *testing.T, dataDir string, want int) {
	t.Helper()
	d := Serve(t, dataDir)
	ada := d.Join("Ada")
	if got := len(ada.Tables()["structures"]); got != want {
		t.Errorf("there are %d walls, want %d", got, want)
	}
	_ = ada.Close()
	d.Stop()
}

func TestDemolishRestoreToBeforeAndUndoTheRestore(t *testing.T) {
	t.Parallel()
	data, d, ada := serveWithWalls(t)
	runCLI(t, data, "snapshot", "create", "--name", "base")
	for _, id := range []string{"1", "2"} {
		ada.MustDo("demolish", Fields{"instanceId": id})
	}
	demolished := ada.Drain
	ada.WaitUntil(func() bool { return ada.Durable >= demolished })
	WantIn(t, runCLI(t, data, "snapshot", "diff", "base"), "2 walls gone", "4 wood more in Ada's bag")
	wantExit(t, 5, "stop that process first", "snapshot", "restore", "base", "--yes", "--data-dir", data)
	d.Stop()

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
		Check(t, err)
	}
	if bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the maps do not show the walls")
	}
}

func TestWithEveryJSONFileZeroedTheMessageGivesTheCommandThatRestores(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	d.Stop()
	paths, _ := filepath.Glob(filepath.Join(data, "worlds", "*", "*.json"))
	for _, path := range paths {
		Check(t, os.WriteFile(path, make([]byte, 2000), 0o644))
	}
	cmd := ServeCommand(data, "--log-format", "console")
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
	data := NewWorld(t)
	runCLI(t, data, "snapshot", "create")
	save, path := SavePath(t, data), filepath.Join(filepath.Dir(SavePath(t, data)), "history.sqlite")
	db, err := sql.Open("sqlite", path)
	Check(t, err)
	var blob []byte
	Check(t, db.QueryRow("SELECT data FROM blobs ORDER BY length(data) DESC").Scan(&blob))
	Check(t, db.Close())
	file, _ := os.ReadFile(path)
	for at := bytes.Index(file, blob); at >= 0; at = bytes.Index(file, blob) {
		file[at+len(blob)/2] ^= 1
	}
	Check(t, os.WriteFile(path, file, 0o644))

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
	defer d.Stop()
	began := time.Now()
	runCLI(t, data, "world", "copy", "--to", t.TempDir())
	took := time.Since(began)
	rng, killed := rand.New(rand.NewPCG(4, 4)), 0
	for range 8 {
		target := t.TempDir()
		cmd := Command("world", "copy", "--to", target, "--data-dir", data)
		Check(t, cmd.Start())
		time.AfterFunc(time.Duration(rng.Int64N(int64(took))), func() { _ = cmd.Process.Kill() })
		if cmd.Wait() != nil {
			killed++
		}
		if runCLI(t, target, "world", "list", "--json") == "[]\n" {
			runCLI(t, data, "world", "copy", "--to", target)
		}
		runCLI(t, target, "world", "verify")
		WantIn(t, runCLI(t, target, "world", "inspect"), "Structures: 3")
		WantIn(t, runCLI(t, target, "snapshot", "list"), "auto")
	}
	if killed == 0 {
		t.Error("none was killed before its end")
	}
}

// Each command first runs to its end to be timed, and then runs again and is killed at a random moment.
func TestAKillDuringASnapshotOrARestoreLosesNothing(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	save := SavePath(t, data)
	empty, _ := os.ReadFile(save)
	var worlds [2]string
	for i := range worlds {
		var rows []string
		for id := range 3000 {
			rows = append(rows,
				fmt.Sprintf(`"%d":{"structureId":"wall","x":%d,"y":%d,"rotation":0,"w":1,"h":1,"builtBy":""}`, id+1, id, i))
		}
		worlds[i] = strings.Replace(string(empty), `"structures": {}`, `"structures": {`+strings.Join(rows, ",")+"}", 1)
		Check(t, os.WriteFile(save, []byte(worlds[i]), 0o644))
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
		Check(t, os.WriteFile(save, []byte(present), 0o644))
		cmd := Command(append(args, "--data-dir", data)...)
		Check(t, cmd.Start())
		time.AfterFunc(took/2+time.Duration(rng.Int64N(int64(took/2))), func() { _ = cmd.Process.Kill() })
		if cmd.Wait() != nil {
			killed++
		}

		runCLI(t, data, "snapshot", "verify")
		if after, _ := os.ReadFile(save); string(after) != present {
			var all []struct{ ID int }
			Check(t, json.Unmarshal([]byte(runCLI(t, data, "snapshot", "list", "--json")), &all))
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
	d.Stop()
	first := runCLI(t, data, "snapshot", "list", "--json")
	WantIn(t, first, `"structures": 0`, `"structures": 3`, `"kind": "auto"`)
	Serve(t, data).Stop()
	if diff := cmp.Diff(first, runCLI(t, data, "snapshot", "list", "--json")); diff != "" {
		t.Error(diff)
	}
}

func TestABrokenHistoryDisturbsNeitherPlayNorTheSave(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	Check(t, os.Mkdir(filepath.Join(filepath.Dir(SavePath(t, data)), "history.sqlite"), 0o755))
	var log strings.Builder
	cmd := ServeCommand(data)
	cmd.Stderr = &log
	d := Launch(t, cmd)
	d.Join("Ada")
	d.Stop()
	WantIn(t, log.String(), "the history is getting no snapshots")
	WantIn(t, runCLI(t, data, "world", "inspect"), "Ada")
}

func TestACopyMadeWhileServingOpensAsItIs(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	runCLI(t, data, "snapshot", "create", "--name", "base")
	target := filepath.Join(t.TempDir(), "a backup? 100% #1")
	runCLI(t, data, "world", "copy", "--to", target)
	wantExit(t, 1, "has this world already", "world", "copy", "--to", target, "--data-dir", data)
	WantIn(t, runCLI(t, target, "snapshot", "list"), "base")
	copied := Serve(t, target)
	if copied.Invite != d.Invite || len(copied.Join("Ada").Tables()["structures"]) != 3 {
		t.Error("the copy has another invite, or lacks the walls")
	}
}

func TestRemoveAPackPlayPutItBackAndAllIsThere(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	text, _ := os.ReadFile(SavePath(t, data))
	text = bytes.Replace(text, []byte(`"stacks":[`), []byte(`"stacks":[{"itemId":"orchard.apple","count":9},`), 1)
	text = bytes.Replace(text, []byte(`"meadow": {}`), []byte(`"meadow": {}, "orchard.isle": {}`), 1)
	Check(t, os.WriteFile(SavePath(t, data), text, 0o644))
	Check(t, os.CopyFS(filepath.Join(data, "packs"), os.DirFS("../examples/packs")))

	d := Serve(t, data)
	ada := d.Join("Ada")
	ada.MustDo("place", Fields{"structureId": "orchard.press", "x": 1, "y": 0, "rotation": 0})
	ada.MustDo("craft", Fields{"recipeId": "orchard.cider"})
	ada.MustDo("store", Fields{"container": "s1", "itemId": "orchard.cider", "count": 1})
	d.Stop()

	movedPack := filepath.Join(t.TempDir(), "orchard")
	Check(t, os.Rename(filepath.Join(data, "packs", "orchard"), movedPack))
	var log strings.Builder
	cmd := ServeCommand(data)
	cmd.Stderr = &log
	d = Launch(t, cmd)
	d.Join("Ada").MustDo("place", Fields{"structureId": "wall", "x": 0, "y": 2, "rotation": 0})
	d.Stop()
	WantIn(t, log.String(), `the content pack \"orchard\" is missing`)

	ada = Launch(t, ServeCommand(data, "--pack", movedPack)).Join("Ada")
	ada.MustDo("craft", Fields{"recipeId": "orchard.cider"})
	ada.MustDo("store", Fields{"container": "s1", "itemId": "orchard.cider", "count": 1})
	got := CountItem(ada.Mirror, "sharedStorage", "s1", "orchard.cider")
	if got != 2 || len(ada.Tables()["structures"]) != 2 {
		t.Errorf("there is %d cider, and the structures are %s", got, ada.Tables()["structures"])
	}
}
