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

	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/persist"
	"driftlands/internal/store/folder"
)

// A flusherFixture is a flusher on an in-memory disk. Each save records the number of its drain in a row.
type flusherFixture struct {
	*persist.Flusher
	disk  *disktest.Disk
	world *fakeWorld

	logMu sync.Mutex
	log   bytes.Buffer
}

func (f *flusherFixture) Write(line []byte) (int, error) {
	f.logMu.Lock()
	defer f.logMu.Unlock()
	return f.log.Write(line)
}

func (f *flusherFixture) logged(text string) int {
	f.logMu.Lock()
	defer f.logMu.Unlock()
	return strings.Count(f.log.String(), text)
}

func newFlusherFixture(t *testing.T, debounce time.Duration) *flusherFixture {
	loaded := fakeLoader.New(fakeHeader)
	f := &flusherFixture{disk: disktest.New(), world: loaded.World}
	f.Flusher = persist.NewFlusher(folder.New(f.disk, "/"), loaded.Encoder,
		persist.FlushOptions{Debounce: debounce, Deadline: 250 * time.Millisecond, PreviousSaves: 3}, zerolog.New(f))
	f.drain(true)
	if f.Flush() != nil {
		t.Fatal("the first flush failed")
	}
	return f
}

func (f *flusherFixture) run(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

func (f *flusherFixture) drain(changes bool) {
	if changes {
		f.world.rows[0].Put("drain", f.world.set.Drain())
	}
	f.EndOfDrain(f.world.set.Commit(), time.Now())
}

// want checks the durable drain, and the drain that each save on the disk holds, newest first.
func (f *flusherFixture) want(t *testing.T, durable int64, saves string) {
	t.Helper()
	stored := folder.New(f.disk.Kill(), "/")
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
	if got := strings.Join(held, " "); got != saves || f.Durable().Drain != durable {
		t.Errorf("durable is %d with saves %q, want %d with %q", f.Durable().Drain, got, durable, saves)
	}
}

func (f *flusherFixture) fail(kind string, err error) {
	f.disk.Intercept(func(op disktest.Op) error {
		if op.Kind == kind {
			return err
		}
		return nil
	})
}

// advance moves the fake clock forward, and waits until every other goroutine is blocked.
func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestBackupsAreTheFlushesBeforeWithOrWithoutHardLinks(t *testing.T) {
	for _, linkError := range []error{nil, syscall.EPERM} {
		f := newFlusherFixture(t, 0)
		f.fail("link", linkError)
		for range 5 {
			f.drain(true)
			_ = f.Flush()
		}
		f.drain(false)
		f.want(t, 6, "5 4 3 2")

		f.SetPreviousSaves(1)
		f.drain(true)
		_ = f.Flush()
		f.want(t, 7, "7 5")
	}
}

func TestAFlushSyncsTheFileThenTheFolderAndOnlyThenRotatesOldestFirst(t *testing.T) {
	f := newFlusherFixture(t, 0)
	var ops []string
	for range 3 {
		ops = nil
		f.disk.Intercept(func(op disktest.Op) error {
			if op.Kind != "remove" && op.Kind != "close" && op.Kind != "list" && op.Kind != "stat" {
				ops = append(ops, op.Kind+" "+op.Path)
			}
			return nil
		})
		f.drain(true)
		_ = f.Flush()
	}
	const want = "create /save.json.tmp, write /save.json.tmp, sync /save.json.tmp, " +
		"link /save.prev.tmp, rename /save.json, syncdir /, " +
		"rename /save.3.json, rename /save.2.json, rename /save.1.json"
	if got := strings.Join(ops, ", "); got != want {
		t.Error(got)
	}
}

func TestDrainsDuringAFlushCoalesceIntoTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFlusherFixture(t, 0)
		f.disk.Intercept(func(op disktest.Op) error {
			if op.Kind == "sync" {
				time.Sleep(time.Second)
			}
			return nil
		})
		f.run(t)
		for _, changes := range []bool{false, true, false, true, true, false} {
			f.drain(changes)
			synctest.Wait()
		}
		f.want(t, 1, "0")
		advance(249 * time.Millisecond)
		early := f.logged("save flush late")
		advance(time.Millisecond)
		if early != 0 || f.logged("save flush late") != 1 {
			t.Error("a flush that is still running must be logged at its deadline")
		}
		advance(750 * time.Millisecond)
		f.want(t, 3, "2 0")
		advance(time.Second)
		f.want(t, 6, "5 2 0")
	})
}

func TestADebounceGathersDrainsAndDoesNotCountAsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFlusherFixture(t, time.Second)
		f.run(t)
		f.drain(true)
		advance(999 * time.Millisecond)
		f.drain(true)
		f.want(t, 0, "0")
		advance(time.Millisecond)
		f.want(t, 2, "2 0")
		if f.logged("late") != 0 {
			t.Error("it was logged as late")
		}
	})
}

func TestAFailedFlushCostsNoBackupAndIsRetriedWithTheNewest(t *testing.T) {
	for _, kind := range []string{"create", "write", "sync", "close", "rename"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFlusherFixture(t, 0)
			f.run(t)
			f.drain(true)
			synctest.Wait()
			f.fail(kind, syscall.ENOSPC)
			for range 3 {
				f.drain(true)
				advance(time.Minute)
			}
			f.want(t, 1, "1 0")
			failing := f.Durable().Failing
			f.fail(kind, nil)
			advance(time.Second)
			f.want(t, 4, "4 1 0")
			if !failing || f.Durable().Failing ||
				f.logged("save flush failed") != 1 || f.logged("save flush recovered") != 1 {
				t.Errorf("%s: %s", kind, &f.log)
			}
		})
	}
}

func TestADiskThatNeverAnswersCountsAsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFlusherFixture(t, 0)
		wantFailingAfter := func(wait time.Duration, want bool) {
			t.Helper()
			advance(wait)
			f.drain(false)
			if got := f.Durable().Failing; got != want {
				t.Errorf("failing is %t", got)
			}
		}
		f.run(t)
		wantFailingAfter(time.Minute, false) // nothing is waiting

		unblock := make(chan struct{})
		f.disk.Intercept(func(disktest.Op) error {
			<-unblock
			return nil
		})
		f.drain(true)
		wantFailingAfter(persist.HungAfter, false)
		wantFailingAfter(time.Millisecond, true)
		close(unblock)
		wantFailingAfter(time.Millisecond, false)
	})
}
