package folder

import (
	"path/filepath"
	"slices"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
)

// The data folder may be someone's whole home folder, so the search for a save has limits.
const (
	maxSearchedFolders = 2000
	maxSearchedFiles   = 500
)

// FindStraySave implements store.Catalog. It searches the data folder, nearest folders first.
func (d DataDir) FindStraySave() string {
	unfinished := []string{filepath.Join(d.String(), buildingName), filepath.Join(d.String(), deletingName)}
	folders := []string{d.Path}
	filesRead := 0
	for i := 0; i < min(len(folders), maxSearchedFolders); i++ {
		entries, _ := d.FS.List(folders[i]) // a folder that cannot be read is passed over
		for _, entry := range entries {
			path := filepath.Join(folders[i], entry.Name)
			switch {
			case slices.Contains(unfinished, path):
			case entry.IsDir:
				folders = append(folders, path)
			case filepath.Ext(path) == ".json" && filesRead < maxSearchedFiles:
				if isSave(d.FS, path) {
					return path
				}
				filesRead++
			}
		}
	}
	return ""
}

// isSave goes by a file's content, because other programs use the same names. Most damaged saves pass.
func isSave(fsys disk.FS, path string) bool {
	if info, _ := fsys.Stat(path); info.Bytes == 0 {
		return false // it may be a pipe, and reading that could wait for ever
	}
	raw, _ := fsys.ReadFile(path, persist.MaxBytes)
	format, _ := persist.Identify(raw).Versions()
	return format > 0
}
