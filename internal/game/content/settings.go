package content

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

// A Setting is a value that a pack lets the host choose.
type Setting struct {
	Type    SettingType    `json:"type,omitzero"` // without it, the type of the default
	Default jsontext.Value `json:"default"`       // the value, unless the host sets another
	Min     *int64         `json:"min,omitzero"`  // the least value of an integer
	Max     *int64         `json:"max,omitzero"`  // the greatest value of an integer
	Help    Description    `json:"help,omitzero"` // what the setting does, for the host
}

// A SettingName is a key of a pack's settings.
type SettingName string

var settingNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// Check implements jsonfile.Checker.
func (n SettingName) Check() error {
	if !settingNamePattern.MatchString(string(n)) {
		return errors.New("a setting's name is up to 64 of a-z, A-Z, 0-9 and _, and starts with a letter")
	}
	return nil
}

// A SettingType says which values a setting takes.
type SettingType string

const (
	booleanType SettingType = "boolean"
	integerType SettingType = "integer"
	stringType  SettingType = "string"
	listType    SettingType = "list" // of strings
)

var (
	settingTypes = []SettingType{booleanType, integerType, stringType, listType}
	typeOfKind   = map[jsontext.Kind]SettingType{'t': booleanType, 'f': booleanType, '0': integerType, '"': stringType, '[': listType}
)

// Normalize implements jsonfile.Normalizer.
func (t SettingType) Normalize() string { return strings.ToLower(strings.TrimSpace(string(t))) }

// Check implements jsonfile.Checker.
func (t SettingType) Check() error {
	if !slices.Contains(settingTypes, t) {
		return errors.New(`must be "boolean", "integer", "string" or "list"`)
	}
	return nil
}

func (s Setting) bounds() (least, most int64) {
	least, most = -jsonfile.MaxInteger, jsonfile.MaxInteger
	if s.Min != nil {
		least = *s.Min
	}
	if s.Max != nil {
		most = *s.Max
	}
	return least, most
}

// read returns a default, or a value from the host, as the setting's type.
func (s Setting) read(value jsontext.Value) (any, error) {
	switch s.Type {
	case booleanType:
		return readAs[bool](value)
	case integerType:
		least, most := s.bounds()
		return jsonfile.LooseInteger(value, least, most)
	case stringType:
		return readAs[string](value)
	}
	return readAs[[]string](value)
}

func readAs[T any](value jsontext.Value) (result T, err error) {
	err = jsonfile.Overlay(value, &result)
	return result, err
}

// readDefaults returns the default of each valid setting of a pack, and fills in the types that were left out.
func (c *checker) readDefaults(file jsonfile.File, settings map[SettingName]Setting) map[string]any {
	values := map[string]any{}
	for name, s := range Sorted(settings) {
		path := jsonPath("settings", name)
		if c.isBroken(jsonPath(file.Name, "settings", name)) {
			continue
		}
		s.Type = cmp.Or(s.Type, typeOfKind[s.Default.Kind()])
		settings[name] = s
		least, most := s.bounds()
		value, err := s.read(s.Default)
		switch {
		case s.Type == "":
			c.fail(file, append(path, "default"), "must be true or false, a whole number, a string or a list of strings")
		case s.Type != integerType && (s.Min != nil || s.Max != nil):
			c.fail(file, path, "only an integer can have a min or a max, and this is a %s", s.Type)
		case least > most:
			c.fail(file, append(path, "min"), "is greater than max")
		case err != nil:
			c.record(nil, file.Locate(err, append(path, "default")...))
		default:
			values[string(name)] = value
		}
	}
	return values
}

// applyHostSettings puts the values from the config folder in place of the packs' defaults.
func (c *checker) applyHostSettings() {
	file, ok := c.base[pack.SettingsFile]
	if !ok {
		return
	}
	var chosen map[ID]map[string]jsontext.Value
	c.decode(file.Name, file, &chosen)
	for prefix, values := range Sorted(chosen) {
		packs := withPrefix(c.Loaded, prefix)
		if len(packs) == 0 {
			c.warnOfUnusedSettings(file, prefix)
			continue
		}
		for name, value := range Sorted(values) {
			c.applyHostSetting(file, packs, name, value)
		}
	}
}

// applyHostSetting takes the packs of one prefix, which two folders may share.
func (c *checker) applyHostSetting(file jsonfile.File, packs []LoadedPack, name string, text jsontext.Value) {
	path := jsonPath(packs[0].Prefix, name)
	declared := map[ID]bool{}
	var names []string
	for _, p := range packs {
		if c.isBroken(jsonPath(p.Source.Files[pack.ManifestFile].Name, "settings", name)) {
			return
		}
		for other := range Sorted(p.Settings) {
			if other.Check() == nil {
				declared[ID(other)] = true
				names = append(names, string(other))
			}
		}
		if _, hasValidDefault := p.Values[name]; !hasValidDefault {
			continue
		}
		value, err := p.Settings[SettingName(name)].read(text)
		if err != nil {
			c.record(nil, file.Locate(err, path...))
			return
		}
		p.Values[name] = value
	}
	if !declared[ID(name)] {
		c.fail(file, path, "the pack has no such setting (it has %.500s)%s",
			cmp.Or(strings.Join(names, ", "), "none"), suggest(ID(name), declared))
	}
}

// warnOfUnusedSettings only warns, so that removing a pack never stops a start.
func (c *checker) warnOfUnusedSettings(file jsonfile.File, prefix ID) {
	installed := map[ID]bool{}
	for _, p := range c.Loaded {
		installed[p.Prefix] = true
	}
	before := len(c.Warnings)
	c.warn(file, jsonPath(prefix), "these settings are not used, because no pack has this prefix%s", suggest(prefix, installed))
	c.HostWarnings = append(c.HostWarnings, c.Warnings[before:]...)
}
