package persist_test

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
	"driftlands/internal/persist"
	"driftlands/internal/store/folder"
)

// A bench is a flusher on a disk in memory, whose saves tell the drain that they hold.
type bench struct {
	*persist.Flusher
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
	b.Flusher = persist.NewFlusher(folder.New(b.disk, "/"), loaded.Encoder,
		persist.FlushOptions{Debounce: debounce, Deadline: 250 * time.Millisecond, PreviousSaves: 3}, zerolog.New(b))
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
	stored := folder.New(b.disk.Kill(), "/")
	paths, _ := stored.Candidates()
	var held []string
	for _, path := range paths {
		save, _ := stored.Read(path)
		loaded, err := fakeLoader.Decode(save)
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

		b.SetPreviousSaves(1)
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
			if op.Kind != "remove" && op.Kind != "close" && op.Kind != "list" && op.Kind != "stat" {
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

func TestADiskThatNeverAnswersCountsAsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, 0)
		wantFailingAfter := func(wait time.Duration, want bool) {
			t.Helper()
			pass(wait)
			b.drain(false)
			if got := b.Durable().Failing; got != want {
				t.Errorf("failing is %t", got)
			}
		}
		b.run(t)
		wantFailingAfter(time.Minute, false) // nothing is waiting

		thaw := make(chan struct{})
		b.disk.Intercept(func(disktest.Op) error {
			<-thaw
			return nil
		})
		b.drain(true)
		wantFailingAfter(persist.HungAfter, false)
		wantFailingAfter(time.Millisecond, true)
		close(thaw)
		wantFailingAfter(time.Millisecond, false)
	})
}
