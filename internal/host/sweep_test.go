package host

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

// A scenario is one short run of the daemon: it starts, makes some changes with a flush after each,
// and stops. Each change increments a number that is stored as a player's name.
// A sweep injects a fault at each of the scenario's disk operations in turn.
type scenario struct {
	t          *testing.T
	settings   config.Settings
	disk       *disktest.Disk
	damaged    []string // the contents of damaged files, which must never be deleted
	lastChange int      // the number of the last change
	durable    int      // the last change reported as durable, or -1 before there is a world
}

var (
	sweepTime   = time.Unix(1_900_000_000, 0)
	sweepPlayer = access.KeyOf(helloFor("Ada").Token)
)

func (s *scenario) open(d *disktest.Disk) (*Host, error) {
	return openHost(d, s.settings, smallContent(), sweepTime, zerolog.Nop())
}

func versionIn(h *Host) int {
	n, _ := strconv.Atoi(game.NameIn(h.latest.Load().view, sweepPlayer))
	return n
}

// run plays the scenario. Like a supervised service, it restarts after a failed start and retries a failed flush.
func (s *scenario) run(intercept func(disktest.Op) error) {
	s.disk.Intercept(intercept)
	h, err := s.open(s.disk)
	if err != nil {
		s.disk = s.disk.Kill()
		s.disk.Intercept(intercept)
		h, err = s.open(s.disk)
	}
	check(s.t, err)
	if versionIn(h) < s.durable {
		s.t.Fatalf("the start loaded change %d, but %d was durable", versionIn(h), s.durable)
	}
	s.durable = versionIn(h)
	for change := range 5 {
		s.lastChange++
		join := game.Join{Player: sweepPlayer, Name: strconv.Itoa(s.lastChange)}
		h.queue.Push("c", game.Input{Connection: "c", Action: join})
		if change < 4 {
			h.tick(sweepTime)
		} else {
			h.lastDrain(sweepTime)
		}
		if h.flusher.Flush() != nil {
			check(s.t, h.flusher.Flush())
		}
		want(s.t, "durable", h.flusher.Durable().Drain, h.latest.Load().drain)
		s.durable = s.lastChange
	}
	s.disk.Intercept(nil)
}

// checkRecovery checks that a start from disk d loads every durable change and keeps the damaged files.
func (s *scenario) checkRecovery(d *disktest.Disk, when string) {
	found, err := folder.DataDir{FS: d, Path: dataPath}.List()
	if err != nil || len(found) > 1 || len(found) == 0 && s.durable >= 0 {
		s.t.Fatalf("%s: the worlds are %v, %v", when, found, err)
	}
	h, err := s.open(d)
	if err != nil {
		s.t.Fatalf("%s: %v", when, err)
	}
	if got := versionIn(h); got < s.durable || got > s.lastChange || len(s.damaged) == 0 && len(h.world.Skipped) > 0 {
		s.t.Fatalf("%s: loaded change %d from %s, but %d was durable", when, got, h.world.From, s.durable)
	}
	var damaged []string
	for name, text := range readSaves(s.t, d, h.world.Store.String()) {
		if !strings.HasSuffix(text, "\n  }\n}\n") || strings.Contains(text, "\x00") {
			damaged = append(damaged, text)
			if !slices.Contains(s.damaged, text) {
				s.t.Fatalf("%s: %s is not whole", when, name)
			}
		}
	}
	for _, text := range s.damaged {
		if !slices.Contains(damaged, text) {
			s.t.Fatalf("%s: the damaged file %q is gone", when, text)
		}
	}
}

// readSaves reads the live save, the previous saves and the damaged saves that were set aside.
func readSaves(t testing.TB, d *disktest.Disk, dir string) map[string]string {
	entries, err := d.List(dir)
	check(t, err)
	saves := map[string]string{}
	for _, e := range entries {
		if strings.HasPrefix(e.Name, "save.") && !strings.HasSuffix(e.Name, ".tmp") {
			text, err := d.ReadFile(dir+"/"+e.Name, persist.MaxBytes)
			check(t, err)
			saves[e.Name] = string(text)
		}
	}
	return saves
}

// eachScenario runs a sweep from three starting points: an empty disk, a healthy world and a damaged world.
// Each runs with and without hard links; linkErr is the error that creating a link returns.
func eachScenario(t *testing.T, sweep func(t *testing.T, newScenario func() *scenario, linkErr error)) {
	settings := config.Defaults()
	settings.Tide.SocketCount = 1
	creating := scenario{settings: settings, disk: disktest.New(), durable: -1}
	recovering := creating
	recovering.t, recovering.disk = t, disktest.New()
	recovering.run(nil)
	entry, err := worlds.Find(folder.DataDir{FS: recovering.disk, Path: dataPath}, "")
	check(t, err)
	healthy := recovering
	healthy.disk = recovering.disk.Kill()
	recovering.damaged = []string{"{ cut short", "\x00\x00\x00"}
	recovering.durable = recovering.lastChange - 2
	for i, name := range []string{"/save.json", "/save.1.json"} {
		check(t, disk.Replace(recovering.disk, entry.Path+name, []byte(recovering.damaged[i]), 0o644))
	}

	starts := map[string]scenario{"creating": creating, "restarting": healthy, "recovering": recovering}
	for name, start := range starts {
		for variant, linkErr := range map[string]error{"": nil, " without hard links": syscall.EPERM} {
			t.Run(name+variant, func(t *testing.T) {
				t.Parallel()
				sweep(t, func() *scenario {
					s := start
					s.t, s.disk = t, start.disk.Kill()
					return &s
				}, linkErr)
			})
		}
	}
}

func linkError(op disktest.Op, linkErr error) error {
	if op.Kind == "link" {
		return linkErr
	}
	return nil
}

func TestAPowerCutAfterAnyOperationLeavesAWholeWorldWithAllThatWasDurable(t *testing.T) {
	eachScenario(t, func(t *testing.T, newScenario func() *scenario, linkErr error) {
		s := newScenario()
		rng := rand.New(rand.NewPCG(1, 1))
		operations := 0
		cut := func(when string) {
			s.checkRecovery(s.disk.Kill(), "killed "+when)
			for range 6 {
				s.checkRecovery(s.disk.PowerCut(rng), "power cut "+when)
			}
		}
		s.run(func(op disktest.Op) error {
			operations++
			if op.Kind != "stat" { // a stat changes nothing, so the cut before the next operation covers it
				cut(fmt.Sprint("before operation ", operations, op))
			}
			return linkError(op, linkErr)
		})
		cut("after the stop")
		t.Logf("%d operations", operations)
	})
}

func TestTheFailureOfAnyOperationCostsNothingThatWasDurable(t *testing.T) {
	eachScenario(t, func(t *testing.T, newScenario func() *scenario, linkErr error) {
		rng := rand.New(rand.NewPCG(2, 2))
		for failAt, reached := 1, true; reached; failAt++ {
			for _, problem := range []error{syscall.ENOSPC, syscall.EIO, syscall.EBUSY, disktest.ErrAfterEffect} {
				s, operations, when := newScenario(), 0, ""
				cutAt := failAt + 1 + rng.IntN(12)
				s.run(func(op disktest.Op) error {
					operations++
					if operations == failAt {
						when = fmt.Sprint(problem, " at operation ", failAt, op)
						return problem
					}
					if operations == cutAt {
						s.checkRecovery(s.disk.PowerCut(rng), fmt.Sprint(when, ", and a power cut before ", op))
					}
					return linkError(op, linkErr)
				})
				s.checkRecovery(s.disk.PowerCut(rng), when+", and a power cut after the stop")
				reached = operations >= failAt
			}
		}
	})
}

func TestADiskWithoutLocksIsRefusedAndLeftAsItIs(t *testing.T) {
	s := scenario{t: t, settings: config.Defaults(), disk: disktest.New()}
	s.run(nil)
	d := s.disk.Kill()
	entry, _ := worlds.Find(folder.DataDir{FS: d, Path: dataPath}, "")
	before := readSaves(t, d, entry.Path)
	d.Intercept(func(op disktest.Op) error {
		if op.Kind == "lock" {
			return syscall.ENOLCK
		}
		return nil
	})
	_, err := s.open(d)
	if errors.Is(err, persist.ErrInUse) || !strings.Contains(fmt.Sprint(err), "local disk") ||
		!maps.Equal(before, readSaves(t, d, entry.Path)) {
		t.Error(err)
	}
}
