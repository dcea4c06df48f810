package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// What this system's errors mean, for Explain. Windows never returns ENOSPC, but the disk that tests simulate does.
var (
	fullErrors = []error{
		windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED, syscall.ENOSPC,
	}
	readOnlyErrors = []error{windows.ERROR_WRITE_PROTECT, syscall.EROFS}
	inUseErrors    = []error{windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION}
)

// Windows also denies access to a file that is to be replaced while it is open.
const otherCauseOfDenial = ", and no other program may have the file open"

// inUseTimeout is how long an operation waits for another program, such as a virus scanner, to close a file.
const inUseTimeout = 2 * time.Second

func retryWhileInUse(operation func() error) error {
	deadline := time.Now().Add(inUseTimeout)
	for {
		err := operation()
		mayBeInUse := isAny(err, inUseErrors) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !mayBeInUse || time.Now().After(deadline) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// removeAll falls back to deleting by name where the newer call that Go uses inside a folder is missing, as in Wine 8.
func removeAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, windows.ERROR_INVALID_FUNCTION) {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := removeAll(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

// Rename implements FS.
func (OS) Rename(oldPath, newPath string) error {
	from, fromErr := windows.UTF16PtrFromString(oldPath)
	to, toErr := windows.UTF16PtrFromString(newPath)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	err := retryWhileInUse(func() error {
		return windows.MoveFileEx(from, to, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
	})
	if err != nil {
		return &os.LinkError{Op: "rename", Old: oldPath, New: newPath, Err: err}
	}
	return nil
}

// SyncDir implements FS. Windows cannot sync a folder; Rename writes through instead.
func (OS) SyncDir(string) error { return nil }

// InheritOwner has nothing to do: on Windows a file gets its folder's permissions.
func InheritOwner(string) {}

// FreeBytes returns how much this process could still write to the disk of dir.
func FreeBytes(dir string) (free uint64, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	}
	return free, err
}

func unlock(file *os.File) error {
	return windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, new(windows.Overlapped))
}

func tryLock(file *os.File, exclusive bool) error {
	var flags uint32 = windows.LOCKFILE_FAIL_IMMEDIATELY
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}
