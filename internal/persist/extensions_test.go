package persist_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// Released saves have this checksum, so it cannot change.
func TestTheHeadersChecksumCoversTheExtensionsInCanonicalOrder(t *testing.T) {
	loaded, err := loadWith(`{"version":3,"rows":{"～":{"b":1.50,"a":"\u0041"},"🐚":[]}}`)
	if err != nil {
		t.Fatal(err)
	}
	var tables []*table.Table[key, jsontext.Value]
	for i, name := range []string{"～", "🐚", `a"`} {
		spec := table.Spec{ID: name, Saved: true, Version: 1, ByNumber: i == 0}
		tables = append(tables, table.New[key, jsontext.Value](&loaded.World.set, spec))
	}
	letters := []string{"", "a", "9", "10", `"`, "\x00", "<", "é", "\ud7ff", "\ue000", "～", "🐚"}
	values := []string{`1`, `null`, `{"b":{"～":1,"🐚":2},"a":[{"d":1,"c":"\u0000<"}]}`, `{"a":1,"b":2}`, `{"b":2,"a":1}`}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		for range rng.IntN(4) {
			rows, k := tables[rng.IntN(len(tables))], key(letters[rng.IntN(len(letters))]+letters[rng.IntN(len(letters))])
			if rng.IntN(3) == 0 {
				rows.Delete(k)
			} else {
				rows.Put(k, jsontext.Value(values[rng.IntN(len(values))]))
			}
		}
		text := loaded.Encoder.Encode(loaded.World.set.Commit().View).Text()
		var save struct {
			Extensions jsontext.Value    `json:"extensions"`
			Checksums  map[string]string `json:"checksums"`
		}
		if err := errors.Join(json.Unmarshal(text, &save), save.Extensions.Format(jsontext.ReorderRawObjects(true))); err != nil {
			t.Fatal(err)
		}
		header, _, _ := strings.Cut(string(text), `  "tables"`)
		if want := fmt.Sprintf("%x", sha256.Sum256(append([]byte(header), save.Extensions...))); save.Checksums["header"] != want {
			t.Fatalf("the checksum is not %s in\n%s", want, text)
		}
	}
}
