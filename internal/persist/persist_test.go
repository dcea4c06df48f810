package persist

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/disk/disktest"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

type key string

func (key) Check() error { return nil }

// A fakeWorld has owners that keep everything, and note when they are called.
type fakeWorld struct {
	set   table.Set
	saved []table.SavedTable
	rows  []*table.Table[key, int64]
	calls []string

	extensions []table.Extension
}

func newFakeWorld() *fakeWorld {
	w := &fakeWorld{}
	for i, id := range []string{"placed", "bags", "built", "harvestDiffs", "known"} {
		rows := table.New[key, int64](&w.set, table.Spec{ID: id, Saved: true})
		owned := table.SavedTable{Table: rows, Stage: table.PlacementStage - table.Stage(i), Reconcile: func(*table.Report) {
			w.calls = append(w.calls, fmt.Sprint(id, " sees ", w.rows[0].Len()))
		}}
		if id == "harvestDiffs" {
			owned.Class = table.Droppable
		}
		w.rows, w.saved = append(w.rows, rows), append(w.saved, owned)
	}
	return w
}

func (w *fakeWorld) Tables() *table.Set            { return &w.set }
func (w *fakeWorld) Extensions() []table.Extension { return w.extensions }
func (w *fakeWorld) Saved() []table.SavedTable     { return w.saved }
func (w *fakeWorld) RaiseCounters(*table.Report)   { w.calls = append(w.calls, "counters") }

func (w *fakeWorld) Begin(_ uint64, clock tide.Clock, counters table.Counters) {
	table.NewCell[tide.Clock](&w.set, table.TideCell).Put(clock)
	table.NewCell[table.Counters](&w.set, table.CountersCell).Put(counters)
	w.calls = append(w.calls, fmt.Sprint("epoch ", clock.EpochIndex, " at ", clock.EpochActivationT))
}

var (
	fakeLoader = Loader[*fakeWorld]{Empty: newFakeWorld, ConfigVersion: 1, Tide: tide.Settings{SocketCount: 1, CycleSecs: 10}, Now: 500}
	fakeHeader = Header{ConfigVersion: 1, WorldID: "00000000-0000-4000-8000-000000000000"}
)

func TestReconcileCallsEachOwnerInStageOrderAndDecidesNothingItself(t *testing.T) {
	first := fakeLoader.New(fakeHeader)
	for _, rows := range first.World.rows {
		rows.Put("stale", -1)
	}
	loader := fakeLoader
	loader.Now, loader.Tide.SocketCount = 100, 2
	loaded, err := loader.Decode("save.json", first.Encoder.Encode(first.World.set.Commit().View))
	if err != nil {
		t.Fatal(err)
	}
	const want = "epoch 1 at 500, known sees 1, harvestDiffs sees 1, built sees 1, bags sees 1, placed sees 1, counters"
	if got := strings.Join(loaded.World.calls, ", "); got != want {
		t.Error(got)
	}
	for _, rows := range loaded.World.rows {
		if !rows.Has("stale") {
			t.Errorf("%s lost a row that its owner kept", rows.ID())
		}
	}
}

func TestClosingTheRegistryRefusesASecondDroppableTable(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it was accepted")
		}
	}()
	w := newFakeWorld()
	w.saved[0].Class = table.Droppable
	closeRegistry(w.saved)
}

// A bench is a flusher on a disk in memory, whose saves tell the drain that they hold.
type bench struct {
	*Flusher
	disk  *disktest.Disk
	world *fakeWorld

	logMu sync.Mutex
	log   bytes.Buffer
}

func (b *bench) Write(line []byte) (int, error) {
	b.logMu.Lock()
	defer b.logMu.Unlock()
	return b.log.Write(line)
}

func (b *bench) logged(text string) int {
	b.logMu.Lock()
	defer b.logMu.Unlock()
	return strings.Count(b.log.String(), text)
}

func newBench(t *testing.T, debounce time.Duration) *bench {
	loaded := fakeLoader.New(fakeHeader)
	b := &bench{disk: disktest.New(), world: loaded.World}
	b.Flusher = NewFlusher(Folder{b.disk, "/"}, loaded.Encoder, FlushOptions{Debounce: debounce, Deadline: 250 * time.Millisecond, PreviousSaves: 3}, zerolog.New(b))
	if b.drain(true); b.Flush() != nil {
		t.Fatal("the first flush failed")
	}
	return b
}

func (b *bench) run(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { b.Run(ctx) })
	t.Cleanup(func() { stop(); running.Wait() })
}

func (b *bench) drain(changes bool) {
	if changes {
		b.world.rows[0].Put("drain", b.world.set.Drain())
	}
	b.EndOfDrain(b.world.set.Commit(), time.Now())
}

func (b *bench) want(t *testing.T, durable int64, saves string) {
	t.Helper()
	folder := Folder{b.disk.Kill(), "/"}
	paths, _ := folder.Candidates()
	var held []string
	for _, path := range paths {
		text, _ := folder.FS.ReadFile(path, MaxBytes)
		loaded, err := fakeLoader.Decode(path, text)
		if err != nil {
			t.Fatal(err)
		}
		drain, _ := loaded.World.rows[0].Get("drain")
		held = append(held, fmt.Sprint(drain))
	}
	if got := strings.Join(held, " "); got != saves || b.Durable().Drain != durable {
		t.Errorf("durable is %d with saves %q, want %d with %q", b.Durable().Drain, got, durable, saves)
	}
}

func (b *bench) fail(kind string, err error) {
	b.disk.Intercept(func(op disktest.Op) error {
		if op.Kind == kind {
			return err
		}
		return nil
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestBackupsAreTheFlushesBeforeWithOrWithoutHardLinks(t *testing.T) {
	for _, linkError := range []error{nil, syscall.EPERM} {
		b := newBench(t, 0)
		b.fail("link", linkError)
		for range 5 {
			b.drain(true)
			_ = b.Flush()
		}
		b.drain(false)
		b.want(t, 6, "5 4 3 2")

		b.options.PreviousSaves = 1
		b.drain(true)
		_ = b.Flush()
		b.want(t, 7, "7 5")
	}
}

func TestAFlushSyncsTheFileThenTheFolderAndOnlyThenRotatesOldestFirst(t *testing.T) {
	b := newBench(t, 0)
	var ops []string
	for range 3 {
		ops = nil
		b.disk.Intercept(func(op disktest.Op) error {
			if op.Kind != "remove" && op.Kind != "close" && op.Kind != "list" {
				ops = append(ops, op.Kind+" "+op.Path)
			}
			return nil
		})
		b.drain(true)
		_ = b.Flush()
	}
	const want = "create /save.json.tmp, write /save.json.tmp, sync /save.json.tmp, link /save.prev.tmp, rename /save.json, syncdir /, " +
		"rename /save.3.json, rename /save.2.json, rename /save.1.json"
	if got := strings.Join(ops, ", "); got != want {
		t.Error(got)
	}
}

func TestDrainsDuringAFlushCoalesceIntoTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, 0)
		b.disk.Intercept(func(op disktest.Op) error {
			if op.Kind == "sync" {
				time.Sleep(time.Second)
			}
			return nil
		})
		b.run(t)
		for _, changes := range []bool{false, true, false, true, true, false} {
			b.drain(changes)
			synctest.Wait()
		}
		b.want(t, 1, "0")
		pass(249 * time.Millisecond)
		early := b.logged("save flush late")
		if pass(time.Millisecond); early != 0 || b.logged("save flush late") != 1 {
			t.Error("a flush that is still running must be logged at its deadline")
		}
		pass(750 * time.Millisecond)
		b.want(t, 3, "2 0")
		pass(time.Second)
		b.want(t, 6, "5 2 0")
	})
}

func TestADebounceGathersDrainsAndDoesNotCountAsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, time.Second)
		b.run(t)
		b.drain(true)
		pass(999 * time.Millisecond)
		b.drain(true)
		b.want(t, 0, "0")
		pass(time.Millisecond)
		b.want(t, 2, "2 0")
		if b.logged("late") != 0 {
			t.Error("it was logged as late")
		}
	})
}

func TestAFailedFlushCostsNoBackupAndIsRetriedWithTheNewest(t *testing.T) {
	for _, kind := range []string{"create", "write", "sync", "close", "rename"} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, 0)
			b.run(t)
			b.drain(true)
			synctest.Wait()
			b.fail(kind, syscall.ENOSPC)
			for range 3 {
				b.drain(true)
				pass(time.Minute)
			}
			b.want(t, 1, "1 0")
			failing := b.Durable().Failing
			b.fail(kind, nil)
			pass(time.Second)
			b.want(t, 4, "4 1 0")
			if !failing || b.Durable().Failing || b.logged("save flush failed") != 1 || b.logged("save flush recovered") != 1 {
				t.Errorf("%s: %s", kind, &b.log)
			}
		})
	}
}
