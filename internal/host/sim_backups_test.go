package host

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
)

// This part of the simulator runs a whole host with its backups, under the fake clock. The seed picks how
// and when the world's disk fails for good, how slow the healthy place is, and when there is play.

const (
	promisedLoss = 15 * time.Second
	maxUpload    = 2 * time.Second
)

func TestSimulationOfADiskThatFailsForGood(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &diskFailure{rng: rand.New(rand.NewPCG(seed, 3)), kind: failureKinds[seed%uint64(len(failureKinds))]}
			withPreparedHarness(t, s.prepare, s.run)
		})
	}
}

var failureKinds = []string{"broken", "frozen", "full"}

type diskFailure struct {
	rng       *rand.Rand
	kind      string
	place     slowFolder
	confirmed []time.Time // of each change
}

// A slowFolder takes its time to store an archive.
type slowFolder struct {
	backup.Folder
	upload time.Duration
}

func (f slowFolder) Put(ctx context.Context, name string, contents *io.SectionReader) error {
	time.Sleep(f.upload)
	return f.Folder.Put(ctx, name, contents)
}

// withoutHistory is a store on a disk in memory, which SQLite cannot reach.
type withoutHistory struct{ store.Store }

func (withoutHistory) History(context.Context, history.Role) (*history.History, error) {
	return nil, history.ErrNoHistory
}

func (s *diskFailure) prepare(r *harness) {
	s.place = slowFolder{backup.Folder{FS: disktest.New(), Path: "/place"}, time.Duration(s.rng.Int64N(int64(maxUpload)))}
	check(r.t, disk.MkdirAll(s.place.FS, s.place.Path))
	s.backUp(r.Host)
}

func (s *diskFailure) backUp(h *Host) {
	tracker := backup.NewTracker(h.world.Store.BackupState())
	tracker.Preload(context.Background())
	h.Backups = backup.NewUploader(backup.Options{
		Place:     s.place,
		Tracker:   tracker,
		Store:     withoutHistory{h.world.Store},
		Encoder:   h.world.Encoder.Fork(),
		Loaded:    h.world.Document,
		Interval:  config.Defaults().Host.BackupInterval.Value(),
		Retention: history.Retention{Newest: 2},
		Log:       zerolog.Nop(),
	})
}

func (s *diskFailure) run(r *harness) {
	failsFrom := 1 + s.rng.Int64N(300)
	var operations atomic.Int64
	end := make(chan struct{})
	defer close(end)
	r.disk.Intercept(func(op disktest.Op) error {
		switch {
		case operations.Add(1) < failsFrom:
		case s.kind == "broken":
			return syscall.EIO
		case s.kind == "frozen":
			<-end
			return errCrashed
		case op.Kind == "write" && strings.Contains(op.Path, "save."): // the small files still fit
			return syscall.ENOSPC
		}
		return nil
	})

	for changesLeft := 10 + s.rng.IntN(10); changesLeft > 0; {
		if operations.Load() >= failsFrom {
			changesLeft--
		}
		r.rename("Ada", fmt.Sprint("change ", len(s.confirmed)))
		s.confirmed = append(s.confirmed, time.Now())
		for range 4 + s.rng.IntN(20) {
			time.Sleep(250 * time.Millisecond)
			s.wantRestorable(r, time.Now().Add(-promisedLoss))
		}
	}

	left := r.disk.Kill()
	if s.rng.IntN(2) == 0 {
		err := r.stop()
		want(r.t, "the stop says where the play is", strings.Contains(fmt.Sprint(err), "/place has all play"), true)
		s.wantRestorable(r, time.Now())
		left = r.disk.Kill()
	}
	s.wantKeptByTheNextStart(r, left)
}

// wantRestorable checks that a restore has every change that was confirmed by a time.
func (s *diskFailure) wantRestorable(r *harness, by time.Time) {
	synctest.Wait()
	restored := s.newestChange(r)
	if next := restored + 1; next < len(s.confirmed) && !s.confirmed[next].After(by) {
		r.t.Fatalf("with a %s disk, a restore lacks change %d, which was confirmed %v ago", s.kind, next, time.Since(s.confirmed[next]))
	}
}

var changeName = regexp.MustCompile(`"change (\d+)"`)

// newestChange returns the last change that a restore can bring back, or -1.
func (s *diskFailure) newestChange(r *harness) int {
	archives, err := backup.List(r.t.Context(), s.place, "")
	check(r.t, err)
	reader := backup.Reader{Place: s.place, Archives: archives, Progress: func(string) {}, Warn: func(err error) { r.t.Error(err) }}
	heads, err := reader.Heads(r.t.Context())
	check(r.t, err)
	newest := -1
	for _, head := range heads {
		if match := changeName.FindSubmatch(head.Save); match != nil {
			change, _ := strconv.Atoi(string(match[1]))
			newest = max(newest, change)
		}
	}
	return newest
}

// wantKeptByTheNextStart serves what is left on the disk, with a copy of the place.
func (s *diskFailure) wantKeptByTheNextStart(r *harness, left *disktest.Disk) {
	s.place.FS = s.place.FS.(*disktest.Disk).Kill()
	archived := s.newestChange(r)
	next := &harness{t: r.t, disk: left, pipes: newPipeListener()}
	var err error
	next.Host, err = openHost(left, r.settings, shippedContent(), time.Now(), zerolog.Nop())
	check(r.t, err)
	s.backUp(next.Host)
	next.start()
	for i := range 20 {
		next.rename("Ada", fmt.Sprint("later ", i))
		time.Sleep(10 * time.Second)
	}
	want(r.t, "the operator is told", next.Backups.Health().Diverged != "", true)
	want(r.t, "the newest change in the place", s.newestChange(r), archived)
	check(r.t, next.stop())
}
