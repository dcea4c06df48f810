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

	"driftlands/internal/access"
	"driftlands/internal/config"
	"driftlands/internal/disk"
	"driftlands/internal/disk/disktest"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

// A life is one short run of the daemon: it starts, makes some changes with a
// flush after each, and stops. Each change raises a number in a player's name.
type life struct {
	t        *testing.T
	settings config.Settings
	disk     *disktest.Disk
	damaged  []string // files' contents that must never be lost
	made     int      // the last change
	durable  int      // the last that is promised, or -1 before there is a world
}

var (
	sweepTime   = time.Unix(1_900_000_000, 0)
	sweepPlayer = access.KeyOf(helloOf("Ada").Token)
)

func (l *life) open(d *disktest.Disk) (*Host, error) {
	return openHost(d, l.settings, smallContent(), sweepTime, zerolog.Nop())
}

func versionIn(h *Host) int {
	n, _ := strconv.Atoi(game.NameIn(h.latest.Load().view, sweepPlayer))
	return n
}

// live restarts after a failed start and retries a failed flush, as a service does.
func (l *life) live(intercept func(disktest.Op) error) {
	l.disk.Intercept(intercept)
	h, err := l.open(l.disk)
	if err != nil {
		l.disk = l.disk.Kill()
		l.disk.Intercept(intercept)
		h, err = l.open(l.disk)
	}
	check(l.t, err)
	if versionIn(h) < l.durable {
		l.t.Fatalf("the start loaded change %d, but %d was durable", versionIn(h), l.durable)
	}
	l.durable = versionIn(h)
	for change := range 5 {
		l.made++
		h.queue.Push("c", game.Input{Connection: "c", Action: game.Join{Player: sweepPlayer, Name: strconv.Itoa(l.made)}})
		if change < 4 {
			h.tick(sweepTime)
		} else {
			h.lastDrain(sweepTime)
		}
		if h.flusher.Flush() != nil {
			check(l.t, h.flusher.Flush())
		}
		want(l.t, "durable", h.flusher.Durable().Drain, h.latest.Load().drain)
		l.durable = l.made
	}
	l.disk.Intercept(nil)
}

// survives checks what a start finds on a disk.
func (l *life) survives(d *disktest.Disk, when string) {
	found, err := folder.DataDir{FS: d, Path: dataPath}.List()
	if err != nil || len(found) > 1 || len(found) == 0 && l.durable >= 0 {
		l.t.Fatalf("%s: the worlds are %v, %v", when, found, err)
	}
	h, err := l.open(d)
	if err != nil {
		l.t.Fatalf("%s: %v", when, err)
	}
	if got := versionIn(h); got < l.durable || got > l.made || len(l.damaged) == 0 && len(h.world.Skipped) > 0 {
		l.t.Fatalf("%s: loaded change %d from %s, but %d was durable", when, got, h.world.From, l.durable)
	}
	var damaged []string
	for name, text := range savesOf(l.t, d, h.world.Store.String()) {
		if !strings.HasSuffix(text, "\n  }\n}\n") || strings.Contains(text, "\x00") {
			if damaged = append(damaged, text); !slices.Contains(l.damaged, text) {
				l.t.Fatalf("%s: %s is not whole", when, name)
			}
		}
	}
	for _, text := range l.damaged {
		if !slices.Contains(damaged, text) {
			l.t.Fatalf("%s: the damaged file %q is gone", when, text)
		}
	}
}

// savesOf reads the live save, the backups and what was set aside.
func savesOf(t testing.TB, d *disktest.Disk, dir string) map[string]string {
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

// eachLife gives a sweep its starting points: an empty disk, a healthy world, and one that needs recovery.
func eachLife(t *testing.T, sweep func(t *testing.T, fresh func() *life, links error)) {
	settings := config.Defaults()
	settings.Tide.SocketCount = 1
	creating := life{settings: settings, disk: disktest.New(), durable: -1}
	recovering := creating
	recovering.t, recovering.disk = t, disktest.New()
	recovering.live(nil)
	entry, err := worlds.Find(folder.DataDir{FS: recovering.disk, Path: dataPath}, "")
	check(t, err)
	healthy := recovering
	healthy.disk = recovering.disk.Kill()
	recovering.damaged, recovering.durable = []string{"{ cut short", "\x00\x00\x00"}, recovering.made-2
	for i, name := range []string{"/save.json", "/save.1.json"} {
		check(t, disk.Replace(recovering.disk, entry.Path+name, []byte(recovering.damaged[i]), 0o644))
	}

	for name, start := range map[string]life{"creating": creating, "restarting": healthy, "recovering": recovering} {
		for variant, links := range map[string]error{"": nil, " without hard links": syscall.EPERM} {
			t.Run(name+variant, func(t *testing.T) {
				t.Parallel()
				sweep(t, func() *life {
					l := start
					l.t, l.disk = t, start.disk.Kill()
					return &l
				}, links)
			})
		}
	}
}

func linkError(op disktest.Op, links error) error {
	if op.Kind == "link" {
		return links
	}
	return nil
}

func TestAPowerCutAfterAnyOperationLeavesAWholeWorldWithAllThatWasDurable(t *testing.T) {
	eachLife(t, func(t *testing.T, fresh func() *life, links error) {
		l, luck, operations := fresh(), rand.New(rand.NewPCG(1, 1)), 0
		cut := func(when string) {
			l.survives(l.disk.Kill(), "killed "+when)
			for range 6 {
				l.survives(l.disk.PowerCut(luck), "power cut "+when)
			}
		}
		l.live(func(op disktest.Op) error {
			operations++
			if op.Kind != "stat" { // which changes nothing, so the cut before the next operation is the same
				cut(fmt.Sprint("before operation ", operations, op))
			}
			return linkError(op, links)
		})
		cut("after the stop")
		t.Logf("%d operations", operations)
	})
}

func TestTheFailureOfAnyOperationCostsNothingThatWasDurable(t *testing.T) {
	eachLife(t, func(t *testing.T, fresh func() *life, links error) {
		luck := rand.New(rand.NewPCG(2, 2))
		for doomed, reached := 1, true; reached; doomed++ {
			for _, problem := range []error{syscall.ENOSPC, syscall.EIO, syscall.EBUSY, disktest.ErrAfterEffect} {
				l, operations, when := fresh(), 0, ""
				cutAt := doomed + 1 + luck.IntN(12)
				l.live(func(op disktest.Op) error {
					if operations++; operations == doomed {
						when = fmt.Sprint(problem, " at operation ", doomed, op)
						return problem
					} else if operations == cutAt {
						l.survives(l.disk.PowerCut(luck), fmt.Sprint(when, ", and a power cut before ", op))
					}
					return linkError(op, links)
				})
				l.survives(l.disk.PowerCut(luck), when+", and a power cut after the stop")
				reached = operations >= doomed
			}
		}
	})
}

func TestADiskWithoutLocksIsRefusedAndLeftAsItIs(t *testing.T) {
	l := life{t: t, settings: config.Defaults(), disk: disktest.New()}
	l.live(nil)
	d := l.disk.Kill()
	entry, _ := worlds.Find(folder.DataDir{FS: d, Path: dataPath}, "")
	before := savesOf(t, d, entry.Path)
	d.Intercept(func(op disktest.Op) error {
		if op.Kind == "lock" {
			return syscall.ENOLCK
		}
		return nil
	})
	_, err := l.open(d)
	if errors.Is(err, persist.ErrInUse) || !strings.Contains(fmt.Sprint(err), "local disk") ||
		!maps.Equal(before, savesOf(t, d, entry.Path)) {
		t.Error(err)
	}
}
