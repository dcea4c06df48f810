package persist_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/persist"
	"driftlands/internal/table"
)

// loadWith loads a save whose only extension, "x", has the text saved. The build declares the given extensions.
func loadWith(saved string, declared ...table.Extension) (*persist.Loaded[*fakeWorld], error) {
	first, loader := fakeLoader.New(fakeHeader), fakeLoader
	text := string(first.Encoder.Encode(first.World.set.Commit().View).Text())
	text = strings.Replace(text, `"extensions": {}`, `"extensions": {"x": `+saved+`}`, 1)
	loader.Empty = func() *fakeWorld {
		w := newFakeWorld()
		for _, x := range declared {
			x.Adopt = func(rows []table.Row) error {
				texts := slices.Values(rows)
				if _, err := table.New[key, int64](new(table.Set), table.Spec{}).Load(texts); err != nil {
					return err
				}
				spec := table.Spec{ID: x.Name, Saved: true, Version: x.Version}
				_, err := table.New[key, int64](&w.set, spec).Load(texts)
				return err
			}
			w.extensions = append(w.extensions, x)
		}
		return w
	}
	return loader.Decode(persist.Parse("save.json", []byte(text)))
}

func TestAnExtensionThatCannotBeAdoptedIsCarriedUntouched(t *testing.T) {
	for saved, want := range map[string]struct {
		written string
		finding table.Kind
	}{
		`{"version":4,"rows":{"a":1}}`:   {`{"version":4,"rows":{"a":1}}`, table.Unrecognised},
		`{"version":1,"rows":{"a":"?"}}`: {`{"version":1,"rows":{"a":"?"}}`, table.Unreadable},
		`{"version":0,"rows":{"a":1}}`:   {`{"version":0,"rows":{"a":1}}`, table.Unreadable},
	} {
		loaded, err := loadWith(saved, table.Extension{Name: "x", Version: 1})
		if err != nil {
			t.Fatal(err)
		}
		written := loaded.Encoder.Encode(loaded.World.set.Commit().View).Text()
		text := strings.Join(strings.Fields(string(written)), "")
		if !strings.Contains(text, `"extensions":{"x":`+want.written+"}") || loaded.Report.Tables(want.finding) == nil {
			t.Errorf("%s became %s, with %v", saved, text, loaded.Report)
		}
	}
}

func TestANameUsedTwiceStopsTheStart(t *testing.T) {
	x := table.Extension{Name: "x", Version: 1}
	if _, err := loadWith(`{"version":1,"rows":{"a":1}}`, x, x); !errors.Is(err, persist.ErrBadBuild) {
		t.Error(err)
	}
}
