package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
)

var errFolderGone = errors.New("the world's folder has been moved or deleted")

// A replacedError is persist.ErrLost for a folder.
type replacedError struct{ dir string }

func (e replacedError) Unwrap() error { return persist.ErrLost }

func (e replacedError) Error() string {
	return fmt.Sprintf("the folder %s was replaced, or its lock file was deleted, while the world was in use, "+
		"so this process writes nothing more there", e.dir)
}

// A guardedFS keeps the holder of a world's lock from writing into a folder that is no longer its own.
//
// A lock stays with its file. If someone moves the folder away and puts another in its place, a
// second server can lock the new folder, and both would write to the same paths. So before every
// change, and after every sync of the folder, a guardedFS checks that the lock's path still
// leads to the locked file. While no lock is held, it checks nothing.
type guardedFS struct {
	disk.FS
	dir     string
	lock    atomic.Pointer[disk.Lock]
	problem atomic.Pointer[error] // the result of the last check that could tell
}

// check fails for good once the folder has been replaced. A folder that is only gone may come back.
func (g *guardedFS) check() error {
	lock := g.lock.Load()
	if lock == nil {
		return nil
	}
	last := g.problem.Load()
	if last != nil && errors.Is(*last, persist.ErrLost) {
		return *last
	}
	err := (*lock).Check()
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = g.Stat(g.dir); err == nil {
			err = disk.ErrReplaced // the folder is there without our lock file
		}
	}
	switch {
	case err == nil:
		g.problem.CompareAndSwap(last, nil)
	case errors.Is(err, disk.ErrReplaced):
		err = replacedError{g.dir}
		g.problem.Store(&err)
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%w; move it back to %s", errFolderGone, g.dir)
		g.problem.CompareAndSwap(last, &err)
	}
	return err
}

func (g *guardedFS) Create(path string, perm fs.FileMode) (disk.File, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	return g.FS.Create(path, perm)
}

func (g *guardedFS) Link(oldPath, newPath string) error {
	if err := g.check(); err != nil {
		return err
	}
	return g.FS.Link(oldPath, newPath)
}

func (g *guardedFS) Rename(oldPath, newPath string) error {
	if err := g.check(); err != nil {
		return err
	}
	return g.FS.Rename(oldPath, newPath)
}

func (g *guardedFS) Remove(path string) error {
	if err := g.check(); err != nil {
		return err
	}
	return g.FS.Remove(path)
}

// SyncDir checks afterwards, because its success is what makes a write count as durable.
func (g *guardedFS) SyncDir(dir string) error {
	err := g.FS.SyncDir(dir)
	if problem := g.check(); problem != nil {
		return problem
	}
	return err
}
