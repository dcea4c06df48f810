package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/pack"
)

// Fingerprint changes whenever a file of the settings, the content or the packs is saved, added or removed.
// It reads no file, so it is cheap enough to be asked several times a second.
func (s Settings) Fingerprint() string {
	var files strings.Builder
	note := func(path string) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			fmt.Fprintln(&files, path, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	configDir := s.configDirOrDefault()
	packs, _ := s.PackSource().Paths()
	for _, dir := range append([]string{configDir, filepath.Join(configDir, contentDir)}, packs...) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if disk.HasExtension(strings.TrimSuffix(entry.Name(), ".txt"), ".json") || pack.IsScript(entry.Name()) {
				note(filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, path := range packs {
		fmt.Fprintln(&files, path)
		note(path) // a zip file
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && name != "." && entry.IsDir() && disk.IsHidden(entry.Name()) {
				return fs.SkipDir
			}
			if err == nil && disk.HasExtension(entry.Name(), ".png") {
				note(filepath.Join(path, name))
			}
			return nil
		})
	}
	return files.String()
}
