package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// A watchedServer backs up a world in which Ada is playing, and has a webhook.
type watchedServer struct {
	Machine
	t      *testing.T
	daemon *Daemon
	log    LogFile
	events *eventLog
	ada    Player
}

func serveWatched(t *testing.T, p Place, args ...string) watchedServer {
	s := watchedServer{Machine: p.MachineAt(WorldWithAChest(t)), t: t, events: newEventLog(t)}
	s.daemon, s.log = s.Serve(append(args, "--webhook", s.events.url, "--log-level", "debug")...)
	s.ada = s.daemon.Join("Ada")
	return s
}

// play shows that the game and its saving go on.
func (s watchedServer) play() {
	s.ada.MustDo("store", APieceOfWood)
	s.ada.UntilDurable()
}

// await has Ada play until the webhook gets an event.
func (s watchedServer) await(event string) {
	s.t.Helper()
	var played time.Time
	Within(s.t, time.Minute, "the webhook gets "+event, func() bool {
		if time.Since(played) > time.Second {
			s.play()
			played = time.Now()
		}
		return s.events.has(event)
	})
}

func (s watchedServer) wantFailure(cause string) {
	s.t.Helper()
	s.await("backupFailing")
	s.log.Await("backups are failing")
	WantIn(s.t, s.log.String(), cause)
	WantIn(s.t, s.Run("status"), "FAILING", cause)
	WantIn(s.t, s.Exits(1, "status", "--check"), "backups are failing", cause)
	WantIn(s.t, AdminGet(s.t, s.DataDir, "/metrics"), "driftlands_backup_healthy 0", "driftlands_save_healthy 1")
}

// wantRecovery ends with a kill, so that only a round of the running server can have sent the play.
func (s watchedServer) wantRecovery() {
	s.t.Helper()
	wood := InChest(s.ada)
	s.await("backupRecovered")
	s.log.Await("backups are working again")
	s.Run("status", "--check")
	WantIn(s.t, AdminGet(s.t, s.DataDir, "/metrics"), "driftlands_backup_healthy 1")
	s.daemon.Kill()

	friend := s.Place.NewMachine()
	friend.Restore()
	if kept := InChest(Serve(s.t, friend.DataDir).Join("Ada")); kept < wood || kept == 0 {
		s.t.Errorf("the chest had %d wood during the failure, and the backup has %d", wood, kept)
	}
}

func failWhileAbsent(t *testing.T, p Place) {
	s := serveWatched(t, p)
	s.wantFailure("does not exist")
	p.Create() // which fails if the server has created it
	s.wantRecovery()
}

func failOnceEmptied(t *testing.T, p Place) {
	s := serveWatched(t, p)
	s.log.Await("backup written")
	p.Empty()
	s.wantFailure("now has none")
	if files := p.Files(); len(files) > 0 {
		t.Errorf("the server wrote %q", files)
	}
	s.Run("backup", "create")
	s.wantRecovery()
}

func failWhileFull(t *testing.T) {
	p := Place{T: t, Name: smallDisk(t)}
	Check(t, os.WriteFile(filepath.Join(p.Name, "notes.txt"), []byte("not an archive"), 0o644))
	free := Fill(t, p.Name)
	s := serveWatched(t, p)
	s.wantFailure("no space left")
	if files := p.Files(); strings.Contains(strings.Join(files, " "), ".zip") {
		t.Errorf("a failed write left %q", files)
	}
	free()
	s.wantRecovery()
	WantIn(t, string(p.Read("notes.txt")), "not an archive")
}

func stopDespiteAFrozenBucket(t *testing.T) {
	const timeout = 8 * time.Second
	store := StartMinIO(t)
	s := serveWatched(t, store.NewBucket(t), "--stop-timeout", timeout.String())
	s.log.Await("backup written")
	store.Process.Freeze()
	s.play()
	Eventually(t, "a round waits for the store", func() bool {
		return NumberAfter(t, AdminGet(t, s.DataDir, "/metrics"), "driftlands_backup_unsent_age_seconds") > 0
	})
	s.play()

	began := time.Now()
	s.daemon.Stop()
	if took := time.Since(began); took > timeout+2*time.Second { // when Docker would kill it
		t.Errorf("the stop took %v", took)
	}
	WantIn(t, s.log.String(), "the last backup did not finish")

	store.Process.Thaw()
	d, _ := s.ServeBackedUp()
	d.Kill()
	friend := s.Place.NewMachine()
	friend.Restore()
	if wood := InChest(Serve(t, friend.DataDir).Join("Ada")); wood != 2 {
		t.Errorf("after the next start, the backup has %d wood in the chest", wood)
	}
}

func TestSlowlyAFrozenBucketFailsLoudlyWithinAMinuteAndResumes(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	store := StartMinIO(t)
	s := serveWatched(t, store.NewBucket(t))
	s.log.Await("backup written")
	store.Process.Freeze()
	frozen := time.Now()
	s.wantFailure("does not answer")
	t.Logf("the failure showed after %v", time.Since(frozen).Round(time.Second))
	store.Process.Thaw()
	s.wantRecovery()
}

func TestAFailedLastBackupIsLoggedWithAdviceForSystemdAndTheExitCodeIs0(t *testing.T) {
	t.Parallel()
	p := absentFolder(t)
	m := p.MachineAt(NewWorld(t))
	const underSystemd = "INVOCATION_ID=0123456789abcdef"
	d, log := m.With(underSystemd).Serve()
	d.Join("Ada")
	d.Stop()
	WantIn(t, log.String(), "the last backup failed", "systemctl edit driftlandsd", `ReadWritePaths=-\"`+p.Name+`\"`)

	// The unit hides the home folders, so ReadWritePaths would not help there.
	hidden := filepath.Join("/home", filepath.Base(filepath.Dir(m.DataDir)))
	WantIn(t, m.With(underSystemd).Exits(1, "backup", "create", "--to", hidden), "ProtectHome=tmpfs", "BindPaths=-"+hidden)
	if out := m.Exits(1, "backup", "create", "--to", p.Name); strings.Contains(out, "systemd") {
		t.Errorf("without systemd: %s", out)
	}
}

// ProtectSystem=strict makes a folder read-only in this way.
func TestAReadOnlyPlaceUnderSystemdSaysHowToAllowIt(t *testing.T) {
	t.Parallel()
	p := Place{T: t, Name: mount(t, "-t", "tmpfs", "-o", "ro", "tmpfs")}
	m := p.MachineAt(NewWorld(t)).With("INVOCATION_ID=0123456789abcdef")
	d, log := m.Serve()
	log.Await("backups are failing")
	WantIn(t, m.Exits(1, "status", "--check"), "read-only", "`ReadWritePaths=-"+p.Name+"`")
	d.Stop()
}
