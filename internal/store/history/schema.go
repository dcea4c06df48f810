package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	"driftlands/internal/store/sqlitefile"
)

// schema is released, and so never changes.
const schema = `
CREATE TABLE snapshots (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	world_id TEXT NOT NULL,
	kind TEXT NOT NULL,
	name TEXT NOT NULL,
	created_t INTEGER NOT NULL,
	pinned INTEGER NOT NULL,
	server TEXT NOT NULL,
	save_format_version INTEGER NOT NULL,
	config_version INTEGER NOT NULL,
	players INTEGER NOT NULL,
	structures INTEGER NOT NULL,
	played_secs INTEGER NOT NULL,
	sha256 BLOB NOT NULL,
	fingerprint BLOB NOT NULL
) STRICT;
CREATE TABLE blobs (
	id INTEGER PRIMARY KEY,
	sha256 BLOB NOT NULL UNIQUE,
	stored_sha256 BLOB NOT NULL,
	data BLOB NOT NULL
) STRICT;
CREATE TABLE parts (
	snapshot_id INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
	position INTEGER NOT NULL,
	blob_id INTEGER NOT NULL REFERENCES blobs,
	PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX parts_by_blob ON parts (blob_id);
`

// prepare checks the file, and creates its schema if role allows that.
func (f *file) prepare(ctx context.Context, role Role) error {
	version, err := f.check(ctx)
	if err == nil {
		f.opened, err = os.Stat(f.path)
	}
	switch {
	case err != nil:
		return err
	case version == 0 && role == Reader:
		return ErrNoHistory
	}
	if role == LockHolder {
		// The first release kept a write-ahead log.
		if _, err := f.db.ExecContext(ctx, "PRAGMA journal_mode = DELETE"); err != nil {
			return err
		}
	}
	if version == sqlitefile.Version {
		return nil
	}
	return f.transact(ctx, nil, func(tx *sql.Tx) error {
		// Another process may have got there first.
		if version, err := sqlitefile.CheckSchema(ctx, tx, schema); err != nil || version == sqlitefile.Version {
			return err
		}
		return sqlitefile.CreateSchema(ctx, tx, schema)
	})
}

// check returns the schema version of a file that is sound and has that version's shape.
func (f *file) check(ctx context.Context) (version int, err error) {
	tx, err := f.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // it has only read
	version, err = sqlitefile.CheckSchema(ctx, tx, schema)
	if errors.Is(err, sqlitefile.ErrShape) || errors.Is(err, sqlitefile.ErrVersion) {
		return 0, fmt.Errorf("%w: %w", ErrUnusable, err)
	} else if err != nil {
		return 0, err
	}

	var integrity string
	var brokenReferences int
	err = tx.QueryRowContext(ctx,
		"SELECT (SELECT * FROM pragma_integrity_check LIMIT 1), (SELECT count(*) FROM pragma_foreign_key_check)").
		Scan(&integrity, &brokenReferences)
	switch {
	case err != nil:
		return 0, err
	case strings.Contains(integrity, "unable to get the page"): // which is how the check words an I/O error
		return 0, errors.New(integrity)
	case integrity != "ok" || brokenReferences > 0:
		return 0, fmt.Errorf("%w: it is corrupt (integrity: %s; broken references: %d)",
			ErrUnusable, integrity, brokenReferences)
	}
	return version, nil
}
