package backup

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

// Contents are what goes into a new archive.
type Contents struct {
	Manifest // without FormatVersion and Files, which Write fills in
	Save     []byte
	Access   []byte // nil if the world has never been served
	// These are only for a full archive.
	Settings config.WorldSettings
	History  *history.History // nil for none
	Activity *activity.Source // nil for none
	// OnHistoryLeftOut must be set with History. It is told why that is not in the archive.
	OnHistoryLeftOut func(error)
}

// Write stores a new archive. It leaves out a history that cannot be read, which must not keep the world from being
// backed up. A light archive is built in memory, and a full archive in the temporary folder.
func Write(ctx context.Context, place Place, c Contents) (Archive, error) {
	if _, ok := ParseName(c.Name().String()); !ok {
		return Archive{}, fmt.Errorf("%s would be no valid name of an archive; check this machine's clock", c.Name())
	}
	var packed *io.SectionReader
	if c.Kind == Light {
		var buffer bytes.Buffer
		if err := pack(&buffer, c, nil); err != nil {
			return Archive{}, err
		}
		packed = io.NewSectionReader(bytes.NewReader(buffer.Bytes()), 0, int64(buffer.Len()))
	} else {
		dir, remove, err := disk.MakeTempDir()
		if err != nil {
			return Archive{}, err
		}
		defer remove()
		file, err := os.Create(filepath.Join(dir, "archive.zip"))
		if err != nil {
			return Archive{}, err
		}
		defer file.Close()
		if packed, err = packFull(ctx, file, c); err != nil {
			return Archive{}, disk.Explain(err)
		}
	}
	if packed.Size() > MaxArchiveBytes {
		return Archive{}, fmt.Errorf("the archive would be larger than the limit of %d MiB", MaxArchiveBytes>>20)
	}
	return Archive{c.Name(), packed.Size()}, place.Put(ctx, c.Name().String(), packed)
}

// packFull also uses the folder of out for copies of the history and the activity log.
func packFull(ctx context.Context, out *os.File, c Contents) (*io.SectionReader, error) {
	dir := filepath.Dir(out.Name())
	names := []string{activity.FileName}
	if c.History != nil {
		switch err := copyHistory(ctx, c.History, dir); {
		case err == nil:
			names = append(names, history.FileName)
		case errors.Is(err, history.ErrUnreadable):
			c.OnHistoryLeftOut(disk.Explain(err))
		default:
			return nil, err
		}
	}
	if c.Activity != nil {
		if err := c.Activity.CopyTo(ctx, activity.Log{Database: activity.File{Dir: dir, IsTemporary: true}}); err != nil {
			return nil, err
		}
	}
	databases := map[string]io.Reader{}
	for _, name := range names {
		file, err := os.Open(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		databases[c.worldFile(name)] = file
	}
	if err := pack(out, c, databases); err != nil {
		return nil, err
	}
	size, err := out.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(out, 0, size), err
}

// copyHistory writes a history from either store to an SQLite file in dir.
func copyHistory(ctx context.Context, from *history.History, dir string) error {
	if from.Size() > maxHistoryBytes {
		return fmt.Errorf("%w: it is larger than an archive's limit of %d MiB", history.ErrUnreadable, maxHistoryBytes>>20)
	}
	return from.CopyToFolder(ctx, dir)
}

// pack writes the zip file. The manifest is last, because it has the checksums of the others.
func pack(out io.Writer, c Contents, databases map[string]io.Reader) error {
	files := map[string]io.Reader{c.worldFile(saveName): bytes.NewReader(c.Save)}
	if c.Access != nil {
		list, err := access.WithoutCodes(c.Access)
		if err != nil {
			return err
		}
		files[c.worldFile(access.FileName)] = bytes.NewReader(list)
	}
	maps.Copy(files, databases)
	var settingsBytes int
	for path, text := range c.Settings {
		files[path] = bytes.NewReader(text)
		settingsBytes += len(text)
	}
	if len(files) >= maxFiles || settingsBytes > maxSettingsBytes {
		return errTooManySettings
	}

	w := zip.NewWriter(out)
	// The fastest level takes a third of the default's time, for a file that is little larger.
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // it fails only for an invalid level
	// A compressor takes a megabyte, so the files share one.
	w.RegisterCompressor(zip.Deflate, func(file io.Writer) (io.WriteCloser, error) {
		compressor.Reset(file)
		return compressor, nil
	})
	m := c.Manifest
	m.FormatVersion = FormatVersion
	m.Files = map[string]Checksum{}
	var err error
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if m.Files[path], err = addFile(w, path, files[path], m.CreatedT); err != nil {
			return err
		}
	}
	if _, err := addFile(w, manifestName, bytes.NewReader(jsonfile.EncodeIndented(m)), m.CreatedT); err != nil {
		return err
	}
	return w.Close()
}

var errTooManySettings = fmt.Errorf("the settings and packs are beyond an archive's limits of %d files and %d MiB",
	maxFiles, maxSettingsBytes>>20)

func addFile(w *zip.Writer, path string, contents io.Reader, createdT int64) (Checksum, error) {
	header := &zip.FileHeader{Name: path, Method: zip.Deflate, Modified: time.Unix(createdT, 0).UTC()}
	header.SetMode(privatePerm)
	file, err := w.CreateHeader(header)
	if err != nil {
		return Checksum{}, err
	}
	sum, err := copyAndHash(file, contents)
	if err == nil && sum.Bytes > limitOf(path) {
		err = fmt.Errorf("%s is larger than an archive's limit of %d MiB", path, limitOf(path)>>20)
	}
	return sum, err
}

func copyAndHash(to io.Writer, from io.Reader) (Checksum, error) {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(to, hash), from)
	return Checksum{size, hex.EncodeToString(hash.Sum(nil))}, err
}
