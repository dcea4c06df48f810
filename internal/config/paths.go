package config

import (
	"errors"
	"regexp"
	"runtime"
)

// nonLocalPaths match text that is not meant as a local path,
// but that the operating system would accept as an oddly named local file.
var nonLocalPaths = []struct {
	pattern        *regexp.Regexp
	problem        string
	validOnWindows bool
}{
	{regexp.MustCompile(`^([A-Za-z]:|\\\\)`), "is a Windows path, and this is not Windows", true},
	{
		regexp.MustCompile(`^([A-Za-z][\w+.-]+:|postgres(ql)?|https?|s3)/{2}`),
		"is a URL, and only a path on this machine works here",
		false,
	},
	// A colon between two digits is part of a time of day, as in backup-2026-12-25T18:00.
	{
		regexp.MustCompile(`^[^/\\:]+([^/\\:\d]:|\d:(\D|$))|^([^/]*@)?\[[^/]*\]:`),
		"names another machine; mount that place, and give the local path", false,
	},
	{regexp.MustCompile(`^~\w*([/\\]|$)`), "starts with a ~ that no shell has expanded; write the full path", false},
	{
		regexp.MustCompile(`^(\$[{(A-Za-z_]|%\w+%)`),
		"starts with a variable that no shell has expanded; write the full path", false,
	},
	{regexp.MustCompile(`^(host|dbname|user)=`), "is a connection string; give a database as a postgres:// URL", false},
	{regexp.MustCompile(`^-$`), "stands for standard input or output, which does not work here", false},
	{regexp.MustCompile(`^["'\s]`), "starts with a quote or a space", false},
	{
		regexp.MustCompile(`^[^.].*\p{Cc}`),
		`has a control character, as a JSON string does that has a \ where it needs \\`, false,
	},
}

// CheckLocalPath refuses a URL, a remote path, or anything else that is clearly not
// a path on this machine. The error does not repeat the path, which may hold a password.
func CheckLocalPath(path string) error {
	for _, nonLocal := range nonLocalPaths {
		if nonLocal.pattern.MatchString(path) && (runtime.GOOS != "windows" || !nonLocal.validOnWindows) {
			return errors.New(nonLocal.problem + ". If that really is a local name, put ./ in front of it")
		}
	}
	return nil
}
