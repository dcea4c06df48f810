package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// IsHidden reports whether a name is hidden, or one that a file system, a NAS or a zip program uses for itself.
func IsHidden(name string) bool {
	return strings.ContainsAny(name[:1], ".@") || name == "__MACOSX" || name == "lost+found"
}

// HasExtension ignores case. It is false for a name that starts with a dot, such as an editor's own copy.
func HasExtension(name, extension string) bool {
	return !strings.HasPrefix(name, ".") && strings.EqualFold(filepath.Ext(name), extension)
}

// InAnyCase returns the existing file whose name differs from that of path at most in case, or else path.
func InAnyCase(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // the folder need not exist
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), entry.Name())
		}
	}
	return path
}
