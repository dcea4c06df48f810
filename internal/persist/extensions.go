package persist

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/table"
)

// An extension is one entry of a save's extensions, as it was read. Unless an
// owner adopts it, it stays opaque, and is written back with the same content.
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

var errBadBuild = errors.New("this build is broken")

// checkDeclared finds mistakes in the build's list of extensions, even if this save would not run into them.
func checkDeclared(known []table.Extension) error {
	seen := map[string]bool{}
	for _, x := range known {
		if seen[x.Name] {
			return fmt.Errorf("%w: it has two extensions called %q", errBadBuild, x.Name)
		}
		seen[x.Name] = true
	}
	return nil
}

// adoptExtensions never fails a load: what cannot be adopted stays opaque.
func adoptExtensions(known []table.Extension, saved map[string]extension, encoder *Encoder, report *table.Report) {
	tried := map[string]bool{}
	for _, x := range known {
		found := saved[x.Name]
		version := x.Version
		if found.Version != nil {
			version, _ = strconv.ParseInt(string(found.Version), 10, 64) // the largest int64, if it is too large
		}
		if version > x.Version {
			continue
		}
		tried[x.Name] = true
		if err := adopt(x, version, found.rows()); err != nil {
			report.Add(table.Unreadable, "extensions", x.Name,
				fmt.Sprintf("the extension %s is switched off and kept as it is, because it cannot be read: %v", x.Name, err))
			continue
		}
		delete(encoder.opaqueExtensions, x.Name)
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

func adopt(x table.Extension, version int64, rows []table.Row) error {
	if version != x.Version {
		return fmt.Errorf("there is no version %d", version)
	}
	return x.Adopt(rows)
}
