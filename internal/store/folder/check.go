package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/persist"
	"driftlands/internal/store"
)

// Check implements store.Locker. It writes the access list and admin.json again if they were deleted or
// changed. A changed save, or a lock that is no longer the folder's, shows in Problem.
func (w *World) Check() (notices []string, err error) {
	if err := w.fs.check(); err != nil {
		return nil, err
	}
	// The second look at lastFlushed rules out a change that a flush has made meanwhile.
	flushed := w.lastFlushed.Load()
	if flushed != nil && w.hasChanged(w.Live(), *flushed) && flushed == w.lastFlushed.Load() {
		w.behind.Store(true)
	}
	err = w.private.rewriteChanged()
	for {
		select {
		case notice := <-w.notices:
			notices = append(notices, notice)
		default:
			return notices, err
		}
	}
}

// Problem implements store.Locker.
func (w *World) Problem() error {
	if problem := w.fs.problem.Load(); problem != nil {
		return *problem
	}
	if w.behind.Load() {
		return fmt.Errorf("%w: %s was deleted or changed", store.ErrBehind, w.Live())
	}
	return nil
}

// hasChanged reports false if the disk cannot tell. A file that does not exist has the zero Info.
func (w *World) hasChanged(path string, before disk.Info) bool {
	now, err := w.fs.Stat(path)
	return (err == nil || errors.Is(err, fs.ErrNotExist)) && now != before
}

// keepThenWrite calls write, which replaces the file at path. If someone has put another file there since the last
// write, it first keeps that file, because they may have no other. If it cannot, it does not write.
//
// before is what the last call returned. The result is the state of the file that needs no keeping, even if write
// has failed. It is nil if that state is unknown.
func (w *World) keepThenWrite(path string, before *disk.Info, write func() error) (*disk.Info, error) {
	if before != nil && w.hasChanged(path, *before) {
		if err := w.keepChanged(path); err != nil {
			return before, fmt.Errorf("%s was changed while the world was served, and cannot be set aside: %w", path, err)
		}
	}
	err := write()
	if err != nil && w.fs.check() != nil {
		return before, err
	}
	after, statErr := w.fs.Stat(path)
	switch {
	case statErr == nil, errors.Is(statErr, fs.ErrNotExist) && err != nil:
		return &after, err
	case err != nil:
		return before, err
	}
	return nil, nil
}

// keepChanged gives a file that someone else has changed another name. It copies the file if it can,
// so that a crash does not leave the world without one.
func (w *World) keepChanged(path string) error {
	if err := w.fs.check(); err != nil {
		return err
	}
	text, readErr := w.fs.ReadFile(path, persist.MaxBytes)
	if errors.Is(readErr, fs.ErrNotExist) {
		w.notice("%s was deleted while the world was served, so the server writes it again", path)
		return nil
	}
	if _, err := w.fs.List(path); err == nil {
		return errors.New("it is a folder")
	}
	kept, err := w.unusedPath(path+".replaced-", time.Now(), "")
	if err != nil {
		return err
	}
	if readErr == nil {
		err = disk.Replace(w.fs, kept, text, privatePerm)
	} else {
		err = disk.RenameAndSync(w.fs, path, kept)
	}
	if err == nil {
		w.notice("%s was changed while the world was served. The changed file is kept as %s, "+
			"and the server writes its own version again", path, kept)
	}
	return err
}

// notice drops the message if many are waiting.
func (w *World) notice(format string, args ...any) {
	select {
	case w.notices <- fmt.Sprintf(format, args...):
	default:
	}
}
