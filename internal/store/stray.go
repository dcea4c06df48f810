package store

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"driftlands/internal/disk"
	"driftlands/internal/history"
	"driftlands/internal/jsonfile"
	"driftlands/internal/persist"
)

// The data folder may be someone's whole home folder, so the search for a stray world has limits.
const (
	maxSearchedFolders = 2000
	maxSearchedFiles   = 50
)

// StrayAdvice looks in and around the data folder for a world that is not where worlds belong,
// as after a backup was unpacked in the wrong place. It returns where that world is and where it
// belongs, or "" if it finds none.
func (d DataDir) StrayAdvice() string {
	if dir := d.strayFolder(); dir != "" {
		home := filepath.Join(d.String(), "NAME")
		if id, _ := NewFolder(d.FS, dir).Identify(); persist.WorldID(id).Check() == nil {
			home = filepath.Join(d.String(), id)
		}
		return fmt.Sprintf("there is a world in %s, but a world belongs in a folder of its own in %s. "+
			"Move its files to %s, or check --data-dir", dir, d, home)
	}
	if file := d.strayFile(); file != "" {
		return fmt.Sprintf("%s is a save, but a world belongs in a folder of its own in %s. Move it to %s",
			file, d, filepath.Join(d.String(), "NAME", "save.json"))
	}
	return ""
}

// holdsWorld also recognises a world whose saves are all damaged, by its history.
func (d DataDir) holdsWorld(dir string) bool {
	if id, _ := NewFolder(d.FS, dir).Identify(); id != "" {
		return true
	}
	_, err := d.FS.Stat(filepath.Join(dir, history.FileName))
	return err == nil
}

func (d DataDir) subfolders(dir string) (paths []string) {
	entries, _ := d.FS.List(dir) // a folder that cannot be read is passed over
	for _, entry := range entries {
		if entry.IsDir {
			paths = append(paths, filepath.Join(dir, entry.Name))
		}
	}
	return paths
}

// strayFolder searches the data folder, nearest folders first, and then what is beside it.
func (d DataDir) strayFolder() string {
	queue := []string{d.Path}
	for i := 0; i < min(len(queue), maxSearchedFolders); i++ {
		dir := queue[i]
		switch {
		case dir == filepath.Join(d.String(), buildingName):
		case !d.holdsWorld(dir):
			queue = append(queue, d.subfolders(dir)...)
		case filepath.Dir(dir) != d.String() || strings.HasSuffix(dir, ".tmp"):
			return dir
		}
	}
	beside := d.foldersBeside()
	if i := slices.IndexFunc(beside, d.holdsWorld); i >= 0 {
		return beside[i]
	}
	return ""
}

// foldersBeside lists the places one level too high where a world may have landed.
// The worlds of another data folder are in their right place, and are left out.
func (d DataDir) foldersBeside() []string {
	parent := filepath.Dir(d.Path)
	folders := []string{parent}
	for _, dir := range d.subfolders(parent) {
		if persist.WorldID(filepath.Base(dir)).Check() == nil {
			folders = append(folders, dir)
		}
	}
	if _, err := d.FS.Stat(filepath.Join(parent, createLockName)); err != nil {
		folders = append(folders, d.subfolders(filepath.Join(parent, "worlds"))...)
	}
	return folders
}

// strayFile finds a save under another name, such as an exported snapshot.
func (d DataDir) strayFile() string {
	for _, dir := range []string{d.String(), d.Path} {
		entries, _ := d.FS.List(dir)
		entries = slices.DeleteFunc(entries, func(e disk.Entry) bool { return !strings.HasSuffix(e.Name, ".json") })
		for _, entry := range entries[:min(len(entries), maxSearchedFiles)] {
			path := filepath.Join(dir, entry.Name)
			raw, _ := d.FS.ReadFile(path, persist.MaxBytes)
			file, _ := jsonfile.New(path, raw)
			if format, _ := persist.Versions(file.Text); format > 0 {
				return path
			}
		}
	}
	return ""
}

// EnclosingWorlds returns the worlds folder of another data folder that this one is inside of, or "".
func (d DataDir) EnclosingWorlds() string {
	for dir := d.Path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "worlds" && slices.ContainsFunc(d.subfolders(dir), d.holdsWorld) {
			return dir
		}
	}
	return ""
}
