package config

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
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

// worldHostKeys is the allow-list of host.json. No key that names an address, a path or a secret may be added.
var worldHostKeys = []string{"maxPlayers", "stopTimeout", "logLevel", "logFormat"}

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
	maps.DeleteFunc(host, func(key string, _ jsontext.Value) bool { return !slices.Contains(worldHostKeys, key) })
	return host
}

// OmittedKeys names the settings of Host that are set, and do not travel with a world.
func (s Settings) OmittedKeys() []string {
	keys := slices.Sorted(maps.Keys(changedKeys(s.Host, Defaults().Host)))
	return slices.DeleteFunc(keys, func(key string) bool {
		return slices.Contains(worldHostKeys, key) || key == "dataDir" || key == "pack" || key == "world"
	})
}

// packName matches the folder names that are safe on every system, and that the server does not ignore.
var packName = regexp.MustCompile(`^[A-Za-z0-9]([\w .+-]{0,62}\w)?$`)

// packNames returns a safe and distinct folder name for each pack.
func (s Settings) packNames() (names []string) {
	for _, p := range s.Packs {
		name := filepath.Base(p.Path)
		if hasExtension(name, ".zip") {
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
		isTaken := func(other string) bool { return strings.EqualFold(name, other) }
		for n := 1; !isPackName(name) || slices.ContainsFunc(names, isTaken); n++ {
			name = fmt.Sprint("pack-", n)
		}
		names = append(names, name)
	}
	return names
}

func isPackName(name string) bool {
	return packName.MatchString(name) && filepath.IsLocal(name) && !isSystemEntry(name)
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
		if name == pack.PatchFile {
			w[path.Join(configFolder, name)] = file.Raw
		} else if !file.BuiltIn {
			w[path.Join(configFolder, contentDir, name)] = file.Raw
		}
	}
	packNames := s.packNames()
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
	packName, inPack, _ := strings.Cut(inPacks, "/")
	image := pack.ImageName(inPack)
	isImage := image.Check() == nil && image.Normalize() == inPack
	return isInPacks && isPackName(packName) && (slices.Contains(pack.FileNames, inPack) || isImage)
}

// Hash identifies the files.
func (w WorldSettings) Hash() string { return fmt.Sprintf("%x", sha256.Sum256(jsonfile.Encode(w))) }

// Load applies the files to the defaults. They may come from anyone, so it ignores the keys of
// host.json that are not on the allow-list. Every path must have passed IsWorldSettingsPath.
func (w WorldSettings) Load() (Settings, error) {
	s := Defaults()
	settings := map[string]jsonfile.File{}
	var budget pack.Budget
	budgets := map[string]*jsonfile.Budget{configFolder: {}, packsFolder: &budget.JSON}
	for _, name := range slices.Sorted(maps.Keys(w)) {
		if path.Ext(name) != ".json" {
			continue
		}
		folder, _, _ := strings.Cut(name, "/")
		file, err := budgets[folder].NewCommented(name, w[name])
		if err != nil {
			return s, err
		}
		switch dir, base := path.Dir(name), path.Base(name); {
		case dir == configFolder:
			settings[base] = file
		case path.Dir(dir) == configFolder:
			s.Content[base] = file
		case slices.Contains(s.Host.Pack, dir):
			s.Packs[slices.Index(s.Host.Pack, dir)].Files[base] = file
		default:
			s.Host.Pack = append(s.Host.Pack, dir)
			s.Packs = append(s.Packs, pack.Pack{Path: dir, Files: map[string]jsonfile.File{base: file}})
		}
	}
	for i, p := range s.Packs {
		if _, ok := p.Files[pack.ManifestFile]; !ok {
			return s, fmt.Errorf("%s is not a content pack: it has no pack.json", p.Path)
		}
		s.Packs[i].LoadImages(w.imagesIn(p.Path), &budget)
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

func (w WorldSettings) imagesIn(dir string) imageReader {
	return func(name pack.ImageName) ([]byte, error) {
		if data, ok := w[path.Join(dir, string(name))]; ok {
			return data, nil
		}
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
}
