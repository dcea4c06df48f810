package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// isSystemEntry reports whether an operating system, a NAS or a tool made this file or folder for itself.
func isSystemEntry(name string) bool {
	return strings.ContainsAny(name[:1], ".@") || name == "__MACOSX" || name == "lost+found"
}

// findUnread returns a sentence for each visible entry of the config folder and the packs folder that is not read.
func (s Settings) findUnread(packPaths []string) (sentences []string) {
	configDir := s.configDirOrDefault()
	content := filepath.Join(configDir, contentDir)
	packs := filepath.Join(s.Host.DataDir, packsFolder)
	inUse := append([]string{s.Host.DataDir, content, packs, s.Host.TLSCert, s.Host.TLSKey}, packPaths...)

	nameUnread := func(dir string, read []string, advice string) {
		entries, _ := os.ReadDir(dir) // a folder that must be read has reported its error already
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			isInUse := slices.ContainsFunc(inUse, func(used string) bool { return isSameFile(path, used) })
			if !isInUse && !isSystemEntry(entry.Name()) && !slices.Contains(read, strings.ToLower(entry.Name())) {
				sentences = append(sentences, ignoredWarning(path, advice))
			}
		}
	}
	if !isSameFile(configDir, s.Host.DataDir) { // a data folder has the server's own files
		nameUnread(configDir, configFiles, "that folder is for "+strings.Join(configFiles, ", ")+" and a content folder")
	}
	nameUnread(content, contentFiles, "that folder is for "+strings.Join(contentFiles, ", "))
	if !s.packsAreNamed() {
		nameUnread(packs, nil, "a content pack is a folder or a .zip file with a pack.json")
	}
	return sentences
}

func ignoredWarning(path, advice string) string {
	return fmt.Sprintf("%s is ignored: %s.", printable(path), advice)
}
