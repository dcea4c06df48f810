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
//
// It uses a rollback journal. With a write-ahead log even a reader has to write, which a full or
// frozen disk prevents, and a killed server leaves a log that SQLite would merge into any copy
// that is put in the file's place. A file that still has a write-ahead log is read as it is, and
// the holder of the world's lock converts it.
type file struct {
	db        *sql.DB
	path      string
	opened    fs.FileInfo // to notice that the path leads elsewhere
	freeBytes func(dir string) (uint64, error)
}

// sideFiles are the suffixes of the files that SQLite may keep beside a database.
var sideFiles = []string{"-journal", "-wal", "-shm"}

// Open opens the history in a world's folder and checks it. A file that is only
// busy or unreadable is an error, and is never replaced.
func Open(ctx context.Context, dir string, role Role) (*History, error) {
	path := filepath.Join(dir, FileName)
	if role == Reader {
		return openToRead(ctx, path)
	}
	defer disk.Inherit(path) // SQLite gives its side files the same owner
	h, problem := open(ctx, path, role, "")
	if !errors.Is(problem, ErrUnusable) || role != LockHolder {
		return h, problem
	}
	aside, err := moveAside(path)
	if err == nil {
		h, err = open(ctx, path, role, "")
	}
	if err != nil {
		return nil, errors.Join(problem, err)
	}
	h.SetAside = fmt.Errorf("%w; it is kept as %s, and a new one has begun", problem, aside)
	return h, nil
}

// openToRead also reads a file with a write-ahead log where SQLite cannot make
// the side files for that, because the folder is read-only or the disk is full.
func openToRead(ctx context.Context, path string) (*History, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNone
	}
	h, err := open(ctx, path, Reader, "mode=rw")
	cannotWrite := hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
	if !cannotWrite || sizeOf(path+"-journal") > 0 {
		return h, err
	}
	if sizeOf(path+"-wal") > 0 {
		return open(ctx, path, Reader, "mode=rw&_pragma=locking_mode(EXCLUSIVE)") // the log's index is then in memory
	}
	return open(ctx, path, Reader, "immutable=1")
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (f *file) Size() int64 { return sizeOf(f.path) + sizeOf(f.path+"-wal") }

// explain names a full disk, which SQLite reports under several codes.
func (f *file) explain(err error) error {
	const nearlyNothing = 1 << 20
	dir := filepath.Dir(f.path)
	if hasCode(err, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL) {
		if free, problem := f.freeBytes(dir); problem == nil && free < nearlyNothing || hasCode(err, sqlite3.SQLITE_FULL) {
			return fmt.Errorf("the disk of %s is full; free some space on it (%w)", dir, err)
		}
	}
	return err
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

const connectionSettings = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)"

// open takes more of SQLite's URI parameters in options.
func open(ctx context.Context, path string, role Role, options string) (*History, error) {
	if wasEmptied(path) {
		return nil, fmt.Errorf("%s: %w: it is empty", path, ErrUnusable)
	}
	location := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// EXTRA also syncs the folder after the journal is deleted, which is the moment of a commit.
		RawQuery: connectionSettings + "&" + options + "&_pragma=synchronous(EXTRA)",
	}
	db, err := sql.Open("sqlite", location.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	f := &file{db: db, path: path, freeBytes: disk.FreeBytes}
	if err = f.prepare(ctx, role); err == nil {
		return New(f), nil
	}
	if hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", path, f.explain(err)), db.Close())
}

func (f *file) prepare(ctx context.Context, role Role) error {
	version, err := f.check(ctx)
	if err == nil {
		f.opened, err = os.Stat(f.path)
	}
	switch {
	case err != nil:
		return err
	case version == 0 && role == Reader:
		return ErrNone
	case version > 0 && version < len(schema) && role != LockHolder:
		return errors.New("it is of an older schema, which the next start of the server upgrades")
	case version > 0 && version < len(schema):
		if err := f.copyTo(ctx, unusedPath(f.path, fmt.Sprint("schema", version))); err != nil {
			return err
		}
	}
	if role == LockHolder {
		// While another process has the file open, it keeps its write-ahead log until the next start.
		if _, err := f.db.ExecContext(ctx, "PRAGMA journal_mode = DELETE"); err != nil && !hasCode(err, sqlite3.SQLITE_BUSY) {
			return err
		}
	}
	if version == len(schema) {
		return nil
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

// moveAside takes the side files first, so that a crash cannot leave them beside a new file.
func moveAside(path string) (string, error) {
	aside := unusedPath(path, "unreadable")
	for _, suffix := range append(slices.Clone(sideFiles), "") {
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
	if err := f.transact(ctx, nil, work); err != nil {
		return f.explain(err)
	}
	return f.checkInPlace()
}

// checkInPlace fails if the file has been deleted or replaced. SQLite would go on using the old one.
func (f *file) checkInPlace() error {
	info, err := os.Stat(f.path)
	if err == nil && !os.SameFile(info, f.opened) {
		return fmt.Errorf("%s was %w", f.path, disk.ErrReplaced)
	}
	return err
}

func (f *file) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	if err := f.checkInPlace(); err != nil {
		return err
	}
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
