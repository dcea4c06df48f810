package history

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"driftlands/internal/base/disk"
	"driftlands/internal/store/sqlitefile"
	"driftlands/internal/store/sqltx"
)

// FileName is the history's name in a world's folder.
const FileName = "history.sqlite"

// ErrUnusable marks a file that is corrupt, or of a newer schema.
var ErrUnusable = errors.New("the history cannot be used")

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
	// removeCopy is called by Close. It is nil unless the file is a copy.
	removeCopy func()
}

// Open opens the history in a world's folder and checks it. A file that is only
// busy or unreadable is an error, and is never replaced.
func Open(ctx context.Context, dir string, role Role) (*History, error) {
	path := filepath.Join(dir, FileName)
	if role == Reader {
		return openToRead(ctx, path)
	}
	defer disk.InheritOwner(path) // SQLite gives its side files the same owner
	h, problem := open(ctx, path, role, "")
	if !errors.Is(problem, ErrUnusable) || role != LockHolder {
		return h, problem
	}
	aside, err := sqlitefile.MoveAside(path)
	if err == nil {
		h, err = open(ctx, path, role, "")
	}
	if err != nil {
		return nil, errors.Join(problem, err)
	}
	h.SetAside = fmt.Errorf("%w; it is kept as %s, and a new one has begun", problem, aside)
	return h, nil
}

// CopyToFolder writes a history from either store to a new file in dir.
func (h *History) CopyToFolder(ctx context.Context, dir string) error {
	to, err := Open(ctx, dir, Writer)
	if err != nil {
		return err
	}
	return errors.Join(to.Import(ctx, h), to.Close())
}

// openToRead avoids writing beside the file, because that disk may be full, frozen or read-only.
func openToRead(ctx context.Context, path string) (*History, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoHistory
	}
	// A journal means that a writer is in a transaction, or was killed in one. Opening the file would then write.
	if sizeOf(path+"-journal") > 0 {
		if h, err := openCopy(ctx, path); err == nil {
			return h, nil
		}
	}
	h, err := open(ctx, path, Reader, "mode=rw")
	cannotWrite := sqlitefile.HasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)
	switch {
	case !cannotWrite || sizeOf(path+"-journal") > 0:
		return h, err
	case sizeOf(path+"-wal") > 0:
		return open(ctx, path, Reader, "mode=rw&_pragma=locking_mode(EXCLUSIVE)") // the log's index is then in memory
	}
	return open(ctx, path, Reader, "immutable=1")
}

// openCopy reads a temporary copy of a file and its journal, in which SQLite undoes the unfinished transaction.
// It fails if the journal changes meanwhile, because the two copies might then belong to different transactions.
func openCopy(ctx context.Context, path string) (h *History, err error) {
	journal, journalErr := os.ReadFile(path + "-journal")
	data, dataErr := os.ReadFile(path)
	journalAfter, afterErr := os.ReadFile(path + "-journal")
	if err := errors.Join(journalErr, dataErr, afterErr); err != nil {
		return nil, err
	}
	if !bytes.Equal(journal, journalAfter) {
		return nil, errors.New("the history is being written")
	}

	dir, remove, err := disk.MakeTempDir()
	if err != nil {
		return nil, err
	}
	copied := filepath.Join(dir, FileName)
	err = errors.Join(os.WriteFile(copied, data, 0o600), os.WriteFile(copied+"-journal", journal, 0o600))
	if err == nil {
		h, err = open(ctx, copied, Reader, "mode=rw")
	}
	if err != nil {
		remove()
		return nil, err
	}
	h.db.(*file).removeCopy = remove
	return h, nil
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (f *file) Size() int64 { return sizeOf(f.path) }

// explain names a full disk, which SQLite reports under several codes.
func (f *file) explain(err error) error {
	const nearlyNothing = 1 << 20
	dir := filepath.Dir(f.path)
	if sqlitefile.HasCode(err, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL) {
		free, problem := f.freeBytes(dir)
		if problem == nil && free < nearlyNothing || sqlitefile.HasCode(err, sqlite3.SQLITE_FULL) {
			return fmt.Errorf("the disk of %s is full; free some space on it (%w)", dir, err)
		}
	}
	return err
}

// SkipUsedIDs has nothing to do, because of AUTOINCREMENT.
func (*file) SkipUsedIDs(*sql.Tx) error { return nil }

func (f *file) CheckRoom(bytes uint64) error {
	if free, err := f.freeBytes(filepath.Dir(f.path)); err == nil && free < bytes {
		return fmt.Errorf("snapshots are paused to leave room for saving, because the disk of %s is nearly full",
			filepath.Dir(f.path))
	}
	return nil
}

func (f *file) Close() error {
	if f.removeCopy != nil {
		defer f.removeCopy()
	}
	return f.db.Close()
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

// open takes more of SQLite's URI parameters in options.
func open(ctx context.Context, path string, role Role, options string) (*History, error) {
	if wasEmptied(path) {
		return nil, fmt.Errorf("%s: %w: it is empty", path, ErrUnusable)
	}
	// EXTRA also syncs the folder after the journal is deleted, which is the moment of a commit.
	db, err := sqlitefile.Open(path, options+"&_pragma=synchronous(EXTRA)")
	if err != nil {
		return nil, err
	}
	f := &file{db: db, path: path, freeBytes: disk.FreeBytes}
	if err = f.prepare(ctx, role); err == nil {
		return New(f), nil
	}
	if sqlitefile.IsCorrupt(err) {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", path, f.explain(err)), db.Close())
}

func (f *file) Read(ctx context.Context, work func(*sql.Tx) error) error {
	return f.transact(ctx, sql.TxOptions{ReadOnly: true}, work)
}

func (f *file) Write(ctx context.Context, work func(*sql.Tx) error) error {
	if err := f.transact(ctx, sql.TxOptions{}, work); err != nil {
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

func (f *file) transact(ctx context.Context, options sql.TxOptions, work func(*sql.Tx) error) error {
	if err := f.checkInPlace(); err != nil {
		return err
	}
	return sqltx.Run(ctx, f.db, options, work)
}
