package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "driftlands/e2e/harness"
)

// These tests move, delete or replace files and folders while the world is being served.

func TestAServerWhoseFolderIsReplacedWritesNothingThereAndExits(t *testing.T) {
	t.Parallel()
	data, first, ada := serveWithWalls(t)
	dir, older := WorldDir(t, data), filepath.Join(t.TempDir(), "older")
	runCLI(t, data, "save")
	first.Freeze() // otherwise files come and go during the copy
	Check(t, os.CopyFS(older, os.DirFS(dir)))
	first.Thaw()
	ada.AwaitDurable(ada.PlaceWall(-1))
	first.Join("Eve")
	runCLI(t, data, "ban", "Eve")

	Check(t, os.Rename(dir, filepath.Join(t.TempDir(), "moved away")))
	Check(t, os.Rename(older, dir))
	second := Serve(t, data)
	bo := second.Join("Bo")
	bo.AwaitDurable(bo.Drain)
	_, _ = ada.Do("place", Fields{"structureId": "wall", "x": -2, "y": 2, "rotation": 0})

	if code := first.ExitCode(); code != 5 {
		t.Errorf("the first server exits %d", code)
	}
	if save := ReadFile(t, SavePath(t, data)); !strings.Contains(save, `"Bo"`) || strings.Count(save, `"wall"`) != 3 {
		t.Errorf("the first server has written into the second one's folder:\n%s", save)
	}
	WantIn(t, runCLI(t, data, "status"), "1 of 32: Bo")
	rescued, _ := filepath.Glob(dir + ".rescued-*Z.json")
	if len(rescued) != 1 || strings.Count(ReadFile(t, rescued[0]), `"wall"`) < 4 {
		t.Fatalf("the first server's world is not in %q", rescued)
	}
	WantIn(t, ReadFile(t, strings.TrimSuffix(rescued[0], "json")+"access.json"), `"banned": true`)

	second.Stop()
	_, log := serveLogged(t, data)
	log.Await("has play that this world may lack")
	wantExit(t, 1, rescued[0], "status", "--check", "--data-dir", data)
}

func TestAServerWhoseWorldsFolderIsDeletedRescuesTheWorldToTheFolderAbove(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	d, log := serveLogged(t, data, "--stop-timeout", "1s")
	d.Join("Ada").PlaceWall(0)
	Check(t, os.Rename(filepath.Join(data, "worlds"), filepath.Join(t.TempDir(), "gone")))
	d.Signal(syscall.SIGTERM)
	code := d.ExitCode()
	rescued, _ := filepath.Glob(filepath.Join(data, "*.rescued-*Z.json"))
	if code != 1 || len(rescued) != 1 {
		t.Fatalf("it exits %d, and leaves %q", code, rescued)
	}
	WantIn(t, ReadFile(t, rescued[0]), `"wall"`)
	WantIn(t, log.String(), rescued[0])
	wantExit(t, 2, rescued[0], "serve", "--data-dir", data, "--listen", "127.0.0.1:0")
}

func TestARescueAboveADeletedDataFolderIsNoticedWhenTheWorldIsServedAgain(t *testing.T) {
	t.Parallel()
	data, backup := NewWorld(t), filepath.Join(t.TempDir(), "backup")
	GrantAda(t, data, 50)
	runCLI(t, data, "world", "copy", "--to", backup)
	d := Launch(t, ServeCommand(data, "--stop-timeout", "1s"))
	d.Join("Ada").PlaceWall(0)
	Check(t, os.Rename(data, filepath.Join(t.TempDir(), "gone")))
	d.Signal(syscall.SIGTERM)
	d.ExitCode()
	rescued, _ := filepath.Glob(filepath.Join(filepath.Dir(data), "*.rescued-*Z.json"))
	if len(rescued) != 1 {
		t.Fatalf("the rescue files are %q", rescued)
	}

	Check(t, os.CopyFS(data, os.DirFS(backup)))
	_, log := serveLogged(t, data)
	log.Await("has play that this world may lack")
	wantExit(t, 1, rescued[0], "status", "--check", "--data-dir", data)
}

func TestAFileThatIsPutInPlaceWhileServingIsKeptAndReported(t *testing.T) {
	t.Parallel()
	data, _, _ := serveWithWalls(t)
	runCLI(t, data, "save")
	for _, name := range []string{"save.json", "access.json"} {
		path := filepath.Join(WorldDir(t, data), name)
		Check(t, os.WriteFile(path, []byte("the only copy"), 0o600))
		Eventually(t, name+" is written again", func() bool { return ReadFile(t, path) != "the only copy" })
		kept, _ := filepath.Glob(path + ".replaced-*Z")
		if len(kept) != 1 || ReadFile(t, kept[0]) != "the only copy" {
			t.Fatalf("it is not in %q", kept)
		}
		Eventually(t, "status --check names it", func() bool {
			out, _ := Command("status", "--check", "--data-dir", data).Output()
			return strings.Contains(string(out), kept[0])
		})
	}
}

func TestASaveThatIsPutInPlaceWhileFlushesFailIsKept(t *testing.T) {
	t.Parallel()
	data, _, ada := serveWithWalls(t)
	dir, moved := WorldDir(t, data), filepath.Join(t.TempDir(), "away")
	runCLI(t, data, "save")
	Check(t, os.Rename(dir, moved))
	placed := ada.PlaceWall(-1)
	Eventually(t, "a flush has failed", func() bool {
		rescued, _ := filepath.Glob(dir + ".rescued-*Z.json")
		return len(rescued) > 0
	})
	Check(t, os.WriteFile(filepath.Join(moved, "save.json"), []byte("the only copy"), 0o600))
	Check(t, os.Rename(moved, dir))
	ada.AwaitDurable(placed)

	kept, _ := filepath.Glob(filepath.Join(dir, "save.json.replaced-*"))
	if len(kept) != 1 || ReadFile(t, kept[0]) != "the only copy" {
		t.Errorf("it is not in %q", kept)
	}
}

func TestAServerWhoseLockFileIsDeletedSaysSoAndExits(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d, log := serveLogged(t, data)
	Check(t, os.Remove(filepath.Join(WorldDir(t, data), "lock")))
	if code := d.ExitCode(); code != 5 {
		t.Errorf("it exits %d", code)
	}
	WantIn(t, log.String(), "its lock file was deleted")
}

func TestAFolderThatIsMovedAwayAndBackLosesNothing(t *testing.T) {
	t.Parallel()
	data, d, ada := serveWithWalls(t)
	dir, moved := WorldDir(t, data), filepath.Join(t.TempDir(), "away")
	Check(t, os.Rename(dir, moved))
	placed := ada.PlaceWall(-1)
	ada.WaitUntil(func() bool { return ada.SaveFailing })
	if rescued, _ := filepath.Glob(dir + ".rescued-*Z.json"); len(rescued) != 1 || ada.Durable >= placed {
		t.Errorf("drain %d is durable, and the rescue files are %q", ada.Durable, rescued)
	}
	Check(t, os.Rename(moved, dir))
	ada.AwaitDurable(placed)
	d.Stop()
	if rescued, _ := filepath.Glob(dir + ".rescued-*"); rescued != nil {
		t.Errorf("%q is left", rescued)
	}
	wantWalls(t, data, 4)
}

func TestFilesThatAreDeletedUnderAnIdleServerAreWrittenAgain(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	runCLI(t, data, "ban", "Ada")
	runCLI(t, data, "save")
	dir := WorldDir(t, data)
	for _, name := range []string{"save.json", "access.json", "admin.json"} {
		path := filepath.Join(dir, name)
		Check(t, os.Remove(path))
		Eventually(t, name+" is back", func() bool { return Exists(path) })
	}
	d.Kill()
	d = Serve(t, data)
	if _, err := d.Dial("Ada"); !strings.Contains(fmt.Sprint(err), "Banned") {
		t.Error(err)
	}
	if walls := len(d.Join("Bo").Tables()["structures"]); walls != 3 {
		t.Errorf("there are %d walls", walls)
	}
}

func TestAHistoryThatIsDeletedWhileServingBeginsAnewWithAWarning(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	WriteConfig(t, data, "save.json", `{"historyIntervalSecs": 1}`)
	d, log := serveLogged(t, data)
	Eventually(t, "the first snapshot", func() bool { return StatusOf(t, data).History.Made > 0 })
	files, _ := filepath.Glob(filepath.Join(WorldDir(t, data), "history.sqlite*"))
	for _, path := range files {
		_ = os.Remove(path) // a journal may be gone already
	}
	d.Join("Ada").PlaceWall(0)
	log.Await("the history was replaced")
	Eventually(t, "a snapshot with the wall", func() bool {
		list, _ := Command("snapshot", "list", "--json", "--data-dir", data).Output()
		return strings.Contains(string(list), `"structures": 1`)
	})
	wantExit(t, 1, "the history lost its snapshots", "status", "--check", "--data-dir", data)
}

func TestACopyOfTheHistoryThatIsPutBackAfterAKillIsIntact(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	d.Stop()
	path := filepath.Join(WorldDir(t, data), "history.sqlite")
	backup, listed := ReadFile(t, path), runCLI(t, data, "snapshot", "list")
	d = Serve(t, data)
	ada := d.Join("Ada")
	ada.AwaitDurable(ada.PlaceWall(-1))
	runCLI(t, data, "snapshot", "create")
	d.Kill()

	Check(t, os.WriteFile(path, []byte(backup), 0o644))
	if now := runCLI(t, data, "snapshot", "list"); now != listed {
		t.Errorf("the copy had\n%sand now has\n%s", listed, now)
	}
	runCLI(t, data, "snapshot", "verify")
}
