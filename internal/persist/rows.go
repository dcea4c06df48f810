package persist

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/table"
)

// A save can be taken apart into its rows and a frame, which is the same
// document with every table empty.

const extensionPrefix = "extensions/"

// A RowID is a row's place in a save.
type RowID struct{ Table, Key string }

// Rows is the JSON of some rows.
type Rows map[RowID][]byte

// Cut takes a save apart. It keeps the bytes of each row exactly.
func Cut(text []byte) (frame []byte, rows Rows, err error) {
	rows = Rows{}
	frame, err = replaceTables(text, func(frame []byte, name string, object jsontext.Value) ([]byte, error) {
		var found map[string]jsontext.Value
		err := json.Unmarshal(object, &found)
		for key, value := range found {
			rows[RowID{name, key}] = value
		}
		return append(frame, "{}"...), err
	})
	return frame, rows, err
}

// Join undoes Cut, in the daemon's layout. It drops nothing and judges nothing:
// rows that have no place in the frame follow its end, where a load finds them to be damage.
func Join(frame []byte, tables map[string][]table.Row) []byte {
	placed := map[string]bool{}
	fill := func(text []byte, name string) []byte {
		placed[name] = true
		sortRows(tables[name], name)
		return appendTable(text, slices.Values(tables[name]))
	}
	size := 2 * len(frame)
	for _, rows := range tables {
		for _, row := range rows {
			size += len(row.Key) + len(row.JSON) + len(",\n      \"\": ")
		}
	}
	text, err := replaceTables(frame, func(text []byte, name string, _ jsontext.Value) ([]byte, error) {
		return fill(slices.Grow(text, max(size-len(text), 0)), name), nil
	})
	if err != nil {
		text, placed = bytes.Clone(frame), map[string]bool{}
	}
	for _, name := range sortedKeys(tables) {
		if !placed[name] {
			text = fill(appendRow(text, 0, "", table.Row{Key: name}), name)
		}
	}
	return text
}

// sortRows goes by number where the keys are ids, like "57" or "s57".
func sortRows(rows []table.Row, name string) {
	byNumber := !strings.HasPrefix(name, extensionPrefix) &&
		!slices.ContainsFunc(rows, func(r table.Row) bool { return strings.TrimLeft(strings.TrimPrefix(r.Key, "s"), "0123456789") != "" })
	spec := table.Spec{ByNumber: byNumber}
	slices.SortFunc(rows, func(a, b table.Row) int { return spec.Compare(a.Key, b.Key) })
}

// replaceTables copies a save, but for each object of rows has replace append something.
func replaceTables(text []byte, replace func(out []byte, name string, object jsontext.Value) ([]byte, error)) (out []byte, err error) {
	dec, copied := jsontext.NewDecoder(bytes.NewBuffer(text)), 0
	for err == nil {
		if _, err = dec.ReadToken(); err != nil || dec.PeekKind() != '{' {
			continue
		}
		var name string
		switch path := slices.Collect(dec.StackPointer().Tokens()); {
		case len(path) == 2 && path[0] == "tables":
			name = path[1]
		case len(path) == 3 && path[0] == "extensions" && path[2] == "rows":
			name = extensionPrefix + path[1]
		default:
			continue
		}
		var object jsontext.Value
		if object, err = dec.ReadValue(); err == nil {
			end := int(dec.InputOffset())
			out, err = replace(append(out, text[copied:end-len(object)]...), name, object)
			copied = end
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return append(out, text[copied:]...), nil
}
