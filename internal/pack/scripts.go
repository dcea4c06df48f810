package pack

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/base/jsonfile"
)

// MainScript is the script that a pack's others are loaded from.
const MainScript = "main.star"

// The limits on the source of scripts.
const (
	MaxScriptBytes    = 64 << 10 // of one file
	MaxAllScriptBytes = 1 << 20  // of all packs together
	MaxScripts        = 64       // of one pack
)

var scriptName = regexp.MustCompile(`^[a-z0-9_][a-z0-9_-]{0,63}\.star$`)

// IsScript reports whether a file is meant as a script, even if an editor has added .txt to its name.
func IsScript(name string) bool { return disk.HasExtension(strings.TrimSuffix(name, ".txt"), ".star") }

// readScripts reads the scripts beside pack.json. Errors refer to the folder as name.
func (p *Pack) readScripts(folder fs.FS, name string, budget *Budget) error {
	entries, _ := fs.ReadDir(folder, ".") // reading the JSON files has reported the error
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), "main.py") {
			p.HasMainPy = true
		}
		if !IsScript(entry.Name()) {
			continue
		}
		path := filepath.Join(name, display.Text(entry.Name()))
		raw, err := jsonfile.ReadFile(folder, entry.Name(), path)
		if err == nil {
			err = p.addScript(strings.ToLower(entry.Name()), path, raw, budget)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Pack) addScript(name, path string, raw []byte, budget *Budget) error {
	_, isTaken := p.Scripts[name]
	budget.scriptBytes += len(raw)
	switch {
	case !scriptName.MatchString(name) || refusedByWindows.MatchString(name):
		return fmt.Errorf("%s: a script's name is up to 64 of a-z, 0-9, _ and -, and then .star", path)
	case isTaken:
		return fmt.Errorf("%s and %s differ only in case; keep only one of the two", p.Scripts[name].Name, path)
	case len(raw) > MaxScriptBytes:
		return fmt.Errorf("%s is larger than the limit of %d KiB for a script; split it, and use load", path, MaxScriptBytes>>10)
	case len(p.Scripts) == MaxScripts:
		return fmt.Errorf("%s: the pack has more than the limit of %d scripts", path, MaxScripts)
	case budget.scriptBytes > MaxAllScriptBytes:
		return fmt.Errorf("%s: the scripts of all packs together are past the limit of %d MiB", path, MaxAllScriptBytes>>20)
	}
	if p.Scripts == nil {
		p.Scripts = map[string]jsonfile.File{}
	}
	p.Scripts[name] = jsonfile.File{Name: path, Text: jsonfile.PlainText(raw), Raw: raw}
	return nil
}
