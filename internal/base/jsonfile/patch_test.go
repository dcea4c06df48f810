package jsonfile

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestMergePatchFollowsTheRFC(t *testing.T) {
	for _, c := range []struct{ target, patch, want string }{
		{`{"hp":1,"name":"x"}`, `{"hp":2}`, `{"hp":2,"name":"x"}`},
		{`{"hp":1,"name":"x"}`, `{"hp":null,"other":null}`, `{"name":"x"}`},
		{`{"tiles":["a","b"]}`, `{"tiles":["c"]}`, `{"tiles":["c"]}`},
		{`{"tiles":["a"]}`, `{"tiles":{"0":"b"}}`, `{"tiles":{"0":"b"}}`},
		{`{"cost":{"wood":1}}`, `{"cost":{}}`, `{"cost":{"wood":1}}`},
		{`{"cost":{"wood":1}}`, `{"cost":7}`, `{"cost":7}`},
		{`{}`, `{"gear":{"repair":{"wood":null}}}`, `{"gear":{"repair":{}}}`},
		{`{}`, `{"piers":[{"x":null}]}`, `{"piers":[{"x":null}]}`},
	} {
		var target map[string]jsontext.Value
		if err := Decode([]byte(c.target), &target); err != nil {
			t.Fatal(err)
		}
		got, _, problems := MergePatch(File{Text: []byte(c.patch)}, target)
		if string(Encode(got)) != c.want || problems != nil {
			t.Errorf("%s over %s gave %s and %v", c.patch, c.target, Encode(got), problems)
		}
	}
}

func TestASchemaKeyIsSkippedWhereverItStandsAtTheTop(t *testing.T) {
	for text, want := range map[string]string{
		`{"$schema": "x"}`:                                 `{}`,
		`{"$schema": "x", "a": 1}`:                         `{"a":1}`,
		`{"a": 1 , /* , */ "$schema" : "x,\"" , "b": 2, }`: `{"a":1,"b":2}`,
		"{\"a\": 1,\n\"$schema\":\n\"x\",\n}":              `{"a":1}`,
	} {
		var got map[string]int
		file, err := new(Budget).NewCommented("f", []byte(text))
		if err == nil {
			err = file.Overlay(&got)
		}
		if err != nil || string(Encode(got)) != want {
			t.Errorf("%s gave %v and %v", text, got, err)
		}
	}
	file, _ := new(Budget).NewCommented("f", []byte("{\"$schema\":\n\"x\",\n\"a\": true}"))
	err := file.Overlay(new(map[string]int))
	if err == nil || err.Error()[:len("f, line 3: a:")] != "f, line 3: a:" {
		t.Error(err)
	}
}
