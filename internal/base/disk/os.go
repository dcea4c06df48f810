package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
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
	var data []byte
	err = retryWhileInUse(func() (err error) {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// List implements FS. A symbolic link counts as a folder unless it leads to a
// file, so a linked world is still listed while its disk is not mounted.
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
	defer InheritOwner(path)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

// Link implements FS.
func (OS) Link(oldPath, newPath string) error { return os.Link(oldPath, newPath) }

// Remove implements FS.
func (OS) Remove(path string) error {
	return retryWhileInUse(func() error { return removeAll(path) })
}

// Mkdir implements FS.
func (OS) Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if err == nil {
		InheritOwner(dir)
	}
	return err
}

// Stat implements FS.
func (OS) Stat(path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{Bytes: info.Size(), ModifiedNs: info.ModTime().UnixNano()}, nil
}

// Lock implements FS.
func (OS) Lock(path string) (Lock, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	InheritOwner(path)
	if err := lockExclusively(file); err != nil {
		_ = file.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return lockedFile{file}, nil
}

// lockExclusively fails at once if another process holds the exclusive lock.
// It retries while the only obstacle is a shared lock, which IsLocked holds for a moment.
func lockExclusively(file *os.File) error {
	deadline := time.Now().Add(10 * time.Second)
	for {
		err := tryLock(file, true)
		if !errors.Is(err, ErrLocked) || time.Now().After(deadline) {
			return err
		}
		if err := probeLock(file); err != nil {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}

// probeLock fails with ErrLocked if another process holds an exclusive lock.
func probeLock(file *os.File) error {
	if err := tryLock(file, false); err != nil {
		return err
	}
	return unlock(file)
}

// IsLocked implements FS.
func (OS) IsLocked(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	if err = probeLock(file); errors.Is(err, ErrLocked) {
		return true, nil
	}
	return false, err
}

type lockedFile struct{ *os.File }

func (f lockedFile) Check() error {
	named, err := os.Stat(f.Name())
	if err != nil {
		return err
	}
	locked, err := f.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(named, locked) {
		return ErrReplaced
	}
	return nil
}
