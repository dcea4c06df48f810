package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/persist"
	"driftlands/internal/persist/history"
)

const (
	lockName, doorName = "lock", "admin.json"
	maxDoorBytes       = 16 << 10
)

// A Folder is a world as files.
type Folder struct {
	persist.Folder
	lock    io.Closer
	hasDoor bool
}

// NewFolder returns the world in dir.
func NewFolder(fsys disk.FS, dir string) *Folder {
	return &Folder{Folder: persist.Folder{FS: fsys, Dir: dir}}
}

// Access implements Store.
func (f *Folder) Access() access.File { return access.OnDisk{FS: f.FS, Path: f.Path(access.FileName)} }

// History implements Store.
func (f *Folder) History(ctx context.Context, role history.Role) (*history.History, error) {
	return history.Open(ctx, f.Dir, role)
}

func takeLock(fsys disk.FS, path string) (io.Closer, error) {
	lock, err := fsys.Lock(path)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("%w in %s; stop that one first", persist.ErrInUse, filepath.Dir(path))
	}
	return lock, err
}

// Lock implements Store.
func (f *Folder) Lock() error {
	lock, err := takeLock(f.FS, f.Path(lockName))
	if err != nil {
		return disk.Explain(err)
	}
	// A run that died just after creating the world may not have synced its name.
	if err := f.FS.SyncDir(filepath.Dir(f.Dir)); err != nil {
		return errors.Join(disk.Explain(err), lock.Close())
	}
	f.lock = lock
	return nil
}

// Unlock implements Store.
func (f *Folder) Unlock() error {
	lock := f.lock
	if f.lock = nil; lock == nil {
		return nil
	}
	if f.hasDoor {
		_ = f.FS.Remove(f.Path(doorName)) // Door can tell a stale one
	}
	return lock.Close()
}

// Problem implements Store. The system takes no lock away.
func (f *Folder) Problem() error { return nil }

// PostDoor implements Store.
func (f *Folder) PostDoor(text []byte) error {
	f.hasDoor = true
	return disk.Explain(disk.Replace(f.FS, f.Path(doorName), text, 0o600))
}

// Door implements Store.
func (f *Folder) Door() (text []byte, lapsed bool, err error) {
	text, err = f.FS.ReadFile(f.Path(doorName), maxDoorBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, false, fmt.Errorf("%w; run this as the server's user, or with sudo", err)
	case err != nil:
		return nil, false, err
	}
	if lock, err := f.FS.Lock(f.Path(lockName)); err == nil { // so a crash left the file
		return nil, false, lock.Close()
	}
	return text, false, nil
}
