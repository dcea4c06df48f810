package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"driftlands/internal/pack"
)

// A notAPackError is about something that cannot be read as a pack. Such a zip file in the packs folder is only ignored.
type notAPackError struct{ path, reason string }

func (e notAPackError) Error() string {
	return printable(e.path) + " is not a content pack: " + e.reason
}

// ReadPacks reads the packs in Host.Pack or, if that is nil, every pack in the data folder's packs folder.
// It also fills in the Warnings. The error has every mistake, and Packs then has what could be read.
func (s *Settings) ReadPacks() error {
	paths, err := s.packPaths()
	if err != nil {
		return err
	}
	s.Packs, s.hiddenZips, s.ignoredZips, s.Warnings = nil, nil, nil, nil
	var budget pack.Budget
	var errs []error
	// The folders come first, because a folder wins over a zip file.
	for _, dir := range paths {
		if !isFile(dir) {
			errs = append(errs, s.addFolder(dir, &budget))
		}
	}
	folders := len(s.Packs)
	for _, file := range paths {
		if !isFile(file) {
			continue
		}
		err := s.addZip(file, folders, &budget)
		if other, ok := errors.AsType[notAPackError](err); ok && !s.packsAreNamed() {
			s.ignoredZips = append(s.ignoredZips, other)
			s.Warnings = append(s.Warnings, ignoredWarning(file, other.reason))
		} else {
			errs = append(errs, err)
		}
	}
	s.Unread = s.findUnread(paths)
	return errors.Join(errs...)
}

// CheckZipsInUse fails if one of these packs is a zip file that is now ignored, as it is while it is being copied.
// It needs ReadPacks first.
func (s Settings) CheckZipsInUse(inUse []pack.Pack) error {
	for _, ignored := range s.ignoredZips {
		if slices.ContainsFunc(inUse, func(p pack.Pack) bool { return p.Path == ignored.path }) {
			return ignored
		}
	}
	return nil
}

// packsAreNamed reports whether a setting names the packs, so that those in the data folder are not read.
func (s Settings) packsAreNamed() bool { return s.Host.Pack != nil }

// packPaths returns the packs that a setting names, or else the folders and zip files in the packs folder.
func (s Settings) packPaths() (paths []string, err error) {
	if s.packsAreNamed() {
		return s.Host.Pack, nil
	}
	parent := filepath.Join(s.Host.DataDir, packsFolder)
	entries, err := os.ReadDir(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("listing the packs: %w", err)
	}
	for _, entry := range entries {
		if hasExtension(entry.Name(), ".zip") || !entry.Type().IsRegular() && !isSystemEntry(entry.Name()) {
			paths = append(paths, filepath.Join(parent, entry.Name()))
		}
	}
	return paths, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func findPrefix(packs []pack.Pack, prefix string) (index int, found bool) {
	index = slices.IndexFunc(packs, func(p pack.Pack) bool { return p.Prefix() == prefix })
	return index, index >= 0 && prefix != ""
}

func (s *Settings) addFolder(dir string, budget *pack.Budget) error {
	if dir == "" {
		return errors.New("pack: a folder's name is empty")
	}
	// A root follows no symbolic link out of the folder. Such a link could put any of the host's files
	// into a backup, or on the web.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("reading the folder %s: %w", printable(dir), cause(err))
	}
	defer root.Close()
	folder := root.FS()
	p, err := readPack(folder, dir, printable(dir), budget)
	if _, ok := p.Files[pack.ManifestFile]; ok {
		p.LoadImages(imagesIn(folder), budget)
		s.Packs = append(s.Packs, p)
		return err
	}
	if err != nil {
		return err
	}
	reason := "it has no pack.json"
	if deeper, _ := fs.Glob(folder, "*/"+pack.ManifestFile); len(deeper) > 0 {
		inner := filepath.Join(dir, filepath.Dir(deeper[0]))
		reason += fmt.Sprintf(". %s has one, so move that folder up, or name it with --pack", printable(inner))
	}
	return notAPackError{dir, reason}
}

// addZip needs the number of Packs that are folders.
func (s *Settings) addZip(file string, folders int, budget *pack.Budget) error {
	archive, err := openZip(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	p, err := readPack(archive.root, file, archive.rootName, budget)
	if i, found := findPrefix(s.Packs, p.Prefix()); found && i < folders {
		s.hiddenZips = append(s.hiddenZips, p)
		s.Warnings = append(s.Warnings, ignoredWarning(file, fmt.Sprintf(
			"the folder %s has the same prefix and is used instead, so delete one of the two", printable(s.Packs[i].Path))))
		return nil
	} else if found {
		return fmt.Errorf("%s and %s have the same prefix, %.64q; keep only one of the two files",
			printable(s.Packs[i].Path), printable(file), p.Prefix())
	}
	if manifest, ok := p.Files[pack.ManifestFile]; ok && manifest.Err == nil {
		p.LoadImages(imagesIn(archive.root), budget)
		s.Packs = append(s.Packs, p)
	}
	return err
}

// readPack reads all but the images. Errors refer to the folder as name.
func readPack(folder fs.FS, path, name string, budget *pack.Budget) (pack.Pack, error) {
	files, err := readJSONFiles(folder, name, ".", pack.FileNames, &budget.JSON)
	return pack.Pack{Path: path, Files: files}, err
}
