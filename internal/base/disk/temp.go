package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// tempLockName marks a folder as one of MakeTempDir's. No other folder is ever removed, whatever its name.
const tempLockName = "driftlandsd-temporary.lock"

// MakeTempDir makes a folder in the temporary folder. A lock in it shows that its process is alive.
func MakeTempDir() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", "driftlandsd-")
	if err != nil {
		return "", nil, fmt.Errorf("this needs a temporary folder; name one with TMPDIR: %w", err)
	}
	lock, err := OS{}.Lock(filepath.Join(dir, tempLockName))
	if err != nil {
		_ = OS{}.Remove(dir)
		return "", nil, fmt.Errorf("the temporary folder cannot be used; name another with TMPDIR: %w", err)
	}
	return dir, func() {
		_ = lock.Close()
		_ = OS{}.Remove(dir)
	}, nil
}

// RemoveDeadTempDirs removes the folders of MakeTempDir whose processes have ended. It skips those that it cannot read.
func RemoveDeadTempDirs() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		dir := filepath.Join(os.TempDir(), entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "driftlandsd-") && isAbandoned(dir) {
			_ = OS{}.Remove(dir)
		}
	}
}

func isAbandoned(dir string) bool {
	lock := filepath.Join(dir, tempLockName)
	if info, err := os.Lstat(lock); err != nil || !info.Mode().IsRegular() {
		return false
	}
	isLocked, err := OS{}.IsLocked(lock)
	return err == nil && !isLocked
}
