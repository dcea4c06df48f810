package folder

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
)

// A write of the access list fails from each disk operation in turn, and is then repeated on a working disk.
func TestOnlySomeoneElsesFileIsKeptAfterAFailedWrite(t *testing.T) {
	for _, theirs := range [][]string{nil, {"theirs"}} {
		for failFrom, failed := 0, true; failed; failFrom++ {
			d := disktest.New()
			file := New(d, "/").Access()
			check(t, file.Write([]byte("first")))

			ops := 0
			d.Intercept(func(op disktest.Op) error {
				ops++
				if ops > failFrom && op.Kind != "stat" {
					return errors.New("the disk has failed")
				}
				return nil
			})
			failed = file.Write([]byte("second")) != nil
			d.Intercept(nil)
			for _, text := range theirs {
				check(t, disk.Replace(d, file.String(), []byte(text), privatePerm))
			}
			check(t, file.Write([]byte("third")))

			if kept := keptFiles(t, d); !slices.Equal(kept, theirs) {
				t.Errorf("with a failure from operation %d, %q is kept instead of %q", failFrom, kept, theirs)
			}
		}
	}
}

func keptFiles(t *testing.T, d disk.FS) (texts []string) {
	entries, err := d.List("/")
	check(t, err)
	for _, entry := range entries {
		if strings.Contains(entry.Name, ".replaced-") {
			text, err := d.ReadFile("/"+entry.Name, maxAccessBytes)
			check(t, err)
			texts = append(texts, string(text))
		}
	}
	return texts
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
