package pack

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
)

type imageReader = func(ImageName) ([]byte, error)

// imagesIn finds an image in any case, as the author's Windows or macOS does.
// It lists a folder only once, because a small zip can hold thousands of files and name a thousand images.
func imagesIn(folder fs.FS) imageReader {
	listings := map[string][]fs.DirEntry{}
	return func(name ImageName) (_ []byte, err error) {
		found := "."
		for step := range strings.SplitSeq(string(name), "/") {
			if listings[found] == nil {
				if listings[found], err = fs.ReadDir(folder, found); err != nil {
					return nil, fmt.Errorf("reading %s: %w", name, disk.Cause(err))
				}
			}
			var matches []string
			for _, entry := range listings[found] {
				if strings.EqualFold(entry.Name(), step) {
					matches = append(matches, path.Join(found, entry.Name()))
				}
			}
			if len(matches) == 0 {
				return nil, fmt.Errorf("the pack has no file %s", name)
			}
			if len(matches) > 1 {
				return nil, fmt.Errorf("%s and %s differ only in case; keep only one of the two", matches[0], matches[1])
			}
			found = matches[0]
		}
		return jsonfile.ReadFile(folder, found, string(name))
	}
}
