package persist_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/persist"
	"driftlands/internal/table"
)

func FuzzAnyTextComesBackAsTheSameBytes(f *testing.F) {
	for _, text := range []string{
		"", "x", `{"tables": 7}`, `{"tables": {"a": {"1": {}}, "b": {"2":`, `{"tables": {"a": {}, "a": {}}} {}`,
		`{ "extensions" : { "x" : { "rows" : { "{" : [ 1 ] } } } , "tables" : { "{" : { } } }`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" && text[0] >= 0xef {
			t.Skip("a byte order mark is dropped")
		}
		doc := persist.Parse("save.json", []byte(text))
		if string(doc.Text()) != text || string(bytes.Join(doc.Parts(), nil)) != text || doc.Size() != len(text) {
			t.Errorf("got %q", doc.Text())
		}
	})
}

func TestRowsFromADatabaseTakeTheOrderThatTheirOwnerDeclares(t *testing.T) {
	loader := fakeLoader
	loader.Empty = func() *fakeWorld {
		w := newFakeWorld()
		rows := table.New[key, int64](&w.set, table.Spec{ID: "numbered", Saved: true, ByNumber: true})
		w.rows = append(w.rows, rows)
		w.saved = append(w.saved, table.SavedTable{Table: rows, Reconcile: func(*table.Report) {}})
		return w
	}
	first := loader.New(fakeHeader)
	for _, rows := range first.World.rows {
		rows.Put("9", 1)
		rows.Put("10", 2)
	}
	original := first.Encoder.Encode(first.World.set.Commit().View)
	stored := map[string][]table.Row{}
	for _, table := range original.Tables {
		stored[table.Name] = slices.Collect(table.Rows)
		slices.Reverse(stored[table.Name])
	}
	loaded, err := loader.Decode(persist.Assemble("save", original.Envelope(), stored))
	if err != nil {
		t.Fatal(err)
	}
	if got := loaded.Document.Text(); !bytes.Equal(got, original.Text()) {
		t.Errorf("got\n%s", got)
	}

	stored["nowhere"] = stored["numbered"]
	doc := persist.Assemble("save", original.Envelope(), stored)
	if _, err := loader.Decode(doc); err == nil || !strings.Contains(string(doc.Text()), `"nowhere"`) {
		t.Errorf("rows without a table were dropped: %v", err)
	}
}
