package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"driftlands/internal/disk"
)

// FileName is the history's name in a world's folder.
const FileName = "history.sqlite"

// ErrUnusable marks a file that is corrupt, or of a newer schema.
var ErrUnusable = errors.New("the history cannot be used")

// schema is the steps to each version from the one before. A released step never changes.
var schema = []string{`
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
`}

// A file is a Database in SQLite.
type file struct {
	db        *sql.DB
	path      string
	freeBytes func(dir string) (uint64, error)
}

// Open opens the history in a world's folder and checks it. A file that is only
// busy or unreadable is an error, and is never replaced.
func Open(ctx context.Context, dir string, role Role) (*History, error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); role == Reader && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNone
	}
	h, problem := open(ctx, path, role, "0")
	if _, noLog := os.Stat(path + "-wal"); role == Reader && noLog != nil && hasCode(problem, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) {
		// Reading a WAL database needs side files, which a read-only folder cannot get. Without a log, nobody is writing.
		return open(ctx, path, role, "1")
	}
	if !errors.Is(problem, ErrUnusable) || role != Holder {
		return h, problem
	}
	aside, err := moveAside(path)
	if err == nil {
		h, err = open(ctx, path, role, "0")
	}
	if err != nil {
		return nil, errors.Join(problem, err)
	}
	h.SetAside = fmt.Errorf("%w; it is kept as %s, and a new one has begun", problem, aside)
	return h, nil
}

func (f *file) Size() (bytes int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(f.path + suffix); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

func (f *file) CheckRoom(bytes uint64) error {
	if free, err := f.freeBytes(filepath.Dir(f.path)); err == nil && free < bytes {
		return fmt.Errorf("paused, to leave room for saving: the disk of %s is nearly full", filepath.Dir(f.path))
	}
	return nil
}

func (f *file) Close() error { return f.db.Close() }

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}

// wasEmptied tells a file that has lost its contents from one that another process is just beginning.
func wasEmptied(path string) bool {
	for range 10 {
		if info, err := os.Stat(path); err != nil || info.Size() > 0 {
			return false
		}
		time.Sleep(100 * time.Millisecond)
	}
	return true
}

func open(ctx context.Context, path string, role Role, immutable string) (*History, error) {
	if wasEmptied(path) {
		return nil, fmt.Errorf("%s: %w: it is empty", path, ErrUnusable)
	}
	settings := url.Values{"immutable": {immutable}, "_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(5000)", "synchronous(FULL)", "fullfsync(1)", "foreign_keys(1)", "journal_size_limit(1048576)",
	}}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	db, err := sql.Open("sqlite", location.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	f := &file{db, path, disk.FreeBytes}
	defer disk.Inherit(path) // SQLite gives its side files the same owner
	if err = f.prepare(ctx, role); err == nil {
		return In(f), nil
	}
	if hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
}

func (f *file) prepare(ctx context.Context, role Role) error {
	version, err := f.check(ctx)
	switch {
	case err != nil:
		return err
	case version == 0 && role == Reader:
		return ErrNone
	case version > 0 && version < len(schema) && role != Holder:
		return errors.New("it is of an older schema, which the next start of the server upgrades")
	case version > 0 && version < len(schema):
		if err := f.copyTo(ctx, unusedPath(f.path, fmt.Sprint("schema", version))); err != nil {
			return err
		}
	}
	if role == Reader {
		return nil
	}
	if _, err := f.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil || version == len(schema) {
		return err
	}
	return f.Write(ctx, func(tx *sql.Tx) error {
		// Another process may have got there first.
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, strings.Join(schema[min(version, len(schema)):], "")+fmt.Sprint("PRAGMA user_version = ", max(version, len(schema))))
		return err
	})
}

const shapeQuery = "SELECT coalesce(group_concat(sql, ';' ORDER BY name), '') FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'"

// check returns the schema version of a file that is sound and has that version's shape.
func (f *file) check(ctx context.Context) (version int, err error) {
	var shape, integrity string
	var brokenReferences int
	// One statement, so that it sees one state of the file.
	err = f.db.QueryRowContext(ctx, `SELECT (SELECT * FROM pragma_user_version), (`+shapeQuery+`),
		(SELECT * FROM pragma_integrity_check LIMIT 1), (SELECT count(*) FROM pragma_foreign_key_check)`).Scan(&version, &shape, &integrity, &brokenReferences)
	switch {
	case err != nil:
		return 0, err
	case version < 0 || version > len(schema):
		return 0, fmt.Errorf("%w: it has schema version %d, and this server has %d", ErrUnusable, version, len(schema))
	case strings.Contains(integrity, "unable to get the page"): // which is how the check words an I/O error
		return 0, errors.New(integrity)
	case integrity != "ok" || brokenReferences > 0:
		return 0, fmt.Errorf("%w: it is corrupt (integrity: %s; broken references: %d)", ErrUnusable, integrity, brokenReferences)
	}
	expected, err := shapeOf(ctx, version)
	if err == nil && shape != expected {
		err = fmt.Errorf("%w: its tables are not those of schema version %d", ErrUnusable, version)
	}
	return version, err
}

func shapeOf(ctx context.Context, version int) (shape string, err error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return "", err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, strings.Join(schema[:version], "")); err != nil {
		return "", err
	}
	err = db.QueryRowContext(ctx, shapeQuery).Scan(&shape)
	return shape, err
}

func unusedPath(path, why string) string {
	base := path + "." + why + "-" + time.Now().UTC().Format("20060102T150405Z")
	for n, aside := 2, base; ; n, aside = n+1, fmt.Sprint(base, "-", n) {
		if _, err := os.Lstat(aside); err != nil {
			return aside
		}
	}
}

// moveAside takes the write-ahead log first, so that a crash cannot leave it beside a new file.
func moveAside(path string) (string, error) {
	aside := unusedPath(path, "unreadable")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := disk.Publish(disk.OS{}, path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}

// copyTo writes a consistent copy to a new file, and syncs it.
func (f *file) copyTo(ctx context.Context, path string) error {
	if _, err := f.db.ExecContext(ctx, "VACUUM INTO ?", path); err != nil {
		return err
	}
	copied, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(copied.Sync(), copied.Close(), disk.OS{}.SyncDir(filepath.Dir(path)))
}

func (f *file) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return f.transact(ctx, &sql.TxOptions{ReadOnly: true}, work)
}

func (f *file) Write(ctx context.Context, work func(*sql.Tx) error) error {
	return f.transact(ctx, nil, work)
}

func (f *file) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := f.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // a cancelled one has been rolled back already
		return err
	}
	return tx.Commit()
}
