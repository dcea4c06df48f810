package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"driftlands/internal/jsonfile"
)

// maxSalvageBytes is far more than a real host.json holds. Salvaging megabytes would take seconds.
const maxSalvageBytes = 64 << 10

// decisiveKeys are the settings whose default may lead to another world or server. Each has
// its flag, and a pattern for the traces that it leaves in unreadable text, even if misspelt.
var decisiveKeys = map[string]struct {
	flag   string
	traces *regexp.Regexp
}{
	"dataDir": {"--data-dir", regexp.MustCompile(`(?i)data|dir|folder`)},
	"store":   {"--store", regexp.MustCompile(`(?i)store|postgres`)},
	"listen":  {"--listen", regexp.MustCompile(`(?i)\b(lis|\w{0,3}ten\b|port\b)`)},
}

// LoadPartly is Load for a command that must work while a settings file is broken.
// It then keeps each key of host.json that is valid by itself, leaves the rest
// at the defaults, and sets Broken. It fails all the same if one of the needed
// keys (dataDir, store or listen) may be in the part that it could not read.
func LoadPartly(configDir string, overrides []Override, needed ...string) (Settings, error) {
	s, broken := Load(configDir, overrides)
	if broken == nil {
		return s, nil
	}
	s, err := locate(configDir, overrides)
	if err != nil {
		return s, err
	}
	file, err := s.readRawHost()
	if err != nil || len(file.Text) > maxSalvageBytes {
		return s, broken
	}
	unread := s.Host.salvage(file)
	if err := s.finish(overrides, "dataDir"); err != nil {
		return s, err
	}
	for _, key := range needed {
		_, overridden := findOverride(overrides, key)
		decisive := decisiveKeys[key]
		notText := strings.ContainsRune(unread, 0) // so no trace would show
		if !overridden && (notText || decisive.traces.MatchString(unread)) {
			return s, fmt.Errorf("%w\nWhat cannot be read may be the %s setting, and its default could lead to the wrong world. "+
				"Fix the file, or give %s", broken, key, decisive.flag)
		}
	}
	s.Broken = broken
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
		// Other values are left out, or a path like /data/cert.pem would count as a trace.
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
