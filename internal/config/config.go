// Package config loads the settings. In order of precedence, a setting comes from a flag,
// an environment variable, the operator's config folder, or the built-in defaults.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"driftlands/configs"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
	"driftlands/internal/tide"
)

const (
	contentDir  = "content"
	hostFile    = "host.json"
	saveFile    = "save.json"
	tideFile    = "tide.json"
	builtInName = "(built in)"
)

var (
	configFiles  = []string{hostFile, saveFile, tideFile, pack.PatchFile} // all that the config folder itself has
	contentFiles = []string{
		"enemies.json", "home.json", "items.json", "lands.json",
		"nodes.json", "recipes.json", "rules.json", "structures.json",
	}
)

// Settings are everything that the operator can choose.
type Settings struct {
	ConfigDir string        `json:"configDir"` // "" if there is none
	Host      Host          `json:"host"`
	Save      Save          `json:"save"`
	Tide      tide.Settings `json:"tide"`
	// Content is the files of the content folder and the config folder's patch.json, by base name and not yet decoded.
	Content map[string]jsonfile.File `json:"-"`
	// Collection has the packs. ReadPacks fills it in.
	pack.Collection `json:"-"`
	// Unread names the files that are ignored. Unlike those in Warnings, they may be harmless. ReadPacks fills it in.
	Unread []string `json:"-"`
	// LoadErr is why the settings were only partly read, or nil if they were read in full. See LoadPartial.
	LoadErr error `json:"-"`
	// isHostBroken is set if there may be a host.json, and none of it could be used.
	isHostBroken bool
}

// Save is save.json in the config folder.
type Save struct {
	SaveDebounceMs     int64 `json:"saveDebounceMs" min:"0" max:"1000"`   // the wait for more changes
	FlushDeadlineMs    int64 `json:"flushDeadlineMs" min:"50" max:"1000"` // a later flush is logged
	BackupCopies       int   `json:"backupCopies" min:"1" max:"10"`       // previous saves to keep
	TideCheckpointSecs int64 `json:"tideCheckpointSecs" min:"1" max:"60"` // between saves of positions
	Stats              bool  `json:"stats"`                               // keep players' statistics

	HistoryIntervalSecs int64 `json:"historyIntervalSecs" min:"1" max:"86400"` // between snapshots
	HistoryNewest       int   `json:"historyNewest" min:"1" max:"10000"`       // newest snapshots to keep
	HistoryHours        int   `json:"historyHours" min:"0" max:"10000"`        // hourly snapshots to keep
	HistoryDays         int   `json:"historyDays" min:"0" max:"10000"`         // daily snapshots to keep
	HistoryWeeks        int   `json:"historyWeeks" min:"0" max:"10000"`        // weekly snapshots to keep

	ActivityDays    int64 `json:"activityDays" min:"1" max:"10000"`        // how long the log is kept
	ActivityEntries int64 `json:"activityEntries" min:"100" max:"1000000"` // the most that it holds
}

// Defaults returns the built-in settings and content. Host.DataDir is empty.
func Defaults() Settings {
	s := Settings{Content: map[string]jsonfile.File{}}
	if err := s.applyFolder(configs.Files, builtInName); err != nil {
		panic(err)
	}
	for name, file := range s.Content {
		file.BuiltIn = true
		s.Content[name] = file
	}
	return s
}

// Load applies the config folder and then the overrides to the defaults.
// If configDir is "", Load uses the folder named config in the data folder, if that exists.
// After an error in a file, the result has what the other files say.
func Load(configDir string, overrides []Override) (Settings, error) {
	s, err := load(configDir, overrides)
	return s, jsonfile.Join(s.LoadErr, err)
}

// LoadPartial is Load for a command that must work while a settings file is broken. It leaves the files' mistakes
// in LoadErr. The locating keys say where the command finds its world or server. Their defaults could lead to the
// wrong one, so a broken host.json is an error unless one of them is overridden.
func LoadPartial(configDir string, overrides []Override, locating ...string) (Settings, error) {
	s, err := load(configDir, overrides)
	if err != nil {
		return s, jsonfile.Join(s.LoadErr, err)
	}
	isLocated := slices.ContainsFunc(overrides, func(o Override) bool { return slices.Contains(locating, o.Key) })
	if s.isHostBroken && !isLocated {
		var flags []string
		for _, key := range locating {
			flags = append(flags, "--"+flagName(key))
		}
		return s, fmt.Errorf("%w\nFix that, or give %s to run this command without %s",
			s.LoadErr, strings.Join(flags, " or "), hostFile)
	}
	return s, nil
}

// load sets LoadErr for a mistake that leaves the place of the worlds known, and returns any other.
func load(configDir string, overrides []Override) (Settings, error) {
	s, err := findConfigDir(configDir, overrides)
	if err != nil {
		return s, err
	}
	if s.ConfigDir != "" {
		s.LoadErr = jsonfile.Join(s.applyFolder(os.DirFS(s.ConfigDir), s.ConfigDir))
	}
	return s, s.finishHost(overrides)
}

// flagName turns a key like publicUrl into public-url.
func flagName(key string) string { return strings.ToLower(capital.ReplaceAllString(key, "-$0")) }

var capital = regexp.MustCompile(`[A-Z]`)

// findConfigDir returns the defaults with the overrides applied and ConfigDir set. It reads no settings file.
func findConfigDir(configDir string, overrides []Override) (Settings, error) {
	s := Defaults()
	if err := s.applyOverrides(overrides); err != nil {
		return s, err
	}
	if configDir != "" {
		s.ConfigDir = configDir
		return s, checkPathToRead("--config-dir", "", configDir)
	}
	dir := filepath.Join(s.Host.DataDir, configFolder)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.ConfigDir = dir
	}
	return s, nil
}

// configDirOrDefault returns the config folder, or the place for one if there is none.
func (s Settings) configDirOrDefault() string {
	return cmp.Or(s.ConfigDir, filepath.Join(s.Host.DataDir, configFolder))
}

// finishHost runs after host.json is read. It resolves the file's relative paths, applies the overrides again
// because they take precedence over the file, and checks the paths.
func (s *Settings) finishHost(overrides []Override) error {
	written := map[string][]string{
		"dataDir": {s.Host.DataDir},
		"pack":    slices.Clone(s.Host.Pack),
		"tlsCert": {s.Host.TLSCert},
		"tlsKey":  {s.Host.TLSKey},
	}
	// Paths in host.json must not depend on where the daemon starts.
	s.Host.DataDir = joinIfRelative(s.ConfigDir, s.Host.DataDir)
	s.Host.TLSCert = joinIfRelative(s.ConfigDir, s.Host.TLSCert)
	s.Host.TLSKey = joinIfRelative(s.ConfigDir, s.Host.TLSKey)
	s.Host.BackupTo = s.Host.BackupTo.relativeTo(s.ConfigDir)
	for i, dir := range s.Host.Pack {
		s.Host.Pack[i] = joinIfRelative(s.ConfigDir, dir)
	}
	if err := s.applyOverrides(overrides); err != nil {
		return err
	}

	for _, key := range []string{"dataDir", "pack", "tlsCert", "tlsKey"} {
		if key == "dataDir" && s.Host.Store != "" {
			continue // no world goes there, and the folder need not exist
		}
		source := filepath.Join(s.ConfigDir, hostFile) + ": " + key
		base := s.ConfigDir
		paths := written[key]
		if o, ok := findOverride(overrides, key); ok {
			source = o.Source
			base = ""
			paths = o.paths()
		}
		for _, path := range paths {
			err := checkPathToRead(source, base, path)
			if err != nil && key == "dataDir" {
				return err
			}
			s.LoadErr = jsonfile.Join(s.LoadErr, err)
		}
	}
	return nil
}

func findOverride(overrides []Override, key string) (Override, bool) {
	i := slices.IndexFunc(overrides, func(o Override) bool { return o.Key == key })
	if i < 0 {
		return Override{}, false
	}
	return overrides[i], true
}

// checkPathToRead is CheckLocalPath, except that it accepts any path that exists, because a world may be stored there.
func checkPathToRead(source, base, path string) error {
	err := CheckLocalPath(path)
	if err == nil {
		return nil
	}
	if _, statErr := os.Lstat(joinIfRelative(base, path)); statErr == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", source, err)
}

// joinIfRelative resolves a relative path against dir. An empty path stays empty.
func joinIfRelative(dir, path string) string {
	if dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// applyOverrides also gives DataDir its default, and makes it and BackupTo absolute.
func (s *Settings) applyOverrides(overrides []Override) (err error) {
	for _, o := range overrides {
		if err := s.Host.apply(o); err != nil {
			return err
		}
	}
	if s.Host.DataDir == "" {
		s.Host.DataDir, err = defaultDataDir()
		if err != nil && s.Host.Store == "" {
			return err
		}
		if err != nil {
			s.Host.DataDir = serviceDataDir // the worlds are in a database, but settings and packs may be here
		}
	}
	if s.Host.BackupTo, err = s.Host.BackupTo.Absolute(); err != nil {
		return err
	}
	s.Host.DataDir, err = filepath.Abs(s.Host.DataDir)
	return err
}

// applyFolder reads a config folder over s. A settings file changes only the keys that it has,
// and a content file replaces the whole file of that name. Errors refer to the folder as name.
func (s *Settings) applyFolder(folder fs.FS, name string) error {
	var budget jsonfile.Budget
	files, err := budget.ReadFolder(folder, name, ".", configFiles)
	if files == nil {
		s.isHostBroken = true
		return err
	}
	err = errors.Join(err, s.applyConfigFiles(files))
	if _, statErr := fs.Lstat(folder, contentDir); errors.Is(statErr, fs.ErrNotExist) {
		return err
	}
	content, contentErr := budget.ReadFolder(folder, name, contentDir, contentFiles)
	maps.Copy(s.Content, content)
	return errors.Join(err, contentErr)
}

// applyConfigFiles takes any of the configFiles, by name.
func (s *Settings) applyConfigFiles(files map[string]jsonfile.File) error {
	if patch, ok := files[pack.PatchFile]; ok {
		s.Content[pack.PatchFile] = patch
	}
	overlay := func(name string, settings any) error {
		if file, ok := files[name]; ok {
			return file.Overlay(settings)
		}
		return nil
	}
	hostErr := overlay(hostFile, &s.Host)
	s.isHostBroken = hostErr != nil
	return errors.Join(
		hostErr,
		overlay(saveFile, &s.Save),
		overlay(tideFile, &s.Tide),
		checkTide(files[tideFile], s.Tide),
	)
}

func checkTide(file jsonfile.File, t tide.Settings) error {
	const tooLong = "is %d, and must be less than %s, which is %d. " +
		"A key that the file leaves out keeps its default, so set both"
	if t.DockedSecs >= t.CycleSecs {
		return file.Errorf([]string{"dockedSecs"}, tooLong, t.DockedSecs, "cycleSecs", t.CycleSecs)
	}
	if t.WarningSecs >= t.DockedSecs {
		return file.Errorf([]string{"warningSecs"}, tooLong, t.WarningSecs, "dockedSecs", t.DockedSecs)
	}
	return nil
}
