package persist

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
)

const (
	liveName     = "save.json"
	previousName = "save.prev.tmp"
	backupName   = "save.%d.json"
	maxBackups   = 10
	savePerm     = 0o644
)

// A Folder is where one world's save and its backups are.
type Folder struct {
	FS  disk.FS
	Dir string
}

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

func (f Folder) String() string { return f.Dir }

// Live implements Saves.
func (f Folder) Live() string { return f.Path(liveName) }

// Read implements Saves.
func (f Folder) Read(path string) ([]byte, error) { return f.FS.ReadFile(path, MaxBytes) }

func (f Folder) backup(n int) string { return f.Path(fmt.Sprintf(backupName, n)) }

// Candidates lists the files that may be loaded, newest first. A temporary file never is.
func (f Folder) Candidates() ([]string, error) {
	entries, err := f.FS.List(f.Dir)
	age := map[string]int{}
	for _, entry := range entries {
		path, n := f.Path(entry.Name), 0
		if _, err := fmt.Sscanf(entry.Name, backupName, &n); err == nil && n > 0 && path == f.backup(n) || entry.Name == liveName {
			age[path] = n
		}
	}
	return slices.SortedFunc(maps.Keys(age), func(a, b string) int { return cmp.Compare(age[a], age[b]) }), err
}

// Identify returns the id and name of the world in a folder without loading
// it, so it also works on most damaged and newer saves. They are "" if no file tells.
func (f Folder) Identify() (id, name string) {
	paths, _ := f.Candidates()
	for _, path := range paths {
		raw, _ := f.Read(path)
		file, _ := jsonfile.New(path, raw)
		if id, name = Identify(file.Text); id != "" {
			break
		}
	}
	return id, name
}

// Flush implements Saves. The save before becomes the first of so many backups.
// After a failure no backup has moved. Trouble with the backups alone is only a
// warning: it must not keep the world from being saved.
func (f Folder) Flush(draft PendingSave, backups int) (warning, err error) {
	text, err := draft.Text()
	if err != nil {
		return nil, err
	}
	live := f.Live()
	if err := disk.WriteFresh(f.FS, live+".tmp", text, savePerm); err != nil {
		return nil, err
	}
	warning = f.keepPrevious()
	if err := disk.Publish(f.FS, live+".tmp", live); err != nil {
		return nil, err
	}
	if errors.Is(warning, fs.ErrNotExist) {
		return nil, nil // there was no save before this one
	}
	if warning == nil {
		warning = f.rotate(backups)
	}
	return warning, nil
}

// Overwrite makes text the live save, atomically, and leaves the backups alone.
func (f Folder) Overwrite(text []byte) error {
	return disk.Replace(f.FS, f.Path(liveName), text, savePerm)
}

// keepPrevious gives the live save a second name, so that it never has none.
func (f Folder) keepPrevious() error {
	live, previous := f.Path(liveName), f.Path(previousName)
	if err := f.FS.Remove(previous); err != nil {
		return err
	}
	if f.FS.Link(live, previous) == nil {
		return nil
	}
	text, err := f.FS.ReadFile(live, MaxBytes)
	if err != nil {
		return err
	}
	return disk.WriteFresh(f.FS, previous, text, savePerm)
}

// rotate shifts the backups oldest first, so that none is overwritten before it
// has moved. It stops at a gap, which an interrupted rotation leaves.
func (f Folder) rotate(backups int) error {
	present, err := f.Candidates()
	if err != nil {
		return err
	}
	last := 1
	for last < backups && slices.Contains(present, f.backup(last)) {
		last++
	}
	for n := last; n > 1; n-- {
		if err := f.FS.Rename(f.backup(n-1), f.backup(n)); err != nil {
			return err
		}
	}
	err = f.FS.Rename(f.Path(previousName), f.backup(1))
	// What a higher setting left behind would only grow older, and might one day be loaded.
	for n := backups + 1; n <= maxBackups && err == nil; n++ {
		if slices.Contains(present, f.backup(n)) {
			err = f.FS.Remove(f.backup(n))
		}
	}
	return err
}

// SetAside renames a damaged file, so that it is never overwritten or rotated away.
func (f Folder) SetAside(path string, now time.Time) (newPath string, err error) {
	if newPath, err = f.unusedPath(path+".unreadable-", now, ""); err != nil {
		return "", err
	}
	return newPath, disk.Publish(f.FS, path, newPath)
}

// KeepBeforeMigrate writes a copy of a save that no load or rotation will touch.
func (f Folder) KeepBeforeMigrate(text []byte, now time.Time) (path string, err error) {
	if path, err = f.unusedPath(f.Path("save.before-migrate-"), now, ".json"); err != nil {
		return "", err
	}
	return path, disk.Replace(f.FS, path, text, savePerm)
}

func (f Folder) unusedPath(prefix string, now time.Time, suffix string) (newPath string, err error) {
	entries, err := f.FS.List(f.Dir)
	if err != nil {
		return "", err
	}
	taken := func(e disk.Entry) bool { return f.Path(e.Name) == newPath }
	base := prefix + now.UTC().Format("20060102T150405Z")
	newPath = base + suffix
	for n := 2; slices.ContainsFunc(entries, taken); n++ {
		newPath = fmt.Sprintf("%s-%d%s", base, n, suffix)
	}
	return newPath, nil
}
