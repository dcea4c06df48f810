package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	configFolder = "config"
	packsFolder  = "packs"
	worldsFolder = "worlds"

	// maxLinks stops resolveSymlinks in a loop of symbolic links.
	maxLinks = 40
)

// A reservedFolder is a folder that the server reads at every start.
type reservedFolder struct {
	path    string
	meaning string // completes "PATH is inside FOLDER, ..."
}

// CheckOutputPath refuses an output path inside the worlds folder, the packs folder, a pack or the config
// folder, because an unexpected file there can break the next start. Neither the path nor the folders have to exist.
func (s Settings) CheckOutputPath(path string) error {
	return s.checkOutside(path, "")
}

// CheckNewConfigDir is CheckOutputPath for a new set of settings files,
// which may go to the config folder, though not to its content folder.
func (s Settings) CheckNewConfigDir(path string) error {
	return s.checkOutside(path, contentDir)
}

// checkOutside reserves only the subfolder partOfConfig of the config folder. With "", it reserves the whole folder.
func (s Settings) checkOutside(path, partOfConfig string) error {
	const settings = "where the server looks for its settings"
	folders := []reservedFolder{
		{filepath.Join(s.Host.DataDir, worldsFolder), "where the server takes every folder for a world"},
		{filepath.Join(s.Host.DataDir, packsFolder), "where the server takes every folder for a content pack"},
		{filepath.Join(s.Host.DataDir, configFolder, partOfConfig), settings},
	}
	if s.ConfigDir != "" {
		folders = append(folders, reservedFolder{filepath.Join(s.ConfigDir, partOfConfig), settings})
	}
	packs, _ := s.PackSource().Paths()
	for _, dir := range packs {
		folders = append(folders, reservedFolder{dir, "which the server reads as a content pack"})
	}
	for _, folder := range folders {
		if isWithin(path, folder.path) {
			return fmt.Errorf("%s is inside %s, %s, so writing there could break the next start. "+
				"Choose a place outside that folder, such as your home folder or another disk",
				path, folder.path, folder.meaning)
		}
	}
	return nil
}

// isWithin reports whether path is folder or lies below it, either as it is
// written or as the operating system follows it.
func isWithin(path, folder string) bool {
	written, _ := filepath.Abs(path) // on failure it is "", and the other form decides
	for _, dir := range []string{written, resolveSymlinks(path)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if isSameFile(dir, folder) {
				return true
			}
		}
	}
	return false
}

// isSameFile reports whether two paths lead to the same file or folder, which need not exist.
// If both exist, it also recognizes bind mounts, and file systems that ignore case.
func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return resolveSymlinks(a) == resolveSymlinks(b)
}

// resolveSymlinks is filepath.EvalSymlinks for a path whose end need not exist. Its result is absolute.
func resolveSymlinks(path string) string {
	current, _ := os.Getwd()
	if physical, err := filepath.EvalSymlinks(current); err == nil {
		current = physical
	}
	links := 0
	var follow func(path string)
	follow = func(path string) {
		if filepath.IsAbs(path) {
			volume := filepath.VolumeName(path)
			current = volume + string(filepath.Separator)
			path = path[len(volume):]
		}
		for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
			next := filepath.Join(current, name)
			target, err := os.Readlink(next)
			if err != nil || links == maxLinks {
				current = next
				continue
			}
			links++
			follow(target)
		}
	}
	follow(path)
	return current
}
