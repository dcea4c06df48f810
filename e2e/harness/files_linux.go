package harness

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func Fill(t *testing.T, dir string) (free func()) {
	path := filepath.Join(dir, "filler")
	if err := os.WriteFile(path, make([]byte, 2<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal("the disk is not full: ", err)
	}
	return func() { Check(t, os.Remove(path)) }
}
