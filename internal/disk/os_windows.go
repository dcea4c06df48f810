package disk

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// Rename implements FS. On Windows any open handle, such as a virus scanner's,
// blocks a rename, so Rename retries for two seconds.
func (OS) Rename(oldPath, newPath string) error {
	from, fromErr := windows.UTF16PtrFromString(oldPath)
	to, toErr := windows.UTF16PtrFromString(newPath)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	deadline := time.Now().Add(2 * time.Second)
	for {
		err := windows.MoveFileEx(from, to, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		if err == nil {
			return nil
		}
		inUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !inUse || time.Now().After(deadline) {
			return &os.LinkError{Op: "rename", Old: oldPath, New: newPath, Err: err}
		}
		time.Sleep(20 * time.Millisecond)
	}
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
