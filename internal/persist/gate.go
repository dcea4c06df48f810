package persist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/jsonfile"
)

// ErrVersion marks a save of another format or config version.
var ErrVersion = errors.New("the save is of another version")

// skim returns the numbers and strings called keys at the top level of text, as
// far as it can be read. It judges nothing, so that it works on any version.
func skim(text []byte, keys ...string) map[string]jsontext.Token {
	found := map[string]jsontext.Token{}
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, _ := dec.ReadToken(); open.Kind() != '{' {
		return found
	}
	for len(found) < len(keys) {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() != '"' {
			break
		}
		key := token.String()
		if kind := dec.PeekKind(); !slices.Contains(keys, key) || kind != '0' && kind != '"' {
			err = dec.SkipValue()
		} else if token, err = dec.ReadToken(); err == nil {
			found[key] = token.Clone()
		}
		if err != nil {
			break
		}
	}
	return found
}

// Identify returns the id and name that a save states, or "" for both if it states no id.
func Identify(text []byte) (id, name string) {
	found := skim(text, "worldId", "worldName")
	if found["worldId"].Kind() != '"' {
		return "", ""
	}
	if found["worldName"].Kind() == '"' {
		name = strings.ToValidUTF8(found["worldName"].String(), "?")
	}
	return strings.ToValidUTF8(found["worldId"].String(), "?"), name
}

// gate comes before any other judgement: a newer file is never "damaged".
func gate(file jsonfile.File, configVersion int64, migrate bool) error {
	keys, known := []string{"saveFormatVersion", "configVersion"}, []int64{FormatVersion, configVersion}
	found := skim(file.Text, keys...)
	for i, key := range keys {
		// What is missing or no number is damage, and is reported as that.
		token := found[key]
		if token.Kind() != '0' {
			continue
		}
		version, err := token.Float()
		older := version < float64(known[i])
		if err == nil && version == float64(known[i]) || older && migrate && key == "configVersion" {
			continue
		}
		advice := "run the newer driftlandsd, or content, that wrote it"
		if older && migrate {
			advice = "there is no way up from that format"
		} else if older {
			advice = "`driftlandsd world migrate` brings it up to date"
		}
		return fmt.Errorf("%w: %s has %s %.20s and this server has %d; %s. Nothing was changed",
			ErrVersion, file.Name, key, token.String(), known[i], advice)
	}
	return nil
}
