package pack

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
)

// folderName matches the folder names that are safe on every system, and that the server does not ignore.
var folderName = regexp.MustCompile(`^[A-Za-z0-9]([\w .+-]{0,62}\w)?$`)

func isFolderName(name string) bool {
	return folderName.MatchString(name) && filepath.IsLocal(name) && !disk.IsHidden(name)
}

// FolderNames returns a safe and distinct folder name for a copy of each pack.
func FolderNames(packs []Pack) (names []string) {
	for _, p := range packs {
		name := filepath.Base(p.Path)
		if disk.HasExtension(name, ".zip") {
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
		isTaken := func(other string) bool { return strings.EqualFold(name, other) }
		for n := 1; !isFolderName(name) || slices.ContainsFunc(names, isTaken); n++ {
			name = fmt.Sprint("pack-", n)
		}
		names = append(names, name)
	}
	return names
}

// IsCopiedPath reports whether a copy of a pack may have this file. The path starts with the pack's folder.
func IsCopiedPath(file string) bool {
	folder, inPack, _ := strings.Cut(file, "/")
	image := ImageName(inPack)
	isImage := image.Check() == nil && image.Normalize() == inPack
	return isFolderName(folder) && (slices.Contains(FileNames, inPack) || isImage || scriptName.MatchString(inPack))
}

// FromCopy reads the pack in dir from files, which are keyed by their paths.
func FromCopy(files map[string][]byte, dir string, budget *Budget) (p Pack, err error) {
	p = Pack{Path: dir, Files: map[string]jsonfile.File{}}
	for _, name := range FileNames {
		if raw, ok := files[path.Join(dir, name)]; ok {
			if p.Files[name], err = budget.JSON.NewCommented(path.Join(dir, name), raw); err != nil {
				return p, err
			}
		}
	}
	if _, ok := p.Files[ManifestFile]; !ok {
		return p, notAPackError{dir, "it has no pack.json"}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(file) == dir && IsScript(file) {
			if err := p.addScript(path.Base(file), file, files[file], budget); err != nil {
				return p, err
			}
		}
	}
	p.loadImages(func(name ImageName) ([]byte, error) {
		if data, ok := files[path.Join(dir, string(name))]; ok {
			return data, nil
		}
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}, budget)
	return p, nil
}

// Write builds a pack's folder under a name that the server ignores, and renames it into place.
func Write(fsys disk.FS, dir string, files map[string][]byte) error {
	building := filepath.Join(filepath.Dir(dir), ".new.tmp")
	if err := fsys.Remove(building); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(building, name)
		if err := disk.MkdirAll(fsys, filepath.Dir(file)); err != nil {
			return err
		}
		if err := disk.Replace(fsys, file, files[name], 0o644); err != nil {
			return err
		}
	}
	return disk.RenameAndSync(fsys, building, dir)
}
