package backup_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/store/history"
)

// An evening makes a first full archive, light archives, a daily full archive, and a prune of both kinds.
type evening struct {
	place   testPlace
	machine *machine

	mu   sync.Mutex
	sent string // the last play that Health has reported as sent
}

var (
	eveningStart     = midnight.Add(-15 * time.Second)
	eveningRetention = history.Retention{Newest: 1}
)

// writes are the kinds of disk operation that change something.
var writes = []string{"create", "write", "sync", "rename", "syncdir", "remove"}

// runEvening calls step before each disk operation of the backups that is of one of these kinds.
func runEvening(t *testing.T, kinds []string, step func(*evening, disktest.Op) error) (*evening, *server) {
	e := &evening{place: newPlace(t)}
	e.machine = newMachine(t, e.place.Folder)
	e.machine.retention = eveningRetention
	hook := func(op disktest.Op) error {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.machine.isAtSave.Load() || !slices.Contains(kinds, op.Kind) {
			return nil
		}
		return step(e, op)
	}
	e.place.disk.Intercept(hook)
	e.machine.disk.Intercept(hook)

	s := e.machine.start(t)
	for _, name := range []string{"p1", "p2", "p3"} {
		s.playRounds(name)
		if s.Health().Problem == "" {
			e.mu.Lock()
			e.sent = name
			e.mu.Unlock()
		}
	}
	pass(40 * time.Second)
	return e, s
}

// A crash is both disks as a crash has left them.
type crash struct {
	name         string
	time         time.Time
	place, world *disktest.Disk
	sent         string
}

func TestACrashAtAnyStepOfAnUploadOrAPruneLosesNothingThatWasSent(t *testing.T) {
	var crashes []crash
	at(t, eveningStart, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(13, 1))
		step := 0
		record := func(e *evening, op disktest.Op) error {
			step++
			add := func(how string, place, world *disktest.Disk) {
				name := fmt.Sprint(how, " before step ", step, ", ", op.Kind)
				crashes = append(crashes, crash{name, time.Now(), place, world, e.sent})
			}
			add("kill", e.place.disk.Kill(), e.machine.disk.Kill())
			add("power cut", e.place.disk.PowerCut(rng), e.machine.disk.PowerCut(rng))
			// A power cut has many results, and looking at the place alone is cheap.
			for i := 0; i < 12 && strings.HasPrefix(op.Path, placeDir); i++ {
				wantSent(t, placeOn(e.place.disk.PowerCut(rng)), e.sent)
			}
			return nil
		}
		e, _ := runEvening(t, writes, record)
		e.place.wantKinds(t, "full light")
		if first := e.place.archives()[1]; first.Sequence == 1 {
			t.Fatal("the first full archive was not pruned")
		}
		check(t, record(e, disktest.Op{Kind: "nothing", Path: placeDir}))
	})

	for _, c := range crashes {
		t.Run(c.name, func(t *testing.T) {
			at(t, c.time.Add(time.Second), func(t *testing.T) {
				p := placeOn(c.place)
				wantSent(t, p, c.sent)
				wantResumed(t, p, &machine{disk: c.world, place: p.Folder, retention: eveningRetention})
			})
		})
	}
}

func TestAnErrorAtAnyStepOfAnUploadOrAPruneIsOvercome(t *testing.T) {
	for failure, kinds := range map[error][]string{
		errInjected:             append([]string{"read", "list", "stat", "close"}, writes...),
		disktest.ErrAfterEffect: {"create", "rename"},
	} {
		for n, hasFailed := 1, true; hasFailed; n++ {
			hasFailed = false
			t.Run(fmt.Sprint(failure, " at step ", n), func(t *testing.T) {
				at(t, eveningStart, func(t *testing.T) {
					step := 0
					e, s := runEvening(t, kinds, func(*evening, disktest.Op) error {
						if step++; step != n {
							return nil
						}
						hasFailed = true
						return failure
					})
					e.place.disk.Intercept(nil)
					e.machine.disk.Intercept(nil)
					pass(time.Minute)
					s.wantHealthy()
					wantSent(t, e.place, "p3")
					s.kill()
					e.machine.start(t).wantHealthy()
				})
			})
		}
	}
}

// wantSent checks that a restore would have that play, or later play.
func wantSent(t *testing.T, p testPlace, sent string) {
	t.Helper()
	p.wantRestorable(t)
	if sent == "" && len(p.archives()) == 0 {
		return
	}
	if got := playIn(p.onlyHead(t).Save); got < sent {
		t.Fatalf("%q was reported as sent, and a restore would have %q", sent, got)
	}
}

// wantResumed restarts the server, and checks that it catches up, goes on, and tidies the place.
func wantResumed(t *testing.T, p testPlace, m *machine) {
	t.Helper()
	s := m.start(t)
	s.wantHealthy()
	p.wantNewestPlay(t, playIn(m.save()))
	s.playRounds("resumed")
	pass(time.Minute)
	s.wantHealthy()
	p.wantNewestPlay(t, "resumed")
	p.wantRestorable(t)

	// The newest archive may be a daily full one, which follows the last light archive.
	archives := p.archives()
	lights := strings.Count(p.kinds(), string(backup.Light))
	if files := p.fileNames(); len(files) != len(archives) || len(files) > 3 || lights > 1 {
		t.Errorf("the place still has\n%s", strings.Join(files, "\n"))
	}
}
