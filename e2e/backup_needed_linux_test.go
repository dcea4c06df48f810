package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"driftlands/internal/protocol"
)

// The tests that a backup is there when it is needed.

const everySecond = "DRIFTLANDS_BACKUP_INTERVAL=1s"

// restoredWood returns what the chest holds on a new machine.
func restoredWood(t *testing.T, p place) int64 {
	friend := p.newMachine()
	friend.restore()
	return inChest(serve(t, friend.dataDir).join("Ada"))
}

func TestPlayThatTheDiskCannotTakeIsBackedUpAndKeptByTheNextStart(t *testing.T) {
	t.Parallel()
	p, mounted := newFolder(t), smallDisk(t)
	m := p.machineAt(filepath.Join(mounted, "data")).with(everySecond)
	check(t, os.CopyFS(m.dataDir, os.DirFS(worldWithAChest(t))))
	m.run("cohost", "add", "Mal")
	d, _ := m.serveBackedUp()
	ada := d.join("Ada")
	d.join("Eve")
	ada.untilDurable()
	free := fill(t, mounted)

	ada.do("store", aPieceOfWood)
	m.exits(1, "ban", "Eve") // which is in force all the same
	m.exits(1, "cohost", "remove", "Mal")
	made := m.status().Backup.Made
	ada.do("store", aPieceOfWood)
	eventually(t, "the play is sent", func() bool {
		health := m.status().Backup
		return health.Made > made && health.UnsentMs == 0
	})
	made = m.status().Backup.Made
	m.exits(0, "backup", "create") // which has only what is on disk
	eventually(t, "the play is sent again", func() bool { return m.status().Backup.Made > made })
	d.kill()

	free()
	d, _ = m.serveBackedUp()
	wantIn(t, m.exits(1, "status", "--check"), "play that this world lacks", "backup restore --replace")
	d.stop()
	m.restore("--replace", "--branch", branchOfFirstArchive(p))
	wantIn(t, m.run("cohost", "list", "--json"), "[]")
	standing := d.invite
	d = serve(t, m.dataDir)
	if _, err := d.dial("Eve"); !errors.Is(err, protocol.Banned) || d.invite == standing {
		t.Errorf("the ban or its closing of the invite is lost: %v", err)
	}
	if wood := inChest(d.join("Ada")); wood != 2 {
		t.Errorf("the backup has %d wood in the chest", wood)
	}
}

func branchOfFirstArchive(p place) string { return strings.Split(p.files()[0], "_")[3] }

func TestAStopThatCannotSaveBacksUpAndSaysSo(t *testing.T) {
	t.Parallel()
	p, mounted := newFolder(t), smallDisk(t)
	m := p.machineAt(filepath.Join(mounted, "data")).with("DRIFTLANDS_STOP_TIMEOUT=1s")
	check(t, os.CopyFS(m.dataDir, os.DirFS(worldWithAChest(t))))
	d, log := m.serveBackedUp()
	ada := d.join("Ada")
	fill(t, mounted)
	ada.do("store", aPieceOfWood)
	d.signal(syscall.SIGTERM)
	if code := d.exitCode(); code != 1 {
		t.Errorf("exit code %d", code)
	}
	wantIn(t, log.String(), "has all play", "backup restore --replace --from", p.name)
	if wood := restoredWood(t, p); wood != 1 {
		t.Errorf("the backup has %d wood in the chest", wood)
	}
}

func TestARestoreTakesTheHistoryFromANewerManualArchive(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.machineAt(worldWithAChest(t))
	d, _ := m.serveBackedUp()
	m.run("snapshot", "create", "--name", "after-the-first-archive")
	m.run("backup", "create")
	d.join("Ada").do("store", aPieceOfWood)
	d.stop()
	friend := p.newMachine()
	friend.restore()
	wantIn(t, friend.run("snapshot", "list"), "after-the-first-archive")
}

func TestAChangeToAStoppedWorldIsBackedUpOrSaysThatItIsNot(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.machineAt(worldWithAChest(t))
	d, _ := m.serveBackedUp()
	d.join("Eve")
	d.stop()

	const notSent = "the backups lack this change"
	wantIn(t, m.exits(0, "give", "Ada", "rope", "1"), notSent, "backup create --to")
	m = m.with("DRIFTLANDS_BACKUP_TO=" + p.name)
	check(t, os.Rename(p.name, p.name+"-unplugged"))
	wantIn(t, m.exits(0, "give", "Ada", "rope", "1"), notSent, "does not exist")
	check(t, os.Rename(p.name+"-unplugged", p.name))
	wantIn(t, m.exits(0, "ban", "Eve"), "have this change")
	friend := p.newMachine()
	friend.restore()
	wantIn(t, friend.run("players"), "banned")
}

func TestARestoredSnapshotGetsAFullArchiveAndIsNoDivergence(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.machineAt(worldWithAChest(t))
	m.run("snapshot", "create", "--name", "early")
	awaitFulls := func(n int) {
		eventually(t, "the full archive", func() bool { return strings.Count(strings.Join(p.files(), " ")+" ", "_full.zip ") == n })
		m.run("status", "--check")
	}
	d, _ := m.serveBackedUp()
	d.join("Ada").do("store", aPieceOfWood)
	m.run("snapshot", "restore", "early", "--yes", "--live", "--in", "1s")
	awaitFulls(2)
	d.join("Ada").do("store", aPieceOfWood)
	d.stop()

	m.run("snapshot", "restore", "early", "--yes")
	m.serveBackedUp()
	awaitFulls(3)
}

func TestTheIntervalOfTheBackupsIsASetting(t *testing.T) {
	t.Parallel()
	m := newFolder(t).machineAt(worldWithAChest(t))
	d, _ := m.serve("--backup-interval", "1s")
	ada := d.join("Ada")
	within(t, promisedLoss, "more archives than the default interval allows", func() bool {
		ada.do("store", aPieceOfWood)
		ada.do("take", aPieceOfWood)
		m.run("give", "Ada", "wood", "1")
		return m.status().Backup.Made >= 3
	})
}

// backedUpWorld returns a played world whose place has an archive.
func backedUpWorld(t *testing.T) machine {
	m := newFolder(t).machineAt(worldWithAChest(t))
	m.run("backup", "create", "--to", m.place.name)
	return m
}

func TestARestoreIgnoresAMacsMetadata(t *testing.T) {
	t.Parallel()
	p := backedUpWorld(t).place
	newer := strings.Replace(p.files()[0], "_00000001_", "_00000002_", 1)
	check(t, os.WriteFile(filepath.Join(p.name, "._"+newer+".tmp"), []byte("attributes"), 0o644))
	p.newMachine().restore()
}

func TestARestoreNeedsNothingFromWhatItReplaces(t *testing.T) {
	t.Parallel()
	for _, damaged := range []string{"config/tide.json", "config/save.json", "config/content/items.json", "packs/mine/pack.json"} {
		m := backedUpWorld(t)
		path := filepath.Join(m.dataDir, damaged)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte("{\x00\x00"), 0o644))
		wantIn(t, m.restore("--replace"), "is set aside as")
		serve(t, m.dataDir).stop()
	}
}

func TestARestoreNeverShortensWhatThisMachineKeepsAndShowsEachChange(t *testing.T) {
	t.Parallel()
	m := backedUpWorld(t)
	writeConfig(t, m.dataDir, "save.json", `{"historyNewest": 1, "historyWeeks": 500, "activityDays": 1, "saveDebounceMs": 7}`)
	writeConfig(t, m.dataDir, "host.json", `{"stopTimeout": "1ns"}`)
	m.run("backup", "create", "--to", m.place.name)
	writeConfig(t, m.dataDir, "save.json", `{"historyNewest": 99, "activityDays": 98, "saveDebounceMs": 5}`)
	writeConfig(t, m.dataDir, "host.json", `{}`)

	prompt := m.exits(2, "backup", "restore", "--from", m.place.name, "--replace")
	wantIn(t, prompt, "saveDebounceMs changes from 5 to 7", `stopTimeout changes from "8s" to "1ns"`)
	m.restore("--replace")
	wantIn(t, m.run("config", "show", "--json"), `"historyNewest": 99`, `"activityDays": 98`, `"historyWeeks": 500`)
}

func TestAStopSavesHoweverShortItsTimeOut(t *testing.T) {
	t.Parallel()
	d := launch(t, serveCommand(newWorld(t), "--stop-timeout", "1ns"))
	d.join("Ada")
	d.stop()
}

func TestTheNextStartRemovesOnlyTheTemporaryFoldersOfDeadProcesses(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	dead, alive, foreign := filepath.Join(temp, "driftlandsd-1"), filepath.Join(temp, "driftlandsd-2"), filepath.Join(temp, "driftlandsd-3")
	const lockName = "driftlandsd-temporary.lock"
	for dir, name := range map[string]string{dead: lockName, alive: lockName, foreign: "lock"} {
		check(t, os.Mkdir(dir, 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	lock, err := os.Open(filepath.Join(alive, lockName))
	check(t, err)
	defer lock.Close()
	check(t, unix.Flock(int(lock.Fd()), unix.LOCK_EX))

	d, _ := newFolder(t).machineAt(newWorld(t)).with("TMPDIR=" + temp).serveBackedUp()
	d.stop()
	if left, _ := filepath.Glob(filepath.Join(temp, "*")); !slices.Equal(left, []string{alive, foreign}) {
		t.Errorf("the temporary folder has %q", left)
	}
}

func TestAChangeToACopyThatWasNeverServedLeavesTheBackupsAlone(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.machineAt(worldWithAChest(t))
	d, _ := m.serveBackedUp()
	d.stop()
	before := p.files()
	restored, copied := p.newMachine(), p.newMachine()
	restored.restore()
	check(t, os.CopyFS(copied.dataDir, os.DirFS(m.dataDir)))
	for _, other := range []machine{restored, copied} {
		wantIn(t, other.with("DRIFTLANDS_BACKUP_TO="+p.name).exits(0, "give", "Ada", "rope", "1"), "has not been served")
	}
	if after := p.files(); !slices.Equal(after, before) {
		t.Errorf("the place has %q", after)
	}
}

func TestAChosenInviteThatABanClosesStaysClosedAcrossARestore(t *testing.T) {
	t.Parallel()
	for _, bansFirst := range []bool{true, false} {
		p := newFolder(t)
		old := p.machineAt(newWorld(t)).with("DRIFTLANDS_INVITE=friends-only")
		d, _ := old.serve()
		d.join("Rex")
		if bansFirst {
			old.run("ban", "Rex")
		}
		d.stop()
		friend := p.newMachine().with("DRIFTLANDS_INVITE=friends-only")
		friend.restore()
		d, _ = friend.serve()
		if !bansFirst {
			friend.run("ban", "Rex")
		}
		d.invite = "friends-only"
		if _, err := d.dial("Rex-again"); !errors.Is(err, protocol.NotInvited) {
			t.Errorf("with the ban first: %t: %v", bansFirst, err)
		}
	}
}
