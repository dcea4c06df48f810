package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
)

// A Source says where the packs are.
type Source struct {
	Dir   string   // the packs folder
	Named []string // if it is not nil, these folders and zip files are read instead
}

// Paths returns the named packs, or else the folders and zip files in the packs folder.
func (s Source) Paths() (paths []string, err error) {
	if s.Named != nil {
		return s.Named, nil
	}
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("listing the packs: %w", err)
	}
	for _, entry := range entries {
		if disk.HasExtension(entry.Name(), ".zip") || !entry.Type().IsRegular() && !disk.IsHidden(entry.Name()) {
			paths = append(paths, filepath.Join(s.Dir, entry.Name()))
		}
	}
	return paths, nil
}

// A Collection is what was read from a Source.
type Collection struct {
	// Packs are the packs in use.
	Packs []Pack
	// Shadowed are the zip files that are not in use because a folder has the same prefix.
	Shadowed []Pack
	// Failed are the paths that gave an error and no pack.
	Failed []string
	// Warnings name the zip files that are not in use, each in a sentence that says what to do.
	Warnings []string

	ignoredZips []notAPackError
}

// A notAPackError is about something that cannot be read as a pack. Such a zip file in the packs folder is only ignored.
type notAPackError struct{ path, reason string }

func (e notAPackError) Error() string {
	return display.Text(e.path) + " is not a content pack: " + e.reason
}

// Read reads the packs. The error has every mistake, and comes with what could be read.
func (s Source) Read() (c Collection, err error) {
	paths, err := s.Paths()
	if err != nil {
		return c, err
	}
	var budget Budget
	var errs []error
	note := func(path string, err error) {
		errs = append(errs, err)
		if err != nil && !hasPath(c.Packs, path) {
			c.Failed = append(c.Failed, path)
		}
	}
	// The folders come first, because a folder wins over a zip file.
	for _, dir := range paths {
		if !IsZip(dir) {
			note(dir, c.addFolder(dir, &budget))
		}
	}
	folders := len(c.Packs)
	for _, file := range paths {
		if !IsZip(file) {
			continue
		}
		err := c.addZip(file, folders, &budget)
		if ignored, ok := errors.AsType[notAPackError](err); ok && s.Named == nil {
			c.ignoredZips = append(c.ignoredZips, ignored)
			c.warnOfIgnored(file, ignored.reason)
		} else {
			note(file, err)
		}
	}
	return c, errors.Join(errs...)
}

func (c *Collection) warnOfIgnored(file, reason string) {
	c.Warnings = append(c.Warnings, fmt.Sprintf("%s is ignored: %s.", display.Text(file), reason))
}

// CheckZipsInUse fails if one of these packs is a zip file that is now ignored, as it is while it is being copied.
func (c Collection) CheckZipsInUse(inUse []Pack) error {
	for _, ignored := range c.ignoredZips {
		if hasPath(inUse, ignored.path) {
			return ignored
		}
	}
	return nil
}

func hasPath(packs []Pack, path string) bool {
	return slices.ContainsFunc(packs, func(p Pack) bool { return p.Path == path })
}

// IsZip reports whether the pack at path is read as a zip file, which any file is, whatever its name.
func IsZip(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// FindPrefix returns the index of the pack that has this prefix.
func FindPrefix(packs []Pack, prefix string) (index int, found bool) {
	index = slices.IndexFunc(packs, func(p Pack) bool { return p.Prefix() == prefix })
	return index, index >= 0 && prefix != ""
}

func (c *Collection) addFolder(dir string, budget *Budget) error {
	if dir == "" {
		return errors.New("pack: a folder's name is empty")
	}
	// A root follows no symbolic link out of the folder. Such a link could put any of the host's files
	// into a backup, or on the web.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("reading the folder %s: %w", display.Text(dir), disk.Cause(err))
	}
	defer root.Close()
	folder := root.FS()
	p, err := readPack(folder, dir, display.Text(dir), budget)
	if _, ok := p.Files[ManifestFile]; ok {
		p.loadImages(imagesIn(folder), budget)
		c.Packs = append(c.Packs, p)
		return err
	}
	if err != nil {
		return err
	}
	reason := "it has no pack.json"
	if deeper, _ := fs.Glob(folder, "*/"+ManifestFile); len(deeper) > 0 {
		inner := filepath.Join(dir, filepath.Dir(deeper[0]))
		reason += fmt.Sprintf(". %s has one, so move that folder up, or name it with --pack", display.Text(inner))
	}
	return notAPackError{dir, reason}
}

// addZip needs the number of Packs that are folders.
func (c *Collection) addZip(file string, folders int, budget *Budget) error {
	archive, err := openZip(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	p, err := readPack(archive.root, file, archive.rootName, budget)
	if i, found := FindPrefix(c.Packs, p.Prefix()); found && i < folders {
		c.Shadowed = append(c.Shadowed, p)
		c.warnOfIgnored(file, fmt.Sprintf(
			"the folder %s has the same prefix and is used instead, so delete one of the two", display.Text(c.Packs[i].Path)))
		return nil
	} else if found {
		return fmt.Errorf("%s and %s have the same prefix, %.64q; keep only one of the two files",
			display.Text(c.Packs[i].Path), display.Text(file), p.Prefix())
	}
	if manifest, ok := p.Files[ManifestFile]; ok && manifest.Err == nil {
		p.loadImages(imagesIn(archive.root), budget)
		c.Packs = append(c.Packs, p)
	}
	return err
}

// readPack reads all but the images. Errors refer to the folder as name.
func readPack(folder fs.FS, path, name string, budget *Budget) (Pack, error) {
	files, err := budget.JSON.ReadFolder(folder, name, ".", FileNames)
	p := Pack{Path: path, Files: files}
	scriptsErr := p.readScripts(folder, name, budget)
	return p, errors.Join(err, scriptsErr)
}
