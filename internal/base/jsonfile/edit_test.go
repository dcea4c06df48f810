package jsonfile

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var newKeys = map[string]jsontext.Value{"old": []byte(`2`), "new": []byte(`"x"`)}

func TestSettingKeysKeepsTheCommentsAndTheOtherKeys(t *testing.T) {
	const commented = "// above\n{\n  // before\n  \"old\": 1, // beside\n  /* block */ \"other\": [\"a//b\"], // last\n}\n// below"
	for name, text := range map[string]string{
		"plain":                  commented,
		"from Windows":           "\ufeff" + strings.ReplaceAll(commented, "\n", "\r\n"),
		"without its last comma": strings.Replace(commented, "], //", "] //", 1),
	} {
		edited, err := SetKeys("host.json", []byte(text), newKeys)
		if err != nil {
			t.Fatal(name, err)
		}
		for _, comment := range []string{"// above", "// before", "// beside", "/* block */", "// last", "// below"} {
			if strings.Count(string(edited), comment) != 1 {
				t.Errorf("%s: %q is not once in\n%s", name, comment, edited)
			}
		}
		var got map[string]any
		file, err := new(Budget).NewCommented("host.json", edited)
		if err == nil {
			err = json.Unmarshal(file.Text, &got)
		}
		if want := map[string]any{"old": 2.0, "new": "x", "other": []any{"a//b"}}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestKeysAreSetOnlyInAnObject(t *testing.T) {
	for _, text := range []string{``, `[]`, `1`, `{"old": `} {
		if edited, err := SetKeys("host.json", []byte(text), newKeys); err == nil || !strings.Contains(err.Error(), "host.json") {
			t.Errorf("%q: got %s, %v", text, edited, err)
		}
	}
}

func TestANestedKeyIsSetAndRemovedWithoutLosingAComment(t *testing.T) {
	const text = "{\n  \"shop\": {\n    // why\n    \"price\": 1, // beside\n    \"open\": true\n  }\n}"
	edited, err := SetKeys("pack-settings.json", []byte(text), map[string]jsontext.Value{"shop.price": nil, "inn.beds": []byte(`2`), "no.such": nil})
	if err != nil || !strings.Contains(string(edited), "// why") || !strings.Contains(string(edited), "// beside") {
		t.Fatalf("got %s, %v", edited, err)
	}
	file, err := new(Budget).NewCommented("pack-settings.json", edited)
	if got := strings.Join(strings.Fields(string(file.Text)), ""); got != `{"shop":{"open":true},"inn":{"beds":2}}` {
		t.Errorf("got %s, %v", got, err)
	}
}
