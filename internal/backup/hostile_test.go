package backup_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/backup"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/persist"
)

const savePath = "worlds/" + worldID + "/save.json"

// An entry is a file in a zip file that a test puts together.
type entry struct {
	path string
	text []byte
	mode fs.FileMode
	// statedBytes, unless it is 0, is the size that the zip file claims.
	statedBytes uint64
}

func validManifest() backup.Manifest {
	m := backup.Manifest{FormatVersion: 1, Kind: backup.Full, WorldID: worldID, CreatedT: noon.Unix()}
	m.Branch = "aaaaaaaaaa"
	m.Sequence = 1
	return m
}

// forge returns an archive with the golden save and more entries, all with the right checksums.
func forge(m backup.Manifest, more ...entry) []byte {
	entries := append([]entry{{path: savePath, text: goldenSave}}, more...)
	m.Files = map[string]backup.Checksum{}
	for _, e := range entries {
		m.Files[e.path] = backup.Checksum{Bytes: int64(len(e.text)), SHA256: fmt.Sprintf("%x", sha256.Sum256(e.text))}
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range append(entries, entry{path: "manifest.json", text: jsonfile.Encode(m)}) {
		header := &zip.FileHeader{Name: e.path, UncompressedSize64: e.statedBytes, CompressedSize64: uint64(len(e.text))}
		header.SetMode(e.mode | 0o600)
		create := w.CreateHeader
		if e.statedBytes != 0 {
			create = w.CreateRaw
		}
		must(must(create(header)).Write(e.text))
	}
	_ = w.Close() // it writes to memory
	return out.Bytes()
}

func unpack(t *testing.T, data []byte) (*backup.Unpacked, error) {
	p := newPlace(t)
	p.overwrite(t, "given.zip", data)
	return backup.Get(t.Context(), p, "given.zip")
}

func TestAnArchiveThatBreaksARuleIsRefused(t *testing.T) {
	if _, err := unpack(t, forge(validManifest(), entry{path: "packs/a/pack.json"})); err != nil {
		t.Fatal(err)
	}
	numbered := func(n int, statedBytes uint64) (entries []entry) {
		for i := range n {
			entries = append(entries, entry{path: fmt.Sprintf("packs/p%d/pack.json", i), statedBytes: statedBytes})
		}
		return entries
	}
	const worldFiles = "worlds/" + worldID
	for i, c := range []struct {
		want    string
		entries []entry
	}{
		{"leaves the folder", []entry{{path: "../outside.json"}}},
		{"leaves the folder", []entry{{path: "packs/../../pack.json"}}},
		{"leaves the folder", []entry{{path: "packs/../pack.json"}}},
		{"leaves the folder", []entry{{path: "/config/host.json"}}},
		{"leaves the folder", []entry{{path: `C:config/host.json`}}},
		{"leaves the folder", []entry{{path: `packs/a\..\../pack.json`}}},
		{"is a link", []entry{{path: "config/host.json", text: []byte("elsewhere"), mode: fs.ModeSymlink}}},
		{"special file", []entry{{path: "config/host.json", mode: fs.ModeNamedPipe}}},
		{"twice", []entry{{path: savePath, text: goldenSave}}},
		{"does not belong", []entry{{path: "config/run.sh"}}},
		{"does not belong", []entry{{path: worldFiles + "/admin.json"}}},
		{"does not belong", []entry{{path: "worlds/other/save.json"}}},
		{"does not belong", []entry{{path: "packs/a/b/pack.json"}}},
		{"larger than the limit", []entry{{path: "config/host.json", statedBytes: jsonfile.MaxBytes + 1}}},
		{"larger than the limit", []entry{{path: worldFiles + "/access.json", statedBytes: 65 << 20}}},
		{"larger than the limit", []entry{{path: worldFiles + "/history.sqlite", statedBytes: 1 << 63}}},
		{"larger than the limit", []entry{{path: "worlds/other/save.json", statedBytes: persist.MaxBytes + 1}}},
		{"beyond an archive's limits", numbered(18, jsonfile.MaxBytes)},
		{"200 times its size", []entry{{path: worldFiles + "/history.sqlite", statedBytes: 768 << 20}}},
		{"does not belong", []entry{{path: "worlds/other/history.sqlite", statedBytes: 30 << 20}}}, // and is not unpacked
		{"limit of 2000 files", numbered(2000, 0)},
	} {
		_, err := unpack(t, forge(validManifest(), c.entries...))
		if !strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, backup.ErrDamaged) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

func TestAManifestThatMakesNoSenseIsRefused(t *testing.T) {
	for name, change := range map[string]func(*backup.Manifest){
		"a path for a world":   func(m *backup.Manifest) { m.WorldID = "../.." },
		"a path for a branch":  func(m *backup.Manifest) { m.Branch = "../../aaaa" },
		"no branch":            func(m *backup.Manifest) { m.Branch = "" },
		"an unknown kind":      func(m *backup.Manifest) { m.Kind = "half" },
		"a negative sequence":  func(m *backup.Manifest) { m.Sequence = -1 },
		"a path for a full":    func(m *backup.Manifest) { m.Kind, m.Full = backup.Light, "../full.zip" },
		"a time past any date": func(m *backup.Manifest) { m.CreatedT = 1 << 50 },
	} {
		m := validManifest()
		change(&m)
		if _, err := unpack(t, forge(m)); !strings.Contains(fmt.Sprint(err), "is refused") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFileThatUnpacksToMoreThanItStatesIsDamage(t *testing.T) {
	_, err := unpack(t, forge(validManifest(), entry{path: "config/host.json", text: goldenSave, statedBytes: 10}))
	if !errors.Is(err, backup.ErrDamaged) {
		t.Error(err)
	}
}

func TestAnEditedFileIsDamageEvenInAValidZipFile(t *testing.T) {
	original := forge(validManifest())
	var edited bytes.Buffer
	w := zip.NewWriter(&edited)
	for _, f := range must(zip.NewReader(bytes.NewReader(original), int64(len(original)))).File {
		text := must(io.ReadAll(must(f.Open())))
		must(must(w.Create(f.Name)).Write(bytes.Replace(text, []byte(`"hits":3`), []byte(`"hits":4`), 1)))
	}
	check(t, w.Close())
	if _, err := unpack(t, edited.Bytes()); !errors.Is(err, backup.ErrDamaged) {
		t.Error(err)
	}
}

// smallArchive returns an archive as Write makes it, with as little in it as will do.
func smallArchive(t *testing.T) []byte {
	p := newPlace(t)
	written := must(backup.Write(t.Context(), p, backup.Contents{
		Manifest: validManifest(),
		Save:     []byte(`{"worldId": "` + worldID + `", "worldName": "home"}`),
		Access:   []byte(`{"accessFormatVersion": 1, "standingInvite": "", "invites": {}, "players": {}, "tokens": {}}`),
		Settings: config.WorldSettings{"config/tide.json": []byte(`{"socketCount": 2}`)},
	}))
	return must(p.Get(t.Context(), written.String()))
}

func TestAFlippedBitNeverGivesOtherContents(t *testing.T) {
	data := smallArchive(t)
	want := must(unpack(t, data))
	for i := range data {
		for _, bit := range []byte{1 << (i % 8), 1 << ((i + 3) % 8)} {
			flipped := slices.Clone(data)
			flipped[i] ^= bit
			if got, err := unpack(t, flipped); err == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("bit %#x of byte %d: got %+v", bit, i, got)
			}
		}
	}
}

func TestAnArchiveThatIsCutShortIsDamaged(t *testing.T) {
	data := smallArchive(t)
	for length := range data {
		if _, err := unpack(t, data[:length]); !errors.Is(err, backup.ErrDamaged) {
			t.Fatalf("%d of %d bytes: %v", length, len(data), err)
		}
	}
}
