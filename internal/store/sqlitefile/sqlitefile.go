// Package sqlitefile is what the history and the activity log share in handling their SQLite files.
package sqlitefile

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"driftlands/internal/base/disk"
)

const connectionSettings = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)"

// Open returns a pool of one connection. options are more of SQLite's URI parameters.
func Open(path, options string) (*sql.DB, error) {
	location := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: connectionSettings + "&" + options,
	}
	db, err := sql.Open("sqlite", location.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// HasCode reports whether an error has one of SQLite's primary result codes.
func HasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}

// IsCorrupt reports whether an error says that the file is damaged.
func IsCorrupt(err error) bool { return HasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) }

// MoveAside renames an unreadable file. It takes the files that SQLite keeps
// beside it first, so that a crash cannot leave them beside a new file.
func MoveAside(path string) (string, error) {
	aside := disk.UnusedName(path+".unreadable-"+time.Now().UTC().Format("20060102T150405Z"), "", func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	})
	for _, suffix := range []string{"-journal", "-wal", "-shm", ""} {
		if err := disk.RenameAndSync(disk.OS{}, path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}
