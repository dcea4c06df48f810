package jsonfile

import (
	"strings"
	"testing"
)

func decodeCommented(text string) (sample, error) {
	var got sample
	f, err := new(Budget).NewCommented("f.json", []byte(text))
	if err == nil {
		err = f.Overlay(&got)
	}
	return got, err
}

func TestOnlyWhatPeopleWriteIsReadLoosely(t *testing.T) {
	for _, number := range []string{`"10"`, `10.0`, `" 10 "`, `"010"`, `1e1`, `"+10.00"`} {
		text := `{"name": "a", "big": ` + number + `, "count": 2}`
		if got, err := decodeCommented(text); err != nil || got.Big != 10 || got.Count != 2 {
			t.Errorf("%s: got %+v, %v", number, got, err)
		}
		if Decode([]byte(text), new(sample)) == nil {
			t.Errorf("strict text may hold %s", number)
		}
	}
	for _, number := range []string{
		`1.5`, `1.000`, `"1,000"`, `"0x10"`, `""`, `true`, `1e99`, `9007199254740992.5`, `9007199254740993`,
	} {
		if got, err := decodeCommented(`{"big": ` + number + `}`); err == nil {
			t.Errorf("%s was read as %d", number, got.Big)
		}
	}
}

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n“name”: “a”}":                   "f.json, line 2, column 1: invalid character '“'",
		"{\n\"name\": \"a\"\n\"count\": 1}": "f.json, line 3, column 1: ",
		"{\"name\": \"Zo\xeb\"}":            "line 1: name: this is not UTF-8",
		"// note\r{\r\"name\": null\r}":     "line 3: name",
		strings.Repeat(`{"a": /*]*/`, 101):  "nested more than 8 deep",
	} {
		if _, err := decodeCommented(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestBracketsInStringsAndCommentsAreNoNesting(t *testing.T) {
	brackets := strings.Repeat("[", 200)
	got, err := decodeCommented(`{"name": "\"` + brackets + `" /* ` + brackets + ` */} // ` + brackets)
	if err != nil || got.Name != `"`+brackets {
		t.Errorf("got %+v, %v", got, err)
	}
}
