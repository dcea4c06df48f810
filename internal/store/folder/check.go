package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"driftlands/internal/disk"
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

// hasChanged reports false if the disk cannot tell.
func (w *World) hasChanged(path string, before disk.Info) bool {
	now, err := w.fs.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && now != before
}

// keepIfChanged comes before a file is replaced. If someone has put another file there,
// it keeps a copy of that file, because they may have no other.
func (w *World) keepIfChanged(path string, before disk.Info) {
	if !w.hasChanged(path, before) || w.fs.check() != nil {
		return
	}
	text, err := w.fs.ReadFile(path, persist.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		w.notice("%s was deleted while the world was served, so the server writes it again", path)
	}
	if err != nil {
		return
	}
	kept, err := w.unusedPath(path+".replaced-", time.Now(), "")
	if err == nil && disk.Replace(w.fs, kept, text, privatePerm) == nil {
		w.notice("%s was changed while the world was served, so the server has written its own again. The other is kept as %s",
			path, kept)
	}
}

// notice drops the message if many are waiting.
func (w *World) notice(format string, args ...any) {
	select {
	case w.notices <- fmt.Sprintf(format, args...):
	default:
	}
}
