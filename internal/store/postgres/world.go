package postgres

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/parallel"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/table"
)

// A World is one world in a database. It implements store.Store, with a live save and no previous saves.
type World struct {
	db    *Database
	entry store.Entry

	lease        atomic.Pointer[lease] // nil until the first Lock
	problem      atomic.Pointer[error]
	stopRenewing context.CancelFunc // nil without the lock

	writing     sync.Mutex // held during each commit; it guards the fields below
	sent, acked int64      // the numbers of the last commit that was sent, and of the last that was acknowledged
	ackedAt     time.Time
	behind      bool // the database has lost a commit that it acknowledged
	// These are kept so that they can be written again to a database that is behind.
	access, endpoint []byte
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

// Read implements persist.Saves.
func (w *World) Read(path string) (*persist.Document, error) {
	var envelope []byte
	var size int
	tables := map[string][]table.Row{}
	err := w.read(func(tx *sql.Tx) error {
		if err := tx.QueryRow("SELECT frame FROM worlds WHERE id = this_world()").Scan(&envelope); err != nil {
			return err
		}
		return eachRow(tx, func(id persist.RowID, value []byte) error {
			tables[id.Table] = append(tables[id.Table], table.Row{Key: id.Key, JSON: bytes.Clone(value)})
			size += len(id.Key) + len(value)
			if size > persist.MaxBytes {
				return disk.ErrTooLarge
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return persist.Assemble(path, envelope, tables), nil
}

// Flush implements persist.Saves. It writes only the changed rows, unless the database has lost an earlier write.
func (w *World) Flush(save persist.PendingSave, _ int) (warning, err error) {
	if !save.NeedsFullWrite() {
		if behind, err := w.flushChanges(save); err != nil || !behind {
			return nil, err
		}
	}
	doc, err := save.Document()
	if err != nil {
		return nil, err
	}
	return nil, w.Overwrite(doc)
}

// flushChanges writes nothing to a database that is behind.
func (w *World) flushChanges(save persist.PendingSave) (behind bool, err error) {
	// The envelope has the checksums, which are computed while the database takes the rows.
	var doc *persist.Document
	var encodeErr error
	awaitDocument := parallel.Go(func() { doc, encodeErr = save.Document() })
	defer awaitDocument() // the encoder must be free when this returns
	err = w.write(func(tx *sql.Tx) error {
		behind = w.behind
		if behind {
			return nil
		}
		if err := putRows(tx, save.Changes()); err != nil {
			return err
		}
		awaitDocument()
		if encodeErr != nil {
			return encodeErr
		}
		return putEnvelope(tx, doc)
	})
	return behind, err
}

// Overwrite implements store.Editor.
func (w *World) Overwrite(save *persist.Document) error {
	return w.overwrite(save, w.restoreFiles)
}

// Rename implements store.Editor. Like Add, it refuses a name that is taken.
func (w *World) Rename(save *persist.Document) error {
	return w.overwrite(save, func(tx *sql.Tx) error {
		if _, err := tx.Exec(advisoryLock); err != nil {
			return err
		}
		err := tx.QueryRow(`UPDATE worlds SET name = $1 WHERE id = this_world()
			AND NOT EXISTS (SELECT FROM worlds WHERE name = $1 AND id != this_world()) RETURNING id`,
			[]byte(save.WorldName)).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%s has a world called %q already", w.db, save.WorldName)
		}
		return err
	})
}

// Delete implements store.Editor. The schema deletes everything that refers to the world.
func (w *World) Delete() error {
	return w.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM worlds WHERE id = this_world()")
		return err
	})
}

// overwrite runs first in the same transaction.
func (w *World) overwrite(save *persist.Document, first func(*sql.Tx) error) error {
	rows := allRows(save)
	w.writing.Lock()
	defer w.writing.Unlock()
	err := w.commit(func(tx *sql.Tx) error {
		if err := first(tx); err != nil {
			return err
		}
		if err := dropUnchanged(tx, rows); err != nil {
			return err
		}
		if err := putRows(tx, rows); err != nil {
			return err
		}
		return putEnvelope(tx, save)
	})
	if err == nil {
		w.behind = false
		w.problem.Store(nil)
	}
	return err
}

// restoreFiles writes the endpoint and the access list again, if the database is behind.
func (w *World) restoreFiles(tx *sql.Tx) error {
	if !w.behind {
		return nil
	}
	if err := putEndpoint(tx, w.endpoint); err != nil || w.access == nil {
		return err
	}
	return putFile(tx, access.FileName, w.access)
}

func putEnvelope(tx *sql.Tx, save *persist.Document) error {
	_, err := tx.Exec("UPDATE worlds SET frame = $1 WHERE id = this_world()", save.Envelope())
	return err
}
