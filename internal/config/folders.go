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

	// maxLinks ends the walk through symbolic links that form a circle.
	maxLinks = 40
)

// An ownFolder is one that the server reads at every start.
type ownFolder struct {
	path    string
	meaning string // completes "PATH is inside FOLDER, ..."
}

// CheckOutsideOwnFolders refuses a place to write to that lies in the data
// folder's worlds or packs, in a pack, or in the config folder. What is left
// there can break the next start. Neither the place nor the folders have to exist.
func (s Settings) CheckOutsideOwnFolders(path string) error {
	return s.checkOutside(path, "")
}

// CheckNewConfigDir is CheckOutsideOwnFolders for a new set of settings files,
// which may go to the config folder, though not to its content folder.
func (s Settings) CheckNewConfigDir(path string) error {
	return s.checkOutside(path, contentDir)
}

// checkOutside guards only the named part of the config folder, or for "" all of it.
func (s Settings) checkOutside(path, partOfConfig string) error {
	const settings = "where the server looks for its settings"
	folders := []ownFolder{
		{filepath.Join(s.Host.DataDir, worldsFolder), "where the server takes every folder for a world"},
		{filepath.Join(s.Host.DataDir, packsFolder), "where the server takes every folder for a content pack"},
		{filepath.Join(s.Host.DataDir, configFolder, partOfConfig), settings},
	}
	if s.ConfigDir != "" {
		folders = append(folders, ownFolder{filepath.Join(s.ConfigDir, partOfConfig), settings})
	}
	for _, dir := range s.Host.Pack {
		folders = append(folders, ownFolder{dir, "which the server reads as a content pack"})
	}
	for _, folder := range folders {
		if isWithin(path, folder.path) {
			return fmt.Errorf("%s is inside %s, %s, so writing there could break the next start. "+
				"Choose a place outside that folder, such as your home folder or another disk", path, folder.path, folder.meaning)
		}
	}
	return nil
}

// isWithin reports whether path is folder or lies below it, either as it is
// written or as the operating system follows it.
func isWithin(path, folder string) bool {
	written, _ := filepath.Abs(path) // on failure it is "", and the other form decides
	for _, dir := range []string{written, resolve(path)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if isSamePlace(dir, folder) {
				return true
			}
		}
	}
	return false
}

// isSamePlace also sees through bind mounts, and file systems that ignore case.
func isSamePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return resolve(a) == resolve(b)
}

// resolve is filepath.EvalSymlinks for a path whose end need not exist. Its result is absolute.
func resolve(path string) string {
	place, _ := os.Getwd()
	if physical, err := filepath.EvalSymlinks(place); err == nil {
		place = physical
	}
	links := 0
	var follow func(path string)
	follow = func(path string) {
		if filepath.IsAbs(path) {
			volume := filepath.VolumeName(path)
			place = volume + string(filepath.Separator)
			path = path[len(volume):]
		}
		for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
			next := filepath.Join(place, name)
			target, err := os.Readlink(next)
			if err != nil || links == maxLinks {
				place = next
				continue
			}
			links++
			follow(target)
		}
	}
	follow(path)
	return place
}
