package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
)

// ReadFolder returns the JSON files in dir, keyed by their names in lower case. A JSON file whose name
// is not in allowed is an error, because a file with a mistyped name would otherwise be ignored silently.
// The error has every mistake, and comes with the files. A file that cannot be read has its Err set.
func (b *Budget) ReadFolder(folder fs.FS, folderName, dir string, allowed []string) (map[string]File, error) {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil {
		return nil, fmt.Errorf("reading the folder %s: %w", filepath.Join(folderName, dir), disk.Cause(err))
	}
	files := map[string]File{}
	var errs []error
	for _, entry := range entries {
		name := filepath.Join(folderName, dir, display.Text(entry.Name()))
		base := strings.ToLower(entry.Name())
		if path.Ext(strings.TrimSuffix(base, ".txt")) != ".json" || strings.HasPrefix(base, ".") {
			continue
		}
		if !slices.Contains(allowed, base) {
			errs = append(errs, fmt.Errorf("%s: unknown file; allowed here: %s", name, strings.Join(allowed, ", ")))
		} else if other, ok := files[base]; ok {
			other.Err = fmt.Errorf("%s and %s are both %s; keep only one of the two files", other.Name, name, base)
			files[base] = other
			errs = append(errs, other.Err)
		} else {
			files[base] = b.read(folder, path.Join(dir, entry.Name()), name)
			errs = append(errs, files[base].Err)
		}
	}
	return files, errors.Join(errs...)
}

func (b *Budget) read(folder fs.FS, relPath, name string) (file File) {
	raw, err := ReadFile(folder, relPath, name)
	if err == nil {
		file, err = b.NewCommented(name, raw)
	}
	file.Name = name
	file.Err = err
	return file
}

// ReadFile reads the file at relPath in folder, up to MaxBytes. Errors refer to the file as name.
func ReadFile(folder fs.FS, relPath, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, relPath); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return nil, fmt.Errorf("%s is a pipe or a device, and not a file", name) // opening it could wait for ever
	}
	file, err := folder.Open(relPath)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, disk.Cause(err))
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, disk.Cause(err))
	}
	if len(raw) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	return raw, nil
}
