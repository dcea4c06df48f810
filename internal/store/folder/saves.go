package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
)

const (
	liveName         = "save.json"
	outgoingName     = "save.prev.tmp" // the old live save, during a flush
	previousName     = "save.%d.json"
	maxPreviousSaves = 10
	savePerm         = 0o644
	timeLayout       = "20060102T150405Z"
)

// Live implements persist.Saves.
func (w *World) Live() string { return w.path(liveName) }

func (w *World) previous(n int) string { return w.path(fmt.Sprintf(previousName, n)) }

// Read implements persist.Saves.
func (w *World) Read(path string) (*persist.Document, error) {
	raw, err := w.fs.ReadFile(path, persist.MaxBytes)
	if err != nil {
		return nil, err
	}
	return persist.Parse(path, raw), nil
}

// Candidates implements persist.Saves. A temporary file is never a candidate.
func (w *World) Candidates() ([]string, error) {
	entries, err := w.fs.List(w.dir)
	age := map[string]int{}
	for _, entry := range entries {
		var n int
		_, _ = fmt.Sscanf(entry.Name, previousName, &n) // n stays 0 for any other name
		if path := w.path(entry.Name); path == w.Live() || n > 0 && path == w.previous(n) {
			age[path] = n
		}
	}
	return slices.SortedFunc(maps.Keys(age), func(a, b string) int { return cmp.Compare(age[a], age[b]) }), err
}

// Identify implements store.Store. The id and the name are "" if no save states an id.
func (w *World) Identify() (id, name string) {
	paths, _ := w.Candidates()
	for _, path := range paths {
		raw, _ := w.fs.ReadFile(path, persist.MaxBytes)
		if stated := persist.Identify(raw); stated.WorldID != "" {
			return stated.WorldID, stated.WorldName
		}
	}
	return "", ""
}

// Flush implements persist.Saves. If the folder is gone or is no longer ours,
// the flush fails, but the world is written to rescue files.
func (w *World) Flush(save persist.PendingSave, previousSaves int) (warning, err error) {
	doc, err := save.Document()
	if err != nil {
		return nil, err
	}
	w.buffer = doc.AppendText(w.buffer[:0])
	flushed, err := w.keepThenWrite(w.Live(), w.lastFlushed.Swap(nil), func() (err error) {
		warning, err = w.replaceLive(w.buffer, previousSaves)
		return err
	})
	if err == nil {
		w.behind.Store(false)
	}
	w.lastFlushed.Store(flushed)
	if errors.Is(err, persist.ErrLost) || errors.Is(err, errFolderGone) {
		return nil, w.rescue(w.buffer, err)
	} else if err != nil {
		return nil, err
	}
	w.removeRescue()
	return warning, nil
}

// replaceLive makes the old live save the first previous save. After a failure no previous save has moved.
// Trouble with the previous saves alone is only a warning, because it must not keep the world from being saved.
func (w *World) replaceLive(text []byte, previousSaves int) (warning, err error) {
	live := w.Live()
	if err := disk.WriteAndSync(w.fs, live+".tmp", text, savePerm); err != nil {
		return nil, err
	}
	w.writtenBytes.Add(int64(len(text)))
	warning = w.keepOutgoing()
	if err := disk.RenameAndSync(w.fs, live+".tmp", live); err != nil {
		return nil, err
	}
	if errors.Is(warning, fs.ErrNotExist) {
		return nil, nil // there was no save before this one
	}
	if warning == nil {
		warning = w.rotate(previousSaves)
	}
	return warning, nil
}

// keepOutgoing gives the live save a second name. Renaming it would leave a moment with no live save.
func (w *World) keepOutgoing() error {
	outgoing := w.path(outgoingName)
	if err := w.fs.Remove(outgoing); err != nil {
		return err
	}
	if w.fs.Link(w.Live(), outgoing) == nil {
		return nil
	}
	text, err := w.fs.ReadFile(w.Live(), persist.MaxBytes) // some file systems have no hard links
	if err != nil {
		return err
	}
	return disk.WriteAndSync(w.fs, outgoing, text, savePerm)
}

// rotate shifts the previous saves, oldest first, so that none is overwritten before it has moved.
// It stops at a gap, which an interrupted rotation leaves.
func (w *World) rotate(count int) error {
	present, err := w.Candidates()
	if err != nil {
		return err
	}
	last := 1
	for last < count && slices.Contains(present, w.previous(last)) {
		last++
	}
	for n := last; n > 1; n-- {
		if err := w.fs.Rename(w.previous(n-1), w.previous(n)); err != nil {
			return err
		}
	}
	err = w.fs.Rename(w.path(outgoingName), w.previous(1))
	// Files from a time when the count was higher would only grow older, and might one day be loaded.
	for n := count + 1; n <= maxPreviousSaves && err == nil; n++ {
		if slices.Contains(present, w.previous(n)) {
			err = w.fs.Remove(w.previous(n))
		}
	}
	return err
}

// Overwrite implements store.Editor.
func (w *World) Overwrite(save *persist.Document) error {
	w.lastFlushed.Store(nil) // so the next flush does not take this save for someone else's
	return disk.Replace(w.fs, w.Live(), save.Text(), savePerm)
}

// Rename implements store.Editor. A folder is listed under the name in its save.
func (w *World) Rename(save *persist.Document) error { return w.Overwrite(save) }

// SetAside implements store.Editor.
func (w *World) SetAside(path string, now time.Time) (string, error) {
	newPath, err := w.unusedPath(path+".unreadable-", now, "")
	if err != nil {
		return "", err
	}
	return newPath, disk.RenameAndSync(w.fs, path, newPath)
}

// KeepBeforeMigrate implements store.Editor.
func (w *World) KeepBeforeMigrate(save *persist.Document, now time.Time) (string, error) {
	path, err := w.unusedPath(w.path("save.before-migrate-"), now, ".json")
	if err != nil {
		return "", err
	}
	return path, disk.Replace(w.fs, path, save.Text(), savePerm)
}

func (w *World) unusedPath(prefix string, now time.Time, suffix string) (string, error) {
	entries, err := w.fs.List(w.dir)
	if err != nil {
		return "", err
	}
	return disk.UnusedName(prefix+now.UTC().Format(timeLayout), suffix, func(path string) bool {
		return slices.ContainsFunc(entries, func(e disk.Entry) bool { return w.path(e.Name) == path })
	}), nil
}

// WrittenBytes is the size of all the saves that Flush has written.
func (w *World) WrittenBytes() int64 { return w.writtenBytes.Load() }
