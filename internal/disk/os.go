package disk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// OS is the real file system.
type OS struct{}

// ReadFile implements FS.
func (OS) ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	return os.ReadFile(path)
}

// List implements FS. A symbolic link counts as a folder unless it leads to a
// file, so a world on a disk that did not mount is not taken for absent.
func (OS) List(dir string) ([]Entry, error) {
	found, err := os.ReadDir(dir)
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{Name: e.Name(), IsDir: e.IsDir()}
		if e.Type()&fs.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(dir, e.Name()))
			entries[i].IsDir = err != nil || target.IsDir()
		}
	}
	return entries, err
}

// Create implements FS.
func (OS) Create(path string, perm fs.FileMode) (File, error) {
	defer Inherit(path)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

// Link implements FS.
func (OS) Link(oldPath, newPath string) error { return os.Link(oldPath, newPath) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.RemoveAll(path) }

// Mkdir implements FS.
func (OS) Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if err == nil {
		Inherit(dir)
	}
	return err
}

// Lock implements FS. The lock follows the file and not its name, so a lock
// file must never be renamed or deleted.
func (OS) Lock(path string) (io.Closer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	Inherit(path)
	if err := lock(file); err != nil {
		_ = file.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}
