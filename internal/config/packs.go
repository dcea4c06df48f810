package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

var packFiles = []string{"pack.json", "items.json", "nodes.json", "recipes.json", "structures.json", "enemies.json", "lands.json"}

// ReadPacks reads the folders that were named, or else those in the data folder's packs.
func (s *Settings) ReadPacks() error {
	if s.Host.Pack == nil {
		parent := filepath.Join(s.Host.DataDir, "packs")
		entries, err := os.ReadDir(parent)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return fmt.Errorf("listing the packs: %w", err)
		}
		for _, entry := range entries {
			if !entry.Type().IsRegular() && !strings.ContainsAny(entry.Name()[:1], ".@") && entry.Name() != "__MACOSX" {
				s.Host.Pack = append(s.Host.Pack, filepath.Join(parent, entry.Name()))
			}
		}
	}
	for _, dir := range s.Host.Pack {
		files, err := readJSON(os.DirFS(dir), dir, ".", packFiles)
		if err != nil {
			return err
		}
		if _, ok := files["pack.json"]; !ok {
			return fmt.Errorf("%s is no content pack: it has no pack.json", dir)
		}
		s.Packs = append(s.Packs, files)
	}
	return nil
}
