package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// maxSalvageBytes is far more than a real host.json holds. Salvaging megabytes would take seconds.
const maxSalvageBytes = 64 << 10

// locationKeys are the settings whose default could point a command at the wrong world or server.
// Each has its flag, and a pattern that finds a mention of the key in unreadable text, even a misspelt mention.
var locationKeys = map[string]struct {
	flag    string
	mention *regexp.Regexp
}{
	"dataDir": {"--data-dir", regexp.MustCompile(`(?i)data|dir|folder`)},
	"store":   {"--store", regexp.MustCompile(`(?i)store|postgres`)},
	"listen":  {"--listen", regexp.MustCompile(`(?i)\b(lis|\w{0,3}ten\b|port\b)`)},
}

// LoadPartial is Load for a command that must work while a settings file is broken.
// If Load fails, LoadPartial keeps each key of host.json that is valid by itself, leaves the
// tide and the content at their defaults, and sets LoadErr. It still fails if one of the needed
// keys (dataDir, store or listen) may be in the text that it could not read.
func LoadPartial(configDir string, overrides []Override, needed ...string) (Settings, error) {
	s, loadErr := Load(configDir, overrides)
	if loadErr == nil {
		return s, nil
	}
	save := s.Save
	s, err := findConfigDir(configDir, overrides)
	if err != nil {
		return s, err
	}
	s.Save = save // it says how much history to keep
	file, err := s.readRawHost()
	if err != nil || len(file.Text) > maxSalvageBytes {
		return s, loadErr
	}
	unread := s.Host.salvage(file)
	if err := s.finishHost(overrides, "dataDir"); err != nil {
		return s, err
	}
	for _, key := range needed {
		_, overridden := findOverride(overrides, key)
		location := locationKeys[key]
		notText := strings.ContainsRune(unread, 0) // probably UTF-16 or binary, in which no pattern would match
		if !overridden && (notText || location.mention.MatchString(unread)) {
			return s, fmt.Errorf("%w\nThe unreadable part may be the %s setting, "+
				"and its default could lead to the wrong world. Fix the file, or give %s", loadErr, key, location.flag)
		}
	}
	s.LoadErr = loadErr
	return s, nil
}

// salvage applies the valid keys of host.json, and returns the text that it could not use.
func (h *Host) salvage(file jsonfile.File) (unread string) {
	members, leftOver := file.Salvage()
	count := map[string]int{}
	for _, m := range members {
		count[m.Key]++
	}
	rejected := []string{leftOver}
	for _, m := range members {
		if count[m.Key] == 1 && h.applyMember(m) == nil {
			continue
		}
		rejected = append(rejected, m.Key)
		// Other values are left out, or a path like /data/cert.pem would count as a mention of dataDir.
		if strings.Contains(m.Value, "postgres") {
			rejected = append(rejected, "postgres")
		}
	}
	return strings.Join(rejected, " ")
}

// readRawHost returns host.json with its syntax unchecked, or an empty file if there is none.
func (s Settings) readRawHost() (jsonfile.File, error) {
	if s.ConfigDir == "" {
		return jsonfile.File{}, nil
	}
	entries, err := os.ReadDir(s.ConfigDir)
	if err != nil {
		return jsonfile.File{}, fmt.Errorf("reading the config folder: %w", err)
	}
	// A running server may have read any of host.json, Host.json and what an editor renamed to host.json.txt.
	var text []byte
	for _, entry := range entries {
		if strings.TrimSuffix(strings.ToLower(entry.Name()), ".txt") != hostFile {
			continue
		}
		name := filepath.Join(s.ConfigDir, entry.Name())
		raw, err := readFile(os.DirFS(s.ConfigDir), entry.Name(), name)
		if err != nil {
			return jsonfile.File{}, err
		}
		file, err := jsonfile.New(name, raw)
		if err != nil {
			return jsonfile.File{}, err
		}
		text = append(append(text, file.Text...), '\n')
	}
	return jsonfile.File{Text: text}, nil
}

func (h *Host) applyMember(m jsonfile.Member) error {
	file, err := jsonfile.NewCommented(hostFile, fmt.Appendf(nil, "{%q: %s}", m.Key, m.Value))
	if err != nil {
		return err
	}
	return file.Overlay(h)
}
