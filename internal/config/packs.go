package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/pack"
)

// PackSource says where the packs are: those in Host.Pack or, if that is nil, those in the data folder.
func (s Settings) PackSource() pack.Source {
	return pack.Source{Dir: filepath.Join(s.Host.DataDir, packsFolder), Named: s.Host.Pack}
}

// ReadPacks fills in the Collection and Unread. The error has every mistake, and Packs then has what could be read.
func (s *Settings) ReadPacks() (err error) {
	s.Collection, err = s.PackSource().Read()
	s.Unread = s.findUnread()
	return err
}

// findUnread returns a sentence for each visible entry of the config folder and the packs folder that is not read.
func (s Settings) findUnread() (sentences []string) {
	configDir := s.configDirOrDefault()
	content := filepath.Join(configDir, contentDir)
	packs := s.PackSource()
	packPaths, _ := packs.Paths() // reading the packs has reported the error
	inUse := append([]string{s.Host.DataDir, content, packs.Dir, s.Host.TLSCert, s.Host.TLSKey}, packPaths...)

	nameUnread := func(dir string, read []string, advice string) {
		entries, _ := os.ReadDir(dir) // a folder that must be read has reported its error already
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			isInUse := slices.ContainsFunc(inUse, func(used string) bool { return isSameFile(path, used) })
			if !isInUse && !disk.IsHidden(entry.Name()) && !slices.Contains(read, strings.ToLower(entry.Name())) {
				sentences = append(sentences, fmt.Sprintf("%s is ignored: %s.", display.Text(path), advice))
			}
		}
	}
	if !isSameFile(configDir, s.Host.DataDir) { // a data folder has the server's own files
		nameUnread(configDir, configFiles, "that folder is for "+strings.Join(configFiles, ", ")+" and a content folder")
	}
	nameUnread(content, contentFiles, "that folder is for "+strings.Join(contentFiles, ", "))
	if packs.Named == nil {
		nameUnread(packs.Dir, nil, "a content pack is a folder or a .zip file with a pack.json")
	}
	return sentences
}
