package platform

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	. "driftlands/e2e/harness"
)

func TestOnPlatformWindowsAWorldSurvivesKillsAndIsRestoredFromABackup(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		pc.checkLifeOfAWorld(pc.home)
		// Windows cannot delete a temporary file that is still open.
		pattern := filepath.Join(pc.home, "Temp", "driftlandsd-*")
		if left, _ := filepath.Glob(pattern); len(left) > 0 || !Exists(filepath.Dir(pattern)) {
			t.Errorf("the temporary folder is missing, or still has %q", left)
		}
	})
}

func TestOnPlatformWindowsAFileThatIsOpenElsewhereLosesNothing(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		data := filepath.Join(pc.home, "Mes jeux")
		pc.createWorld(data)
		save := SavePath(t, data)

		t.Log("A save that cannot be read is not taken for a damaged one.")
		release := pc.hold(save, shareNothing)
		pc.fails(1, "close the program that has the file open", data, "serve", "--listen", "127.0.0.1:0")

		t.Log("A start and a save wait for a virus scanner.")
		const scan = time.Second
		time.AfterFunc(scan, release)
		d := pc.serve(data)
		ada := d.Join("Ada")
		ada.AwaitDurable(ada.Drain)
		time.AfterFunc(scan, pc.hold(save, shareReadWrite))
		scanned := ada.PlaceWall(-2)
		ada.WaitUntil(func() bool { return ada.SaveFailing || ada.Durable >= scanned })
		if ada.SaveFailing {
			t.Fatal("the save did not wait")
		}

		t.Log("While the save stays open, play goes on and is not called durable.")
		release = pc.hold(save, shareReadWrite)
		placed := ada.PlaceWall(-1)
		ada.WaitUntil(func() bool { return ada.SaveFailing })
		Eventually(t, "the status names the cause", func() bool {
			return strings.Contains(pc.run(data, "status"), "no other program may have the file open")
		})
		last := ada.PlaceWall(0)
		if ada.Durable >= placed {
			t.Errorf("drain %d is called durable", placed)
		}
		release()
		ada.AwaitDurable(last)

		t.Log("A previous save that stays open does not stop the saving.")
		release = pc.hold(filepath.Join(filepath.Dir(save), "save.1.json"), shareNothing)
		ada.AwaitDurable(ada.PlaceWall(1))
		ada.AwaitDurable(ada.PlaceWall(2))
		d.Kill()
		release()
		d = pc.serve(data)
		ada = d.Join("Ada")
		wantStructures(t, ada, 5)

		t.Log("A stop that cannot save says so, and leaves the last save valid.")
		ada.AwaitDurable(ada.Drain)
		release = pc.hold(save, shareReadWrite)
		ada.PlaceWall(3)
		pc.fails(1, "not saved", data, "stop")
		if code := d.ExitCode(); code != 1 {
			t.Error("the server exited with ", code)
		}
		release()
		wantStructures(t, pc.serve(data).Join("Ada"), 5)
	})
}

func TestOnPlatformWindowsAFullDiskIsNamedAndSavingResumes(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		data := filepath.Join(pc.home, "Petit disque")
		Check(t, os.Mkdir(data, 0o755))
		Check(t, unix.Mount("tmpfs", data, "tmpfs", 0, "size=2m"))
		t.Cleanup(func() { Check(t, unix.Unmount(data, unix.MNT_DETACH)) })
		pc.createWorld(data)
		d := pc.serve(data)
		ada := d.Join("Ada")
		pc.run(data, "snapshot", "create")
		ada.AwaitDurable(ada.Drain)

		free := Fill(t, data)
		placed := ada.PlaceWall(0)
		ada.WaitUntil(func() bool { return ada.SaveFailing })
		WantIn(t, pc.run(data, "status"), "FAILING", "free some space")
		free()
		ada.AwaitDurable(placed)
		pc.stop(data, d)

		Fill(t, data)
		for _, args := range [][]string{
			{"serve", "--listen", "127.0.0.1:0"},
			{"snapshot", "create"},
			{"snapshot", "export", "1", "-o", pc.path(data) + `\first.json`},
			{"backup", "create", "--to", pc.path(data)},
			{"ban", "Ada"},
			{"pack", "new", "reef"},
			{"world", "create"},
		} {
			pc.fails(1, "free some space", data, args...)
		}
		rescued := filepath.Join(pc.home, "Grand disque")
		pc.run(data, "world", "copy", "--to", pc.path(rescued))
		wantStructures(t, pc.serve(rescued).Join("Ada"), 1)
	})
}

// zipWithBackslashes packs a folder as Windows PowerShell does, whose entries have backslashes in their names.
func zipWithBackslashes(t *testing.T, dir, path string) {
	file, err := os.Create(path)
	Check(t, err)
	archive := zip.NewWriter(file)
	Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		Check(t, err)
		inArchive, content := filepath.Join(filepath.Base(dir), name), ""
		if entry.IsDir() {
			inArchive += "/"
		} else {
			content = ReadFile(t, filepath.Join(dir, name))
		}
		w, err := archive.Create(strings.ReplaceAll(inArchive, "/", `\`))
		Check(t, err)
		_, err = w.Write([]byte(content))
		return err
	}))
	Check(t, errors.Join(archive.Close(), file.Close()))
}

func TestOnPlatformWindowsAHostLooksAfterPacksAndWorlds(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		data := filepath.Join(pc.home, "Mes jeux préférés")
		pc.createWorld(data)
		d := pc.serve(data)
		d.Join("Ada")

		t.Log("A new pack, a zipped pack and settings from Notepad are taken at a reload.")
		WantIn(t, pc.run(data, "pack", "new", "reef"), pc.path(data)+`\packs\reef`)
		elsewhere := filepath.Join(pc.home, "Atelier")
		pc.run(elsewhere, "pack", "new", "caves")
		zipped := filepath.Join(data, "packs", "Grottes à thème.zip")
		zipWithBackslashes(t, filepath.Join(elsewhere, "packs", "caves"), zipped)
		Check(t, os.MkdirAll(filepath.Join(data, "config"), 0o755))
		Check(t, os.WriteFile(filepath.Join(data, "config", "host.json"), []byte("\ufeff{\r\n\"maxPlayers\": 3\r\n}\r\n"), 0o644))
		pc.run(data, "reload")
		ada := d.Join("Ada")
		pc.run(data, "give", "Ada", "reef.charm", "1")
		pc.run(data, "give", "Ada", "caves.charm", "1")
		WantIn(t, pc.run(data, "status"), "1 of 3")

		t.Log("The command that takes a restore back can be pasted.")
		pc.run(data, "snapshot", "create", "--name", "before")
		ada.PlaceWall(0)
		pc.stop(data, d)
		restored := pc.run(data, "snapshot", "restore", "before", "--yes")
		undo := regexp.MustCompile(`To undo it: (.*)`).FindStringSubmatch(restored)
		if undo == nil {
			t.Fatal(restored)
		}
		pc.runPasted(undo[1] + " --yes")
		d = pc.serve(data)
		wantStructures(t, d.Join("Ada"), 1)

		t.Log("A world is copied while it is served, and renamed and deleted afterwards.")
		pc.run(data, "world", "map", "-o", pc.path(pc.home)+`\Carte de l'île.png`)
		pc.run(data, "world", "copy", "--to", pc.path(elsewhere))
		pc.stop(data, d)
		pc.run(data, "world", "rename", "Île d'été", "Hiver")
		pc.run(data, "world", "delete", "Hiver", "--yes")
		WantIn(t, pc.run(data, "world", "list"), "There is no world")
		WantIn(t, pc.run(elsewhere, "world", "list"), "Île d'été")
	})
}
