package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// These tests move, delete or replace files and folders while the world is being served.

func TestAServerWhoseFolderIsReplacedWritesNothingThereAndExits(t *testing.T) {
	t.Parallel()
	data, first, ada := serveWithWalls(t)
	dir, older := worldDir(t, data), filepath.Join(t.TempDir(), "older")
	runCLI(t, data, "save")
	first.freeze() // otherwise files come and go during the copy
	check(t, os.CopyFS(older, os.DirFS(dir)))
	first.thaw()
	ada.awaitDurable(ada.placeWall(-1))
	first.join("Eve")
	runCLI(t, data, "ban", "Eve")

	check(t, os.Rename(dir, filepath.Join(t.TempDir(), "moved away")))
	check(t, os.Rename(older, dir))
	second := serve(t, data)
	bo := second.join("Bo")
	bo.awaitDurable(bo.Drain)
	_, _ = ada.Do("place", fields{"structureId": "wall", "x": -2, "y": 2, "rotation": 0})

	if code := first.exitCode(); code != 5 {
		t.Errorf("the first server exits %d", code)
	}
	if save := readFile(t, savePath(t, data)); !strings.Contains(save, `"Bo"`) || strings.Count(save, `"wall"`) != 3 {
		t.Errorf("the first server has written into the second one's folder:\n%s", save)
	}
	wantIn(t, runCLI(t, data, "status"), "1 of 32: Bo")
	rescued, _ := filepath.Glob(dir + ".rescued-*Z.json")
	if len(rescued) != 1 || strings.Count(readFile(t, rescued[0]), `"wall"`) < 4 {
		t.Fatalf("the first server's world is not in %q", rescued)
	}
	wantIn(t, readFile(t, strings.TrimSuffix(rescued[0], "json")+"access.json"), `"banned": true`)

	second.stop()
	_, log := serveLogged(t, data)
	log.await("has play that this world may lack")
	wantExit(t, 1, rescued[0], "status", "--check", "--data-dir", data)
}

func TestAServerWhoseWorldsFolderIsDeletedRescuesTheWorldToTheFolderAbove(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	grantAda(t, data, 50)
	d, log := serveLogged(t, data, "--stop-timeout", "1s")
	d.join("Ada").placeWall(0)
	check(t, os.Rename(filepath.Join(data, "worlds"), filepath.Join(t.TempDir(), "gone")))
	d.signal(syscall.SIGTERM)
	code := d.exitCode()
	rescued, _ := filepath.Glob(filepath.Join(data, "*.rescued-*Z.json"))
	if code != 1 || len(rescued) != 1 {
		t.Fatalf("it exits %d, and leaves %q", code, rescued)
	}
	wantIn(t, readFile(t, rescued[0]), `"wall"`)
	wantIn(t, log.String(), rescued[0])
	wantExit(t, 2, rescued[0], "serve", "--data-dir", data, "--listen", "127.0.0.1:0")
}

func TestARescueAboveADeletedDataFolderIsNoticedWhenTheWorldIsServedAgain(t *testing.T) {
	t.Parallel()
	data, backup := newWorld(t), filepath.Join(t.TempDir(), "backup")
	grantAda(t, data, 50)
	runCLI(t, data, "world", "copy", "--to", backup)
	d := launch(t, serveCommand(data, "--stop-timeout", "1s"))
	d.join("Ada").placeWall(0)
	check(t, os.Rename(data, filepath.Join(t.TempDir(), "gone")))
	d.signal(syscall.SIGTERM)
	d.exitCode()
	rescued, _ := filepath.Glob(filepath.Join(filepath.Dir(data), "*.rescued-*Z.json"))
	if len(rescued) != 1 {
		t.Fatalf("the rescue files are %q", rescued)
	}

	check(t, os.CopyFS(data, os.DirFS(backup)))
	_, log := serveLogged(t, data)
	log.await("has play that this world may lack")
	wantExit(t, 1, rescued[0], "status", "--check", "--data-dir", data)
}

func TestAFileThatIsPutInPlaceWhileServingIsKeptAndReported(t *testing.T) {
	t.Parallel()
	data, _, _ := serveWithWalls(t)
	runCLI(t, data, "save")
	for _, name := range []string{"save.json", "access.json"} {
		path := filepath.Join(worldDir(t, data), name)
		check(t, os.WriteFile(path, []byte("the only copy"), 0o600))
		eventually(t, name+" is written again", func() bool { return readFile(t, path) != "the only copy" })
		kept, _ := filepath.Glob(path + ".replaced-*Z")
		if len(kept) != 1 || readFile(t, kept[0]) != "the only copy" {
			t.Fatalf("it is not in %q", kept)
		}
		eventually(t, "status --check names it", func() bool {
			out, _ := command("status", "--check", "--data-dir", data).Output()
			return strings.Contains(string(out), kept[0])
		})
	}
}

func TestASaveThatIsPutInPlaceWhileFlushesFailIsKept(t *testing.T) {
	t.Parallel()
	data, _, ada := serveWithWalls(t)
	dir, moved := worldDir(t, data), filepath.Join(t.TempDir(), "away")
	runCLI(t, data, "save")
	check(t, os.Rename(dir, moved))
	placed := ada.placeWall(-1)
	eventually(t, "a flush has failed", func() bool {
		rescued, _ := filepath.Glob(dir + ".rescued-*Z.json")
		return len(rescued) > 0
	})
	check(t, os.WriteFile(filepath.Join(moved, "save.json"), []byte("the only copy"), 0o600))
	check(t, os.Rename(moved, dir))
	ada.awaitDurable(placed)

	kept, _ := filepath.Glob(filepath.Join(dir, "save.json.replaced-*"))
	if len(kept) != 1 || readFile(t, kept[0]) != "the only copy" {
		t.Errorf("it is not in %q", kept)
	}
}

func TestAServerWhoseLockFileIsDeletedSaysSoAndExits(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d, log := serveLogged(t, data)
	check(t, os.Remove(filepath.Join(worldDir(t, data), "lock")))
	if code := d.exitCode(); code != 5 {
		t.Errorf("it exits %d", code)
	}
	wantIn(t, log.String(), "its lock file was deleted")
}

func TestAFolderThatIsMovedAwayAndBackLosesNothing(t *testing.T) {
	t.Parallel()
	data, d, ada := serveWithWalls(t)
	dir, moved := worldDir(t, data), filepath.Join(t.TempDir(), "away")
	check(t, os.Rename(dir, moved))
	placed := ada.placeWall(-1)
	ada.until(func() bool { return ada.SaveFailing })
	if rescued, _ := filepath.Glob(dir + ".rescued-*Z.json"); len(rescued) != 1 || ada.Durable >= placed {
		t.Errorf("drain %d is durable, and the rescue files are %q", ada.Durable, rescued)
	}
	check(t, os.Rename(moved, dir))
	ada.awaitDurable(placed)
	d.stop()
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
	dir := worldDir(t, data)
	for _, name := range []string{"save.json", "access.json", "admin.json"} {
		path := filepath.Join(dir, name)
		check(t, os.Remove(path))
		eventually(t, name+" is back", func() bool { return exists(path) })
	}
	d.kill()
	d = serve(t, data)
	if _, err := d.dial("Ada"); !strings.Contains(fmt.Sprint(err), "Banned") {
		t.Error(err)
	}
	if walls := len(d.join("Bo").Tables()["structures"]); walls != 3 {
		t.Errorf("there are %d walls", walls)
	}
}

func TestAHistoryThatIsDeletedWhileServingBeginsAnewWithAWarning(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	grantAda(t, data, 50)
	writeConfig(t, data, "save.json", `{"historyIntervalSecs": 1}`)
	d, log := serveLogged(t, data)
	eventually(t, "the first snapshot", func() bool { return statusOf(t, data).History.Made > 0 })
	files, _ := filepath.Glob(filepath.Join(worldDir(t, data), "history.sqlite*"))
	for _, path := range files {
		_ = os.Remove(path) // a journal may be gone already
	}
	d.join("Ada").placeWall(0)
	log.await("the history was replaced")
	eventually(t, "a snapshot with the wall", func() bool {
		list, _ := command("snapshot", "list", "--json", "--data-dir", data).Output()
		return strings.Contains(string(list), `"structures": 1`)
	})
	wantExit(t, 1, "the history lost its snapshots", "status", "--check", "--data-dir", data)
}

func TestACopyOfTheHistoryThatIsPutBackAfterAKillIsIntact(t *testing.T) {
	t.Parallel()
	data, d, _ := serveWithWalls(t)
	d.stop()
	path := filepath.Join(worldDir(t, data), "history.sqlite")
	backup, listed := readFile(t, path), runCLI(t, data, "snapshot", "list")
	d = serve(t, data)
	ada := d.join("Ada")
	ada.awaitDurable(ada.placeWall(-1))
	runCLI(t, data, "snapshot", "create")
	d.kill()

	check(t, os.WriteFile(path, []byte(backup), 0o644))
	if now := runCLI(t, data, "snapshot", "list"); now != listed {
		t.Errorf("the copy had\n%sand now has\n%s", listed, now)
	}
	runCLI(t, data, "snapshot", "verify")
}
