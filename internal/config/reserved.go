package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	configFolder = "config"
	packsFolder  = "packs"
	worldsFolder = "worlds"

	// maxLinks stops resolveSymlinks in a loop of symbolic links.
	maxLinks = 40
)

// CheckOutputPath is the guard on every path that a command writes to. It refuses a path that is not local, and one
// inside a folder that a server reads at its start, because an unexpected file there can break that start.
// Neither the path nor the folders have to exist.
func (s Settings) CheckOutputPath(path string) error {
	return s.checkOutside(path, "")
}

// CheckNewConfigDir is CheckOutputPath for a new set of settings files,
// which may go to the config folder, though not to its content folder.
func (s Settings) CheckNewConfigDir(path string) error {
	return s.checkOutside(path, contentDir)
}

// checkOutside reserves only the subfolder partOfConfig of a config folder. With "", it reserves the whole folder.
func (s Settings) checkOutside(path, partOfConfig string) error {
	if path == "" {
		return errors.New("cannot be empty")
	}
	if err := CheckLocalPath(path); err != nil {
		return err
	}
	places := withParents(path)
	for _, folder := range s.reservedFolders(places, partOfConfig) {
		if slices.ContainsFunc(places, func(place string) bool { return isSameFile(place, folder) }) {
			return fmt.Errorf("%s is inside %s, which a server reads, so writing there could break the next start. "+
				"Choose a place outside that folder, such as your home folder or another disk", path, folder)
		}
	}
	return nil
}

// reservedFolders lists the folders that a server reads: those of these settings,
// and those of any world or data folder among the places.
func (s Settings) reservedFolders(places []string, partOfConfig string) []string {
	folders, _ := s.packPaths()
	if s.ConfigDir != "" {
		folders = append(folders, filepath.Join(s.ConfigDir, partOfConfig))
	}
	for _, dir := range append([]string{s.Host.DataDir}, places...) {
		if dir != "" && (dir == s.Host.DataDir || hasAny(dir, "worlds/*/save*.json", "worlds/*/history.sqlite")) {
			folders = append(folders,
				filepath.Join(dir, worldsFolder), filepath.Join(dir, packsFolder), filepath.Join(dir, configFolder, partOfConfig))
		}
		if hasAny(dir, "lock") && hasAny(dir, "save*.json", "history.sqlite") { // a world that a link leads to
			folders = append(folders, dir)
		}
	}
	return folders
}

// hasAny reports whether a file in dir matches one of the patterns.
func hasAny(dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(matches) > 0
	})
}

// withParents returns path and the folders above it, both as it is written and as the operating system follows it.
func withParents(path string) (places []string) {
	written, _ := filepath.Abs(path) // on failure it is "", and the other form decides
	for _, dir := range []string{written, resolveSymlinks(path)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			places = append(places, dir)
		}
		places = append(places, dir)
	}
	return places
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
