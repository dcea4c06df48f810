package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// harmlessName is what people and their tools keep beside settings, and expect nothing to read.
var harmlessName = regexp.MustCompile(`(?i)^(readme|licen[cs]e|copying|notice|changelog|thumbs\.db$|desktop\.ini$|#)` +
	`|~$|(^|\.)(bak|backups?|old|orig|swp|tmp|disabled|example|sample|dpkg-\w+|rpm\w+)$` +
	`|\.(md|pem|crt|cer|csr|key|env|log|lock|sh|png|jpe?g|svg)$`)

// isSystemEntry reports whether an operating system, a NAS or a tool made this file or folder for itself.
func isSystemEntry(name string) bool {
	return strings.ContainsAny(name[:1], ".@") || name == "__MACOSX" || name == "lost+found"
}

// findIgnored returns a warning for each file or folder that may have been meant to be read, and is not.
func (s Settings) findIgnored(packsAreNamed bool) []string {
	configDir := cmp.Or(s.ConfigDir, filepath.Join(s.Host.DataDir, configFolder))
	content := filepath.Join(configDir, contentDir)
	packs := filepath.Join(s.Host.DataDir, packsFolder)
	worlds := filepath.Join(s.Host.DataDir, worldsFolder)
	inUse := append([]string{s.Host.DataDir, configDir, content, packs, worlds, s.Host.TLSCert, s.Host.TLSKey}, s.Host.Pack...)

	var warnings []string
	warn := func(paths []string, advice string) {
		for _, path := range paths {
			if slices.ContainsFunc(inUse, func(used string) bool { return used != "" && isSamePlace(path, used) }) {
				continue
			}
			if strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsGraphic(r) }) {
				path = strconv.QuoteToGraphic(path) // a name must not steer the terminal
			}
			warnings = append(warnings, fmt.Sprintf("%s is ignored: %s.", path, advice))
		}
	}
	const onlyThese = "only %s are read in that folder, so put what it holds in one of them, or move it away"
	layout := fmt.Sprintf("settings are read from %s in %s, content from %s, and packs from folders in %s",
		strings.Join(settingsFiles, ", "), configDir, content, packs)

	warn(strays(configDir, settingsFiles), layout)
	warn(strays(content, contentFiles), fmt.Sprintf(onlyThese, strings.Join(contentFiles, ", ")))
	if !isSamePlace(configDir, s.Host.DataDir) {
		warn(straysInDataFolder(s.Host.DataDir), layout)
	}
	if !packsAreNamed {
		warn(strays(packs, nil), "a content pack is a folder with a pack.json, so unpack it into one, or move it away")
	}
	for _, dir := range s.Host.Pack {
		warn(strays(dir, packFiles), fmt.Sprintf(onlyThese, strings.Join(packFiles, ", ")))
	}
	return warnings
}

// strays lists the files in dir that are neither read nor harmless, and the folders that hold JSON files.
func strays(dir string, read []string) []string {
	entries, _ := os.ReadDir(dir) // a folder that must be read has reported its error already
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if isSystemEntry(name) || harmlessName.MatchString(name) || slices.Contains(read, strings.ToLower(name)) {
			continue
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.IsDir() && !holds(path, "*.json", "*/*.json") {
			continue
		}
		paths = append(paths, path)
	}
	return paths
}

// settingsName is a file that is named like settings or content. A save.json is more likely a world.
var settingsName = regexp.MustCompile(`(?i)^(host|tide|config|settings|pack|items|nodes|recipes|structures|enemies|lands)` +
	`\.(json[c5]?|ya?ml|toml|ini|conf|cfg)$`)

// straysInDataFolder lists only what looks like settings, content or a pack, as the data folder may hold anything.
func straysInDataFolder(dir string) []string {
	return slices.DeleteFunc(strays(dir, nil), func(path string) bool {
		return !settingsName.MatchString(filepath.Base(path)) && !holds(path, hostFile, "items.json", manifestFile, "*/"+manifestFile)
	})
}

// holds reports whether anything in dir matches one of the patterns.
func holds(dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(matches) > 0
	})
}
