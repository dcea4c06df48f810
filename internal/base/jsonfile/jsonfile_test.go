package jsonfile

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type lowerCase string

func (l lowerCase) Check() error {
	if strings.ToLower(string(l)) != string(l) {
		return errors.New("must be in lower case")
	}
	return nil
}

type sample struct {
	Name  string              `json:"name"`
	Count int64               `json:"count" min:"1" max:"9"`
	Big   int64               `json:"big,omitzero"`
	Pair  [2]bool             `json:"pair,omitzero"`
	Stock map[lowerCase]int64 `json:"stock,omitzero" min:"0"`
	List  []lowerCase         `json:"list,omitzero"`
}

func TestAnErrorNamesTheFileTheLineAndTheKey(t *testing.T) {
	const head = "{\n\"name\": \"a\",\n\"count\": 1,\n"
	for text, want := range map[string]string{
		``:                                    `line 1: the text is empty`,
		`null`:                                `line 1: must be an object, not null`,
		`{"name": "a"}`:                       `line 1: the key "count" is missing`,
		head + `"Name": 1}`:                   `line 4: Name: unknown key; allowed here: name, count, big, pair, stock, list`,
		head + `"count": 2}`:                  `line 4: count: duplicate key`,
		head + `"big": null}`:                 `line 4: big: must be a whole number from -2^53 to 2^53, not null`,
		head + `"big": 9007199254740993}`:     `line 4: big: must be a whole number from -2^53 to 2^53, not 9007199254740993`,
		head + `"big": "1"}`:                  `line 4: big: must be a whole number from -2^53 to 2^53, not the string "1"`,
		head + `"big": 1.5}`:                  `line 4: big: must be a whole number from -2^53 to 2^53, not 1.5`,
		head + `"pair": [true]}`:              `line 4: pair: must have 2 entries, not 1`,
		head + "\"stock\": {\n\"a\": -1}}":    `line 5: stock.a: must be a whole number from 0 to 2^53, not -1`,
		head + `"stock": {"A\u001b": 1}}`:     `line 4: stock.A\x1b: must be in lower case`,
		head + `"list": ["a", "B"]}`:          `line 4: list.1: must be in lower case`,
		head + `"list": ["a"`:                 `line 4: list: the text is cut short`,
		head + "\"big\": 1}\n{}":              `line 5: more text follows the end`,
		"{\n\"name\": \"\xff\", \"count\":1}": `line 2: name: invalid UTF-8`,
	} {
		err := File{Name: "f.json", Text: []byte(text)}.Decode(new(sample))
		if err == nil || err.Error() != "f.json, "+want {
			t.Errorf("%q\n got %v\nwant f.json, %s", text, err, want)
		}
	}
}

func TestAFileFromAnyEditorReadsLikeACleanOne(t *testing.T) {
	const text = "// settings\r\n{\r\n\t\"name\": \"Zoë\", /* why */ \"count\": 2,\r\n} // end"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, raw := range []string{text, "\ufeff" + text, little, big} {
		var got sample
		f, err := new(Budget).NewCommented("f.json", []byte(raw))
		if err == nil {
			err = f.Overlay(&got)
		}
		if diff := cmp.Diff(sample{Name: "Zoë", Count: 2}, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", raw, err, diff)
		}
	}
}

func TestAValueThatIsBadlyQuotedIsNotRepeated(t *testing.T) {
	for _, value := range []string{`hunter2`, `postgres://me:hunter2@db`, `"hunter\2"`, "\"hunter2\n\""} {
		_, err := new(Budget).NewCommented("f.json", []byte(`{"name": `+value+`}`))
		const want = `f.json, line 1, column 10: invalid literal`
		if err == nil || err.Error() != want {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestAnOverlayKeepsWhatItLeavesOut(t *testing.T) {
	got := sample{Name: "kept", Count: 1}
	if err := Overlay([]byte(`{"count": 5}`), &got); err != nil || got.Name != "kept" || got.Count != 5 {
		t.Errorf("got %+v, %v", got, err)
	}
}
