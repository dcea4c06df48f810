package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestABrokenHostJSONIsAnErrorUnlessAFlagSaysWhereTheWorldIs(t *testing.T) {
	for _, text := range []string{`{"maxPlayer": 8, "world": "winter"}`, `{"world": "winter" "maxPlayers": 8}`, ""} {
		dir := dataDirWith(t, files{"host.json": text})
		_, err := LoadPartial(dir, nil, "dataDir", "store")
		if got := fmt.Sprint(err); !strings.Contains(got, "host.json") || !strings.Contains(got, "--data-dir or --store") {
			t.Errorf("%s: got %v", text, err)
		}
		for _, o := range []Override{{Key: "dataDir", Value: dir}, {Key: "store", Value: "postgres://127.0.0.1/db"}} {
			s, err := LoadPartial(dir, []Override{o}, "dataDir", "store")
			if err != nil || s.LoadErr == nil || s.Host.World != "" {
				t.Errorf("%s with %s: got %+v, %v", text, o.Key, s.Host, err)
			}
		}
	}
}

func TestHostJSONCountsWhileAnotherFileIsBroken(t *testing.T) {
	for _, name := range []string{"save.json", "tide.json", "patch.json", "content/items.json", "unknown.json"} {
		dir := dataDirWith(t, files{"host.json": `{"dataDir": "right"}`, name: "{"})
		s, err := LoadPartial(dir, nil, "dataDir", "store")
		if err != nil || s.LoadErr == nil || s.Host.DataDir != filepath.Join(dir, "right") {
			t.Errorf("%s: got %+v, %v", name, s.Host, err)
		}
	}
}
