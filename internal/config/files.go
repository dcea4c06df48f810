package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// MaxFileBytes is the largest settings, content or pack file.
const MaxFileBytes = jsonfile.MaxBytes

// readJSONFiles returns the JSON files in dir, keyed by their names in lower case. A JSON file whose name
// is not in allowed is an error, because a file with a mistyped name would otherwise be ignored silently.
// The error has every mistake, and comes with the files. A file that cannot be read has its Err set.
func readJSONFiles(
	folder fs.FS, folderName, dir string, allowed []string, budget *jsonfile.Budget,
) (map[string]jsonfile.File, error) {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil {
		return nil, fmt.Errorf("reading the folder %s: %w", filepath.Join(folderName, dir), cause(err))
	}
	files := map[string]jsonfile.File{}
	var errs []error
	for _, entry := range entries {
		name := filepath.Join(folderName, dir, printable(entry.Name()))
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
			files[base] = readJSONFile(folder, path.Join(dir, entry.Name()), name, budget)
			errs = append(errs, files[base].Err)
		}
	}
	return files, errors.Join(errs...)
}

func readJSONFile(folder fs.FS, relPath, name string, budget *jsonfile.Budget) (file jsonfile.File) {
	raw, err := readFile(folder, relPath, name)
	if err == nil {
		file, err = budget.NewCommented(name, raw)
	}
	file.Name = name
	file.BuiltIn = strings.HasPrefix(name, builtInName)
	file.Err = err
	return file
}

// cause drops the path from a file system's error, because that path is only relative.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// printable keeps the control characters of a file's name away from the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(name)
	}
	return name
}

// readFile reads the file at relPath in folder, up to MaxFileBytes. Errors refer to the file as name.
func readFile(folder fs.FS, relPath, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, relPath); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return nil, fmt.Errorf("%s is a pipe or a device, and not a file", name) // opening it could wait for ever
	}
	file, err := folder.Open(relPath)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, cause(err))
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, cause(err))
	}
	if len(raw) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxFileBytes>>20)
	}
	return raw, nil
}

// hasExtension is false for a hidden file, such as an editor's own copy.
func hasExtension(name, extension string) bool {
	return !strings.HasPrefix(name, ".") && strings.EqualFold(filepath.Ext(name), extension)
}
