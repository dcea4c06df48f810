package config

import (
	"errors"
	"path/filepath"
	"regexp"
)

// notLocal matches what a shell should have expanded or unquoted, and a first name with a colon, as in a URL or
// nas:/srv. A colon between two digits is part of a time of day, as in backup-2026-12-25T18:00.
var notLocal = regexp.MustCompile(`^-$|^[~$%"'\s]|^\\\\|^[^/\\]*([^/\\\d]:|:\D|:$)`)

// CheckLocalPath refuses text that is unlikely to mean a path on this machine, though the operating system
// would accept it as one. The error does not repeat the path, which may hold a password.
func CheckLocalPath(path string) error {
	if filepath.VolumeName(path) == "" && notLocal.MatchString(path) {
		return errors.New("must be a path on this machine, not a URL, a remote place, or an unexpanded ~ or variable. " +
			"If that really is a local name, put ./ in front of it")
	}
	return nil
}
