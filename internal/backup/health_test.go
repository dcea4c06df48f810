package backup_test

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"testing"
	"time"

	"driftlands/internal/base/disk/disktest"
)

func failing(kind string, err error) func(disktest.Op) error {
	return func(op disktest.Op) error {
		if op.Kind == kind {
			return err
		}
		return nil
	}
}

func (s *server) wantProblem(part string) {
	s.t.Helper()
	if problem := s.Health().Problem; !strings.Contains(problem, part) {
		s.t.Errorf("the problem is %q, want %q", problem, part)
	}
}

// outages lists the ways in which a place can fail. Each begin returns the function that ends the outage.
var outages = map[string]struct {
	problem string
	begin   func(*testing.T, testPlace) (end func())
}{
	"frozen": {"does not answer", func(_ *testing.T, p testPlace) func() {
		thawed := make(chan struct{})
		p.disk.Intercept(func(disktest.Op) error {
			<-thawed
			return nil
		})
		return func() { close(thawed) }
	}},
	"slow": {"very slow", func(_ *testing.T, p testPlace) func() {
		p.disk.Intercept(func(disktest.Op) error {
			time.Sleep(20 * time.Second)
			return nil
		})
		return func() { p.disk.Intercept(nil) }
	}},
	"full": {"free some space", func(_ *testing.T, p testPlace) func() {
		p.disk.Intercept(failing("write", syscall.ENOSPC))
		return func() { p.disk.Intercept(nil) }
	}},
	"absent": {"does not exist", func(t *testing.T, p testPlace) func() {
		check(t, p.disk.Rename(placeDir, "/unmounted"))
		return func() {
			if _, err := p.disk.Stat(placeDir); !errors.Is(err, fs.ErrNotExist) {
				t.Error("the folder was created")
			}
			check(t, p.disk.Rename("/unmounted", placeDir))
		}
	}},
	"emptied": {"may not be mounted", func(t *testing.T, p testPlace) func() {
		check(t, p.disk.Rename(placeDir, "/unmounted"))
		check(t, p.disk.Mkdir(placeDir))
		return func() {
			if names := p.fileNames(); names != nil {
				t.Errorf("%s was written into the mount point", names)
			}
			check(t, p.disk.Rename("/unmounted", placeDir))
		}
	}},
}

func TestAFailingPlaceShowsWithinAMinuteAndBackupsResume(t *testing.T) {
	for name, outage := range outages {
		for _, kind := range []string{"folder", "remote"} {
			t.Run(name+" "+kind, func(t *testing.T) {
				at(t, noon, func(t *testing.T) {
					p := newPlace(t)
					m := newMachine(t, p.Folder)
					if kind == "remote" {
						m.place = p
					}
					s := m.start(t)
					s.playRounds("before")

					end := outage.begin(t, p)
					s.play("during")
					pass(time.Minute)
					s.wantProblem(outage.problem)
					if unsent := s.Health().UnsentMs; unsent < 50_000 {
						t.Errorf("the play has waited for %d ms", unsent)
					}
					s.playRounds("two", "three", "last")

					end()
					pass(30 * time.Second)
					s.wantHealthy()
					p.wantNewestPlay(t, "last")
					p.wantRestorable(t)
					if files := p.fileNames(); len(files) > 4 {
						t.Errorf("archives have queued up, or failed ones were left: %s", files)
					}
				})
			})
		}
	}
}

func TestAnEmptyServerNoticesThatItsFolderHasGone(t *testing.T) {
	for _, name := range []string{"frozen", "absent", "emptied"} {
		at(t, noon, func(t *testing.T) {
			p := newPlace(t)
			s := newMachine(t, p.Folder).start(t)
			end := outages[name].begin(t, p)
			pass(time.Minute)
			s.wantProblem(outages[name].problem)
			end()
			pass(interval)
			s.wantHealthy()
			p.wantKinds(t, "full")
		})
	}
}

func TestAnEmptiedPlaceFailsAcrossRestartsUntilItIsStartedAnew(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		m.start(t).stop()
		outages["emptied"].begin(t, p)
		s := m.start(t)
		s.playRounds("one")
		s.wantProblem("backup create")
		p.wantKinds(t, "")

		m.create(t, s.Tracker, false)
		s.playRounds("two")
		s.wantHealthy()
		p.wantNewestPlay(t, "two")
		p.wantRestorable(t)
	})
}

func TestUnderSystemdTheErrorSaysHowToAllowThePath(t *testing.T) {
	t.Setenv("INVOCATION_ID", "1")
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		p.disk.Intercept(failing("create", syscall.EROFS))
		newMachine(t, p.Folder).start(t).wantProblem("ReadWritePaths=-" + placeDir)
	})
}

func TestBackupsGoOnWhileTheirStateCannotBeWritten(t *testing.T) {
	at(t, noon, func(t *testing.T) {
		p := newPlace(t)
		m := newMachine(t, p.Folder)
		m.disk.Intercept(func(op disktest.Op) error {
			if op.Kind == "create" && strings.Contains(op.Path, "backup.json") {
				return syscall.ENOSPC
			}
			return nil
		})
		s := m.start(t)
		s.playRounds("one", "two")
		pass(2 * time.Minute)
		p.wantKinds(t, "full light light")
		p.wantNewestPlay(t, "two")
		s.wantHealthy()
	})
}
