package folder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
)

// The data folder may be someone's whole home folder, so the search for a misplaced world has limits.
const (
	maxSearchedFolders = 2000
	maxSearchedFiles   = 50
)

// FindMisplaced implements store.Catalog. It looks in and around the data folder,
// where a backup may have been unpacked.
func (d DataDir) FindMisplaced() string {
	if rescues := findRescues(d.FS, d.String()); len(rescues) > 0 {
		return rescueAdvice(d.FS, rescues[0], filepath.Join(d.String(), "NAME"))
	}
	if dir := d.misplacedFolder(); dir != "" {
		return fmt.Sprintf("there is a world in %s, but a world belongs in a folder of its own in %s. %s",
			dir, d, d.adviceFor(dir))
	}
	if file := d.misplacedFile(); file != "" {
		return fmt.Sprintf("%s is a save, but a world belongs in a folder of its own in %s. Move it to %s",
			file, d, filepath.Join(d.String(), "NAME", liveName))
	}
	return ""
}

func (d DataDir) adviceFor(dir string) string {
	if filepath.Dir(dir) == d.Path && filepath.Base(d.Path) == "worlds" {
		return "You probably mean --data-dir " + filepath.Dir(d.Path)
	}
	home := filepath.Join(d.String(), "NAME")
	if id, _ := New(d.FS, dir).Identify(); persist.WorldID(id).Check() == nil {
		home = filepath.Join(d.String(), id)
	}
	if strings.HasPrefix(home, dir+string(filepath.Separator)) {
		return "Move its files to " + home + ", or check --data-dir"
	}
	return "Rename that folder to " + home + ", or check --data-dir"
}

func (d DataDir) holdsWorld(dir string) bool {
	saves, _ := New(d.FS, dir).Candidates()
	return slices.ContainsFunc(saves, func(path string) bool { return isSave(d.FS, path) })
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

func (d DataDir) subfolders(dir string) (paths []string) {
	entries, _ := d.FS.List(dir) // a folder that cannot be read is passed over
	for _, entry := range entries {
		if entry.IsDir {
			paths = append(paths, filepath.Join(dir, entry.Name))
		}
	}
	return paths
}

// misplacedFolder searches the data folder, nearest folders first, and then what is beside it.
func (d DataDir) misplacedFolder() string {
	queue := []string{d.Path}
	for i := 0; i < min(len(queue), maxSearchedFolders); i++ {
		dir := queue[i]
		switch {
		case dir == filepath.Join(d.String(), buildingName), dir == filepath.Join(d.String(), deletingName):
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

// misplacedFile finds a save under another name, such as an exported snapshot.
func (d DataDir) misplacedFile() string {
	for _, dir := range []string{d.String(), d.Path} {
		entries, _ := d.FS.List(dir)
		entries = slices.DeleteFunc(entries, func(e disk.Entry) bool { return !strings.HasSuffix(e.Name, ".json") })
		for _, entry := range entries[:min(len(entries), maxSearchedFiles)] {
			if path := filepath.Join(dir, entry.Name); isSave(d.FS, path) {
				return path
			}
		}
	}
	return ""
}
