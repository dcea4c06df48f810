//go:build unix

package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPathThatWasNotMeantAsALocalOneIsRefused(t *testing.T) {
	for path, want := range map[string]string{
		"backup@nas:/srv/worlds": "another machine",
		"nas:worlds":             "another machine",
		"nas2:":                  "another machine",
		"192.168.1.9:/srv":       "another machine",
		"s3://bucket/worlds":     "a URL",
		`D:\backups`:             "Windows",
		`\\nas\worlds`:           "Windows",
		"~/backups":              "a ~",
		"~ada/backups":           "a ~",
		"$HOME/backups":          "a variable",
		"[::1]:/srv":             "another machine",
		"D:backup":               "Windows",
		"postgres//u:pw@db/x":    "a URL",
		"host=db dbname=x":       "connection string",
		"~bob":                   "a ~",
		"-":                      "standard input",
		`"/srv/worlds"`:          "a quote",
		" /srv/worlds":           "a space",
		"data\new":               "control character",
		`%APPDATA%\Driftlands`:   "a variable",

		"backup-2026-12-25T18:00:00+01:00": "<nil>",
		"./nas:worlds":                     "<nil>",
		"/mnt/nas:worlds":                  "<nil>",
		"ada@home/worlds":                  "<nil>",
		"100% worlds~":                     "<nil>",
	} {
		if got := fmt.Sprint(CheckLocalPath(path)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
