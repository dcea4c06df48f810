package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

const (
	settingsPerm = 0o644
	// HostFilePerm is for a new host.json, in which the operator may put secrets.
	HostFilePerm = 0o600
)

// An Installation is the steps that give a data folder a world's settings and packs. It deletes nothing:
// a file or pack that is in the way gets a name that the server ignores. Each step is atomic, and
// after an interruption a new Installation has the steps that remain.
type Installation struct {
	// Changes describes the steps. It is empty if the folder has the settings already.
	Changes []string
	// Displaces is set if a step changes settings or packs that the folder has.
	Displaces bool

	asideSuffix string
	steps       []func(disk.FS) error
}

// PlanInstallation compares the present settings with the wanted ones. Both need ReadPacks or WorldSettings.Load first.
func (s Settings) PlanInstallation(wanted Settings, now time.Time) (*Installation, error) {
	in := &Installation{asideSuffix: ".replaced-" + now.UTC().Format("20060102T150405Z")}
	configDir := cmp.Or(s.ConfigDir, filepath.Join(s.Host.DataDir, configFolder))
	have, want := s.World(), wanted.World()

	files := []string{saveFile, tideFile, pack.PatchFile}
	for _, name := range contentFiles {
		files = append(files, path.Join(contentDir, name))
	}
	for _, name := range files {
		key := path.Join(configFolder, name)
		// After an error, the present settings do not tell what the files hold.
		if !bytes.Equal(have[key], want[key]) || s.LoadErr != nil {
			in.replaceFile(pathInAnyCase(filepath.Join(configDir, name)), want[key])
		}
	}
	in.describeValues(changedKeys(wanted.Save, s.Save), s.Save)
	in.describeValues(changedKeys(wanted.Tide, s.Tide), s.Tide)

	hostKeys := onlyWorldKeys(changedKeys(wanted.Host, Defaults().Host))
	present := changedKeys(s.Host, Defaults().Host)
	for key, value := range hostKeys {
		if bytes.Equal(present[key], value) {
			delete(hostKeys, key)
		} else if present[key] != nil {
			in.Displaces = true
		}
	}
	if err := in.setHostKeys(pathInAnyCase(filepath.Join(configDir, hostFile)), hostKeys); err != nil {
		return nil, err
	}
	in.describeValues(hostKeys, s.Host)
	return in, in.replacePacks(s, wanted)
}

// describeValues adds a line with the old and the new value of each changed key.
func (in *Installation) describeValues(changed jsonObject, present any) {
	old := changedKeys(present, struct{}{})
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		before := cmp.Or(string(old[key]), "the default")
		in.Changes = append(in.Changes, fmt.Sprintf("%s changes from %.200s to %.200s", key, before, changed[key]))
	}
}

// KeepAtLeast raises each setting that keeps less than the other's.
func (s *Save) KeepAtLeast(other Save) {
	s.BackupCopies = max(s.BackupCopies, other.BackupCopies)
	s.HistoryNewest = max(s.HistoryNewest, other.HistoryNewest)
	s.HistoryHours = max(s.HistoryHours, other.HistoryHours)
	s.HistoryDays = max(s.HistoryDays, other.HistoryDays)
	s.HistoryWeeks = max(s.HistoryWeeks, other.HistoryWeeks)
	s.ActivityDays = max(s.ActivityDays, other.ActivityDays)
	s.ActivityEntries = max(s.ActivityEntries, other.ActivityEntries)
}

// Run carries out the steps.
func (in *Installation) Run(fsys disk.FS) error {
	for _, step := range in.steps {
		if err := step(fsys); err != nil {
			return disk.Explain(err)
		}
	}
	return nil
}

func (in *Installation) add(change string, step func(disk.FS) error) {
	in.Changes = append(in.Changes, change)
	in.steps = append(in.steps, step)
}

// pathInAnyCase returns the file that the server reads for a path, or the path itself if there is none.
func pathInAnyCase(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // it has been read before, unless it does not exist
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (in *Installation) setAside(path, newName string) {
	base := filepath.Join(filepath.Dir(path), newName+in.asideSuffix)
	aside := disk.UnusedName(base, ".bak", exists)
	in.Displaces = true
	in.add(fmt.Sprintf("%s is set aside as %s", path, filepath.Base(aside)), func(fsys disk.FS) error {
		return disk.RenameAndSync(fsys, path, aside)
	})
}

func writeSettingsFile(fsys disk.FS, path string, text []byte, perm fs.FileMode) error {
	if err := disk.MkdirAll(fsys, filepath.Dir(path)); err != nil {
		return err
	}
	return disk.Replace(fsys, path, text, perm)
}

// replaceFile only sets the present file aside if text is nil.
func (in *Installation) replaceFile(path string, text []byte) {
	if exists(path) {
		in.setAside(path, filepath.Base(path))
	}
	if text != nil {
		in.add(path+" is written", func(fsys disk.FS) error { return writeSettingsFile(fsys, path, text, settingsPerm) })
	}
}

// setHostKeys keeps the rest of host.json, which belongs to this machine, and the file's permissions.
func (in *Installation) setHostKeys(path string, keys jsonObject) error {
	if len(keys) == 0 {
		return nil
	}
	text := jsonfile.EncodeIndented(keys)
	var perm fs.FileMode = HostFilePerm
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
		if text, err = os.ReadFile(path); err != nil {
			return err
		}
		if text, err = jsonfile.SetKeys(path, text, keys); err != nil {
			return err
		}
	}
	change := fmt.Sprintf("%s gets %s", path, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
	in.add(change, func(fsys disk.FS) error { return writeSettingsFile(fsys, path, text, perm) })
	return nil
}

func (in *Installation) replacePacks(present, wanted Settings) error {
	stepsBefore := len(in.steps)
	taken := map[string]bool{}
	for _, p := range present.Packs {
		if slices.ContainsFunc(wanted.Packs, p.Equal) {
			taken[strings.ToLower(filepath.Base(p.Path))] = true
		} else {
			in.setAside(p.Path, "."+filepath.Base(p.Path))
		}
	}
	for _, path := range present.unreadablePacks() {
		in.setAside(path, "."+filepath.Base(path))
	}
	for _, zip := range present.hiddenZips {
		if _, staysHidden := findPrefix(wanted.Packs, zip.Prefix()); !staysHidden {
			in.setAside(zip.Path, "."+filepath.Base(zip.Path))
		}
	}
	for i, name := range wanted.packNames() {
		if slices.ContainsFunc(present.Packs, wanted.Packs[i].Equal) {
			continue
		}
		for taken[strings.ToLower(name)] {
			name += "-2"
		}
		taken[strings.ToLower(name)] = true
		dir := filepath.Join(present.Host.DataDir, packsFolder, name)
		in.add(dir+" is written", func(fsys disk.FS) error { return writePack(fsys, dir, wanted.Packs[i].Contents()) })
	}
	if len(in.steps) > stepsBefore && present.packsAreNamed() {
		return errors.New("the world has other packs than those that --pack, or the pack setting, names. " +
			"Leave that out, so that the world's packs can go to the data folder")
	}
	return nil
}

// unreadablePacks returns the paths for which ReadPacks has failed.
func (s Settings) unreadablePacks() []string {
	paths, _ := s.packPaths() // without the paths there is nothing to set aside
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		isRead := slices.ContainsFunc(slices.Concat(s.Packs, s.hiddenZips), func(p pack.Pack) bool { return p.Path == path })
		return isRead || slices.ContainsFunc(s.ignoredZips, func(zip notAPackError) bool { return zip.path == path })
	})
}

// writePack builds the pack under a name that the server ignores, and renames it into place.
func writePack(fsys disk.FS, dir string, files map[string][]byte) error {
	building := filepath.Join(filepath.Dir(dir), ".new.tmp")
	if err := fsys.Remove(building); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := writeSettingsFile(fsys, filepath.Join(building, name), files[name], settingsPerm); err != nil {
			return err
		}
	}
	return disk.RenameAndSync(fsys, building, dir)
}
