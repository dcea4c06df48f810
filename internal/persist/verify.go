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

// A VerifyResult is what one of a world's saves is like.
type VerifyResult struct {
	Path    string `json:"path"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
}

// Verify loads the live save and every backup. It writes nothing.
func (l Loader[W]) Verify(saves Saves) (verdicts []VerifyResult, err error) {
	paths, err := saves.Candidates()
	if live := saves.Live(); !slices.Contains(paths, live) {
		verdicts = []VerifyResult{{Path: live, Problem: "it is missing"}}
	}
	for _, path := range paths {
		switch err := l.verify(saves, path); {
		case err == nil:
			verdicts = append(verdicts, VerifyResult{Path: path, OK: true})
		case !errors.Is(err, fs.ErrNotExist): // a running server may be rotating it
			verdicts = append(verdicts, VerifyResult{Path: path, Problem: err.Error()})
		}
	}
	return verdicts, disk.Explain(err)
}

func (l Loader[W]) verify(saves Saves, path string) error {
	raw, err := saves.Read(path)
	if err != nil {
		return err
	}
	l.Migrate = path != saves.Live() // a migration leaves the backups as they were
	loaded, err := l.Decode(path, raw)
	if err != nil {
		return err
	}
	if edited := loaded.Report.Tables(table.Edited); edited != nil {
		return fmt.Errorf("it loads, but the checksums of %s do not match", strings.Join(edited, ", "))
	}
	return nil
}
