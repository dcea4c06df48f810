package cli

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"driftlands/internal/base/disk"
	"driftlands/internal/client"
	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

// These tests use a real full disk, a real frozen disk and a real limit on open files.

// mount mounts a file system for the length of a test, which needs root.
func mount(t *testing.T, args ...string) (dir string) {
	dir = t.TempDir()
	if out, err := exec.Command(RequireProgram(t, "mount"), append(args, dir)...).CombinedOutput(); err != nil {
		t.Skipf("this needs the right to mount a file system: %s", out)
	}
	t.Cleanup(func() { Check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

// worldOnDisk moves a stopped world with three walls to another disk.
func worldOnDisk(t *testing.T, mounted string) (dataDir string) {
	source, d, _ := serveWithWalls(t)
	d.Stop()
	dataDir = filepath.Join(mounted, "data")
	Check(t, os.CopyFS(dataDir, os.DirFS(source)))
	return dataDir
}

func smallDisk(t *testing.T) string { return mount(t, "-t", "tmpfs", "-o", "size=2m", "tmpfs") }

func TestAWorldCanBeRescuedFromAFullDisk(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"DELETE", "WAL"} { // the first release used WAL
		t.Run(journal, func(t *testing.T) {
			data, healthy := worldOnDisk(t, smallDisk(t)), t.TempDir()
			db, err := sql.Open("sqlite", filepath.Join(WorldDir(t, data), "history.sqlite"))
			Check(t, err)
			_, err = db.Exec("PRAGMA journal_mode = " + journal)
			Check(t, errors.Join(err, db.Close()))
			Fill(t, data)

			WantIn(t, runCLI(t, data, "snapshot", "list", "--json"), `"structures": 3`)
			runCLI(t, data, "snapshot", "export", "1", "-o", filepath.Join(healthy, "first.json"))
			runCLI(t, data, "snapshot", "diff", "1")
			runCLI(t, data, "world", "verify")
			WantIn(t, runCLI(t, data, "world", "copy", "--to", healthy, "--json"), `"hasHistory": true`)
			wantWalls(t, healthy, 3)
			for _, args := range [][]string{
				{"snapshot", "create"}, {"snapshot", "pin", "1"}, {"snapshot", "restore", "1", "--yes"},
				{"ban", "Ada"}, {"give", "Ada", "wood", "1"}, {"serve", "--listen", "127.0.0.1:0"},
			} {
				wantExit(t, 1, "free some space", append(args, "--data-dir", data)...)
			}
		})
	}
}

func TestWhileSavingFailsStatusCheckFailsAndACopyWarnsOfItsAge(t *testing.T) {
	t.Parallel()
	data := worldOnDisk(t, smallDisk(t))
	ada := Serve(t, data).Join("Ada")
	ada.AwaitDurable(ada.Drain)
	free := Fill(t, data)
	placed := ada.PlaceWall(-1)
	ada.WaitUntil(func() bool { return ada.SaveFailing })

	t.Run("status", func(t *testing.T) {
		wantExit(t, 0, "FAILING", "status", "--data-dir", data)
		wantExit(t, 1, "saves are failing: ", "status", "--check", "--data-dir", data)
		wantExit(t, 1, `"check": "saving"`, "status", "--check", "--json", "--data-dir", data)
	})
	t.Run("copy", func(t *testing.T) {
		for _, args := range [][]string{
			{"world", "copy", "--to", t.TempDir()}, {"world", "inspect"}, {"world", "verify"},
		} {
			wantExit(t, 0, "failing to save, so this is the world as it was", append(args, "--data-dir", data)...)
		}
	})
	free()
	ada.AwaitDurable(placed)
}

// A freezer can stop all writing to a disk of its own.
type freezer struct {
	t   *testing.T
	dir string
}

func newFreezer(t *testing.T) freezer {
	image := filepath.Join(t.TempDir(), "disk.img")
	Output(t, exec.Command(RequireProgram(t, "mkfs.ext4"), "-q", image, "100M"))
	return freezer{t, mount(t, "-o", "loop", image)}
}

// freeze blocks all writes to the disk until thaw is called. A shell does the thawing when its stdin
// closes, so the disk also thaws if the test is killed.
func (f freezer) freeze() (thaw func()) {
	cmd := exec.Command("sh", "-c", `"$0" -f "$1" && echo && read -r _; "$0" -u "$1"`,
		RequireProgram(f.t, "fsfreeze"), f.dir)
	input, err := cmd.StdinPipe()
	Check(f.t, err)
	frozen, err := cmd.StdoutPipe()
	Check(f.t, err)
	Check(f.t, cmd.Start())
	thaw = func() {
		_ = input.Close()
		_ = cmd.Wait()
	}
	f.t.Cleanup(thaw)
	_, err = frozen.Read(make([]byte, 1))
	Check(f.t, err)
	return thaw
}

func TestAStopOnAFrozenDiskLogsItsVerdictAndKeepsTheLock(t *testing.T) {
	t.Parallel()
	f := newFreezer(t)
	data := worldOnDisk(t, f.dir)
	d, log := serveLogged(t, data, "--stop-timeout", "1s")
	ada := d.Join("Ada")
	ada.AwaitDurable(ada.Drain)
	thaw := f.freeze()
	ada.PlaceWall(-1)

	d.Signal(syscall.SIGTERM)
	log.Await("the world was not saved within 1s")
	WantIn(t, log.String(), "the disk does not answer", "and lacks what changed from then to drain")
	if locked, err := (disk.OS{}).IsLocked(filepath.Join(WorldDir(t, data), "lock")); !locked {
		t.Error("the lock was released with a write under way: ", err)
	}
	thaw()
	if code := d.ExitCode(); code != 1 {
		t.Errorf("it exits %d", code)
	}
	runCLI(t, data, "world", "verify")
}

func TestOnAFrozenDiskABanIsEnforcedAndNewcomersAreAnswered(t *testing.T) {
	t.Parallel()
	f := newFreezer(t)
	data := worldOnDisk(t, f.dir)
	d, _ := serveLogged(t, data, "--stop-timeout", "1s")
	eve := d.Join("Eve")
	_, counted, _ := strings.Cut(strings.TrimSpace(runCLI(t, data, "invite", "create", "--uses", "1")), "#invite=")
	thaw := f.freeze()

	wantExit(t, 1, "The change is in force", "ban", "Eve", "--keep-invite", "--data-dir", data)
	if err := eve.Until(t.Context(), func() bool { return false }); !errors.Is(err, protocol.Banned) {
		t.Fatal("Eve was not banned: ", err)
	}
	d.Join("Bo")
	hello := protocol.Hello{Token: TokenOf("Cy"), Name: "Cy", Invite: counted}
	if _, err := client.Dial(t.Context(), "ws://"+d.Address+"/ws", hello); !errors.Is(err, protocol.CannotSave) {
		t.Error("a counted invite was spent with no record of it: ", err)
	}
	wantExit(t, 0, "Copied", "world", "copy", "--to", t.TempDir(), "--data-dir", data)

	thaw()
	Eventually(t, "a save", func() bool { return Command("save", "--data-dir", data).Run() == nil })
	d.Kill()
	if _, err := Serve(t, data).Dial("Eve"); !errors.Is(err, protocol.Banned) {
		t.Error("the ban was forgotten: ", err)
	}
}

func TestAHistoryThatWasLeftInATransactionIsCopiedFromAFrozenDisk(t *testing.T) {
	t.Parallel()
	f := newFreezer(t)
	source, d, _ := serveWithWalls(t)
	d.Stop()
	db, err := sql.Open("sqlite", filepath.Join(WorldDir(t, source), "history.sqlite"))
	Check(t, err)
	defer db.Close()
	// The small cache makes SQLite write to the file before the commit. The copy is what a kill would leave.
	_, err = db.Exec(`PRAGMA cache_size = 1; BEGIN; DELETE FROM parts; DELETE FROM snapshots;
		UPDATE blobs SET data = zeroblob(100000)`)
	Check(t, err)
	data := filepath.Join(f.dir, "data")
	Output(t, exec.Command("cp", "-r", source, data))
	if !Exists(filepath.Join(WorldDir(t, data), "history.sqlite-journal")) {
		t.Fatal("there is no journal")
	}
	f.freeze()

	// In source, the writer is stuck and still holds its lock.
	for _, from := range []string{data, source} {
		healthy := t.TempDir()
		WantIn(t, runCLI(t, from, "world", "copy", "--to", healthy, "--json"), `"hasHistory": true`)
		WantIn(t, runCLI(t, healthy, "snapshot", "verify"), "2 of 2")
	}
}

func TestWithFewFileDescriptorsNoCrowdStopsSavingOrTheAdminAPI(t *testing.T) {
	t.Parallel()
	idle := func(t *testing.T, address string) {
		for range 300 {
			conn, err := net.Dial("tcp", address)
			Check(t, err)
			t.Cleanup(func() { _ = conn.Close() })
		}
	}
	for name, crowd := range map[string]func(t *testing.T, d *Daemon, dataDir string){
		"idle connections": func(t *testing.T, d *Daemon, _ string) { idle(t, d.Address) },
		"idle admin connections": func(t *testing.T, _ *Daemon, dataDir string) {
			idle(t, EndpointOf(t, dataDir).Address)
		},
		"players": func(t *testing.T, d *Daemon, _ string) {
			for i := range 280 {
				c, err := d.Dial(fmt.Sprint("Player ", i))
				if errors.Is(err, protocol.Full) {
					return
				}
				Check(t, err)
				t.Cleanup(func() { _ = c.Close() })
				go func() { _ = c.Until(t.Context(), func() bool { return false }) }()
			}
			t.Error("nobody was told that the server is full")
		},
	} {
		t.Run(name, func(t *testing.T) {
			data := NewWorld(t)
			GrantAda(t, data, 50)
			cmd := ServeCommand(data, "--max-players", "300")
			cmd.Path = RequireProgram(t, "prlimit")
			cmd.Args = append([]string{"prlimit", "--nofile=128:128"}, cmd.Args...)
			log := LogTo(t, cmd)
			d := Launch(t, cmd)
			ada := d.Join("Ada")
			crowd(t, d, data)

			ada.PlaceWall(0)
			runCLI(t, data, "save")
			wantExit(t, 1, "ulimit -n", "status", "--check", "--data-dir", data)
			d.Stop()
			if text := log.String(); strings.Contains(text, "too many open files") ||
				!strings.Contains(text, "the limit of 128 open files") {
				t.Error("the log lacks the warning, or descriptors ran out")
			}
			wantWalls(t, data, 1)
		})
	}
}
