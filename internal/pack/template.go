package pack

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/schemas"
)

// template has the files of a new pack, with PREFIX in place of its prefix.
//
//go:embed template
var template embed.FS

var newPrefixPattern = regexp.MustCompile(`^[a-z]([a-z0-9_-]{0,30}[a-z0-9])?$`)

// PlaceOfNew returns the folder for a new pack with this prefix, or says why there can be none.
func (s Source) PlaceOfNew(prefix string) (string, error) {
	if !newPrefixPattern.MatchString(prefix) || !isFolderName(prefix) {
		return "", fmt.Errorf("%.40q cannot be a pack's name. It becomes the start of ids, so it is up to 32 of a-z, 0-9, "+
			"_ and -, starts with a letter and ends with a letter or a digit, like sea_caves", prefix)
	}
	dir := disk.InAnyCase(filepath.Join(s.Dir, prefix))
	if _, err := os.Lstat(dir); err == nil {
		return "", fmt.Errorf("%s exists already; choose another name", display.Text(dir))
	}
	others, _ := s.Read() // a mistake in another pack does not matter here
	if i, found := FindPrefix(others.Packs, prefix); found {
		return "", fmt.Errorf("%s has that prefix already; choose another name", display.Text(others.Packs[i].Path))
	}
	return dir, nil
}

// WriteNew writes a small working pack, with the schemas that its files name, and the stubs of the scripts' API.
func WriteNew(fsys disk.FS, dir, prefix string, stubs []byte) error {
	files := map[string][]byte{
		"__builtins__.pyi":      stubs, // Pyright adds this file's names to the built-in ones
		".vscode/settings.json": []byte(`{"files.associations": {"*.star": "python"}}` + "\n"),
	}
	// Reading a file that is built in cannot fail.
	_ = fs.WalkDir(template, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			contents, _ := template.ReadFile(name)
			files[strings.TrimPrefix(name, "template/")] = bytes.ReplaceAll(contents, []byte("PREFIX"), []byte(prefix))
		}
		return nil
	})
	for _, name := range FileNames {
		schema := strings.TrimSuffix(name, ".json") + ".schema.json"
		files[path.Join(".schemas", schema)], _ = schemas.Files.ReadFile(schema)
	}
	return disk.Explain(Write(fsys, dir, files))
}
