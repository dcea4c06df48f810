package table

import (
	"slices"
	"testing"
)

func keysOf[V any](rows *Table[key, V]) (keys string) {
	for k := range rows.All() {
		keys += string(k)
	}
	return keys
}

func TestARollbackLeavesNoTraceInTheCommit(t *testing.T) {
	var set Set
	rows, cell := New[key, list](&set, Spec{ID: "t", Saved: true}), NewCell[int](&set, "c")
	rows.Put("a", list{[]int64{1}})
	rows.Put("b", list{})
	cell.Put(1)
	before := set.Commit()

	set.Transact(func() bool {
		rows.Update("a", func(row *list) { row.Items[0]++ })
		rows.Delete("b")
		rows.Put("c", list{})
		rows.PutSilently("d", list{})
		cell.Put(2)
		if got := keysOf(rows); got != "acd" {
			t.Errorf("the transaction sees %s", got)
		}
		return false
	})

	after := set.Commit()
	if after.Unsaved || after.Changes != nil || !before.View.SameSavedRows(after.View) {
		t.Errorf("the drain gave %+v", after)
	}
	if a, _ := rows.Get("a"); a.Items[0] != 1 || keysOf(rows) != "ab" || cell.Get() != 1 {
		t.Errorf("a is %v, the keys are %s, and the cell is %d", a, keysOf(rows), cell.Get())
	}
}

func TestARollbackKeepsTheEarlierWritesOfItsDrain(t *testing.T) {
	var set Set
	rows, cell := New[key, int](&set, Spec{ID: "t", Saved: true}), NewCell[int](&set, "c")
	for i, keep := range []bool{true, false} {
		set.Transact(func() bool {
			rows.Put("a", i)
			cell.Put(i)
			return keep
		})
	}
	if c := set.Commit(); !c.Unsaved || text(c.Changes[0].Rows) != "a=0 " || string(c.View.Cell("c")) != "0" {
		t.Errorf("the drain gave %+v", c)
	}
}

func TestTransactionsNest(t *testing.T) {
	for _, c := range []struct {
		keepOuter, keepInner bool
		want                 string
	}{
		{true, true, "abc"},
		{true, false, "ac"},
		{false, true, ""},
		{false, false, ""},
	} {
		var set Set
		rows := New[key, int](&set, Spec{ID: "t"})
		set.Transact(func() bool {
			rows.Put("a", 0)
			set.Transact(func() bool {
				rows.Put("b", 0)
				return c.keepInner
			})
			rows.Put("c", 0)
			return c.keepOuter
		})
		if got := keysOf(rows); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAPanicRevertsAJournalsEntriesNewestFirst(t *testing.T) {
	var set Set
	var reverted []int
	journal := NewJournal(&set, func(n int) { reverted = append(reverted, n) })
	journal.Add(0) // outside a transaction
	defer func() {
		if recover() == nil || !slices.Equal(reverted, []int{2, 1}) {
			t.Errorf("reverted %v", reverted)
		}
	}()
	set.Transact(func() bool {
		journal.Add(1)
		journal.Add(2)
		panic("a bug")
	})
}
