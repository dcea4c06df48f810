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

// An Installation is the steps that give a data folder a world's settings and packs. It deletes nothing:
// a file or pack that is in the way gets a hidden name, which the server ignores. Each step is atomic, and
// after an interruption a new Installation has the steps that remain.
type Installation struct {
	// Changes describes the steps. It is empty if the folder has the settings already.
	Changes []string
	// Displaces is set if a step changes settings or packs that the folder has.
	Displaces bool

	now   time.Time
	steps []func(disk.FS) error
}

// PlanInstallation compares the present settings with the wanted ones. Both need ReadPacks or WorldSettings.Load first.
func (s Settings) PlanInstallation(wanted Settings, now time.Time) (*Installation, error) {
	in := &Installation{now: now}
	configDir := s.configDirOrDefault()
	have, want := s.World(), wanted.World()

	files := append([]string{saveFile, tideFile}, undecodedFiles...)
	for _, name := range contentFiles {
		files = append(files, path.Join(contentDir, name))
	}
	for _, name := range files {
		key := path.Join(configFolder, name)
		// After an error, the present settings do not tell what the files hold.
		if !bytes.Equal(have[key], want[key]) || s.LoadErr != nil {
			in.replaceFile(disk.InAnyCase(filepath.Join(configDir, name)), want[key])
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
	if err := in.setHostKeys(disk.InAnyCase(filepath.Join(configDir, hostFile)), hostKeys); err != nil {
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// asidePath returns an unused name beside path, which is hidden so that the server ignores it.
func asidePath(path string, now time.Time) string {
	name := "." + filepath.Base(path) + ".replaced-" + now.UTC().Format("20060102T150405Z")
	return disk.UnusedName(filepath.Join(filepath.Dir(path), name), ".bak", exists)
}

func (in *Installation) setAside(path string) {
	aside := asidePath(path, in.now)
	in.Displaces = true
	in.add(fmt.Sprintf("%s is set aside as %s", path, filepath.Base(aside)), func(fsys disk.FS) error {
		return disk.RenameAndSync(fsys, path, aside)
	})
}

// WriteFile writes a file of the config folder. A file that exists keeps its permissions.
func WriteFile(fsys disk.FS, path string, text []byte) error {
	var perm fs.FileMode = 0o644
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	} else if filepath.Base(path) == hostFile {
		perm = 0o600 // the operator may put secrets in it
	}
	if err := disk.MkdirAll(fsys, filepath.Dir(path)); err != nil {
		return err
	}
	return disk.Replace(fsys, path, text, perm)
}

// replaceFile only sets the present file aside if text is nil.
func (in *Installation) replaceFile(path string, text []byte) {
	if exists(path) {
		in.setAside(path)
	}
	if text != nil {
		in.add(path+" is written", func(fsys disk.FS) error { return WriteFile(fsys, path, text) })
	}
}

// setHostKeys keeps the rest of host.json, which belongs to this machine.
func (in *Installation) setHostKeys(path string, keys jsonObject) error {
	if len(keys) == 0 {
		return nil
	}
	text := jsonfile.EncodeIndented(keys)
	if present, err := os.ReadFile(path); err == nil {
		if text, err = jsonfile.SetKeys(path, present, keys); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	change := fmt.Sprintf("%s gets %s", path, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
	in.add(change, func(fsys disk.FS) error { return WriteFile(fsys, path, text) })
	return nil
}

func (in *Installation) replacePacks(present, wanted Settings) error {
	stepsBefore := len(in.steps)
	taken := map[string]bool{}
	for _, p := range present.Packs {
		if slices.ContainsFunc(wanted.Packs, p.Equal) {
			taken[strings.ToLower(filepath.Base(p.Path))] = true
		} else {
			in.setAside(p.Path)
		}
	}
	for _, path := range present.Failed {
		in.setAside(path)
	}
	for _, zip := range present.Shadowed {
		if _, staysShadowed := pack.FindPrefix(wanted.Packs, zip.Prefix()); !staysShadowed {
			in.setAside(zip.Path)
		}
	}
	for i, name := range pack.FolderNames(wanted.Packs) {
		if slices.ContainsFunc(present.Packs, wanted.Packs[i].Equal) {
			continue
		}
		for taken[strings.ToLower(name)] {
			name += "-2"
		}
		taken[strings.ToLower(name)] = true
		dir := filepath.Join(present.Host.DataDir, packsFolder, name)
		in.add(dir+" is written", func(fsys disk.FS) error { return pack.Write(fsys, dir, wanted.Packs[i].Contents()) })
	}
	if len(in.steps) > stepsBefore && present.Host.Pack != nil {
		return errors.New("the world has other packs than those that --pack, or the pack setting, names. " +
			"Leave that out, so that the world's packs can go to the data folder")
	}
	return nil
}
