package backup_test

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/worlds"
)

const (
	worldID  = "c5f2a7d0-61be-4e39-b7a8-0f4c8d21e953"
	mira     = "7db564b385827fcad7807ffc3adabb00"
	placeDir = "/place"
	day      = 24 * time.Hour
	year     = 365 * day
)

var (
	goldenSave   = must(os.ReadFile("../worlds/testdata/format-1.json"))
	goldenAccess = must(os.ReadFile("../store/access/testdata/format-1.json"))
	goldenTime   = time.Unix(1_800_000_000, 0) // the clock of the golden save
	// Both times are soon after that. A day begins by the local time.
	noon     = time.Date(2027, 1, 17, 12, 0, 0, 0, time.Local)
	midnight = time.Date(2027, 1, 18, 0, 0, 0, 0, time.Local)

	errInjected = errors.New("injected failure")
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

// at runs a test under a fake clock that shows start.
func at(t *testing.T, start time.Time, test func(*testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start))
		test(t)
	})
}

// pass advances the fake clock, and lets everything that is due by then finish.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

var gameOptions = sync.OnceValue(func() game.Options {
	settings := config.Defaults()
	return game.Options{
		Content:        must(content.Load(settings.Content)),
		Tide:           settings.Tide,
		MaxPlayers:     8,
		CheckpointSecs: 10,
		Stats:          true,
	}
})

func loader() worlds.Loader { return worlds.NewLoader(gameOptions(), time.Now()) }

// playIn returns the name of the last play in a save. See server.play.
func playIn(save []byte) string {
	_, rest, _ := strings.Cut(string(save), mira+`": {"name":"`)
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

func parse(save []byte) *persist.Document { return persist.Parse("save.json", save) }

// A testPlace is a folder on a disk in memory.
type testPlace struct {
	backup.Folder
	disk *disktest.Disk
}

func placeOn(d *disktest.Disk) testPlace { return testPlace{backup.Folder{FS: d, Path: placeDir}, d} }

func newPlace(t *testing.T) testPlace {
	p := placeOn(disktest.New())
	check(t, disk.MkdirAll(p.disk, placeDir))
	return p
}

// peek returns a copy of the place, which can be read without passing the hook of its disk.
func (p testPlace) peek() testPlace { return placeOn(p.disk.Kill()) }

func (p testPlace) archives() []backup.Archive {
	return must(backup.List(context.Background(), p.peek(), worldID))
}

func (p testPlace) fileNames() (names []string) {
	for _, f := range must(p.peek().List(context.Background(), "")) {
		names = append(names, f.Name)
	}
	return names
}

// kinds describes the archives, oldest first.
func (p testPlace) kinds() string {
	var kinds []string
	for _, a := range slices.Backward(p.archives()) {
		kinds = append(kinds, string(a.Kind))
	}
	return strings.Join(kinds, " ")
}

func (p testPlace) wantKinds(t *testing.T, want string) {
	t.Helper()
	if got := p.kinds(); got != want {
		t.Fatalf("the place has [%s], want [%s]", got, want)
	}
}

func (p testPlace) get(name backup.Name) *backup.Unpacked {
	return must(backup.GetByName(context.Background(), p.peek(), name))
}

func (p testPlace) overwrite(t *testing.T, name string, data []byte) {
	check(t, disk.WriteAndSync(p.disk, placeDir+"/"+name, data, 0o600))
}

// reader returns a Reader whose warnings fail the test.
func (p testPlace) reader(t *testing.T) *backup.Reader {
	return &backup.Reader{
		Place:    p.peek(),
		Archives: p.archives(),
		Progress: func(string) {},
		Warn:     func(err error) { t.Error(err) },
	}
}

// onlyHead returns the archive that a restore would take without asking.
func (p testPlace) onlyHead(t *testing.T) *backup.Unpacked {
	t.Helper()
	heads := must(p.reader(t).Heads(t.Context()))
	if len(heads) != 1 {
		t.Fatalf("%d heads among\n%s", len(heads), strings.Join(p.fileNames(), "\n"))
	}
	return heads[0]
}

func (p testPlace) wantNewestPlay(t *testing.T, want string) {
	t.Helper()
	if got := playIn(p.onlyHead(t).Save); got != want {
		t.Fatalf("a restore would have the play %q, want %q", got, want)
	}
}

// wantRestorable checks that every zip file is undamaged, and that every light archive has its full archive.
func (p testPlace) wantRestorable(t *testing.T) {
	t.Helper()
	copied := p.peek()
	for _, name := range p.fileNames() {
		if strings.HasSuffix(name, ".zip") {
			_, err := backup.Get(t.Context(), copied, name)
			check(t, err)
		}
	}
	p.wantFulls(t)
}

// wantFulls checks that every light archive has its full archive.
func (p testPlace) wantFulls(t *testing.T) {
	t.Helper()
	names := p.fileNames()
	for _, a := range p.archives() {
		if a.Kind == backup.Light && !slices.Contains(names, p.get(a.Name).Full) {
			t.Fatalf("%s has lost its full archive", a.Name)
		}
	}
}

// A remotePlace is no Folder, so an Uploader treats it as a bucket. It calls before ahead of each request.
type remotePlace struct {
	backup.Place
	before func(request, name string) error
}

func (p remotePlace) List(ctx context.Context, prefix string) ([]backup.File, error) {
	if err := p.before("list", prefix); err != nil {
		return nil, err
	}
	return p.Place.List(ctx, prefix)
}

func (p remotePlace) Size(ctx context.Context, name string) (int64, error) {
	if err := p.before("size", name); err != nil {
		return 0, err
	}
	return p.Place.Size(ctx, name)
}

func (p remotePlace) Get(ctx context.Context, name string) ([]byte, error) {
	if err := p.before("get", name); err != nil {
		return nil, err
	}
	return p.Place.Get(ctx, name)
}

func (p remotePlace) Put(ctx context.Context, name string, contents *io.SectionReader) error {
	if err := p.before("put", name); err != nil {
		return err
	}
	return p.Place.Put(ctx, name, contents)
}

func (p remotePlace) Remove(ctx context.Context, name string) error {
	if err := p.before("remove", name); err != nil {
		return err
	}
	return p.Place.Remove(ctx, name)
}
