package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"driftlands/internal/base/disk"
)

const (
	unfinishedSuffix = ".tmp"
	privatePerm      = 0o600
)

// A Folder is a Place on a mounted disk. The folder is never created, because its disk may only be missing.
// A context cannot interrupt its methods.
type Folder struct {
	FS   disk.FS
	Path string
}

func (f Folder) String() string { return f.Path }

func (f Folder) path(name string) string { return filepath.Join(f.Path, name) }

// List implements Place.
func (f Folder) List(_ context.Context, prefix string) (files []File, err error) {
	entries, err := f.FS.List(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %q does not exist. Check the path, and that its disk is mounted. "+
			"To begin new backups there, create it first%s", f.Path, f.systemdAdvice())
	} else if err != nil {
		return nil, f.explain(err)
	}
	for _, entry := range entries {
		if entry.IsDir || !strings.HasPrefix(entry.Name, prefix) {
			continue
		}
		info, err := f.FS.Stat(f.path(entry.Name))
		if errors.Is(err, fs.ErrNotExist) {
			continue // it has just been pruned
		} else if err != nil {
			return nil, f.explain(err)
		}
		files = append(files, File{entry.Name, info.Bytes})
	}
	return files, nil
}

// Size implements Place.
func (f Folder) Size(_ context.Context, name string) (int64, error) {
	info, err := f.FS.Stat(f.path(name))
	return info.Bytes, f.explain(err)
}

// Get implements Place.
func (f Folder) Get(_ context.Context, name string) ([]byte, error) {
	data, err := f.FS.ReadFile(f.path(name), MaxArchiveBytes)
	return data, f.explain(err)
}

// Put implements Place.
func (f Folder) Put(_ context.Context, name string, contents *io.SectionReader) error {
	unfinished := f.path(name + unfinishedSuffix)
	file, err := f.FS.Create(unfinished, privatePerm)
	if err != nil {
		return f.explain(err)
	}
	if _, err = io.Copy(file, contents); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = disk.RenameAndSync(f.FS, unfinished, f.path(name))
	}
	if err != nil {
		_ = f.FS.Remove(unfinished) // or else a later run prunes it
	}
	return f.explain(err)
}

// Remove implements Place. It syncs the earlier removals first, even those of a process that was killed.
func (f Folder) Remove(_ context.Context, name string) error {
	if err := f.FS.SyncDir(f.Path); err != nil {
		return f.explain(err)
	}
	return f.explain(f.FS.Remove(f.path(name)))
}

func (f Folder) explain(err error) error {
	if disk.IsDenied(err) {
		return fmt.Errorf("%w%s", disk.Explain(err), f.systemdAdvice())
	}
	return disk.Explain(err)
}

// systemdAdvice is "" unless systemd has started this process. The unit makes every
// folder but the data folder read-only, and hides the home folders.
func (f Folder) systemdAdvice() string {
	if os.Getenv("INVOCATION_ID") == "" && os.Getenv("NOTIFY_SOCKET") == "" {
		return ""
	}
	quoted := strings.ReplaceAll(f.Path, "%", "%%")
	if strings.ContainsAny(quoted, ` "'\`) {
		quoted = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(quoted) + `"`
	}
	lines := "the line `ReadWritePaths=-" + quoted + "`"
	for _, hidden := range []string{"/home/", "/root/", "/run/user/"} {
		if strings.HasPrefix(f.Path, hidden) {
			lines = "the lines `ProtectHome=tmpfs` and `BindPaths=-" + quoted + "`"
		}
	}
	return ". Under systemd the unit must also allow the path: run `systemctl edit driftlandsd`, add " +
		lines + " under `[Service]`, and restart"
}
