package postgres

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/table"
)

// A World is a store.Store. It has one save, and no backups beside the history.
type World struct {
	db    *Database
	entry store.Entry

	lease        atomic.Pointer[lease] // nil until the first Lock
	problem      atomic.Pointer[error]
	stopRenewing context.CancelFunc // ends the renewals; nil without the lock

	writing          sync.Mutex
	sent, acked      int64 // commit numbers
	ackedAt          time.Time
	behind           bool   // the database has lost a commit that it acknowledged
	access, endpoint []byte // as last written or, for the access list, as read under the lock
}

func (w *World) String() string { return w.entry.Path }

// Identify implements store.Store.
func (w *World) Identify() (id, name string) { return w.entry.WorldID, w.entry.WorldName }

// Live implements persist.Saves.
func (w *World) Live() string { return w.path("save") }

func (w *World) path(name string) string { return w.entry.Path + "/" + name }

// Candidates implements persist.Saves.
func (w *World) Candidates() ([]string, error) { return []string{w.Live()}, nil }

func (w *World) read(work func(*sql.Tx) error) error {
	return w.db.transact(context.Background(), w.entry.WorldID, w.readMode(), work)
}

// readMode keeps a process that has locked the world off replicas. It would load an
// older world from a replica that is behind, and then save that over the newer one.
func (w *World) readMode() txMode {
	if w.lease.Load() != nil {
		return readingPrimary
	}
	return reading
}

// Read implements persist.Saves. It puts the rows together as the text of a save, for the one loader.
func (w *World) Read(string) ([]byte, error) {
	var frame []byte
	tables, size := map[string][]table.Row{}, 0
	err := w.read(func(tx *sql.Tx) error {
		if err := tx.QueryRow("SELECT frame FROM worlds WHERE id = this_world()").Scan(&frame); err != nil {
			return err
		}
		return eachRow(tx, func(id persist.RowID, value []byte) error {
			tables[id.Table] = append(tables[id.Table], table.Row{Key: id.Key, JSON: bytes.Clone(value)})
			if size += len(id.Key) + len(value); size > persist.MaxBytes {
				return disk.ErrTooLarge
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return persist.Join(frame, tables), nil
}

// Flush implements persist.Saves.
func (w *World) Flush(draft persist.PendingSave, _ int) (warning, err error) {
	if !draft.IsFirst() {
		if behind, err := w.flushChanges(draft); err != nil || !behind {
			return nil, err
		}
	}
	text, err := draft.Text()
	if err != nil {
		return nil, err
	}
	return nil, w.Overwrite(text)
}

// flushChanges writes nothing to a database that is behind.
func (w *World) flushChanges(draft persist.PendingSave) (behind bool, err error) {
	awaitFrame := startFrame(draft)
	defer func() { _, _ = awaitFrame() }() // the encoder must be free when this returns
	err = w.write(func(tx *sql.Tx) error {
		if behind = w.behind; behind {
			return nil
		}
		if err := putRows(tx, draft.Changes()); err != nil {
			return err
		}
		frame, err := awaitFrame()
		if err != nil {
			return err
		}
		return putEnvelope(tx, frame)
	})
	return behind, err
}

// startFrame hashes a draft on another goroutine, while the database is at work.
// A panic there comes out of await, where the host can catch it and still save.
func startFrame(draft persist.PendingSave) (await func() ([]byte, error)) {
	var frame []byte
	var err, bug error
	var hashing sync.WaitGroup
	hashing.Go(func() {
		bug = catchPanic(func() { frame, err = draft.Frame() })
	})
	return func() ([]byte, error) {
		hashing.Wait()
		if caught := bug; caught != nil {
			bug = nil
			panic(caught)
		}
		return frame, err
	}
}

// catchPanic is for this package's own goroutines, where a panic would end the process without a final flush.
func catchPanic(work func()) (bug error) {
	defer func() {
		if problem := recover(); problem != nil {
			bug = fmt.Errorf("%v\n%s", problem, debug.Stack())
		}
	}()
	work()
	return nil
}

// Overwrite implements store.Store.
func (w *World) Overwrite(text []byte) error {
	frame, rows, err := persist.Cut(text)
	if err != nil {
		return err
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	err = w.commit(func(tx *sql.Tx) error {
		if err := w.restoreFiles(tx); err != nil {
			return err
		}
		if err := dropUnchanged(tx, rows); err != nil {
			return err
		}
		if err := putRows(tx, rows); err != nil {
			return err
		}
		return putEnvelope(tx, frame)
	})
	if err == nil {
		w.behind = false
		w.problem.Store(nil)
	}
	return err
}

// restoreFiles gives a database that is behind whatever else this process has written.
func (w *World) restoreFiles(tx *sql.Tx) error {
	if !w.behind {
		return nil
	}
	if err := putEndpoint(tx, w.endpoint); err != nil || w.access == nil {
		return err
	}
	return putFile(tx, access.FileName, w.access)
}

func putEnvelope(tx *sql.Tx, frame []byte) error {
	_, err := tx.Exec("UPDATE worlds SET frame = $1 WHERE id = this_world()", frame)
	return err
}
