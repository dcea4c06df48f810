package table

// Transact runs work as one transaction, and reports whether its writes were kept. If work returns false or panics,
// every write to the set's tables, cells and journals is rolled back, and the drain's Commit shows no trace of them.
//
// Transactions nest: what an inner one has kept is still rolled back with the outer one. Work must not call Commit
// or Peek.
func (s *Set) Transact(work func() (keep bool)) (kept bool) {
	first, wasUnsaved := len(s.writes), s.unsaved
	s.depth++
	defer func() {
		s.depth--
		if !kept {
			s.popWrites(first, true)
			s.unsaved = wasUnsaved
		} else if s.depth == 0 {
			s.popWrites(0, false)
		}
	}()
	keep := work()
	s.reachFailpoint()
	return keep
}

// popWrites removes the writes from the newest down to first.
func (s *Set) popWrites(first int, shouldRevert bool) {
	for i := len(s.writes) - 1; i >= first; i-- {
		s.writes[i].pop(shouldRevert)
	}
	s.writes = s.writes[:first]
}

func (s *Set) reachFailpoint() {
	if s.Failpoint != nil {
		s.Failpoint()
	}
}

// A journal is a Journal of any entry type, as its Set sees it.
type journal interface{ pop(shouldRevert bool) }

// A Journal records how to revert one kind of write. Each table and cell has one, and state outside the tables
// joins the set's transactions through one of its own. Entries are typed values, so a write allocates nothing for them.
type Journal[E any] struct {
	set     *Set
	revert  func(E)
	entries []E
}

// NewJournal returns a journal whose entries are passed to revert in a rollback, newest first.
// Revert must not write through a table, cell or journal.
func NewJournal[E any](set *Set, revert func(E)) *Journal[E] {
	return &Journal[E]{set: set, revert: revert}
}

// Add records a write that is about to be made. Outside a transaction it does nothing.
func (j *Journal[E]) Add(entry E) {
	if j.set.depth == 0 {
		return
	}
	j.set.reachFailpoint()
	j.entries = append(j.entries, entry)
	j.set.writes = append(j.set.writes, j)
}

func (j *Journal[E]) pop(shouldRevert bool) {
	last := len(j.entries) - 1
	if shouldRevert {
		j.revert(j.entries[last])
	}
	clear(j.entries[last:]) // for the garbage collector
	j.entries = j.entries[:last]
}
