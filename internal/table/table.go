// Package table holds a world's state as keyed rows. Putting or deleting a row is the only way to change anything,
// and the table records which keys changed. At the end of a drain each changed row is encoded once, and the same
// bytes go into the clients' delta and into the save. Writes that are made in a transaction are kept together or
// not at all.
//
// A Set and its tables belong to the loop's goroutine. A View is immutable, and any goroutine may read it. The
// package does not know what any row means.
package table

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/tidwall/btree"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/base/parallel"
)

// An Audience is who may see a table's rows.
type Audience int

// The audiences.
const (
	Everyone Audience = iota
	Owner             // only the player whose key is the row's key
	Nobody
)

// A Spec is what the wire and the save need to know about a table.
type Spec struct {
	ID       string
	Saved    bool
	Audience Audience
	ByNumber bool // keys end in a number and sort by it
	// Version is above 0 for the table of an extension, which is saved separately from the other tables.
	Version int64
	// ClockField names a field of the rows that grows with time alone, if there is one.
	// A change to that field is not worth a snapshot.
	ClockField string
}

// Compare orders two keys of the table.
func (s Spec) Compare(a, b string) int {
	if s.ByNumber && len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return cmp.Compare(a, b)
}

// Sorted returns rows in the table's order.
func (s Spec) Sorted(rows iter.Seq[Row]) []Row {
	return slices.SortedFunc(rows, func(a, b Row) int { return s.Compare(a.Key, b.Key) })
}

// newTree returns an empty tree. Its nodes are small, because a commit copies every node on the path to a changed
// row.
func (s Spec) newTree() *btree.BTreeG[Row] {
	return btree.NewBTreeGOptions(func(a, b Row) bool { return s.Compare(a.Key, b.Key) < 0 },
		btree.Options{NoLocks: true, Degree: 8})
}

// A Key is a string that can validate its own format.
type Key interface {
	~string
	jsonfile.Checker
}

// A row type that holds a slice or map must be a cloner, so that the table
// shares no memory with the rules.
type cloner[V any] interface{ Clone() V }

// A row type may be an encoder, for speed. It must give the bytes that jsonfile.Encode would.
type encoder interface{ Encode() []byte }

// A Table maps keys to rows. Rows are copied on the way in and on the way out, so only the table's methods can
// change a stored row.
//
// The table holds every row twice: as a Go value in rows, which the rules use, and as JSON in encoded, which views
// are copied from. A write updates the value and records the key. At the end of the drain, commit encodes the rows
// of the recorded keys, which brings the JSON up to date.
type Table[K Key, V any] struct {
	set         *Set
	spec        Spec
	clone       func(V) V
	rows        map[K]V
	changedKeys []K // put or deleted since the last commit; may have duplicates
	silentKeys  []K // written by PutSilently since the last commit
	sortedKeys  []K // all keys, sorted; nil if a key was added or removed since the last All
	encoded     *btree.BTreeG[Row]
	hint        btree.PathHint
	journal     *Journal[formerRow[K, V]]
}

// A formerRow is a row, and the lengths of its table's lists of keys, as they were before a write.
type formerRow[K Key, V any] struct {
	key             K
	row             V
	existed         bool
	changed, silent int
}

// New adds an empty table to set.
func New[K Key, V any](set *Set, spec Spec) *Table[K, V] {
	t := &Table[K, V]{set: set, spec: spec, rows: map[K]V{}, clone: func(row V) V { return row }}
	if _, ok := any(*new(V)).(cloner[V]); ok {
		// A call through the interface would allocate a copy of each row.
		method, _ := reflect.TypeFor[V]().MethodByName("Clone")
		t.clone = method.Func.Interface().(func(V) V)
	}
	t.encoded = spec.newTree()
	t.journal = NewJournal(set, t.revert)
	set.tables = append(set.tables, t)
	set.view.Tables = append(set.view.Tables, Rows{spec, t.encoded.Copy()})
	return t
}

// ID returns the table's name in the save and on the wire.
func (t *Table[K, V]) ID() string { return t.spec.ID }

// Len returns the number of rows.
func (t *Table[K, V]) Len() int { return len(t.rows) }

// Has reports whether key has a row.
func (t *Table[K, V]) Has(key K) bool {
	_, ok := t.rows[key]
	return ok
}

// Get returns a copy of a row, or the zero row and false.
func (t *Table[K, V]) Get(key K) (V, bool) {
	row, ok := t.rows[key]
	return t.clone(row), ok
}

// Put stores a copy of row.
func (t *Table[K, V]) Put(key K, row V) {
	t.store(key, t.clone(row))
	t.markChanged(key)
}

// Update changes a row, or the zero row if key has none. Change must not write to the table, and must share no
// memory with the row once it returns.
func (t *Table[K, V]) Update(key K, change func(*V)) {
	row, _ := t.Get(key)
	change(&row)
	t.store(key, row)
	t.markChanged(key)
}

func (t *Table[K, V]) store(key K, row V) {
	t.journalRow(key)
	t.rows[key] = row
	if len(t.rows) != len(t.sortedKeys) {
		t.sortedKeys = nil
	}
}

func (t *Table[K, V]) journalRow(key K) {
	if t.set.depth > 0 { // spares walking and loading the lookup
		row, existed := t.rows[key]
		t.journal.Add(formerRow[K, V]{key, row, existed, len(t.changedKeys), len(t.silentKeys)})
	}
}

func (t *Table[K, V]) revert(former formerRow[K, V]) {
	if former.existed {
		t.rows[former.key] = former.row
	} else {
		delete(t.rows, former.key)
	}
	if len(t.rows) != len(t.sortedKeys) {
		t.sortedKeys = nil
	}
	t.changedKeys = t.changedKeys[:former.changed]
	t.silentKeys = t.silentKeys[:former.silent]
}

// PutSilently stores a row whose value clients have already predicted. Later views include the row, but no Commit
// lists it as a change.
func (t *Table[K, V]) PutSilently(key K, row V) {
	t.store(key, t.clone(row))
	t.silentKeys = append(t.silentKeys, key)
}

// Delete removes a row, if there is one.
func (t *Table[K, V]) Delete(key K) {
	if t.Has(key) {
		t.journalRow(key)
		delete(t.rows, key)
		t.sortedKeys = nil
		t.markChanged(key)
	}
}

// All yields copies of the rows in key order. The loop body may put or delete the current row. All visits the
// entire table, so use it for loading and not in ticks.
func (t *Table[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if t.sortedKeys == nil {
			t.sortedKeys = slices.SortedFunc(maps.Keys(t.rows), t.compare)
		}
		for _, key := range t.sortedKeys {
			if !yield(key, t.clone(t.rows[key])) {
				return
			}
		}
	}
}

// Load decodes and puts rows of a save, all or none. It returns the key and the error of the first bad row.
func (t *Table[K, V]) Load(saved iter.Seq[Row]) (badKey string, err error) {
	rows := t.spec.Sorted(saved)
	keys := make([]K, len(rows))
	values := make([]V, len(rows))
	problems := make([]error, len(rows))
	parallel.For(len(rows), func(i int) {
		keys[i] = K(rows[i].Key)
		problems[i] = decode(keys[i], rows[i].JSON, &values[i])
	})
	for i, key := range keys {
		if i > 0 && key == keys[i-1] {
			return string(key), errors.New("duplicate key")
		}
		if problems[i] != nil {
			return string(key), problems[i]
		}
	}
	wasEmpty := len(t.rows) == 0
	if wasEmpty {
		t.rows = make(map[K]V, len(keys))
	}
	for i, key := range keys {
		t.Put(key, values[i])
	}
	if wasEmpty {
		t.sortedKeys = keys
	}
	return "", nil
}

func decode[K Key, V any](key K, text []byte, row *V) error {
	if err := cmp.Or(key.Check(), jsonfile.Decode(text, row)); err != nil {
		return err
	}
	if checker, ok := any(row).(jsonfile.Checker); ok {
		return checker.Check()
	}
	return nil
}

func (t *Table[K, V]) compare(a, b K) int { return t.spec.Compare(string(a), string(b)) }

func (t *Table[K, V]) markChanged(key K) {
	t.changedKeys = append(t.changedKeys, key)
	t.set.unsaved = t.set.unsaved || t.spec.Saved
}

// commit encodes the rows written since the last commit. It returns the changed rows and a copy of the updated
// tree, or nil for both if nothing was written.
func (t *Table[K, V]) commit() (changed []Row, tree *btree.BTreeG[Row]) {
	if len(t.changedKeys)+len(t.silentKeys) == 0 {
		return nil, nil
	}
	slices.SortFunc(t.changedKeys, t.compare)
	keys := slices.Compact(t.changedKeys)
	changed = make([]Row, len(keys))
	parallel.For(len(keys), func(i int) { changed[i] = t.encode(keys[i]) })
	changed = slices.DeleteFunc(changed, func(row Row) bool { return !t.applyToTree(row) })
	for _, key := range t.silentKeys {
		t.applyToTree(t.encode(key))
	}
	t.changedKeys = t.changedKeys[:0]
	t.silentKeys = t.silentKeys[:0]
	return changed, t.encoded.Copy()
}

func (t *Table[K, V]) encode(key K) Row {
	value, ok := t.rows[key]
	if !ok {
		return Row{Key: string(key)}
	}
	if custom, ok := any(&value).(encoder); ok {
		return Row{string(key), custom.Encode()}
	}
	return Row{string(key), jsonfile.Encode(&value)}
}

// applyToTree stores or deletes a row in the tree of the next view. It reports false for a row that was created
// and deleted within one drain, which no view ever held.
func (t *Table[K, V]) applyToTree(row Row) bool {
	if row.JSON == nil {
		_, existed := t.encoded.Delete(row)
		return existed
	}
	t.encoded.SetHint(row, &t.hint)
	return true
}

func (t *Table[K, V]) encodeAll() Rows {
	rows := Rows{t.spec, t.spec.newTree()}
	for key, value := range t.rows {
		rows.tree.Set(Row{string(key), jsonfile.Encode(&value)})
	}
	return rows
}
