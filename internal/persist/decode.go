package persist

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// A Header is the part of a save that play never changes.
type Header struct {
	ConfigVersion int64   `json:"configVersion"`
	WorldID       WorldID `json:"worldId"`
	WorldName     string  `json:"worldName,omitzero"`
	WorldSeed     uint64  `json:"worldSeed"`
}

// A WorldID identifies a world, wherever it is stored.
type WorldID string

// Check implements jsonfile.Checker.
func (id WorldID) Check() error {
	if len(id) != 36 || uuid.Validate(string(id)) != nil {
		return errors.New("must be a UUID")
	}
	return nil
}

// envelope is the schema of format 1, apart from the rows, which their owners decode.
type envelope struct {
	SaveFormatVersion int64 `json:"saveFormatVersion"`
	Header
	Tide       tide.Clock                           `json:"tide"`
	Counters   table.Counters                       `json:"counters"`
	Tables     map[string]map[string]jsontext.Value `json:"tables"`
	Extensions map[string]extension                 `json:"extensions,omitzero"`
	Checksums  map[string]string                    `json:"checksums,omitzero"`
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// errorAt adds the file and the line to an error about the value at a path of keys.
// If the text has a mistake in its syntax or shape, it reports that instead, as the likelier cause.
func (d *Document) errorAt(err error, path ...string) error {
	file := jsonfile.File{Name: d.Path, Text: d.Text()}
	return cmp.Or(file.Decode(new(envelope)), file.Locate(err, path...))
}

// decodeEnvelope also fills in the rows of the extensions.
func (d *Document) decodeEnvelope() (env envelope, err error) {
	if err := jsonfile.Decode(d.Envelope(), &env); err != nil {
		return env, d.errorAt(err)
	}
	for _, name := range sortedKeys(env.Extensions) {
		x := env.Extensions[name]
		if err := jsonfile.Decode(d.table(extensionPrefix+name).json(), &x.Rows); err != nil {
			return env, d.errorAt(err, "extensions", name, "rows")
		}
		if strings.Trim(string(x.Version), "0123456789") != "" {
			return env, d.errorAt(errors.New("must be a whole number"), "extensions", name, "version")
		}
		env.Extensions[name] = x
	}
	return env, nil
}

// decodeTables hands each table's rows to its owner.
func (d *Document) decodeTables(env envelope, saved []table.SavedTable) error {
	var ids []string
	for _, s := range saved {
		ids = append(ids, s.Table.ID())
	}
	if err := d.checkKeys("tables", sortedKeys(env.Tables), ids); err != nil {
		return err
	}
	if err := d.checkKeys("checksums", sortedKeys(env.Checksums), append([]string{headerChecksum}, ids...)); err != nil {
		return err
	}
	for i, id := range ids {
		t := d.table(id)
		if t == nil {
			return d.errorAt(errors.New(`the key "`+id+`" is missing`), "tables")
		}
		if key, err := saved[i].Table.Load(t.Rows); err != nil {
			return d.errorAt(err, "tables", id, key)
		}
	}
	return nil
}

func (d *Document) checkKeys(section string, keys, allowed []string) error {
	for _, key := range keys {
		if !slices.Contains(allowed, key) {
			return d.errorAt(errors.New("unknown key; allowed here: "+strings.Join(allowed, ", ")), section, key)
		}
	}
	return nil
}
