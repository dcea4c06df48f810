package config

import (
	"cmp"
	"regexp"
	"strings"
)

// The Normalize methods accept other spellings of the values in Host.
// Invite has no such method, because every character of an invite counts.

func trimmedLower[S ~string](value S) string { return strings.ToLower(trimmed(value)) }

// trimmed drops the spaces that come with pasted text, and the line end that comes with a variable from a file.
func trimmed[S ~string](value S) string { return strings.TrimSpace(string(value)) }

// Normalize implements jsonfile.Normalizer.
func (a Address) Normalize() string { return trimmed(a) }

// Normalize implements jsonfile.Normalizer.
func (n Network) Normalize() string { return trimmed(n) }

// Normalize implements jsonfile.Normalizer.
func (u PublicURL) Normalize() string { return trimmed(u) }

// Normalize implements jsonfile.Normalizer.
func (u WebhookURL) Normalize() string { return trimmed(u) }

// Normalize implements jsonfile.Normalizer. Spaces alone stay invalid, as "" would mean the data folder.
func (u StoreURL) Normalize() string { return cmp.Or(trimmed(u), string(u)) }

// Normalize implements jsonfile.Normalizer.
func (t Token) Normalize() string { return trimmed(t) }

// Normalize implements jsonfile.Normalizer.
func (p BasePath) Normalize() string {
	path := trimmed(p)
	if path == "" || strings.HasPrefix(path, "/") {
		return path
	}
	return "/" + path
}

// Normalize implements jsonfile.Normalizer.
func (d Duration) Normalize() string { return spaceAtUnit.ReplaceAllString(trimmedLower(d), "$1") }

// spaceAtUnit finds the spaces in "1 m 30 s", but not the one in "1 30s".
var spaceAtUnit = regexp.MustCompile(` *([a-z]+) *`)

// Normalize implements jsonfile.Normalizer.
func (f WebhookFormat) Normalize() string { return trimmedLower(f) }

// Normalize implements jsonfile.Normalizer.
func (f LogFormat) Normalize() string { return trimmedLower(f) }

// Normalize implements jsonfile.Normalizer.
func (l LogLevel) Normalize() string {
	if trimmedLower(l) == "warning" {
		return "warn"
	}
	return trimmedLower(l)
}
