// Package disk is the few file operations that saving needs, behind an
// interface so that tests can make any operation fail, or simulate a crash at it.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
)

var (
	// ErrLocked means that another process holds the lock.
	ErrLocked = errors.New("locked by another process")
	// ErrTooLarge means that a file is larger than its reader allows.
	ErrTooLarge = errors.New("file too large")
	// ErrReplaced means that a path leads to another file than the one that was opened.
	ErrReplaced = errors.New("replaced by another file")
)

// FS is a file system. A file's bytes survive a power cut only after its Sync,
// and a name that was made, moved or removed only after SyncDir of its folder.
type FS interface {
	// ReadFile refuses a file of more than limit bytes without reading it.
	ReadFile(path string, limit int64) ([]byte, error)
	// List returns what a folder holds, sorted by name.
	List(dir string) ([]Entry, error)
	Stat(path string) (Info, error)
	// Create fails if path exists: it might be a link to a live file.
	Create(path string, perm fs.FileMode) (File, error)
	Link(oldPath, newPath string) error
	Rename(oldPath, newPath string) error
	// Remove deletes a file, or a folder with all its contents. A missing path is not an error.
	Remove(path string) error
	Mkdir(dir string) error
	SyncDir(dir string) error
	// Lock takes an exclusive lock on path, and creates the file if it is missing.
	// The lock lasts until Close or the end of the process.
	Lock(path string) (Lock, error)
	// IsLocked reports whether path is locked. It writes nothing, and never makes a concurrent Lock fail.
	IsLocked(path string) (bool, error)
}

// A Lock is held on a file, and not on its name. It stays with a file that is moved or deleted.
type Lock interface {
	io.Closer
	// Check fails with fs.ErrNotExist or ErrReplaced if the path no longer leads to the locked file.
	Check() error
}

// Info is enough of a file's metadata to tell that the file has changed.
type Info struct {
	Bytes      int64
	ModifiedNs int64
}

// A File is open for writing.
type File interface {
	io.WriteCloser
	Sync() error
}

// An Entry is a name in a folder.
type Entry struct {
	Name  string
	IsDir bool
}

// WriteAndSync writes and syncs a new file in place of any old file. It never
// reuses a file, because after a failed sync a second sync can succeed although the
// data is lost. A failure leaves no file behind to fill the disk.
func WriteAndSync(fsys FS, path string, data []byte, perm fs.FileMode) error {
	if err := fsys.Remove(path); err != nil {
		return err
	}
	file, err := fsys.Create(path, perm)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = fsys.Remove(path) // if this fails, the next attempt removes the file
	}
	return err
}

// Replace gives path new contents atomically. After success they survive a power cut.
// After a failure, path holds either the complete old contents or the complete new contents.
func Replace(fsys FS, path string, data []byte, perm fs.FileMode) error {
	if err := WriteAndSync(fsys, path+".tmp", data, perm); err != nil {
		return err
	}
	return RenameAndSync(fsys, path+".tmp", path)
}

// RenameAndSync renames a file or folder within its parent folder, and syncs the parent so that
// the new name survives a power cut. The caller must have synced the contents.
func RenameAndSync(fsys FS, oldPath, newPath string) error {
	if err := fsys.Rename(oldPath, newPath); err != nil {
		return err
	}
	return fsys.SyncDir(filepath.Dir(newPath))
}

// MkdirAll makes a folder and any missing parents, durably.
func MkdirAll(fsys FS, dir string) error {
	if err := mkdirAll(fsys, dir); err != nil {
		return err
	}
	// Sync every parent, because an earlier run may have made it and crashed before the sync.
	// A parent that this process may not open or write was not made by the server, and needs no sync.
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		err := fsys.SyncDir(filepath.Dir(dir))
		if err != nil && !IsDenied(err) {
			return err
		}
	}
	return nil
}

func mkdirAll(fsys FS, dir string) error {
	err := fsys.Mkdir(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = mkdirAll(fsys, parent); err == nil {
			err = fsys.Mkdir(dir)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
