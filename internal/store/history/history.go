// Package history keeps snapshots of a world: complete saves from earlier times. They are in an SQLite file
// in the world's folder, or in the PostgreSQL database that holds the world.
//
// A snapshot is a list of parts, and each part names a compressed blob. Snapshots share blobs, so a table
// that has not changed is stored once. The package knows no table by name, and never touches the live save.
// Several processes may have one history open.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"driftlands/internal/store/sqltx"
)

var (
	// ErrNoHistory means that a world has no history yet.
	ErrNoHistory = errors.New("this world has no history yet")
	// ErrUnreadable marks a failure of Export that is the fault of the source, and not of the target.
	ErrUnreadable = errors.New("the history cannot be read")
)

// A Database holds the SQL tables snapshots, blobs and parts of one world. Only one Write is at work at a time.
type Database interface {
	sqltx.Database
	// SkipUsedIDs makes sure that new snapshots get higher ids than those that were inserted with theirs.
	SkipUsedIDs(*sql.Tx) error
	// CheckRoom fails if fewer bytes are free.
	CheckRoom(bytes uint64) error
	// Size returns about how many bytes the tables take up.
	Size() int64
	Close() error
}

// A Role is how much an opener may do to a history.
type Role int

// The roles.
const (
	Reader     Role = iota // may not write, and gets ErrNoHistory if there is no history
	Writer                 // may write, and create a history
	LockHolder             // has the world's lock, so may also convert or replace it
)

// A History is an open history.
type History struct {
	// Progress, if set, is told of each stage of a job.
	Progress func(stage string)
	// SetAside says which file was moved away in opening this one, and why.
	SetAside error

	db          Database
	lastValidID int64
}

// New returns the history that is in db.
func New(db Database) *History { return &History{db: db} }

// Size returns about how many bytes the history takes up.
func (h *History) Size() int64 { return h.db.Size() }

// Close closes its database.
func (h *History) Close() error { return h.db.Close() }

func (h *History) report(format string, args ...any) {
	if h.Progress != nil {
		h.Progress(fmt.Sprintf(format, args...))
	}
}

// Import fills an empty history with all of another.
func (h *History) Import(ctx context.Context, other *History) error {
	return h.db.Write(ctx, func(tx *sql.Tx) error {
		if err := other.Export(ctx, tx); err != nil {
			return err
		}
		return h.db.SkipUsedIDs(tx)
	})
}

// Export copies every row as it is, with its id and any damage, into the empty tables of another database.
func (h *History) Export(ctx context.Context, to *sql.Tx) error {
	h.report("copying the history")
	var s Snapshot
	var id, position, blobID int64
	var hash, fingerprint, storedHash, data []byte
	tables := []struct {
		name, key, others string
		fields            []any
	}{
		{"snapshots", "id", "sha256, fingerprint, " + columns, append([]any{&id, &hash, &fingerprint}, s.fields()...)},
		{"blobs", "id", "sha256, stored_sha256, data", []any{&id, &hash, &storedHash, &data}},
		{"parts", "snapshot_id", "position, blob_id", []any{&id, &position, &blobID}},
	}
	var writeErr error
	err := h.db.Read(ctx, func(from *sql.Tx) error {
		for _, t := range tables {
			keys, err := queryInts(ctx, from, "SELECT DISTINCT "+t.key+" FROM "+t.name)
			var values sqltx.Arguments
			insert := fmt.Sprintf("INSERT INTO %s (%s, %s) VALUES (%s)", t.name, t.key, t.others, values.Add(t.fields...))
			for i := 0; i < len(keys) && err == nil; i++ { // one at a time, as each statement has a time-out
				err = sqltx.ForEachRow(ctx, from, t.fields, func() error {
					_, writeErr = to.ExecContext(ctx, insert, values...)
					return writeErr
				}, fmt.Sprintf("SELECT %s, %s FROM %s WHERE %[1]s = $1", t.key, t.others, t.name), keys[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && writeErr == nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return err
}

func queryInts(ctx context.Context, tx *sql.Tx, query string, args ...any) ([]int64, error) {
	var n int64
	return sqltx.Collect(ctx, tx, &n, []any{&n}, query, args...)
}
