package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/store/postgres"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

const (
	goldenID = "c5f2a7d0-61be-4e39-b7a8-0f4c8d21e953"
	goldenT  = 1_800_000_000
	mira     = "7db564b385827fcad7807ffc3adabb00"
)

// contract lists the tests that every catalog and its stores must pass. Each test gets an empty catalog.
var contract = map[string]func(*testing.T, store.Catalog){
	"AWorldComesBackAsTheSameBytes":     aWorldComesBackAsTheSameBytes,
	"AddingIsAtomic":                    addingIsAtomic,
	"TwoFirstStartsMakeOneWorld":        twoFirstStartsMakeOneWorld,
	"OnlyOneProcessCanLockAWorld":       onlyOneProcessCanLockAWorld,
	"EveryFlushStoresACompleteWorld":    everyFlushStoresACompleteWorld,
	"TheFlushAfterAPanicStoresAll":      theFlushAfterAPanicStoresAll,
	"OverwritingLeavesNoRowBehind":      overwritingLeavesNoRowBehind,
	"TheAccessListIsKeptAndSetAside":    theAccessListIsKeptAndSetAside,
	"TheLoaderValidatesWhatWasStored":   theLoaderValidatesWhatWasStored,
	"EachWorldHasAHistoryOfItsOwn":      eachWorldHasAHistoryOfItsOwn,
	"ACopyHasTheSaveAccessAndSnapshots": aCopyHasTheSaveAccessAndSnapshots,
	"EachWorldHasItsOwnBackupState":     eachWorldHasItsOwnBackupState,
	"ARenamedWorldIsListedByItsName":    aRenamedWorldIsListedByItsName,
	"DeletingLeavesNothingOfAWorld":     deletingLeavesNothingOfAWorld,
	"AnImportedHistoryGoesOn":           anImportedHistoryGoesOn,
}

func TestFolders(t *testing.T) {
	for name, test := range contract {
		t.Run(name, func(t *testing.T) { test(t, folder.DataDir{FS: disk.OS{}, Path: t.TempDir()}) })
	}
}

func TestPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	// With a publication, PostgreSQL refuses to update or delete from a table that has no key.
	server.SQL("CREATE PUBLICATION everything FOR ALL TABLES")
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			server.SQL("DROP SCHEMA IF EXISTS driftlands CASCADE")
			db := must(postgres.Open(server.URL()))
			defer db.Close()
			test(t, db)
		})
	}
}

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

// golden returns the golden save, with pairs of old and new text replaced.
func golden(edits ...string) []byte {
	text := string(must(os.ReadFile("../worlds/testdata/format-1.json")))
	return []byte(strings.NewReplacer(edits...).Replace(text))
}

// otherWorld is like golden, but gives the world a new id and name.
func otherWorld(edits ...string) []byte {
	return golden(append(edits, goldenID, uuid.NewString(), "Skär", uuid.NewString())...)
}

func loader() worlds.Loader {
	settings := config.Defaults()
	options := game.Options{
		Content:        must(content.Load(settings.Content)),
		Tide:           settings.Tide,
		MaxPlayers:     8,
		CheckpointSecs: 10,
		Stats:          true,
	}
	return worlds.NewLoader(options, time.Unix(goldenT, 0))
}

func add(catalog store.Catalog, save []byte) store.Entry {
	doc := parse(save)
	return must(catalog.Add(context.Background(), func([]store.Entry) (*store.NewWorld, error) {
		return &store.NewWorld{WorldID: doc.WorldID, WorldName: doc.WorldName, Save: doc}, nil
	}))
}

func locked(t *testing.T, s store.Store) store.Store {
	check(t, s.Lock())
	t.Cleanup(func() { _ = s.Unlock() })
	return s
}

func wantSave(t *testing.T, s store.Store, want []byte) {
	t.Helper()
	if !bytes.Equal(storedText(s), want) {
		t.Fatalf("got\n%.3000s\nwant\n%.3000s", storedText(s), want)
	}
}

func aWorldComesBackAsTheSameBytes(t *testing.T, catalog store.Catalog) {
	var rows strings.Builder // more than two pages
	for i := range 11_000 {
		fmt.Fprintf(&rows, "      \"day %05d\": {\"z\":1.50,\"a\":1e400},\n", i)
	}
	for _, save := range [][]byte{
		golden(),
		otherWorld(`      "today"`, rows.String()+`      "today"`),
		golden(goldenID, uuid.NewString(), `Skär`, `\u0000'; --`,
			`"today": {"rain":true}`, `"\u0000": null,`+"\n"+`      "a/b": "\u0000"`),
	} {
		entry := add(catalog, save)
		wantSave(t, catalog.Open(entry), save)
		if found := must(worlds.Find(catalog, entry.WorldID)); found != entry {
			t.Error(found)
		}
	}
}

func addingIsAtomic(t *testing.T, catalog store.Catalog) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := catalog.Add(ctx, func([]store.Entry) (*store.NewWorld, error) {
		cancel()
		return &store.NewWorld{WorldID: goldenID, Save: parse(golden())}, nil
	})
	if all := must(catalog.List()); err == nil || len(all) > 0 {
		t.Fatal(err, all)
	}
	entry := add(catalog, golden())
	if all := must(catalog.List()); len(all) != 1 || all[0] != entry || entry.WorldName != `Skär "two"` {
		t.Error(entry, all)
	}
}

func twoFirstStartsMakeOneWorld(t *testing.T, catalog store.Catalog) {
	var starts sync.WaitGroup
	for range 6 {
		starts.Go(func() {
			_, err := worlds.Create(t.Context(), catalog, worlds.CreateOptions{IfMissing: true}, loader())
			if err != nil && !errors.Is(err, persist.ErrInUse) {
				t.Error(err)
			}
		})
	}
	starts.Wait()
	if len(must(catalog.List())) != 1 {
		t.Error(catalog.List())
	}
}

func onlyOneProcessCanLockAWorld(t *testing.T, catalog store.Catalog) {
	entry := add(catalog, golden())
	first, second := locked(t, catalog.Open(entry)), catalog.Open(entry)
	locked(t, catalog.Open(add(catalog, otherWorld())))
	check(t, first.PublishEndpoint([]byte("this way")))
	check(t, second.Unlock())
	endpoint, expired, err := second.Endpoint()
	if !errors.Is(second.Lock(), persist.ErrInUse) ||
		string(endpoint) != "this way" ||
		expired ||
		first.Problem() != nil {
		t.Fatal(endpoint, expired, err)
	}
	check(t, first.Unlock())
	if endpoint, expired, err := locked(t, second).Endpoint(); endpoint != nil || expired || err != nil {
		t.Error(endpoint, expired, err)
	}
}

func everyFlushStoresACompleteWorld(t *testing.T, catalog store.Catalog) {
	s := catalog.Open(add(catalog, golden(`"x":3150,"y":50,"docking":"1:0:8"`, `"x":50,"y":50,"docking":""`)))
	world := open(t, s)
	options := persist.FlushOptions{PreviousSaves: 1, Deadline: time.Minute}
	flusher := persist.NewFlusher(s, world.Encoder.Fork(), options, zerolog.Nop())
	flusher.EndOfDrain(world.World.Tables().Commit(), time.Now())
	rng := rand.New(rand.NewPCG(8, 8))
	done := map[string]int{}
	world.World.Step(goldenT, []game.Input{{Connection: "c", Action: game.Join{Player: mira, Name: "Mira"}}})
	built := []string{"999"}
	for range 400 {
		command := [][2]string{
			{"place", fmt.Sprintf(`"structureId":"chest","x":%d,"y":%d,"rotation":0`, rng.IntN(5)-2, rng.IntN(5)-2)},
			{"demolish", fmt.Sprintf(`"instanceId":%q`, built[rng.IntN(len(built))])},
			{[]string{"store", "take"}[rng.IntN(2)], `"container":"s10","itemId":"wood","count":1`},
		}[rng.IntN(3)]
		action := game.Decode(command[0], fmt.Appendf(nil, `{"type":%q,%s}`, command[0], command[1]))
		give := game.Give{Player: mira, Item: "wood", Count: 2}
		inputs := []game.Input{{Connection: "c", Seq: 1, Action: action}, {Action: give}}
		result := world.World.Step(goldenT, inputs).Results[0].Message
		if result.OK {
			done[command[0]]++
		}
		if result.InstanceID != "" {
			built = append(built[max(len(built)-8, 0):], result.InstanceID)
		}
		commit := world.World.Tables().Commit()
		flusher.EndOfDrain(commit, time.Now())
		if commit.Unsaved && rng.IntN(8) == 0 {
			check(t, flusher.Flush())
			wantSave(t, s, world.Encoder.Encode(commit.View).Text())
			done["flush"]++
		}
	}
	if len(done) != 5 {
		t.Errorf("only these were tried: %v", done)
	}
}

// buggySaves runs each flush inside the hook around, so that a test can inject a panic.
type buggySaves struct {
	persist.Saves
	around func(flush func())
}

func (s *buggySaves) Flush(save persist.PendingSave, backups int) (warning, err error) {
	s.around(func() { warning, err = s.Saves.Flush(save, backups) })
	return warning, err
}

func theFlushAfterAPanicStoresAll(t *testing.T, catalog store.Catalog) {
	s := catalog.Open(add(catalog, golden(`"x":3150,"y":50,"docking":"1:0:8"`, `"x":50,"y":50,"docking":""`)))
	world := open(t, s)
	noBug := func(flush func()) { flush() }
	saves, encoder := &buggySaves{s, noBug}, world.Encoder.Fork()
	flusher := persist.NewFlusher(saves, encoder, persist.FlushOptions{Deadline: time.Minute}, zerolog.Nop())
	flusher.EndOfDrain(world.World.Tables().Commit(), time.Now())
	drain := func(action game.Action) (number int64) {
		world.World.Step(goldenT, []game.Input{{Connection: "c", Seq: 1, Action: action}})
		commit := world.World.Tables().Commit()
		if !commit.Unsaved {
			t.Fatalf("%+v changed nothing", action)
		}
		flusher.EndOfDrain(commit, time.Now())
		return commit.Drain
	}
	drain(game.Join{Player: mira, Name: "Mirabel"})
	check(t, flusher.Flush())

	for _, bug := range []func(flush func()){
		func(func()) { panic("before the write") },
		func(flush func()) {
			flush()
			panic("after the write")
		},
		// An empty encoder panics as it hashes. With PostgreSQL, the panic happens on another goroutine,
		// after rows have been sent.
		func(flush func()) {
			working := *encoder
			defer func() { *encoder = working }()
			*encoder = persist.Encoder{}
			flush()
		},
	} {
		stored := drain(game.Decode("store", []byte(`{"type":"store","container":"s10","itemId":"wood","count":1}`)))
		saves.around = bug
		if !panics(func() { _ = flusher.Flush() }) {
			t.Fatal("the panic did not reach the caller")
		}
		saves.around = noBug
		if durable := flusher.Durable(); durable.Drain >= stored {
			t.Errorf("drain %d is called durable", durable.Drain)
		}
		if problem := must(loader().Verify(s))[0].Problem; problem != "" {
			t.Error(problem)
		}

		drain(game.Give{Player: mira, Item: "stone", Count: 1}) // this does not change the chest's row
		check(t, flusher.Flush())
		wantSave(t, s, world.Encoder.Encode(world.World.Tables().Peek()).Text())
	}
}

func panics(work func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	work()
	return false
}

func overwritingLeavesNoRowBehind(t *testing.T, catalog store.Catalog) {
	s := locked(t, catalog.Open(add(catalog, golden())))
	otherSave := otherWorld()
	other := catalog.Open(add(catalog, otherSave))
	renamed := golden("Skär", "Holm", `      "plank": {},`+"\n", "", `"today"`, `"tomorrow"`, `"hits":3`, `"hits":4`)
	kept := must(s.KeepBeforeMigrate(parse(golden()), time.Now()))
	check(t, s.Overwrite(parse(renamed)))
	wantSave(t, s, renamed)
	wantSave(t, other, otherSave)
	if !strings.Contains(kept, "save.before-migrate-") {
		t.Error(kept)
	}
}

func theAccessListIsKeptAndSetAside(t *testing.T, catalog store.Catalog) {
	entry := add(catalog, golden())
	s := locked(t, catalog.Open(entry))
	reader := catalog.Open(entry).Access()
	for _, text := range []string{"first", "\x00 second"} {
		if _, err := reader.Read(); !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		check(t, s.Access().Write([]byte("overwritten")))
		check(t, s.Access().Write([]byte(text)))
		if got := must(reader.Read()); string(got) != text {
			t.Fatalf("%q", got)
		}
		must(s.SetAside(reader.String(), time.Unix(goldenT, 0)))
	}
}

func theLoaderValidatesWhatWasStored(t *testing.T, catalog store.Catalog) {
	s := locked(t, catalog.Open(add(catalog, golden())))
	for want, save := range map[error][]byte{
		persist.ErrVersion:     golden(`"saveFormatVersion": 1`, `"saveFormatVersion": 2`),
		persist.ErrNoValidSave: golden(`"hits":3`, `"hits":"three"`),
	} {
		check(t, s.Overwrite(parse(save)))
		if _, err := loader().Load(s); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	check(t, s.Overwrite(parse(golden(`"hits":3`, `"hits":2`))))
	if results := must(loader().Verify(s)); !strings.Contains(results[0].Problem, "checksums of harvestDiffs") {
		t.Error(results)
	}
}

func ids(h *history.History) (all []int64) {
	for _, s := range must(h.List(context.Background())) {
		all = append(all, s.ID)
	}
	return all
}

func eachWorldHasAHistoryOfItsOwn(t *testing.T, catalog store.Catalog) {
	ctx := t.Context()
	auto := history.Snapshot{Kind: history.Auto}
	keep := history.Retention{Newest: 2}
	version := func(n int) []byte { return golden(`"hits":3`, fmt.Sprint(`"hits":`, n)) }
	for _, save := range [][]byte{golden(), otherWorld()} {
		s := locked(t, catalog.Open(add(catalog, save)))
		if _, err := s.History(ctx, history.Reader); !errors.Is(err, history.ErrNoHistory) {
			t.Fatal(err)
		}
		h := must(s.History(ctx, history.LockHolder))
		for n := 1; n <= 6; n++ {
			made := must(h.Add(ctx, auto, parse(version(n)), keep))
			if n == 2 {
				check(t, h.Pin(ctx, made.ID, true))
			}
		}
		if _, err := h.Add(ctx, auto, parse(version(6)), keep); !errors.Is(err, history.ErrUnchanged) {
			t.Error(err)
		}
		check(t, h.Delete(ctx, 6))
		must(h.Add(ctx, history.Snapshot{Kind: history.Manual, Name: "純's"}, parse(version(7)), keep))
		if got := fmt.Sprint(ids(h)); got != "[7 5 2]" || must(h.Find(ctx, "純's")).ID != 7 || h.Size() == 0 {
			t.Error(got)
		}
		defer func() { // deferred, so that it runs after the other world has pruned the same parts
			for _, id := range ids(h) {
				if !bytes.Equal(must(h.Read(ctx, id)).Text(), version(int(id))) {
					t.Errorf("snapshot %d differs", id)
				}
			}
			check(t, h.Close())
		}()
	}
}

func maintain(t *testing.T, s store.Store) *worlds.Maintenance {
	w := &worlds.Maintenance{
		Store:    s,
		Loader:   loader(),
		Progress: func(string) {},
		Warn:     func(err error) { t.Error(err) },
	}
	t.Cleanup(w.Close)
	return w
}

func aCopyHasTheSaveAccessAndSnapshots(t *testing.T, catalog store.Catalog) {
	ctx := t.Context()
	list := must(os.ReadFile("access/testdata/format-1.json"))
	sourceDir := folder.DataDir{FS: disk.OS{}, Path: t.TempDir()}
	secondDir := folder.DataDir{FS: disk.OS{}, Path: t.TempDir()}
	from := maintain(t, locked(t, sourceDir.Open(add(sourceDir, golden()))))
	check(t, from.Store.Access().Write(list))
	made := must(from.Snapshot(ctx, must(from.Load(false)), history.Manual, "first", true))

	firstCopy := maintain(t, catalog.Open(must(from.CopyTo(ctx, catalog, "", nil)).Entry))
	if _, err := from.CopyTo(ctx, catalog, "", nil); !strings.Contains(fmt.Sprint(err), "never merged") {
		t.Error(err)
	}
	secondCopy := maintain(t, secondDir.Open(must(firstCopy.CopyTo(ctx, secondDir, "", nil)).Entry))
	for _, w := range []*worlds.Maintenance{firstCopy, secondCopy} {
		wantSave(t, w.Store, golden())
		h := must(w.History(ctx, history.Writer))
		if !bytes.Equal(must(w.Store.Access().Read()), list) || must(h.Find(ctx, "first")) != made ||
			!bytes.Equal(must(h.Read(ctx, made.ID)).Text(), golden()) {
			t.Errorf("%s differs", w.Store)
		}
		if next := must(w.Snapshot(ctx, must(w.Load(false)), history.Manual, "", false)); next.ID != made.ID+1 {
			t.Error(next)
		}
	}
}

func wantNoFile(t *testing.T, file store.File) {
	t.Helper()
	if text, err := file.Read(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s: got %q, %v", file, text, err)
	}
}

func eachWorldHasItsOwnBackupState(t *testing.T, catalog store.Catalog) {
	other := catalog.Open(add(catalog, otherWorld()))
	n := &store.NewWorld{WorldID: goldenID, Save: parse(golden()), BackupState: []byte("first")}
	entry := must(worlds.Add(t.Context(), catalog, n))
	reader := catalog.Open(entry).BackupState()
	if got := must(reader.Read()); string(got) != "first" {
		t.Errorf("%q", got)
	}

	s := locked(t, catalog.Open(entry))
	check(t, s.BackupState().Write([]byte("second")))
	check(t, s.Overwrite(parse(golden(`"hits":3`, `"hits":4`)))) // as the restore of a snapshot does
	if got := must(reader.Read()); string(got) != "second" {
		t.Errorf("%q", got)
	}
	wantNoFile(t, s.Access())
	wantNoFile(t, other.BackupState())
}

func aRenamedWorldIsListedByItsName(t *testing.T, catalog store.Catalog) {
	other := add(catalog, otherWorld())
	entry := add(catalog, golden())
	s := locked(t, catalog.Open(entry))
	renamed := golden("Skär", "Holm")
	check(t, s.Rename(parse(renamed)))
	wantSave(t, catalog.Open(entry), renamed)

	if _, err := worlds.Find(catalog, entry.WorldName); !errors.Is(err, worlds.ErrNoUniqueWorld) {
		t.Error("the old name:", err)
	}
	found := must(worlds.Find(catalog, `Holm "two"`))
	if _, name := catalog.Open(found).Identify(); found.WorldID != goldenID || name != found.WorldName {
		t.Error(found, name)
	}
	if found := must(worlds.Find(catalog, other.WorldName)); found != other {
		t.Error(found)
	}
}

func deletingLeavesNothingOfAWorld(t *testing.T, catalog store.Catalog) {
	ctx := t.Context()
	fill := func(save []byte) *worlds.Maintenance {
		w := maintain(t, catalog.Open(add(catalog, save)))
		check(t, w.Lock())
		check(t, w.Store.Access().Write([]byte("access")))
		check(t, w.Store.BackupState().Write([]byte("state")))
		must(w.Snapshot(ctx, must(w.Load(false)), history.Manual, "", true))
		return w
	}
	otherSave := otherWorld()
	other, deleted := fill(otherSave), fill(golden())
	check(t, deleted.Delete(ctx))
	deleted.Close()
	if all := must(catalog.List()); len(all) != 1 || all[0].WorldID == goldenID {
		t.Fatal(all)
	}
	wantSave(t, other.Store, otherSave)
	must(other.Store.BackupState().Read())
	if !bytes.Equal(must(must(other.History(ctx, history.Reader)).Read(ctx, 1)).Text(), otherSave) {
		t.Error("the other world's snapshot differs")
	}

	smaller := golden(`      "plank": {},`+"\n", "")
	again := locked(t, catalog.Open(add(catalog, smaller)))
	wantSave(t, again, smaller)
	wantNoFile(t, again.Access())
	wantNoFile(t, again.BackupState())
	if _, err := again.History(ctx, history.Reader); !errors.Is(err, history.ErrNoHistory) {
		t.Error(err)
	}
}

func anImportedHistoryGoesOn(t *testing.T, catalog store.Catalog) {
	ctx := t.Context()
	version := func(n int64) []byte { return golden(`"hits":3`, fmt.Sprint(`"hits":`, n)) }
	source := must(history.Open(ctx, t.TempDir(), history.Writer))
	defer source.Close()
	for n := range int64(3) {
		must(source.Add(ctx, history.Snapshot{Kind: history.Manual}, parse(version(n+1)), history.Retention{}))
	}
	check(t, source.Delete(ctx, 1))

	w := maintain(t, catalog.Open(add(catalog, version(4))))
	check(t, w.Lock())
	check(t, w.ImportHistoryIfNone(ctx, source))
	must(w.Snapshot(ctx, must(w.Load(false)), history.BeforeRestore, "", true))
	check(t, w.ImportHistoryIfNone(ctx, source)) // as a restore that is run again does

	h := must(w.Store.History(ctx, history.Reader))
	defer h.Close()
	if got := fmt.Sprint(ids(h)); got != "[4 3 2]" {
		t.Fatal(got)
	}
	for _, id := range ids(h) {
		if !bytes.Equal(must(h.Read(ctx, id)).Text(), version(id)) {
			t.Errorf("snapshot %d differs", id)
		}
	}
}

func open(t *testing.T, s store.Store) *worlds.World {
	return must(worlds.Load(locked(t, s), loader(), "", zerolog.Nop()))
}

func parse(text []byte) *persist.Document { return persist.Parse("save.json", text) }

// storedText returns the stored save as text. It uses the loader, which puts rows from a database in order.
func storedText(s store.Store) []byte {
	return must(loader().Decode(must(s.Read(s.Live())))).Document.Text()
}
