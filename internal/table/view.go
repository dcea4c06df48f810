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

// A View is an immutable snapshot of every table and cell at the end of one drain, already encoded as JSON.
//
// Each table keeps its encoded rows in a copy-on-write B-tree, and a View holds a copy of each tree. The copies
// share their nodes, and later drains copy only the nodes that they change. A View is therefore cheap to make, and
// other goroutines can save it or send it to a client without a lock while the loop carries on.
type View struct {
	Tables []Rows
	cells  map[string][]byte
}

// Cell returns the JSON of the cell called id.
func (v View) Cell(id string) []byte { return v.cells[id] }

// Table returns the table called id, and panics if there is none.
func (v View) Table(id string) Rows {
	i := slices.IndexFunc(v.Tables, func(r Rows) bool { return r.ID == id })
	if i < 0 {
		panic("the view has no table called " + id)
	}
	return v.Tables[i]
}

// SameSavedRows reports whether no saved table has changed between two views of one world.
func (v View) SameSavedRows(later View) bool {
	return slices.EqualFunc(v.Tables, later.Tables, func(a, b Rows) bool { return !a.Saved || a == b })
}

// Rows is one table in a View. A table keeps its tree from view to view until a row changes, so two Rows that are
// == hold the same rows. The reverse is not guaranteed.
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
