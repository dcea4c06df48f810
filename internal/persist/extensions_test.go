package persist_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/persist"
	"driftlands/internal/table"
)

type steps = map[int64]func([]byte) ([]byte, error)

func appending(digit string) func([]byte) ([]byte, error) {
	return func(row []byte) ([]byte, error) { return append(bytes.Clone(row), digit...), nil }
}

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

func TestAnExtensionIsUpgradedStepByStepOrElseCarriedUntouched(t *testing.T) {
	third := table.Extension{Name: "x", Version: 3, Migrations: steps{1: appending("2"), 2: appending("3")}}
	for saved, want := range map[string]struct {
		written string
		finding table.Kind
	}{
		`{"version":1,"rows":{"a":1}}`:   {`{"version":3,"rows":{"a":123}}`, table.Upgraded},
		`{"version":2,"rows":{"a":1}}`:   {`{"version":3,"rows":{"a":13}}`, table.Upgraded},
		`{"version":4,"rows":{"a":1}}`:   {`{"version":4,"rows":{"a":1}}`, table.Unrecognised},
		`{"version":1,"rows":{"a":"?"}}`: {`{"version":1,"rows":{"a":"?"}}`, table.Unreadable},
		`{"version":0,"rows":{"a":1}}`:   {`{"version":0,"rows":{"a":1}}`, table.Unreadable},
	} {
		loaded, err := loadWith(saved, third)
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

func TestAGapInTheStepsOrANameUsedTwiceStopsTheStart(t *testing.T) {
	for _, declared := range [][]table.Extension{
		{{Name: "x", Version: 3, Migrations: steps{2: appending("3")}}},
		{{Name: "x", Version: 1}, {Name: "x", Version: 1}},
	} {
		if _, err := loadWith(`{"version":1,"rows":{"a":1}}`, declared...); !errors.Is(err, persist.ErrBadBuild) {
			t.Error(err)
		}
	}
}
