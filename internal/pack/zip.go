package pack

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
)

// The limits on a zipped pack. They count every file in it, whether the server reads it or not.
const (
	maxZipEntries = 10_000
	maxZipBytes   = 256 << 20 // unpacked
	maxZipDepth   = 32        // of folders
)

// A zippedPack is an open zip file. It is read in place, and never unpacked.
type zippedPack struct {
	*zip.ReadCloser
	root     fs.FS  // the folder in it that has pack.json
	rootName string // what errors call that folder
}

func openZip(file string) (zippedPack, error) {
	archive, err := zip.OpenReader(file)
	if _, isUnreadable := errors.AsType[*fs.PathError](err); isUnreadable {
		return zippedPack{}, notAPackError{file, fmt.Sprintf("it cannot be read (%v)", disk.Cause(err))}
	} else if err != nil {
		return zippedPack{}, notAPackError{file,
			"it is not a zip file, or it is incomplete. Copy it again, or unpack it into a folder"}
	}
	for _, entry := range archive.File {
		if entry.NonUTF8 {
			entry.Name, _ = charmap.CodePage437.NewDecoder().String(entry.Name) // it takes any byte
		}
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/") // as some Windows programs write it
	}
	// The files imply their folders, and the zip reader would refuse the folder "./" that tar writes.
	archive.File = slices.DeleteFunc(archive.File, func(entry *zip.File) bool { return strings.HasSuffix(entry.Name, "/") })
	dir, err := findManifest(file, archive.File)
	if err == nil {
		err = checkEntries(file, archive.File)
	}
	var root fs.FS
	if err == nil {
		root, err = fs.Sub(archive, dir)
	}
	if err != nil {
		archive.Close()
		return zippedPack{}, err
	}
	return zippedPack{archive, root, display.Text(filepath.Join(file, dir))}, nil
}

// Zip returns the pack's Contents as a zip file, in which they are dated now.
func (p Pack) Zip(now time.Time) ([]byte, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	contents := p.Contents()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: now})
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(contents[name]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return data.Bytes(), err
}

// findManifest returns the highest folder that has a pack.json. Any other must be inside that one.
func findManifest(file string, entries []*zip.File) (string, error) {
	var dirs []string // each ends in a slash, and the top is ""
	for _, entry := range entries {
		dir, name := path.Split(path.Clean(entry.Name))
		if strings.EqualFold(strings.TrimSuffix(name, ".txt"), ManifestFile) && !strings.Contains(dir, "__MACOSX/") {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil {
		return "", notAPackError{file, "it has no pack.json"}
	}
	top := slices.Min(dirs)
	for _, dir := range dirs {
		if !strings.HasPrefix(dir, top) {
			return "", notAPackError{file, fmt.Sprintf("it has more than one pack, in %s and in %s. "+
				"Unpack it, or zip each pack by itself", display.Text(path.Clean(top)), display.Text(path.Clean(dir)))}
		}
	}
	return path.Clean(top), nil
}

var leavesFolder = regexp.MustCompile(`^/|^[A-Za-z]:|(^|/)\.\.(/|$)`)

// checkEntries checks what the zip file states. The zip reader fails on a file that is larger than it states.
func checkEntries(file string, entries []*zip.File) error {
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("%s: %s", display.Text(file), fmt.Sprintf(format, args...))
	}
	if len(entries) > maxZipEntries {
		return refuse("it has more than the limit of %d files", maxZipEntries)
	}
	const encrypted = 1 // a bit of an entry's flags
	var total uint64
	for _, entry := range entries {
		total += min(entry.UncompressedSize64, maxZipBytes+1)
		switch {
		case leavesFolder.MatchString(entry.Name):
			return refuse("the path %.200q leaves the pack", entry.Name)
		case total > maxZipBytes:
			return refuse("unpacked, it is larger than the limit of %d MiB", maxZipBytes>>20)
		case strings.Count(entry.Name, "/") > maxZipDepth:
			return refuse("it has folders more than %d deep", maxZipDepth)
		case entry.Flags&encrypted != 0:
			return notAPackError{file, "it has a password. Unpack it, or zip it without one"}
		case entry.Method != zip.Store && entry.Method != zip.Deflate:
			return notAPackError{file, "it is compressed in an unusual way. Unpack it, or zip it with the method Deflate"}
		}
	}
	return nil
}
