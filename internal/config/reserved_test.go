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
		os.Symlink("circle", "circle"),
	)
	if err != nil {
		t.Fatal(err)
	}
	s := Settings{ConfigDir: "etc", Host: Host{DataDir: "data", Pack: []string{"orchard"}}}
	for path, want := range map[string]string{
		"data/worlds":                   "for a world",
		"data/worlds/backup/deeper":     "for a world",
		"missing/../data/worlds/backup": "for a world",
		"to-home/backup":                "for a world",
		"to-home/../backup":             "for a world",
		"data/worlds/linked/backup":     "for a world",
		"data/packs/x":                  "for a content pack",
		"to-missing-packs/x":            "for a content pack",
		"orchard/map.json":              "as a content pack",
		"etc/friday.json":               "its settings",
		"data/config":                   "its settings",

		"data":                  "<nil>",
		"data/worlds-backup":    "<nil>",
		"data/worlds/../backup": "<nil>",
		"circle/x":              "<nil>",
	} {
		if got := fmt.Sprint(s.CheckOutputPath(path)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
