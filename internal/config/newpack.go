package config

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/pack"
	"driftlands/schemas"
)

// newPackFiles are the files of a new pack, with PREFIX in place of its prefix.
//
//go:embed newpack
var newPackFiles embed.FS

var newPrefixPattern = regexp.MustCompile(`^[a-z]([a-z0-9_-]{0,30}[a-z0-9])?$`)

// PlaceOfNewPack returns the folder for a new pack with this prefix, or says why there can be none.
func (s Settings) PlaceOfNewPack(prefix string) (string, error) {
	if !newPrefixPattern.MatchString(prefix) || !isPackName(prefix) {
		return "", fmt.Errorf("%.40q cannot be a pack's name. It becomes the start of ids, so it is up to 32 of a-z, 0-9, "+
			"_ and -, starts with a letter and ends with a letter or a digit, like sea_caves", prefix)
	}
	dir := pathInAnyCase(filepath.Join(s.Host.DataDir, packsFolder, prefix))
	if exists(dir) {
		return "", fmt.Errorf("%s exists already; choose another name", printable(dir))
	}
	_ = s.ReadPacks() // a mistake in another pack does not matter here
	if i, found := findPrefix(s.Packs, prefix); found {
		return "", fmt.Errorf("%s has that prefix already; choose another name", printable(s.Packs[i].Path))
	}
	return dir, nil
}

// WriteNewPack writes a small working pack, with the schemas that its files name.
func WriteNewPack(fsys disk.FS, dir, prefix string) error {
	files := map[string][]byte{}
	// Reading a file that is built in cannot fail.
	_ = fs.WalkDir(newPackFiles, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			contents, _ := newPackFiles.ReadFile(name)
			files[strings.TrimPrefix(name, "newpack/")] = bytes.ReplaceAll(contents, []byte("PREFIX"), []byte(prefix))
		}
		return nil
	})
	for _, name := range pack.FileNames {
		schema := strings.TrimSuffix(name, ".json") + ".schema.json"
		files[path.Join(".schemas", schema)], _ = schemas.Files.ReadFile(schema)
	}
	return disk.Explain(writePack(fsys, dir, files))
}
