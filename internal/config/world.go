package config

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

// WorldSettings are the settings, content and packs that travel with a world, in an archive or a copy.
// They map the paths of files in a data folder, with slashes, to the files' contents.
type WorldSettings map[string][]byte

// A jsonObject is a JSON object whose values are not decoded.
type jsonObject = map[string]jsontext.Value

// changedKeys returns the keys whose values are not the defaults. Leaving out
// the others lets a restored world follow the defaults of later versions.
func changedKeys(settings, defaults any) jsonObject {
	var changed, unchanged jsonObject
	// A path need not be UTF-8. Nothing else can make these calls fail.
	text, _ := json.Marshal(settings, jsontext.AllowInvalidUTF8(true))
	_ = json.Unmarshal(text, &changed, jsontext.AllowInvalidUTF8(true))
	_ = json.Unmarshal(jsonfile.Encode(defaults), &unchanged)
	maps.DeleteFunc(changed, func(key string, value jsontext.Value) bool { return bytes.Equal(value, unchanged[key]) })
	return changed
}

func onlyWorldKeys(host jsonObject) jsonObject {
	maps.DeleteFunc(host, func(key string, _ jsontext.Value) bool { return !hostSetting(key).Is(travels) })
	return host
}

// OmittedKeys names the settings of Host that are set, and do not travel with a world.
func (s Settings) OmittedKeys() []string {
	keys := slices.Sorted(maps.Keys(changedKeys(s.Host, Defaults().Host)))
	return slices.DeleteFunc(keys, func(key string) bool {
		return hostSetting(key).Is(travels) || hostSetting(key).Is(selector)
	})
}

// World returns what travels with a world. It needs ReadPacks first.
func (s Settings) World() WorldSettings {
	w := WorldSettings{}
	defaults := Defaults()
	for name, keys := range map[string]jsonObject{
		hostFile: onlyWorldKeys(changedKeys(s.Host, defaults.Host)),
		saveFile: changedKeys(s.Save, defaults.Save),
		tideFile: changedKeys(s.Tide, defaults.Tide),
	} {
		if len(keys) > 0 {
			w[path.Join(configFolder, name)] = jsonfile.EncodeIndented(keys)
		}
	}
	for name, file := range s.Content {
		if slices.Contains(undecodedFiles, name) {
			w[path.Join(configFolder, name)] = file.Raw
		} else if !file.BuiltIn {
			w[path.Join(configFolder, contentDir, name)] = file.Raw
		}
	}
	packNames := pack.FolderNames(s.Packs)
	for i, p := range s.Packs {
		for name, contents := range p.Contents() {
			w[path.Join(packsFolder, packNames[i], name)] = contents
		}
	}
	return w
}

// IsWorldSettingsPath reports whether WorldSettings may have a file with this path.
func IsWorldSettingsPath(file string) bool {
	dir, name := path.Split(file)
	switch dir {
	case configFolder + "/":
		return slices.Contains(configFiles, name)
	case configFolder + "/" + contentDir + "/":
		return slices.Contains(contentFiles, name)
	}
	inPacks, isInPacks := strings.CutPrefix(file, packsFolder+"/")
	return isInPacks && pack.IsCopiedPath(inPacks)
}

// Hash identifies the files.
func (w WorldSettings) Hash() string { return fmt.Sprintf("%x", sha256.Sum256(jsonfile.Encode(w))) }

// Load applies the files to the defaults. They may come from anyone, so it ignores the keys of
// host.json that do not travel. Every path must have passed IsWorldSettingsPath.
func (w WorldSettings) Load() (Settings, error) {
	s := Defaults()
	settings := map[string]jsonfile.File{}
	var budget jsonfile.Budget
	var packBudget pack.Budget
	for _, name := range slices.Sorted(maps.Keys(w)) {
		dir, base := path.Dir(name), path.Base(name)
		var err error
		switch {
		case dir == configFolder:
			settings[base], err = budget.NewCommented(name, w[name])
		case path.Dir(dir) == configFolder:
			s.Content[base], err = budget.NewCommented(name, w[name])
		case path.Ext(name) == ".json" && !slices.Contains(s.Host.Pack, dir):
			var p pack.Pack
			p, err = pack.FromCopy(w, dir, &packBudget)
			s.Host.Pack = append(s.Host.Pack, dir)
			s.Packs = append(s.Packs, p)
		}
		if err != nil {
			return s, err
		}
	}
	if host, ok := settings[hostFile]; ok {
		var keys jsonObject
		if err := json.Unmarshal(host.Text, &keys); err != nil {
			return s, fmt.Errorf("%s: must be a JSON object", host.Name)
		}
		host.Text = jsonfile.Encode(onlyWorldKeys(keys))
		settings[hostFile] = host
	}
	err := s.applyConfigFiles(settings)
	return s, err
}
