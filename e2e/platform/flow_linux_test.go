package platform

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// A build is driftlandsd for some system and processor, with the means to run it on this machine.
type build struct {
	t *testing.T
	// prefix is the command line before the arguments: the emulator, if there is one, and the binary.
	prefix []string
	env    []string
	// path returns the name by which the build knows a file of this machine.
	path func(local string) string
}

func samePath(local string) string { return local }

// crossBuild returns the binary that a release has for a target such as linux/arm.
func crossBuild(t *testing.T, target string) string {
	return strings.TrimSpace(Output(t, exec.Command("../scripts/cross-build", buildsDir(), target)))
}

func buildsDir() string { return filepath.Join(*platformsCache, "builds") }

func (b build) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.prefix[0], b.prefix[1:]...)
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = append(Command().Env, b.env...)
	return cmd
}

func (b build) commandOn(dataDir string, args ...string) *exec.Cmd {
	return b.command(append(args, "--data-dir", b.path(dataDir))...)
}

// run runs a command on a data folder, expects it to succeed, and returns its stdout.
func (b build) run(dataDir string, args ...string) string {
	b.t.Helper()
	return Output(b.t, b.commandOn(dataDir, args...))
}

// fails runs a command on a data folder, and expects an exit code and a message.
func (b build) fails(code int, message, dataDir string, args ...string) {
	b.t.Helper()
	cmd := b.commandOn(dataDir, args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), message) {
		b.t.Errorf("%q: %v, want %d and %q\n%s", args, cmd.ProcessState, code, message, out)
	}
}

func (b build) serve(dataDir string, args ...string) *Daemon {
	b.t.Helper()
	return Launch(b.t, b.commandOn(dataDir, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

// stop uses the stop command, because Windows has no signals to send.
func (b build) stop(dataDir string, d *Daemon) {
	b.t.Helper()
	WantIn(b.t, b.run(dataDir, "stop"), "with everything on disk")
	if code := d.ExitCode(); code != 0 {
		b.t.Fatal("the server exited with ", code)
	}
}

// createWorld makes a world in which Ada has wood.
func (b build) createWorld(dataDir string) {
	b.run(dataDir, "world", "create", "--seed", "7", "--name", "Île d'été")
	GrantAda(b.t, dataDir, AllWood+8)
}

func wantStructures(t *testing.T, p Player, want int) {
	t.Helper()
	if got := len(p.Tables()["structures"]); got != want {
		t.Fatalf("there are %d structures, want %d", got, want)
	}
}

// checkLifeOfAWorld serves, plays, kills, restarts, backs up and restores, in folders under home.
func (b build) checkLifeOfAWorld(home string) {
	t := b.t
	data := filepath.Join(home, "Mes jeux préférés", "Driftlands #1 (100%)")
	backups := filepath.Join(home, "Clé USB")
	Check(t, os.MkdirAll(backups, 0o755))
	b.createWorld(data)
	d := b.serve(data)
	d.Join("Ada").MustDo("place", Fields{"structureId": "chest", "x": 1, "y": 0, "rotation": 0})
	b.stop(data, d)

	start := func() *Daemon {
		d = b.serve(data)
		return d
	}
	CheckCrashRecovery(t, *Kills, start, func(d *Daemon) { _ = d.Cmd.Process.Kill() }, func() {})
	b.fails(5, "another process", data, "serve", "--listen", "127.0.0.1:0")

	ada := d.Join("Ada")
	b.run(data, "give", "Ada", "wood", "10")
	ada.AwaitDurable(ada.PlaceWall(0))
	WantIn(t, b.run(data, "status"), "Île d'été", "Ada")
	b.run(data, "snapshot", "create", "--name", "un mur")
	b.stop(data, d)

	d = b.serve(data, "--backup-to", b.path(backups))
	ada = d.Join("Ada")
	b.run(data, "backup", "create")
	ada.PlaceWall(1)
	stored := InChest(ada)
	b.stop(data, d)
	WantIn(t, b.run(data, "backup", "verify", "--from", b.path(backups), "--json"), `"ok": true`)

	Check(t, os.RemoveAll(data))
	data = filepath.Join(home, "Nouvel ordinateur à Zoë")
	b.run(data, "backup", "restore", "--from", b.path(backups), "--yes")
	d = b.serve(data)
	ada = d.Join("Ada")
	wantStructures(t, ada, 3)
	if got := InChest(ada); got != stored {
		t.Errorf("the restored chest has %d wood, want %d", got, stored)
	}
	WantIn(t, b.run(data, "activity"), "Ada placed the wall")
	b.run(data, "snapshot", "restore", "un mur", "--yes", "--live")
	wantStructures(t, d.Join("Ada"), 2)
	b.stop(data, d)
	b.run(data, "world", "verify")
}
