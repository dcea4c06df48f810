package folder

import (
	"os"
	"path/filepath"
	"testing"

	"driftlands/internal/base/disk"
)

func TestAStartRemovesWhatADeadProcessLeftButNotAWorldThatIsBeingBuilt(t *testing.T) {
	data := DataDir{FS: disk.OS{}, Path: t.TempDir()}
	for _, name := range []string{"w", deletingName, buildingName} {
		check(t, os.MkdirAll(filepath.Join(data.String(), name), 0o755))
		check(t, os.WriteFile(filepath.Join(data.String(), name, liveName), nil, 0o600))
	}
	startAndWant := func(folders int) {
		t.Helper()
		w := New(data.FS, filepath.Join(data.String(), "w"))
		check(t, w.Lock())
		check(t, w.Unlock())
		if left, _ := data.FS.List(data.String()); len(left) != folders {
			t.Errorf("%v are left", left)
		}
	}

	building, err := data.FS.Lock(filepath.Join(data.Path, createLockName))
	check(t, err)
	startAndWant(2)
	check(t, building.Close())
	startAndWant(1)
}
