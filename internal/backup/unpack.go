package backup

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

var (
	// ErrDamaged marks an archive that was read completely, and whose bytes are not those that were written.
	ErrDamaged = errors.New("is damaged")
	// ErrUnreadable marks a failure of the place, which says nothing about the archive.
	ErrUnreadable = errors.New("an archive could not be read")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

func refused(format string, args ...any) error { return fmt.Errorf("is refused: "+format, args...) }

// An Unpacked is an archive whose checksums have all been verified.
type Unpacked struct {
	Manifest
	Save     []byte
	Access   []byte // nil for none
	Settings config.WorldSettings

	history, activity *zip.File // nil for none
}

// Get reads an archive and verifies it. The archive may come from anyone.
func Get(ctx context.Context, place Place, name string) (*Unpacked, error) {
	data, err := place.Get(ctx, name)
	if errors.Is(err, disk.ErrTooLarge) {
		return nil, fmt.Errorf("%q is refused: it is larger than the limit of %d MiB", name, MaxArchiveBytes>>20)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	u, err := unpack(data)
	if err != nil {
		return nil, fmt.Errorf("%q %w", name, err)
	}
	return u, nil
}

func unpack(data []byte) (*Unpacked, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // indexFiles refuses such a path, and names it
		return nil, damaged("it is cut short, or is no zip file")
	}
	files, err := indexFiles(r.File, len(data))
	if err != nil {
		return nil, err
	}
	if files[manifestName] == nil && slices.ContainsFunc(r.File, isPackedAgain) {
		return nil, refused("it is an archive, or a folder of archives, that was zipped again. " +
			"Use the original archive, or unzip this file and use what is inside")
	}
	m, err := readManifest(files[manifestName])
	if err != nil {
		return nil, err
	}

	for path := range m.Files {
		if !m.allows(path) {
			return nil, refused("%.200q does not belong in an archive", path)
		}
	}

	u := &Unpacked{Manifest: m, Settings: config.WorldSettings{}}
	for path, stated := range m.Files {
		var contents bytes.Buffer
		var out io.Writer = &contents
		if path == m.worldFile(history.FileName) || path == m.worldFile(activity.FileName) {
			out = io.Discard // it may be large, and is unpacked again when it is opened
		}
		if actual, err := extract(out, files[path]); err != nil {
			return nil, damaged("%q: %w", path, err)
		} else if actual != stated {
			return nil, damaged("%q does not match its checksum", path)
		}
		switch path {
		case m.worldFile(history.FileName):
			u.history = files[path]
		case m.worldFile(activity.FileName):
			u.activity = files[path]
		case m.worldFile(saveName):
			u.Save = contents.Bytes()
		case m.worldFile(access.FileName):
			u.Access = contents.Bytes()
		default:
			u.Settings[path] = contents.Bytes()
		}
	}
	if persist.Identify(u.Save).WorldID != string(m.WorldID) {
		return nil, refused("it has no save of the world %s", m.WorldID)
	}
	return u, nil
}

// leavesFolder matches the paths that would leave the folder on any system.
var leavesFolder = regexp.MustCompile(`^/|^[A-Za-z]:|\\|(^|/)\.\.(/|$)`)

// indexFiles checks the paths, the types and the sizes that the zip file states, before anything is unpacked.
// The zip reader fails on a file that is larger than it states.
func indexFiles(all []*zip.File, packedBytes int) (map[string]*zip.File, error) {
	if len(all) > maxFiles {
		return nil, refused("it has more than the limit of %d files", maxFiles)
	}
	files := map[string]*zip.File{}
	var totalBytes, smallFilesBytes uint64
	for _, f := range all {
		limit := limitOf(f.Name)
		switch {
		case leavesFolder.MatchString(f.Name):
			return nil, refused("the path %.200q leaves the folder", f.Name)
		case f.Mode().Type()&^fs.ModeDir != 0:
			return nil, refused("%.200q is a link, or another special file", f.Name)
		case f.UncompressedSize64 > uint64(limit):
			return nil, refused("%.200q is larger than the limit of %d MiB", f.Name, limit>>20)
		case files[f.Name] != nil:
			return nil, refused("it has %.200q twice", f.Name)
		case limit == jsonfile.MaxBytes:
			smallFilesBytes += f.UncompressedSize64
		}
		totalBytes += f.UncompressedSize64
		files[f.Name] = f
	}
	if smallFilesBytes > maxSettingsBytes+jsonfile.MaxBytes { // the manifest is one of them
		return nil, refused("%w", errTooManySettings)
	}
	if totalBytes > max(maxGrowth*uint64(packedBytes), maxGrowthAbove) {
		return nil, refused("it would unpack to more than the limit of %d times its size", maxGrowth)
	}
	return files, nil
}

func isPackedAgain(file *zip.File) bool {
	return strings.HasSuffix(file.Name, "/"+manifestName) || strings.HasSuffix(file.Name, ".zip")
}

func extract(out io.Writer, file *zip.File) (Checksum, error) {
	if file == nil {
		return Checksum{}, errors.New("the file is missing")
	}
	contents, err := file.Open()
	if err != nil {
		return Checksum{}, err
	}
	defer contents.Close()
	return copyAndHash(out, contents)
}

// readManifest checks the version first, so that a newer archive is never taken for a damaged one.
func readManifest(file *zip.File) (m Manifest, err error) {
	var text bytes.Buffer
	if _, err := extract(&text, file); err != nil {
		return m, damaged("%s: %w", manifestName, err)
	}
	var stated struct {
		Version float64 `json:"backupFormatVersion"`
	}
	if json.Unmarshal(text.Bytes(), &stated) == nil && stated.Version > FormatVersion {
		return m, fmt.Errorf("cannot be read: %w: the archive has backupFormatVersion %v and this server has %d; "+
			"run the newer driftlandsd that wrote it", persist.ErrVersion, stated.Version, FormatVersion)
	}
	if err := (jsonfile.File{Name: manifestName, Text: text.Bytes()}).Decode(&m); err != nil {
		return m, refused("%w", err)
	}
	full, namesFull := ParseName(m.Full)
	_, hasValidName := ParseName(m.Name().String())
	hasValidFull := m.Full == "" || namesFull && full.Kind == Full && full.WorldID == string(m.WorldID)
	if !hasValidName || !hasValidFull {
		return m, refused("its manifest has no valid kind, branch, time or full archive")
	}
	return m, nil
}

// Databases are the history and the activity log of an archive, unpacked into the temporary folder.
type Databases struct {
	History  *history.History // nil for none
	Activity activity.Log     // empty for none

	removeDir func()
}

// OpenDatabases checks their files. Call Close when done with them.
func (u *Unpacked) OpenDatabases(ctx context.Context) (*Databases, error) {
	dir, removeDir, err := disk.MakeTempDir()
	if err != nil {
		return nil, err
	}
	log := activity.File{Dir: dir}
	d := &Databases{Activity: activity.Log{Database: log}, removeDir: removeDir}
	if err := cmp.Or(extractTo(dir, activity.FileName, u.activity), log.CheckShape(ctx)); err != nil {
		d.Close()
		return nil, fmt.Errorf("the activity log in %s: %w", u.Name(), disk.Explain(err))
	}
	if err = extractTo(dir, history.FileName, u.history); err == nil && u.history != nil {
		d.History, err = history.Open(ctx, dir, history.Reader)
	}
	if err != nil {
		d.Close()
		// The error is not wrapped, because advice on a world's own history would not apply.
		return nil, fmt.Errorf("the history in %s: %s", u.Name(), disk.Explain(err).Error())
	}
	return d, nil
}

// Close removes the files.
func (d *Databases) Close() {
	if d.History != nil {
		_ = d.History.Close()
	}
	d.removeDir()
}

// extractTo does nothing if packed is nil.
func extractTo(dir, name string, packed *zip.File) error {
	if packed == nil {
		return nil
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	_, err = extract(file, packed)
	return errors.Join(err, file.Close())
}
