package postgres

import (
	"bytes"
	"database/sql"
	"errors"
	"io/fs"
	"path"
	"time"

	"github.com/google/uuid"

	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
)

// A file is a row of the table files. It implements store.File.
type file struct {
	*World
	name string
}

// Access implements store.Store.
func (w *World) Access() store.File { return file{w, access.FileName} }

// BackupState implements store.Store.
func (w *World) BackupState() store.File { return file{w, store.BackupStateName} }

func (f file) String() string { return f.path(f.name) }

func (f file) Read() (text []byte, err error) {
	err = f.read(func(tx *sql.Tx) error {
		return tx.QueryRow("SELECT data FROM files WHERE world = this_world() AND name = $1", f.name).Scan(&text)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fs.ErrNotExist
	}
	if err == nil && f.name == access.FileName {
		f.rememberAccess(text)
	}
	return text, err
}

// rememberAccess keeps the list that a server started with. The server may never write
// it, and a promoted replica may lack the last changes that were made to it.
func (w *World) rememberAccess(text []byte) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.access == nil {
		w.access = bytes.Clone(text)
	}
}

// Write does not make a newcomer or a backup wait for a database that is known to be unavailable.
func (f file) Write(text []byte) error {
	if problem := f.Problem(); errors.Is(problem, store.ErrUnavailable) {
		return problem
	}
	return f.write(func(tx *sql.Tx) error {
		if f.name == access.FileName {
			f.access = text
		}
		return putFile(tx, f.name, text)
	})
}

func putFile(tx *sql.Tx, name string, data []byte) error {
	_, err := tx.Exec(`INSERT INTO files (name, data) VALUES ($1, $2)
		ON CONFLICT (world, name) DO UPDATE SET data = $2`, name, data)
	return err
}

func uniqueSuffix(now time.Time) string {
	return now.UTC().Format("20060102T150405Z-") + uuid.NewString()[:8]
}

// SetAside implements store.Editor. The rows of a save stay until it is overwritten.
func (w *World) SetAside(damaged string, now time.Time) (string, error) {
	name := path.Base(damaged) + ".unreadable-" + uniqueSuffix(now)
	if damaged != w.Live() {
		return w.path(name), w.write(func(tx *sql.Tx) error {
			// Only the access list can be damaged. Forget it, so that the damaged list is not written back.
			w.access = nil
			_, err := tx.Exec("UPDATE files SET name = $2 WHERE world = this_world() AND name = $1", path.Base(damaged), name)
			return err
		})
	}
	save, err := w.Read(damaged)
	if err != nil {
		return "", err
	}
	return w.keepFile(name, save.Text())
}

// KeepBeforeMigrate implements store.Editor.
func (w *World) KeepBeforeMigrate(save *persist.Document, now time.Time) (string, error) {
	return w.keepFile("save.before-migrate-"+uniqueSuffix(now)+".json", save.Text())
}

func (w *World) keepFile(name string, text []byte) (string, error) {
	return w.path(name), w.write(func(tx *sql.Tx) error { return putFile(tx, name, text) })
}
