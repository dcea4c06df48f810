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
	// configFiles are all that the config folder itself has.
	configFiles = append([]string{hostFile, saveFile, tideFile}, undecodedFiles...)
	// undecodedFiles are those of the configFiles that can be checked only together with the packs.
	undecodedFiles = []string{pack.PatchFile, pack.SettingsFile}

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
	// Overrides are the flags and variables that have been applied.
	Overrides []Override `json:"-"`
	// Content is the files of the content folder and the undecodedFiles, by base name and not yet decoded.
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

// Defaults returns the built-in settings and content. Host.DataDir is empty.
func Defaults() Settings {
	content, err := new(jsonfile.Budget).ReadFolder(configs.Files, builtInName, contentDir, contentFiles)
	if err != nil {
		panic(err)
	}
	for name, file := range content {
		file.BuiltIn = true
		content[name] = file
	}
	return Settings{Host: defaultsOf[Host](), Save: defaultsOf[Save](), Tide: defaultsOf[tide.Settings](), Content: content}
}

// DefaultFiles returns a config folder that states the defaults. The keys are paths with slashes.
func DefaultFiles() map[string][]byte {
	s := Defaults()
	files := map[string][]byte{
		hostFile: jsonfile.EncodeIndented(s.Host),
		saveFile: jsonfile.EncodeIndented(s.Save),
		tideFile: jsonfile.EncodeIndented(s.Tide),
	}
	for name, file := range s.Content {
		files[contentDir+"/"+name] = file.Raw
	}
	return files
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
			flags = append(flags, "--"+hostSetting(key).Flag())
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
		s.LoadErr = jsonfile.Join(s.applyFolder(nil))
	}
	return s, s.finishHost(overrides)
}

// findConfigDir returns the defaults with the overrides applied and ConfigDir set. It reads no settings file.
func findConfigDir(configDir string, overrides []Override) (Settings, error) {
	s := Defaults()
	s.Overrides = overrides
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

// finishHost runs after host.json is read. It checks and resolves the file's paths, and applies the overrides again
// because they take precedence over the file.
func (s *Settings) finishHost(overrides []Override) error {
	var dataDirErr error
	for _, setting := range HostSettings {
		if !setting.Is(localPath) {
			continue
		}
		if err := s.resolvePaths(setting, overrides); setting.Key == "dataDir" {
			dataDirErr = err
		} else {
			s.LoadErr = jsonfile.Join(s.LoadErr, err)
		}
	}
	s.Host.BackupTo = s.Host.BackupTo.relativeTo(s.ConfigDir)
	if err := s.applyOverrides(overrides); err != nil {
		return err
	}
	if s.Host.Store != "" {
		return nil // no world goes to the data folder, which need not exist
	}
	return dataDirErr
}

// resolvePaths checks the paths of a setting. It joins those from host.json to the config folder,
// so that they do not depend on where the daemon starts.
func (s *Settings) resolvePaths(setting Setting, overrides []Override) (err error) {
	if i := slices.IndexFunc(overrides, func(o Override) bool { return o.Key == setting.Key }); i >= 0 {
		for _, path := range overrides[i].paths() {
			err = cmp.Or(err, checkPathToRead(overrides[i].Source, "", path))
		}
		return err
	}
	source := filepath.Join(s.ConfigDir, hostFile) + ": " + setting.Key
	resolve := func(path string) string {
		err = cmp.Or(err, checkPathToRead(source, s.ConfigDir, path))
		return joinIfRelative(s.ConfigDir, path)
	}
	switch value := setting.in(&s.Host).Addr().Interface().(type) {
	case *string:
		*value = resolve(*value)
	case *[]string:
		for i, path := range *value {
			(*value)[i] = resolve(path)
		}
	}
	return err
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

// applyFolder reads the config folder over s. A settings file changes only the keys that it has,
// and a content file replaces the whole file of that name. The edited files take the place of those in the folder.
func (s *Settings) applyFolder(edited map[string]jsonfile.File) error {
	folder := os.DirFS(s.ConfigDir)
	var budget jsonfile.Budget
	files, err := budget.ReadFolder(folder, s.ConfigDir, ".", configFiles)
	if files == nil {
		s.isHostBroken = true
		return err
	}
	maps.Copy(files, edited)
	err = errors.Join(err, s.applyConfigFiles(files))
	if _, statErr := fs.Lstat(folder, contentDir); errors.Is(statErr, fs.ErrNotExist) {
		return err
	}
	content, contentErr := budget.ReadFolder(folder, s.ConfigDir, contentDir, contentFiles)
	maps.Copy(s.Content, content)
	return errors.Join(err, contentErr)
}

// applyConfigFiles takes any of the configFiles, by name.
func (s *Settings) applyConfigFiles(files map[string]jsonfile.File) error {
	for _, name := range undecodedFiles {
		if file, ok := files[name]; ok {
			s.Content[name] = file
		}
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
