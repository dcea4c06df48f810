package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"driftlands/internal/disk"
	"driftlands/internal/table"
)

// A Verdict is what one of a folder's saves is like.
type Verdict struct {
	Path    string `json:"path"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
}

// Verify loads the live save and every backup. It writes nothing.
func (l Loader[W]) Verify(folder Folder) (verdicts []Verdict, err error) {
	paths, err := folder.Candidates()
	if live := folder.Path(liveName); !slices.Contains(paths, live) {
		verdicts = []Verdict{{Path: live, Problem: "it is missing"}}
	}
	for _, path := range paths {
		switch err := l.verify(folder, path); {
		case err == nil:
			verdicts = append(verdicts, Verdict{Path: path, OK: true})
		case !errors.Is(err, fs.ErrNotExist): // a running server may be rotating it
			verdicts = append(verdicts, Verdict{Path: path, Problem: err.Error()})
		}
	}
	return verdicts, disk.Explain(err)
}

func (l Loader[W]) verify(folder Folder, path string) error {
	raw, err := folder.FS.ReadFile(path, MaxBytes)
	if err != nil {
		return err
	}
	l.Migrate = path != folder.Path(liveName) // a migration leaves the backups as they were
	loaded, err := l.Decode(path, raw)
	if err != nil {
		return err
	}
	if edited := loaded.Report.Tables(table.Edited); edited != nil {
		return fmt.Errorf("it loads, but the checksums of %s do not match", strings.Join(edited, ", "))
	}
	return nil
}
