//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// What this system's errors mean, for Explain.
var (
	fullErrors     = []error{unix.ENOSPC, unix.EDQUOT}
	readOnlyErrors = []error{unix.EROFS}
	inUseErrors    []error // on Unix an open file blocks nothing
)

const otherCauseOfDenial = ""

func retryWhileInUse(operation func() error) error { return operation() }

func removeAll(path string) error { return os.RemoveAll(path) }

// Rename implements FS.
func (OS) Rename(oldPath, newPath string) error { return os.Rename(oldPath, newPath) }

// SyncDir implements FS.
func (OS) SyncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOTSUP) {
		err = nil // some network mounts cannot sync a folder
	}
	return errors.Join(err, folder.Close())
}

// InheritOwner gives path the owner and group of its parent folder, if this process is root.
// Otherwise a command run with sudo would leave files that the service cannot use.
func InheritOwner(path string) {
	var folder unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(filepath.Dir(path), &folder) == nil && folder.Uid != 0 {
		_ = os.Lchown(path, int(folder.Uid), int(folder.Gid)) // some file systems have no owners
	}
}

// FreeBytes returns how much this process could still write to the disk of dir.
func FreeBytes(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}

func unlock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_UN) }

func tryLock(file *os.File, exclusive bool) error {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}
