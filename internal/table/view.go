package table

import (
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/btree"
)

// A Row is a key and its encoded value. In a Change, nil JSON is a deletion.
type Row struct {
	Key  string
	JSON []byte
}

// AppendKey appends the row's key as a JSON string.
func (r Row) AppendKey(text []byte) []byte {
	text, _ = jsontext.AppendQuote(text, r.Key) // keys come from valid JSON
	return text
}

// A View is the whole world, encoded, as one drain left it.
type View struct {
	Tables []Rows
	cells  map[string][]byte
}

// Cell returns the JSON of a cell.
func (v View) Cell(id string) []byte { return v.cells[id] }

// Table returns the table called id, which must exist.
func (v View) Table(id string) Rows {
	return v.Tables[slices.IndexFunc(v.Tables, func(r Rows) bool { return r.ID == id })]
}

// SameSavedRows reports whether no saved table has changed between two views of one world.
func (v View) SameSavedRows(later View) bool {
	return slices.EqualFunc(v.Tables, later.Tables, func(a, b Rows) bool { return !a.Saved || a == b })
}

// Rows is one table in a View. Two that compare equal hold the same rows.
type Rows struct {
	Spec
	tree *btree.BTreeG[Row]
}

// Len returns the number of rows.
func (r Rows) Len() int { return r.tree.Len() }

// Get returns the row of key.
func (r Rows) Get(key string) (Row, bool) { return r.tree.Get(Row{Key: key}) }

// All yields the rows in key order.
func (r Rows) All() iter.Seq[Row] { return func(yield func(Row) bool) { r.tree.Scan(yield) } }
