// Package config gathers the settings. A flag beats its environment variable,
// which beats the operator's config folder, which beats what is built in.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"driftlands/configs"
	"driftlands/internal/jsonfile"
	"driftlands/internal/tide"
)

const (
	contentDir   = "content"
	maxFileBytes = 4 << 20
)

// Settings are everything that the operator can choose.
type Settings struct {
	ConfigDir string        `json:"configDir"` // "" if there is none
	Host      Host          `json:"host"`
	Save      Save          `json:"save"`
	Tide      tide.Settings `json:"tide"`
	// Content is the files of the content folder by base name, not yet decoded.
	Content map[string]jsonfile.File `json:"-"`
	// Packs are likewise the files of each folder in Host.Pack, after ReadPacks.
	Packs []map[string]jsonfile.File `json:"-"`
	// Warnings name the files that are ignored, each in a sentence that says what to do.
	// The list is complete after ReadPacks.
	Warnings []string `json:"-"`
}

// Save is save.json in the config folder.
type Save struct {
	SaveDebounceMs     int64 `json:"saveDebounceMs" min:"0" max:"1000"`
	FlushDeadlineMs    int64 `json:"flushDeadlineMs" min:"50" max:"1000"`
	BackupCopies       int   `json:"backupCopies" min:"1" max:"10"`
	TideCheckpointSecs int64 `json:"tideCheckpointSecs" min:"1" max:"60"`
	Stats              bool  `json:"stats"`

	HistoryIntervalSecs int64 `json:"historyIntervalSecs" min:"1" max:"86400"`
	HistoryNewest       int   `json:"historyNewest" min:"1" max:"10000"`
	HistoryHours        int   `json:"historyHours" min:"0" max:"10000"`
	HistoryDays         int   `json:"historyDays" min:"0" max:"10000"`
	HistoryWeeks        int   `json:"historyWeeks" min:"0" max:"10000"`
}

// Defaults returns what is built in. Its DataDir is empty.
func Defaults() Settings {
	s := Settings{Content: map[string]jsonfile.File{}}
	if err := s.overlay(configs.Files, "(built in)"); err != nil {
		panic(err)
	}
	return s
}

// Load lays a config folder and then the overrides over the defaults. With
// configDir "", it is config in the data folder, if that exists.
func Load(configDir string, overrides []Override) (Settings, error) {
	s := Defaults()
	// Twice, because the overrides say where the folder is, and also beat it.
	if err := s.override(overrides); err != nil {
		return s, err
	}
	if s.ConfigDir = configDir; configDir == "" {
		s.ConfigDir = filepath.Join(s.Host.DataDir, "config")
		if _, err := os.Lstat(s.ConfigDir); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			s.ConfigDir = ""
			return s, nil
		}
	}
	if err := s.overlay(os.DirFS(s.ConfigDir), s.ConfigDir); err != nil {
		return s, err
	}
	// Paths in host.json must not depend on where the daemon starts.
	s.Host.DataDir = within(s.ConfigDir, s.Host.DataDir)
	s.Host.TLSCert, s.Host.TLSKey = within(s.ConfigDir, s.Host.TLSCert), within(s.ConfigDir, s.Host.TLSKey)
	for i, dir := range s.Host.Pack {
		s.Host.Pack[i] = within(s.ConfigDir, dir)
	}
	err := s.override(overrides)
	return s, err
}

func within(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (s *Settings) override(overrides []Override) (err error) {
	for _, o := range overrides {
		if err := s.Host.apply(o); err != nil {
			return err
		}
	}
	if s.Host.DataDir == "" {
		if s.Host.DataDir, err = defaultDataDir(); err != nil && s.Host.Store == "" {
			return err
		} else if err != nil {
			s.Host.DataDir = serviceDataDir // where there may be settings and packs
		}
	}
	s.Host.DataDir, err = filepath.Abs(s.Host.DataDir)
	return err
}

func (s *Settings) overlay(folder fs.FS, name string) error {
	targets := map[string]any{"host.json": &s.Host, "save.json": &s.Save, "tide.json": &s.Tide}
	files, err := readJSON(folder, name, ".", slices.Sorted(maps.Keys(targets)))
	if err != nil {
		return err
	}
	for _, base := range slices.Sorted(maps.Keys(files)) {
		if err := files[base].Overlay(targets[base]); err != nil {
			return err
		}
	}
	if err := checkTide(files["tide.json"], s.Tide); err != nil {
		return err
	}
	if _, err := fs.Lstat(folder, contentDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	content, err := readJSON(folder, name, contentDir, slices.Sorted(maps.Keys(s.Content)))
	maps.Copy(s.Content, content)
	return err
}

func checkTide(file jsonfile.File, t tide.Settings) error {
	if t.DockedSecs >= t.CycleSecs {
		return file.Errorf([]string{"dockedSecs"}, "is %d, and must be less than cycleSecs, which is %d", t.DockedSecs, t.CycleSecs)
	}
	if t.WarningSecs >= t.DockedSecs {
		return file.Errorf([]string{"warningSecs"}, "is %d, and must be less than dockedSecs, which is %d", t.WarningSecs, t.DockedSecs)
	}
	return nil
}

// readJSON reads the JSON files in dir. One that is not among any allowed names
// is an error, because a mistyped name would be ignored without a word.
func readJSON(folder fs.FS, folderName, dir string, allowed []string) (map[string]jsonfile.File, error) {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil {
		return nil, fmt.Errorf("reading the folder %s: %w", filepath.Join(folderName, dir), errors.Unwrap(err))
	}
	files := map[string]jsonfile.File{}
	for _, entry := range entries {
		base := entry.Name()
		name, plain := filepath.Join(folderName, dir, base), strings.TrimSuffix(strings.ToLower(base), ".txt")
		if path.Ext(plain) != ".json" || strings.HasPrefix(base, ".") {
			continue
		}
		if len(allowed) > 0 && !slices.Contains(allowed, base) {
			return nil, fmt.Errorf("%s: unknown file; allowed here: %s", name, strings.Join(allowed, ", "))
		}
		if info, err := fs.Stat(folder, path.Join(dir, base)); err == nil && info.Size() > maxFileBytes {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
		}
		raw, err := fs.ReadFile(folder, path.Join(dir, base))
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, errors.Unwrap(err))
		}
		if files[base], err = jsonfile.NewCommented(name, raw); err != nil {
			return nil, err
		}
	}
	return files, nil
}
