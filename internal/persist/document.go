// Package persist keeps a world safe: the document, the version gate, the
// order of a load, the flusher and the backups. It decides nothing about any
// row; whether one is kept or dropped is up to its owner.
package persist

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"driftlands/internal/jsonfile"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

const (
	// FormatVersion is the one format that this build reads and writes.
	FormatVersion = 1
	// MaxBytes is the largest save that is read or written.
	MaxBytes = 256 << 20

	headerChecksum = "header"
)

// A Header is the part of a save that play never changes.
type Header struct {
	ConfigVersion int64   `json:"configVersion"`
	WorldID       WorldID `json:"worldId"`
	WorldName     string  `json:"worldName,omitzero"`
	WorldSeed     uint64  `json:"worldSeed"`
}

// A WorldID is a world's identity, wherever its folder is.
type WorldID string

// Check implements jsonfile.Checker.
func (id WorldID) Check() error {
	if len(id) != 36 || uuid.Validate(string(id)) != nil {
		return errors.New("must be a UUID")
	}
	return nil
}

// document is a save as it is read. Its rows are still text, for their owners to decode.
type document struct {
	SaveFormatVersion int64 `json:"saveFormatVersion"`
	Header
	Tide       tide.Clock                           `json:"tide"`
	Counters   table.Counters                       `json:"counters"`
	Tables     map[string]map[string]jsontext.Value `json:"tables"`
	Extensions map[string]extension                 `json:"extensions,omitzero"`
	Checksums  map[string]string                    `json:"checksums,omitzero"`
}

// An Encoder turns views of one world into saves. It is not safe for concurrent use.
type Encoder struct {
	header     Header
	passengers map[string][]byte // extensions that are written back as they were read
	text       []byte
	sums       map[string]tableSum

	lastExtensions, lastCanonical jsontext.Value
}

// A tableSum spares hashing a table again until it changes.
type tableSum struct {
	rows  table.Rows
	sum   string
	size  int
	trail trail
}

// newEncoder has room for saves somewhat larger than size, as growing a large buffer is slow.
func newEncoder(header Header, passengers map[string]extension, size int) *Encoder {
	e := &Encoder{header: header, passengers: map[string][]byte{}, text: make([]byte, 0, size+size/8), sums: map[string]tableSum{}}
	for name, x := range passengers {
		e.passengers[name] = encodeExtension(string(x.Version), slices.Values(x.rows()))
	}
	return e
}

// Fork returns an encoder of the same world, for another goroutine.
func (e *Encoder) Fork() *Encoder {
	return &Encoder{header: e.header, passengers: e.passengers, text: make([]byte, 0, cap(e.text)), sums: map[string]tableSum{}}
}

// Encode returns a whole save, one row a line. It is valid until the next call.
func (e *Encoder) Encode(view table.View) []byte {
	text, _ := e.encode(view, true)
	return text
}

// encode leaves the tables empty unless withRows. Their checksums are those of the rows either way.
func (e *Encoder) encode(view table.View, withRows bool) (text []byte, checksums []table.Row) {
	text = fmt.Appendf(e.text[:0], "{\n  \"saveFormatVersion\": %d,\n  \"configVersion\": %d,\n  \"worldId\": %s,\n",
		FormatVersion, e.header.ConfigVersion, jsonfile.Encode(e.header.WorldID))
	if e.header.WorldName != "" {
		text = fmt.Appendf(text, "  \"worldName\": %s,\n", jsonfile.Encode(e.header.WorldName))
	}
	text = fmt.Appendf(text, "  \"worldSeed\": %d,\n  \"tide\": %s,\n  \"counters\": %s,\n",
		e.header.WorldSeed, view.Cell(table.TideCell), view.Cell(table.CountersCell))
	extensions := e.encodeExtensions(view)
	checksums = []table.Row{{Key: headerChecksum, JSON: []byte(checksum(text, e.canonical(extensions)))}}

	text = append(text, `  "tables": {`...)
	for _, rows := range view.Tables {
		if !rows.Saved || rows.Version > 0 {
			continue
		}
		text = appendRow(text, len(checksums)-1, "    ", table.Row{Key: rows.ID})
		start, changed := len(text), e.sums[rows.ID].rows != rows
		if withRows || changed {
			text = appendTable(text, rows.All())
		}
		if changed {
			sum, trail := e.sums[rows.ID].trail.checksum(text[start:])
			e.sums[rows.ID] = tableSum{rows, sum, len(text) - start, trail}
		}
		if !withRows {
			text = append(text[:start], "{}"...)
		}
		checksums = append(checksums, table.Row{Key: rows.ID, JSON: []byte(e.sums[rows.ID].sum)})
	}

	text = fmt.Appendf(closeObject(text, "  "), ",\n  \"extensions\": %s,\n  \"checksums\": {", extensions)
	for i, row := range checksums {
		text = appendRow(text, i, "    ", row)
	}
	e.text = append(closeObject(text, "  "), "\n}\n"...)
	return e.text, checksums
}

func appendTable(text []byte, rows iter.Seq[table.Row]) []byte {
	text = append(text, '{')
	i := 0
	for row := range rows {
		text = appendRow(text, i, "      ", row)
		i++
	}
	return closeObject(text, "    ")
}

func appendRow(text []byte, i int, indent string, row table.Row) []byte {
	if i > 0 {
		text = append(text, ',')
	}
	text = append(append(text, '\n'), indent...)
	return append(append(row.AppendKey(text), ": "...), row.JSON...)
}

func closeObject(text []byte, indent string) []byte {
	if text[len(text)-1] != '{' {
		text = append(append(text, '\n'), indent...)
	}
	return append(text, '}')
}
