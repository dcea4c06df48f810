package config

import (
	"errors"
	"regexp"
	"runtime"
)

// foreignPaths are the ways to write a place that the operating system would
// take for an oddly named local file.
var foreignPaths = []struct {
	form           *regexp.Regexp
	meaning        string
	validOnWindows bool
}{
	{regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\)`), "is a Windows path, and this is not Windows", true},
	{regexp.MustCompile(`^[A-Za-z][\w+.-]+:/{2}`), "is a URL, and only a path on this machine works here", false},
	// A colon between two digits is part of a time of day, as in backup-2026-12-25T18:00.
	{regexp.MustCompile(`^[^/\\:]+([^/\\:\d]:|\d:(\D|$))`), "names another machine; mount that place, and give the local path", false},
	{regexp.MustCompile(`^~(\w*[/\\]|$)`), "starts with a ~ that no shell has expanded; write the folder out", false},
	{regexp.MustCompile(`^(\$[{(A-Za-z_]|%\w+%)`), "starts with a variable that no shell has expanded; write the folder out", false},
}

// CheckLocalPath refuses a path that was plainly not meant as one on this
// machine. The error does not repeat the path, which may hold a password.
func CheckLocalPath(path string) error {
	for _, foreign := range foreignPaths {
		if foreign.form.MatchString(path) && (runtime.GOOS != "windows" || !foreign.validOnWindows) {
			return errors.New(foreign.meaning + ". If that really is a local name, put ./ in front of it")
		}
	}
	return nil
}
