// Package folder keeps worlds as files: a data folder with a folder for each world.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

const (
	lockName         = "lock"
	endpointName     = "admin.json"
	maxEndpointBytes = 16 << 10
)

// A World is one world's folder. It implements store.Store.
type World struct {
	fs      *guardedFS
	dir     string
	private privateFiles

	lastFlushed  atomic.Pointer[disk.Info] // the live save as the last flush left it; nil during a flush
	behind       atomic.Bool               // the live save has changed since then
	writtenBytes atomic.Int64
	notices      chan string // for the next Check

	// Only Flush uses these.
	buffer     []byte
	rescuePath string // "" unless a flush has had to save outside the folder
}

// New returns the world in dir.
func New(fsys disk.FS, dir string) *World {
	w := &World{fs: &guardedFS{FS: fsys, dir: dir}, dir: dir, notices: make(chan string, 16)}
	w.private = privateFiles{world: w, busy: make(chan struct{}, 1), known: map[string]knownFile{}}
	return w
}

func (w *World) String() string { return w.dir }

func (w *World) path(name string) string { return filepath.Join(w.dir, name) }

// Access implements store.Store.
func (w *World) Access() store.File { return privateFile{&w.private, w.path(access.FileName)} }

// BackupState implements store.Store.
func (w *World) BackupState() store.File {
	return privateFile{&w.private, w.path(store.BackupStateName)}
}

// Activity implements store.Store.
func (w *World) Activity() activity.Log {
	return activity.Log{Database: activity.File{Dir: w.dir, Check: w.checkActivityWrite}}
}

// activityReserveBytes is how much of the disk the activity log leaves free for saving.
const activityReserveBytes = 32 << 20

func (w *World) checkActivityWrite() error {
	if free, err := disk.FreeBytes(w.dir); err == nil && free < activityReserveBytes {
		return fmt.Errorf("the activity log is paused to leave room for saving, because the disk of %s is nearly full", w.dir)
	}
	return w.fs.check()
}

// History implements store.Store.
func (w *World) History(ctx context.Context, role history.Role) (*history.History, error) {
	if err := w.fs.check(); err != nil {
		return nil, err
	}
	return history.Open(ctx, w.dir, role)
}

func takeLock(fsys disk.FS, path string) (disk.Lock, error) {
	lock, err := fsys.Lock(path)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("%w in %s; stop that process first", persist.ErrInUse, filepath.Dir(path))
	}
	return lock, err
}

// Lock implements store.Locker.
func (w *World) Lock() error {
	lock, err := takeLock(w.fs, w.path(lockName))
	if err != nil {
		return disk.Explain(err)
	}
	// A process that died just after creating the world may not have synced the folder's name.
	if err := w.fs.SyncDir(filepath.Dir(w.dir)); err != nil {
		return errors.Join(disk.Explain(err), lock.Close())
	}
	w.fs.lock.Store(&lock)
	w.noticeRescues()
	removeLeftovers(w.fs.FS, filepath.Dir(w.dir))
	return nil
}

// Unlock implements store.Locker.
func (w *World) Unlock() error {
	if w.fs.lock.Load() == nil {
		return nil
	}
	w.private.forget()
	_ = w.fs.Remove(w.path(endpointName)) // Endpoint ignores one that is left behind
	return (*w.fs.lock.Swap(nil)).Close()
}

// Delete implements store.Editor. It first gives the folder a name that List ignores.
func (w *World) Delete() error {
	if err := w.fs.check(); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // which cannot rename a folder that has an open file
		if err := w.Unlock(); err != nil {
			return err
		}
	}
	fsys := w.fs.FS // the guard would miss the lock file
	deleted := filepath.Join(filepath.Dir(w.dir), deletingName)
	if err := fsys.Remove(deleted); err != nil {
		return err
	}
	if err := disk.RenameAndSync(fsys, w.dir, deleted); err != nil {
		return err
	}
	return fsys.Remove(deleted)
}

// PublishEndpoint implements store.EndpointStore.
func (w *World) PublishEndpoint(text []byte) error {
	return disk.Explain(privateFile{&w.private, w.path(endpointName)}.Write(text))
}

// Endpoint implements store.EndpointStore.
func (w *World) Endpoint() (text []byte, leaseExpired bool, err error) {
	text, err = w.fs.ReadFile(w.path(endpointName), maxEndpointBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, false, fmt.Errorf("%w; run this as the server's user, or with sudo", err)
	case err != nil:
		return nil, false, err
	}
	// If nobody has the lock, the file was left by a crash, or came along in a copy of the folder.
	locked, err := w.fs.IsLocked(w.path(lockName))
	if err == nil && !locked || errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return text, false, nil
}
