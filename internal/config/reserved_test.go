//go:build unix

package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestNothingIsWrittenWhereItCouldBreakTheNextStart(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.MkdirAll("data/worlds/home", 0o755),
		os.Mkdir("disk", 0o755),
		os.Symlink("data/worlds/home", "to-home"),
		os.Symlink("data/packs", "to-missing-packs"),
		os.Symlink("../../disk", "data/worlds/linked"),
		os.MkdirAll("other/worlds/home", 0o755),
		os.WriteFile("other/worlds/home/save.1.json", nil, 0o644),
		os.Mkdir("moved", 0o755),
		os.WriteFile("moved/lock", nil, 0o644),
		os.WriteFile("moved/save.json", nil, 0o644),
		os.Symlink("circle", "circle"),
	)
	if err != nil {
		t.Fatal(err)
	}
	s := Settings{ConfigDir: "etc", Host: Host{DataDir: "data", Pack: []string{"orchard"}}}
	for path, want := range map[string]string{
		"data/worlds":                   "inside data/worlds,",
		"data/worlds/backup/deeper":     "inside data/worlds,",
		"missing/../data/worlds/backup": "inside data/worlds,",
		"to-home/backup":                "inside data/worlds,",
		"to-home/../backup":             "inside data/worlds,",
		"data/worlds/linked/backup":     "inside data/worlds,",
		"data/packs/x":                  "inside data/packs,",
		"to-missing-packs/x":            "inside data/packs,",
		"orchard/map.json":              "inside orchard,",
		"etc/friday.json":               "inside etc,",
		"data/config":                   "inside data/config,",
		"other/worlds/backup":           "other/worlds,",
		"other/config/friday.json":      "other/config,",
		"moved/save.json":               "moved,",
		"nas:worlds":                    "./ in front",
		"":                              "cannot be empty",

		"other/backup":              "<nil>",
		"new/worlds/home/save.json": "<nil>",
		"data":                      "<nil>",
		"data/worlds-backup":        "<nil>",
		"data/worlds/../backup":     "<nil>",
		"circle/x":                  "<nil>",
	} {
		if got := fmt.Sprint(s.CheckOutputPath(path)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
