package table

import (
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"driftlands/internal/base/jsonfile"
)

// A committer is a Table of any key and row type, as its Set sees it.
type committer interface {
	commit() ([]Row, *btree.BTreeG[Row])
	encodeAll() Rows
}

// A Set is all the tables and cells of one world. Its zero value is empty.
type Set struct {
	// Failpoint, if it is set, is called before each write in a transaction and at its end. A simulation panics in it.
	Failpoint func()

	tables  []committer
	cells   map[string]any // pointers to the values of the cells that were set in this drain
	view    View
	drain   int64
	unsaved bool
	depth   int       // how many transactions are open
	writes  []journal // the journal of each write in them, oldest first
}

// A Commit is what one drain changed, and the world after it.
type Commit struct {
	Drain   int64
	Changes []Change
	Unsaved bool // something that is saved has changed
	View    View
}

// A Change is the rows of one table that were put or deleted, in key order.
type Change struct {
	Spec
	Rows []Row
}

// Drain returns the number of the drain in progress. Loading is drain 0.
func (s *Set) Drain() int64 { return s.drain }

// Unsaved reports whether the drain in progress has changed anything that is saved.
func (s *Set) Unsaved() bool { return s.unsaved }

// Specs describes every table.
func (s *Set) Specs() (specs []Spec) {
	for _, rows := range s.view.Tables {
		specs = append(specs, rows.Spec)
	}
	return specs
}

// Commit ends a drain. Its cost depends on the number of changed rows, not on the size of the world.
func (s *Set) Commit() Commit {
	commit := Commit{Drain: s.drain, Unsaved: s.unsaved}
	commit.Changes = s.encode()
	commit.View = s.view
	s.drain++
	s.unsaved = false
	return commit
}

// Peek returns a view of the current rows in the middle of a load. The changes made so far will appear in no
// Commit, so Peek must not be used once there are clients.
func (s *Set) Peek() View {
	s.encode()
	return s.view
}

// EncodeAll builds a view by encoding every row from scratch. Between drains the result has the same rows as the last
// Commit's view, unless a change has escaped tracking.
func (s *Set) EncodeAll() View {
	view := View{cells: s.view.cells}
	for _, t := range s.tables {
		view.Tables = append(view.Tables, t.encodeAll())
	}
	return view
}

func (s *Set) encode() (changes []Change) {
	sliceIsShared := true // earlier views share s.view.Tables, so it is cloned before the first write
	for i, t := range s.tables {
		rows, tree := t.commit()
		if tree == nil {
			continue
		}
		if sliceIsShared {
			s.view.Tables = slices.Clone(s.view.Tables)
			sliceIsShared = false
		}
		s.view.Tables[i].tree = tree
		if len(rows) > 0 {
			changes = append(changes, Change{s.view.Tables[i].Spec, rows})
		}
	}
	if len(s.cells) > 0 {
		cells := map[string][]byte{}
		maps.Copy(cells, s.view.cells)
		for id, value := range s.cells {
			cells[id] = jsonfile.Encode(value)
		}
		s.view.cells = cells
		s.cells = nil
	}
	return changes
}

// The cells of the save's header.
const (
	TideCell     = "tide"
	CountersCell = "counters"
)

// A Cell is one saved value, tracked like a row. Clients get no deltas of it.
type Cell[V comparable] struct {
	set     *Set
	id      string
	value   V
	journal *Journal[formerValue[V]]
}

// A formerValue is a cell as it was before a write.
type formerValue[V any] struct {
	value  V
	wasSet bool // in this drain
}

// NewCell adds a cell to set.
func NewCell[V comparable](set *Set, id string) *Cell[V] {
	c := &Cell[V]{set: set, id: id}
	c.journal = NewJournal(set, c.revert)
	return c
}

// Get returns the value.
func (c *Cell[V]) Get() V { return c.value }

// Put replaces the value.
func (c *Cell[V]) Put(value V) {
	if c.set.cells == nil {
		c.set.cells = map[string]any{}
	}
	c.journal.Add(formerValue[V]{c.value, c.set.cells[c.id] != nil})
	c.value = value
	c.set.cells[c.id] = &c.value
	c.set.unsaved = true
}

func (c *Cell[V]) revert(former formerValue[V]) {
	c.value = former.value
	if !former.wasSet {
		delete(c.set.cells, c.id)
	}
}
