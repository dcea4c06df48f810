package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"time"

	"driftlands/internal/access"
	"driftlands/internal/disk"
	"driftlands/internal/history"
	"driftlands/internal/persist"
)

const (
	lockName         = "lock"
	endpointName     = "admin.json"
	maxEndpointBytes = 16 << 10
)

// A Folder is a world as files.
type Folder struct {
	persist.Folder
	guard   *guardedFS
	private privateFiles

	saved      atomic.Pointer[disk.Info] // the live save as the last flush left it; nil during a flush
	behind     atomic.Bool               // the live save has changed since then
	rescuePath string                    // "" unless a flush has had to save outside the folder
}

// NewFolder returns the world in dir.
func NewFolder(fsys disk.FS, dir string) *Folder {
	guard := &guardedFS{FS: fsys, dir: dir}
	return &Folder{
		Folder:  persist.Folder{FS: guard, Dir: dir},
		guard:   guard,
		private: privateFiles{fs: guard, busy: make(chan struct{}, 1), known: map[string]knownFile{}},
	}
}

// Flush implements persist.Saves. If the folder is gone or is no longer ours, the
// flush fails, but the world is written to a file beside the folder.
func (f *Folder) Flush(draft persist.PendingSave, backups int) (warning, err error) {
	f.saved.Store(nil)
	warning, err = f.Folder.Flush(draft, backups)
	if errors.Is(err, persist.ErrLost) || errors.Is(err, errFolderGone) {
		return nil, f.rescue(draft, err)
	} else if err != nil {
		return nil, err
	}
	f.behind.Store(false)
	if info, err := f.FS.Stat(f.Live()); err == nil {
		f.saved.Store(&info)
	}
	if f.rescuePath != "" && f.FS.Remove(f.rescuePath) == nil {
		f.rescuePath = ""
	}
	return warning, nil
}

// rescue returns problem, with where the world was written if that succeeded.
func (f *Folder) rescue(draft persist.PendingSave, problem error) error {
	if f.rescuePath == "" {
		f.rescuePath = f.Dir + ".rescued-" + time.Now().UTC().Format("20060102T150405Z") + ".json"
	}
	text, err := draft.Text()
	if err != nil || disk.Replace(f.guard.FS, f.rescuePath, text, 0o644) != nil {
		return problem
	}
	return fmt.Errorf("%w. The world as this server has it is in %s", problem, f.rescuePath)
}

// Check looks for what someone else has done to the folder while it is locked. It writes
// the access list and admin.json again if they have changed, and returns their paths.
// A changed save, or a lock that is no longer the folder's, shows in Problem.
func (f *Folder) Check() (rewritten []string, err error) {
	if err := f.guard.check(); err != nil {
		return nil, err
	}
	// The second look at f.saved rules out a change that a flush has made meanwhile.
	if saved := f.saved.Load(); saved != nil && hasChanged(f.FS, f.Live(), *saved) && saved == f.saved.Load() {
		f.behind.Store(true)
	}
	return f.private.rewriteChanged()
}

// hasChanged reports false if the disk cannot tell.
func hasChanged(fsys disk.FS, path string, before disk.Info) bool {
	now, err := fsys.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && now != before
}

// Problem implements Store.
func (f *Folder) Problem() error {
	if problem := f.guard.problem.Load(); problem != nil {
		return *problem
	}
	if f.behind.Load() {
		return fmt.Errorf("%w: %s was deleted or changed", ErrBehind, f.Live())
	}
	return nil
}

// Access implements Store.
func (f *Folder) Access() access.File { return accessFile{&f.private, f.Path(access.FileName)} }

// History implements Store.
func (f *Folder) History(ctx context.Context, role history.Role) (*history.History, error) {
	if err := f.guard.check(); err != nil {
		return nil, err
	}
	return history.Open(ctx, f.Dir, role)
}

func takeLock(fsys disk.FS, path string) (disk.Lock, error) {
	lock, err := fsys.Lock(path)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("%w in %s; stop that one first", persist.ErrInUse, filepath.Dir(path))
	}
	return lock, err
}

// Lock implements Store.
func (f *Folder) Lock() error {
	lock, err := takeLock(f.FS, f.Path(lockName))
	if err != nil {
		return disk.Explain(err)
	}
	// A run that died just after creating the world may not have synced its name.
	if err := f.FS.SyncDir(filepath.Dir(f.Dir)); err != nil {
		return errors.Join(disk.Explain(err), lock.Close())
	}
	f.guard.lock.Store(&lock)
	return nil
}

// Unlock implements Store.
func (f *Folder) Unlock() error {
	if f.guard.lock.Load() == nil {
		return nil
	}
	f.private.forget()
	_ = f.FS.Remove(f.Path(endpointName)) // a command can tell a stale one
	return (*f.guard.lock.Swap(nil)).Close()
}

// PublishEndpoint implements Store.
func (f *Folder) PublishEndpoint(text []byte) error {
	return disk.Explain(f.private.write(f.Path(endpointName), text))
}

// Endpoint implements Store.
func (f *Folder) Endpoint() (text []byte, lapsed bool, err error) {
	text, err = f.FS.ReadFile(f.Path(endpointName), maxEndpointBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, false, fmt.Errorf("%w; run this as the server's user, or with sudo", err)
	case err != nil:
		return nil, false, err
	}
	// Without a holder of the lock, the file was left by a crash, or came along in a copy of the folder.
	if locked, err := f.FS.IsLocked(f.Path(lockName)); err == nil && !locked || errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return text, false, nil
}
