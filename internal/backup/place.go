package backup

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/config"
)

// A Place holds archives, of any number of worlds. It may hold other files too, which are left alone.
type Place interface {
	fmt.Stringer
	// List returns the files whose names begin with prefix. It fails if the place itself is missing.
	List(ctx context.Context, prefix string) ([]File, error)
	// Size fails with fs.ErrNotExist for a missing file.
	Size(ctx context.Context, name string) (int64, error)
	// Get fails with fs.ErrNotExist for a missing file, and with disk.ErrTooLarge past MaxArchiveBytes.
	Get(ctx context.Context, name string) ([]byte, error)
	// Put stores a new file, which appears whole or not at all. After success it survives a power cut.
	Put(ctx context.Context, name string, contents *io.SectionReader) error
	// Remove succeeds for a missing file. A power cut may undo a removal, but only the last one.
	Remove(ctx context.Context, name string) error
}

// A File is an entry in the listing of a place.
type File struct {
	Name  string
	Bytes int64
}

// An Archive is a file that is named like an archive.
type Archive struct {
	Name
	Bytes int64 `json:"bytes"`
}

// Open returns the folder or the bucket that a valid setting names. It does no I/O.
func Open(place config.BackupPlace) Place {
	if name, prefix, isBucket := place.Bucket(); isBucket {
		return newBucket(name, prefix)
	}
	return Folder{FS: disk.OS{}, Path: string(place)}
}

// List returns the archives of a world, or for "" those of all worlds, newest first.
func List(ctx context.Context, place Place, worldID string) ([]Archive, error) {
	files, err := place.List(ctx, worldID)
	return archivesAmong(files), err
}

func archivesAmong(files []File) (archives []Archive) {
	for _, f := range files {
		if name, ok := ParseName(f.Name); ok {
			archives = append(archives, Archive{name, f.Bytes})
		}
	}
	slices.SortFunc(archives, newestFirst)
	return archives
}

// renamedPattern matches names like "NAME (1).zip" and ".NAME.zip.icloud".
var renamedPattern = regexp.MustCompile(`([0-9a-fA-F-]{36})_(\d{8,15})_\d{8}T\d{6}Z_`)

// macMetadataPrefix begins the name of the file in which macOS keeps another file's attributes.
const macMetadataPrefix = "._"

// ListWithRenamed is List for all worlds. By world id, it also returns a file that looks like a newer archive than
// any other of that world, but has been renamed, as browsers and sync tools do.
func ListWithRenamed(ctx context.Context, place Place) (archives []Archive, renamed map[string]string, err error) {
	files, err := place.List(ctx, "")
	archives = archivesAmong(files)
	newest := map[string]int64{}
	for _, a := range archives {
		newest[a.WorldID] = max(newest[a.WorldID], a.Sequence)
	}
	renamed = map[string]string{}
	for _, f := range files {
		match := renamedPattern.FindStringSubmatch(f.Name)
		_, isOurs := ParseName(strings.TrimSuffix(f.Name, unfinishedSuffix))
		if isOurs || match == nil || strings.HasPrefix(f.Name, macMetadataPrefix) {
			continue
		}
		if sequence, _ := strconv.ParseInt(match[2], 10, 64); sequence > newest[match[1]] {
			renamed[match[1]] = f.Name
		}
	}
	return archives, renamed, err
}

// unfinishedAmong returns the archives that a writer has begun in a folder, and has not renamed into place.
func unfinishedAmong(files []File) (names []Name) {
	for _, f := range files {
		text, isUnfinished := strings.CutSuffix(f.Name, unfinishedSuffix)
		if name, ok := ParseName(text); ok && isUnfinished {
			names = append(names, name)
		}
	}
	return names
}

// NewestSequence returns the highest sequence number in a listing, or 0.
func NewestSequence(archives []Archive) int64 { return TipsOf(archives).highest() }
