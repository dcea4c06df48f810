package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	"driftlands/internal/store/sqlitefile"
	"driftlands/internal/store/sqltx"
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
	var hasTables bool
	err := sqltx.Run(ctx, f.db, sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) (err error) {
		if hasTables, err = sqlitefile.Prepare(ctx, tx, schema, false); err != nil {
			return err
		}
		return checkIntegrity(ctx, tx)
	})
	if err == nil {
		f.opened, err = os.Stat(f.path)
	}
	if err == nil && role == LockHolder {
		_, err = f.db.ExecContext(ctx, "PRAGMA journal_mode = DELETE") // the first release kept a write-ahead log
	}
	switch {
	case errors.Is(err, sqlitefile.ErrShape), errors.Is(err, sqlitefile.ErrVersion):
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	case err != nil || hasTables:
		return err
	case role == Reader:
		return ErrNoHistory
	}
	return f.transact(ctx, sql.TxOptions{}, func(tx *sql.Tx) error {
		_, err := sqlitefile.Prepare(ctx, tx, schema, true) // another process may have got there first
		return err
	})
}

func checkIntegrity(ctx context.Context, tx *sql.Tx) error {
	var integrity string
	var brokenReferences int
	err := tx.QueryRowContext(ctx,
		"SELECT (SELECT * FROM pragma_integrity_check LIMIT 1), (SELECT count(*) FROM pragma_foreign_key_check)").
		Scan(&integrity, &brokenReferences)
	switch {
	case err != nil:
		return err
	case strings.Contains(integrity, "unable to get the page"): // which is how the check words an I/O error
		return errors.New(integrity)
	case integrity != "ok" || brokenReferences > 0:
		return fmt.Errorf("%w: it is corrupt (integrity: %s; broken references: %d)",
			ErrUnusable, integrity, brokenReferences)
	}
	return nil
}
