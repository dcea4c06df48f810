package activity

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"driftlands/internal/base/disk"
	"driftlands/internal/store/sqlitefile"
	"driftlands/internal/store/sqltx"
)

// FileName is the log's name in a world's folder.
const FileName = "activity.sqlite"

// schema is released, and so never changes.
const schema = `
CREATE TABLE activity (
	id INTEGER PRIMARY KEY,
	branch TEXT NOT NULL,
	position INTEGER NOT NULL,
	t INTEGER NOT NULL,
	player TEXT NOT NULL,
	x INTEGER,
	y INTEGER,
	former_name BLOB,
	entry BLOB NOT NULL,
	UNIQUE (branch, position)
) STRICT;
CREATE INDEX activity_by_time ON activity (t);
CREATE INDEX activity_by_player ON activity (player, t);
CREATE INDEX activity_renames ON activity (former_name, player) WHERE former_name IS NOT NULL;
CREATE TABLE activity_branches (
	id TEXT PRIMARY KEY,
	parent TEXT NOT NULL,
	from_position INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`

var errNewLog = errors.New("a new log begins")

// A File is a Database in SQLite. It is opened for each transaction, so it may be deleted or replaced at any time.
type File struct {
	Dir string
	// Check, if it is set, can refuse a write.
	Check func() error
	// IsTemporary skips syncing the file.
	IsTemporary bool
}

func (f File) path() string { return filepath.Join(f.Dir, FileName) }

// Read implements Database.
func (f File) Read(ctx context.Context, work func(*sql.Tx) error) error {
	if _, err := os.Stat(f.path()); errors.Is(err, fs.ErrNotExist) {
		return ErrNoLog
	}
	return f.transact(ctx, sql.TxOptions{ReadOnly: true}, work)
}

// Write implements Database. It sets a corrupt file aside, so that the next write begins a new log.
func (f File) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if f.Check != nil {
		if err := f.Check(); err != nil {
			return err
		}
	}
	defer disk.InheritOwner(f.path())
	err := f.transact(ctx, sql.TxOptions{}, work)
	if !sqlitefile.IsCorrupt(err) && !errors.Is(err, sqlitefile.ErrShape) {
		return err
	}
	aside, moveErr := sqlitefile.MoveAside(f.path())
	if moveErr != nil {
		return errors.Join(err, moveErr)
	}
	return fmt.Errorf("%w; it is kept as %s, and %w", err, aside, errNewLog)
}

// transact checks the schema's version and shape first, and for a writer creates the tables.
func (f File) transact(ctx context.Context, options sql.TxOptions, work func(*sql.Tx) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", f.path(), err)
		}
	}()
	syncing := "_pragma=synchronous(FULL)"
	if f.IsTemporary {
		syncing = "_pragma=synchronous(OFF)"
	}
	db, err := sqlitefile.Open(f.path(), syncing)
	if err != nil {
		return err
	}
	defer db.Close()
	return sqltx.Run(ctx, db, options, func(tx *sql.Tx) error {
		switch hasTables, err := sqlitefile.Prepare(ctx, tx, schema, !options.ReadOnly); {
		case errors.Is(err, sqlitefile.ErrVersion):
			return fmt.Errorf("%w; run the newer driftlandsd that wrote it, or move the file away", err)
		case err != nil:
			return err
		case !hasTables:
			return ErrNoLog
		}
		return work(tx)
	})
}

// CheckShape fails with sqlitefile.ErrShape for a file that no server has written. It ignores any other trouble.
func (f File) CheckShape(ctx context.Context) error {
	if err := f.Read(ctx, func(*sql.Tx) error { return nil }); errors.Is(err, sqlitefile.ErrShape) {
		return sqlitefile.ErrShape
	}
	return nil
}
