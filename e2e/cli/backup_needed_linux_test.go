package cli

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

	. "driftlands/e2e/harness"
)

// The tests that a backup is there when it is needed.

const everySecond = "DRIFTLANDS_BACKUP_INTERVAL=1s"

// restoredWood returns what the chest holds on a new machine.
func restoredWood(t *testing.T, p Place) int64 {
	friend := p.NewMachine()
	friend.Restore()
	return InChest(Serve(t, friend.DataDir).Join("Ada"))
}

func TestPlayThatTheDiskCannotTakeIsBackedUpAndKeptByTheNextStart(t *testing.T) {
	t.Parallel()
	p, mounted := newFolder(t), smallDisk(t)
	m := p.MachineAt(filepath.Join(mounted, "data")).With(everySecond)
	Check(t, os.CopyFS(m.DataDir, os.DirFS(WorldWithAChest(t))))
	m.Run("cohost", "add", "Mal")
	d, _ := m.ServeBackedUp()
	ada := d.Join("Ada")
	d.Join("Eve")
	ada.UntilDurable()
	free := Fill(t, mounted)

	ada.MustDo("store", APieceOfWood)
	m.Exits(1, "ban", "Eve") // which is in force all the same
	m.Exits(1, "cohost", "remove", "Mal")
	made := m.Status().Backup.Made
	ada.MustDo("store", APieceOfWood)
	Eventually(t, "the play is sent", func() bool {
		health := m.Status().Backup
		return health.Made > made && health.UnsentMs == 0
	})
	made = m.Status().Backup.Made
	m.Exits(0, "backup", "create") // which has only what is on disk
	Eventually(t, "the play is sent again", func() bool { return m.Status().Backup.Made > made })
	d.Kill()

	free()
	d, _ = m.ServeBackedUp()
	WantIn(t, m.Exits(1, "status", "--check"), "play that this world lacks", "backup restore --replace")
	d.Stop()
	m.Restore("--replace", "--branch", branchOfFirstArchive(p))
	WantIn(t, m.Run("cohost", "list", "--json"), "[]")
	standing := d.Invite
	d = Serve(t, m.DataDir)
	if _, err := d.Dial("Eve"); !errors.Is(err, protocol.Banned) || d.Invite == standing {
		t.Errorf("the ban or its closing of the invite is lost: %v", err)
	}
	if wood := InChest(d.Join("Ada")); wood != 2 {
		t.Errorf("the backup has %d wood in the chest", wood)
	}
}

func branchOfFirstArchive(p Place) string { return strings.Split(p.Files()[0], "_")[3] }

func TestAStopThatCannotSaveBacksUpAndSaysSo(t *testing.T) {
	t.Parallel()
	p, mounted := newFolder(t), smallDisk(t)
	m := p.MachineAt(filepath.Join(mounted, "data")).With("DRIFTLANDS_STOP_TIMEOUT=1s")
	Check(t, os.CopyFS(m.DataDir, os.DirFS(WorldWithAChest(t))))
	d, log := m.ServeBackedUp()
	ada := d.Join("Ada")
	Fill(t, mounted)
	ada.MustDo("store", APieceOfWood)
	d.Signal(syscall.SIGTERM)
	if code := d.ExitCode(); code != 1 {
		t.Errorf("exit code %d", code)
	}
	WantIn(t, log.String(), "has all play", "backup restore --replace --from", p.Name)
	if wood := restoredWood(t, p); wood != 1 {
		t.Errorf("the backup has %d wood in the chest", wood)
	}
}

func TestARestoreTakesTheHistoryFromANewerManualArchive(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.MachineAt(WorldWithAChest(t))
	d, _ := m.ServeBackedUp()
	m.Run("snapshot", "create", "--name", "after-the-first-archive")
	m.Run("backup", "create")
	d.Join("Ada").MustDo("store", APieceOfWood)
	d.Stop()
	friend := p.NewMachine()
	friend.Restore()
	WantIn(t, friend.Run("snapshot", "list"), "after-the-first-archive")
}

func TestAChangeToAStoppedWorldIsBackedUpOrSaysThatItIsNot(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.MachineAt(WorldWithAChest(t))
	d, _ := m.ServeBackedUp()
	d.Join("Eve")
	d.Stop()

	const notSent = "the backups lack this change"
	WantIn(t, m.Exits(0, "give", "Ada", "rope", "1"), notSent, "backup create --to")
	m = m.With("DRIFTLANDS_BACKUP_TO=" + p.Name)
	Check(t, os.Rename(p.Name, p.Name+"-unplugged"))
	WantIn(t, m.Exits(0, "give", "Ada", "rope", "1"), notSent, "does not exist")
	Check(t, os.Rename(p.Name+"-unplugged", p.Name))
	WantIn(t, m.Exits(0, "ban", "Eve"), "have this change")
	friend := p.NewMachine()
	friend.Restore()
	WantIn(t, friend.Run("players"), "banned")
}

func TestARestoredSnapshotGetsAFullArchiveAndIsNoDivergence(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.MachineAt(WorldWithAChest(t))
	m.Run("snapshot", "create", "--name", "early")
	awaitFulls := func(n int) {
		Eventually(t, "the full archive", func() bool { return strings.Count(strings.Join(p.Files(), " ")+" ", "_full.zip ") == n })
		m.Run("status", "--check")
	}
	d, _ := m.ServeBackedUp()
	d.Join("Ada").MustDo("store", APieceOfWood)
	m.Run("snapshot", "restore", "early", "--yes", "--live", "--in", "1s")
	awaitFulls(2)
	d.Join("Ada").MustDo("store", APieceOfWood)
	d.Stop()

	m.Run("snapshot", "restore", "early", "--yes")
	m.ServeBackedUp()
	awaitFulls(3)
}

func TestTheIntervalOfTheBackupsIsASetting(t *testing.T) {
	t.Parallel()
	m := newFolder(t).MachineAt(WorldWithAChest(t))
	d, _ := m.Serve("--backup-interval", "1s")
	ada := d.Join("Ada")
	Within(t, promisedLoss, "more archives than the default interval allows", func() bool {
		ada.MustDo("store", APieceOfWood)
		ada.MustDo("take", APieceOfWood)
		m.Run("give", "Ada", "wood", "1")
		return m.Status().Backup.Made >= 3
	})
}

// backedUpWorld returns a played world whose place has an archive.
func backedUpWorld(t *testing.T) Machine {
	m := newFolder(t).MachineAt(WorldWithAChest(t))
	m.Run("backup", "create", "--to", m.Place.Name)
	return m
}

func TestARestoreIgnoresAMacsMetadata(t *testing.T) {
	t.Parallel()
	p := backedUpWorld(t).Place
	newer := strings.Replace(p.Files()[0], "_00000001_", "_00000002_", 1)
	Check(t, os.WriteFile(filepath.Join(p.Name, "._"+newer+".tmp"), []byte("attributes"), 0o644))
	p.NewMachine().Restore()
}

func TestARestoreNeedsNothingFromWhatItReplaces(t *testing.T) {
	t.Parallel()
	for _, damaged := range []string{"config/tide.json", "config/save.json", "config/content/items.json", "packs/mine/pack.json"} {
		m := backedUpWorld(t)
		path := filepath.Join(m.DataDir, damaged)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte("{\x00\x00"), 0o644))
		WantIn(t, m.Restore("--replace"), "is set aside as")
		Serve(t, m.DataDir).Stop()
	}
}

func TestARestoreNeverShortensWhatThisMachineKeepsAndShowsEachChange(t *testing.T) {
	t.Parallel()
	m := backedUpWorld(t)
	WriteConfig(t, m.DataDir, "save.json", `{"historyNewest": 1, "historyWeeks": 500, "activityDays": 1, "saveDebounceMs": 7}`)
	WriteConfig(t, m.DataDir, "host.json", `{"stopTimeout": "1ns"}`)
	m.Run("backup", "create", "--to", m.Place.Name)
	WriteConfig(t, m.DataDir, "save.json", `{"historyNewest": 99, "activityDays": 98, "saveDebounceMs": 5}`)
	WriteConfig(t, m.DataDir, "host.json", `{}`)

	prompt := m.Exits(2, "backup", "restore", "--from", m.Place.Name, "--replace")
	WantIn(t, prompt, "saveDebounceMs changes from 5 to 7", `stopTimeout changes from "8s" to "1ns"`)
	m.Restore("--replace")
	WantIn(t, m.Run("config", "show", "--json"), `"historyNewest": 99`, `"activityDays": 98`, `"historyWeeks": 500`)
}

func TestAStopSavesHoweverShortItsTimeOut(t *testing.T) {
	t.Parallel()
	d := Launch(t, ServeCommand(NewWorld(t), "--stop-timeout", "1ns"))
	d.Join("Ada")
	d.Stop()
}

func TestTheNextStartRemovesOnlyTheTemporaryFoldersOfDeadProcesses(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	dead, alive, foreign := filepath.Join(temp, "driftlandsd-1"), filepath.Join(temp, "driftlandsd-2"), filepath.Join(temp, "driftlandsd-3")
	const lockName = "driftlandsd-temporary.lock"
	for dir, name := range map[string]string{dead: lockName, alive: lockName, foreign: "lock"} {
		Check(t, os.Mkdir(dir, 0o700))
		Check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	lock, err := os.Open(filepath.Join(alive, lockName))
	Check(t, err)
	defer lock.Close()
	Check(t, unix.Flock(int(lock.Fd()), unix.LOCK_EX))

	d, _ := newFolder(t).MachineAt(NewWorld(t)).With("TMPDIR=" + temp).ServeBackedUp()
	d.Stop()
	if left, _ := filepath.Glob(filepath.Join(temp, "*")); !slices.Equal(left, []string{alive, foreign}) {
		t.Errorf("the temporary folder has %q", left)
	}
}

func TestAChangeToACopyThatWasNeverServedLeavesTheBackupsAlone(t *testing.T) {
	t.Parallel()
	p := newFolder(t)
	m := p.MachineAt(WorldWithAChest(t))
	d, _ := m.ServeBackedUp()
	d.Stop()
	before := p.Files()
	restored, copied := p.NewMachine(), p.NewMachine()
	restored.Restore()
	Check(t, os.CopyFS(copied.DataDir, os.DirFS(m.DataDir)))
	for _, other := range []Machine{restored, copied} {
		WantIn(t, other.With("DRIFTLANDS_BACKUP_TO="+p.Name).Exits(0, "give", "Ada", "rope", "1"), "has not been served")
	}
	if after := p.Files(); !slices.Equal(after, before) {
		t.Errorf("the place has %q", after)
	}
}

func TestAChosenInviteThatABanClosesStaysClosedAcrossARestore(t *testing.T) {
	t.Parallel()
	for _, bansFirst := range []bool{true, false} {
		p := newFolder(t)
		old := p.MachineAt(NewWorld(t)).With("DRIFTLANDS_INVITE=friends-only")
		d, _ := old.Serve()
		d.Join("Rex")
		if bansFirst {
			old.Run("ban", "Rex")
		}
		d.Stop()
		friend := p.NewMachine().With("DRIFTLANDS_INVITE=friends-only")
		friend.Restore()
		d, _ = friend.Serve()
		if !bansFirst {
			friend.Run("ban", "Rex")
		}
		d.Invite = "friends-only"
		if _, err := d.Dial("Rex-again"); !errors.Is(err, protocol.NotInvited) {
			t.Errorf("with the ban first: %t: %v", bansFirst, err)
		}
	}
}
