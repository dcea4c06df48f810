package persist

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/jsonfile"
	"driftlands/internal/table"
)

// An extension is one entry of a save's extensions, as it was read. Unless an
// owner adopts it, it is a passenger, and is written back with the same content.
type extension struct {
	Version jsontext.Value            `json:"version"`
	Rows    map[string]jsontext.Value `json:"rows"`
}

func (x extension) rows() (rows []table.Row) {
	for _, key := range sortedKeys(x.Rows) {
		rows = append(rows, table.Row{Key: key, JSON: jsonfile.Encode(x.Rows[key])})
	}
	return rows
}

func checkExtensions(file jsonfile.File, doc document) error {
	for _, name := range sortedKeys(doc.Extensions) {
		if strings.Trim(string(doc.Extensions[name].Version), "0123456789") != "" {
			return file.Errorf([]string{"extensions", name, "version"}, "must be a whole number")
		}
	}
	return nil
}

func encodeExtension(version string, rows iter.Seq[table.Row]) []byte {
	return append(appendTable([]byte(`{"version": `+version+`, "rows": `), rows), '}')
}

func (e *Encoder) encodeExtensions(view table.View) []byte {
	all := maps.Clone(e.passengers)
	for _, rows := range view.Tables {
		if rows.Version > 0 && rows.Len() > 0 {
			all[rows.ID] = encodeExtension(strconv.FormatInt(rows.Version, 10), rows.All())
		}
	}
	text := []byte{'{'}
	for i, name := range sortedKeys(all) {
		text = appendRow(text, i, "    ", table.Row{Key: name, JSON: all[name]})
	}
	return closeObject(text, "  ")
}

// canonical is the form of the extensions that is hashed. It is the same for an
// adopted one as for a passenger, however an editor has ordered its keys.
func (e *Encoder) canonical(extensions []byte) []byte {
	if !bytes.Equal(extensions, e.lastExtensions) {
		e.lastExtensions, e.lastCanonical = extensions, bytes.Clone(extensions)
		_ = e.lastCanonical.Format(jsontext.ReorderRawObjects(true)) // it has just been encoded
	}
	return e.lastCanonical
}

var errBuild = errors.New("this build is broken")

// checkDeclared finds the mistakes of a build, before it can meet a save that needs them mended.
func checkDeclared(known []table.Extension) error {
	seen := map[string]bool{}
	for _, x := range known {
		if seen[x.Name] {
			return fmt.Errorf("%w: it has two extensions called %q", errBuild, x.Name)
		}
		seen[x.Name] = true
		for version := int64(1); version < x.Version; version++ {
			if x.Steps[version] == nil {
				return fmt.Errorf("%w: its extension %q has no step from version %d", errBuild, x.Name, version)
			}
		}
	}
	return nil
}

// adoptExtensions never fails a load: what cannot be adopted stays a passenger.
func adoptExtensions(known []table.Extension, saved map[string]extension, encoder *Encoder, report *table.Report) {
	tried := map[string]bool{}
	for _, x := range known {
		version, found := x.Version, saved[x.Name]
		if found.Version != nil {
			version, _ = strconv.ParseInt(string(found.Version), 10, 64) // the largest, if it is too large
		}
		if version > x.Version {
			continue
		}
		tried[x.Name] = true
		if err := adopt(x, version, found.rows()); err != nil {
			report.Add(table.Unreadable, "extensions", x.Name, fmt.Sprintf("the extension %s is switched off and kept as it is, because it cannot be read: %v", x.Name, err))
			continue
		}
		if delete(encoder.passengers, x.Name); version < x.Version {
			report.Add(table.Upgraded, "extensions", x.Name, fmt.Sprintf("from version %d to %d", version, x.Version))
		}
		if x.Reconcile != nil {
			x.Reconcile(report)
		}
	}
	for _, name := range sortedKeys(saved) {
		if !tried[name] {
			report.Add(table.Unrecognised, "extensions", name, "it is switched off, unknown or newer, and is kept as it is")
		}
	}
}

func adopt(x table.Extension, version int64, rows []table.Row) (err error) {
	if version < 1 {
		return fmt.Errorf("there is no version %d", version)
	}
	for ; version < x.Version; version++ {
		for i, row := range rows {
			if rows[i].JSON, err = x.Steps[version](row.JSON); err != nil {
				return fmt.Errorf("row %q: %w", row.Key, err)
			}
		}
	}
	return x.Adopt(rows)
}
