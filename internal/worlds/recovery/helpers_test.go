package recovery

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

const (
	worldID = "c5f2a7d0-61be-4e39-b7a8-0f4c8d21e953"
	// fixtureDir has a full archive and a later light one. Its README says what they hold.
	fixtureDir = "../../backup/testdata/format-1"
)

var (
	goldenSave   = string(must(os.ReadFile("../testdata/format-1.json")))
	goldenAccess = string(must(os.ReadFile("../../store/access/testdata/format-1.json")))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want %q", err, part)
	}
}

// saveOf returns the golden save, with another name for the player Mira.
func saveOf(name string) string { return strings.Replace(goldenSave, `"Mira"`, `"`+name+`"`, 1) }

// files maps paths with slashes to the files' text.
type files map[string]string

func filesIn(t *testing.T, dir string) files {
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		// A lock's file is made by whoever first needs it, and holds nothing.
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "lock") {
			found[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return found
}

// A dataDir is a data folder on the real disk, where SQLite and the settings are read.
type dataDir struct {
	t    *testing.T
	path string
}

func newDataDir(t *testing.T, contents files) dataDir {
	d := dataDir{t, t.TempDir()}
	for name, text := range contents {
		path := filepath.Join(d.path, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return d
}

func (d dataDir) files() files { return filesIn(d.t, d.path) }

// setup reads the settings as a new process would.
func (d dataDir) setup(fsys disk.FS) setup.Setup {
	d.t.Helper()
	settings, err := config.Load("", []config.Override{{Source: "--data-dir", Key: "dataDir", Value: d.path}})
	check(d.t, err)
	check(d.t, settings.ReadPacks())
	return setup.Setup{Settings: settings, Catalog: folder.DataDir{FS: fsys, Path: d.path}}
}

func (d dataDir) catalog() store.Catalog { return folder.DataDir{FS: unsyncedFS{}, Path: d.path} }

func template() worlds.Maintenance {
	return worlds.Maintenance{Progress: func(string) {}, Warn: func(error) {}}
}

// open returns the only world, locked. The caller closes it.
func (d dataDir) open() *worlds.Maintenance {
	m := template()
	m.Store = d.catalog().Open(must(worlds.Find(d.catalog(), "")))
	m.Loader = setup.FallbackLoader()
	check(d.t, m.Lock())
	return &m
}

func (d dataDir) addWorld(save, accessList string) {
	doc := persist.Parse("save.json", []byte(save))
	n := &store.NewWorld{WorldID: doc.WorldID, WorldName: doc.WorldName, Save: doc, Access: []byte(accessList)}
	must(worlds.Add(d.t.Context(), d.catalog(), n))
}

// addUnplayedWorld returns the id of a world like the one that a first start makes.
func (d dataDir) addUnplayedWorld() string {
	setup := d.setup(unsyncedFS{})
	check(d.t, setup.LoadContent())
	return must(worlds.Create(d.t.Context(), setup.Catalog, worlds.CreateOptions{Seed: 1}, setup.Loader())).WorldID
}

// archive does what `backup create` does.
func (d dataDir) archive(place backup.Place) Written {
	m := d.open()
	defer m.Close()
	begin := BeginOffline(d.setup(unsyncedFS{}), m.Store.BackupState(), func(err error) { d.t.Error(err) })
	return must(Archiver{World: m, Place: place, Begin: begin}.Write(d.t.Context()))
}

// snapshots returns the saves in the history of the only world, newest first.
func (d dataDir) snapshots() (saves []string, all []history.Snapshot) {
	m := d.open()
	defer m.Close()
	h := must(m.History(d.t.Context(), history.Reader))
	all = must(h.List(d.t.Context()))
	for _, s := range all {
		saves = append(saves, string(must(h.Read(d.t.Context(), s.ID)).Text()))
	}
	return saves, all
}

// restore does what `backup restore` does. It takes Found and the flags from r.
func (d dataDir) restore(fsys disk.FS, r Restore) (Restored, error) {
	r.Setup = d.setup(fsys)
	r.FS = fsys
	r.Template = template()
	defer r.Close()
	if err := r.Plan(d.t.Context()); err != nil {
		return r.Result, err
	}
	err := r.Run(d.t.Context())
	return r.Result, err
}

func sourceAt(t *testing.T, path string) Source {
	s := ParseSource(config.BackupPlace(path))
	s.Progress = func(string) {}
	s.Warn = func(err error) { t.Error(err) }
	return s
}

func fixture(t *testing.T) Found { return must(sourceAt(t, fixtureDir).Find(t.Context(), Choice{})) }

// unsyncedFS is the real disk without its slow syncs.
type unsyncedFS struct{ disk.OS }

func (unsyncedFS) SyncDir(string) error { return nil }

func (u unsyncedFS) Create(path string, perm fs.FileMode) (disk.File, error) {
	file, err := u.OS.Create(path, perm)
	return unsyncedFile{file}, err
}

type unsyncedFile struct{ disk.File }

func (unsyncedFile) Sync() error { return nil }
