package table

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

type key string

func (key) Check() error { return nil }

type list struct {
	Items []int64 `json:"items"`
}

func (l list) Clone() list { return list{slices.Clone(l.Items)} }

func text(rows []Row) (s string) {
	for _, row := range rows {
		s += fmt.Sprintf("%s=%s ", row.Key, row.JSON)
	}
	return s
}

func TestACommitHoldsEachChangedRowOnceInKeyOrder(t *testing.T) {
	var set Set
	rows := New[key, int](&set, Spec{ID: "t", Saved: true, ByNumber: true})
	rows.Put("1", 1)
	rows.Put("2", 2)
	before := set.Commit()

	rows.Put("10", 0)
	rows.Put("10", 10)
	rows.Put("9", 9)
	rows.Delete("1")
	rows.Put("3", 3)
	rows.Delete("3")
	after := set.Commit()

	if got := text(after.Changes[0].Rows); got != "1= 9=9 10=10 " || after.Drain != 1 || !after.Unsaved {
		t.Errorf("drain %d changed %s", after.Drain, got)
	}
	if got := text(slices.Collect(after.View.Table("t").All())); got != "2=2 9=9 10=10 " {
		t.Errorf("the new view has %s", got)
	}
	if got := text(slices.Collect(before.View.Table("t").All())); got != "1=1 2=2 " {
		t.Errorf("the old view has %s", got)
	}
	if idle := set.Commit(); idle.Unsaved || idle.Changes != nil {
		t.Errorf("an idle drain gave %+v", idle)
	}
}

func TestOnlySavedTablesAndCellsAskForAFlush(t *testing.T) {
	var set Set
	shown, cell := New[key, int](&set, Spec{ID: "t"}), NewCell[int](&set, "c")
	shown.Put("a", 1)
	if set.Commit().Unsaved {
		t.Error("a row that is not saved asked for a flush")
	}
	cell.Put(7)
	if c := set.Commit(); !c.Unsaved || string(c.View.Cell("c")) != "7" {
		t.Errorf("a cell gave %+v", c)
	}
}

func TestARowCannotBeChangedBehindItsTablesBack(t *testing.T) {
	var set Set
	rows := New[key, list](&set, Spec{ID: "t"})
	put := list{[]int64{1}}
	rows.Put("a", put)
	put.Items[0]++
	got, _ := rows.Get("a")
	got.Items[0]++
	for _, row := range rows.All() {
		row.Items[0]++
	}
	if got, _ := rows.Get("a"); got.Items[0] != 1 {
		t.Errorf("the row is now %v", got)
	}
}

type counted struct{ encodings *int }

func (c counted) MarshalJSON() ([]byte, error) {
	*c.encodings++
	return []byte("0"), nil
}

func TestADrainEncodesWhatChangedNotWhatExists(t *testing.T) {
	var set Set
	rows, encodings := New[key, counted](&set, Spec{ID: "t"}), 0
	for i := range 1000 {
		rows.Put(key(strconv.Itoa(i)), counted{&encodings})
	}
	set.Commit()
	rows.Put("5", counted{&encodings})
	rows.Put("5", counted{&encodings})
	set.Commit()
	if encodings != 1001 {
		t.Errorf("%d rows were encoded", encodings)
	}
}

func BenchmarkCommitOfOneRow(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		b.Run(fmt.Sprint("among ", size), func(b *testing.B) {
			var set Set
			rows := New[key, list](&set, Spec{ID: "t", ByNumber: true})
			for i := range size {
				rows.Put(key(strconv.Itoa(i)), list{[]int64{1, 2}})
			}
			set.Commit()
			for b.Loop() {
				rows.Put("57", list{[]int64{3, 4}})
				set.Commit()
			}
		})
	}
}

func TestALoadThatIsSpreadOverCoresKeepsEveryRowAndNamesTheFirstBadOne(t *testing.T) {
	var set Set
	numbers, texts := New[key, int64](&set, Spec{ID: "numbers"}), map[string]jsontext.Value{}
	for i := range 20_000 {
		texts[fmt.Sprintf("%05d", i)] = fmt.Append(nil, i)
	}
	bad := maps.Clone(texts)
	bad["09000"], bad["19999"] = []byte("true"), []byte("true")
	if badKey, err := numbers.Load(rowsOf(bad)); badKey != "09000" || err == nil || numbers.Len() > 0 {
		t.Fatal(badKey, err, numbers.Len())
	}
	_, err := numbers.Load(rowsOf(texts))
	for row := range set.Commit().View.Table("numbers").All() {
		if bytes.Equal(row.JSON, texts[row.Key]) {
			delete(texts, row.Key)
		}
	}
	if err != nil || len(texts) > 0 {
		t.Error(err, len(texts))
	}
}

func rowsOf(texts map[string]jsontext.Value) iter.Seq[Row] {
	var rows []Row
	for key, text := range texts {
		rows = append(rows, Row{key, text})
	}
	return slices.Values(rows)
}
