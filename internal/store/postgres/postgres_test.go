package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/config"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

// The behaviour that this store shares with the folder store is tested in the package store.

const mira = "7db564b385827fcad7807ffc3adabb00"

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

func golden() []byte { return must(os.ReadFile("../../worlds/testdata/format-1.json")) }

func loader() worlds.Loader {
	settings := config.Defaults()
	options := game.Options{
		Content:        must(content.Load(settings.Content)),
		Tide:           settings.Tide,
		MaxPlayers:     8,
		CheckpointSecs: 10,
	}
	return worlds.NewLoader(options, time.Unix(1_800_000_000, 0))
}

func connect(t *testing.T, url string) *Database {
	db := must(Open(url))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func theWorld(db *Database) store.Store { return db.Open(must(worlds.Find(db, ""))) }

// A session is a world in which the player Mira stands beside her chest. It reaches its database through a relay.
type session struct {
	*worlds.World
	t       *testing.T
	server  *pgtest.Server
	relay   *relay
	flusher *persist.Flusher
}

func newSession(t *testing.T) *session {
	t.Parallel()
	s := &session{t: t, server: pgtest.Start(t)}
	s.relay = newRelay(t, s.server.Address)
	db := connect(t, strings.Replace(s.server.URL(), s.server.Address, s.relay.address, 1))
	save := bytes.Replace(golden(),
		[]byte(`"x":3150,"y":50,"docking":"1:0:8"`), []byte(`"x":50,"y":50,"docking":""`), 1)
	must(db.Add(t.Context(), func([]store.Entry) (*store.NewWorld, error) {
		doc := parse(save)
		return &store.NewWorld{WorldID: doc.WorldID, WorldName: doc.WorldName, Save: doc}, nil
	}))
	locked := theWorld(db)
	check(t, locked.Lock())
	s.World = must(worlds.Load(locked, loader(), "", zerolog.Nop()))
	s.Store.(*World).stopRenewing() // otherwise a renewal might hit the fault that is meant for a flush
	options := persist.FlushOptions{Deadline: time.Minute}
	s.flusher = persist.NewFlusher(s.Store, s.Encoder.Fork(), options, zerolog.Nop())
	s.flusher.EndOfDrain(s.World.World.Tables().Commit(), time.Now())
	s.step(game.Input{Connection: "c", Action: game.Join{Player: mira, Name: "Mira"}})
	check(t, s.flusher.Flush())
	return s
}

func (s *session) step(input game.Input) drain.Outcome {
	outcome := s.World.World.Step(0, []game.Input{input})
	s.flusher.EndOfDrain(s.World.World.Tables().Commit(), time.Now())
	return outcome
}

func (s *session) do(kind, fields string) {
	s.t.Helper()
	action := game.Decode(kind, fmt.Appendf(nil, `{"type":%q,%s}`, kind, fields))
	if result := s.step(game.Input{Connection: "c", Seq: 1, Action: action}).Results[0].Message; !result.OK {
		s.t.Fatalf("%+v", result)
	}
}

const (
	someWood = `"container":"s10","itemId":"wood","count":4`
	aChest   = `"structureId":"chest","x":0,"y":2,"rotation":0`
)

func (s *session) stored() []byte { return storedText(theWorld(connect(s.t, s.server.URL()))) }

func (s *session) isStored() bool {
	return bytes.Equal(s.stored(), s.Encoder.Encode(s.World.World.Tables().Peek()).Text())
}

func (s *session) flushFails() {
	s.t.Helper()
	before := s.flusher.Durable().Drain
	if err := s.flusher.Flush(); !errors.Is(err, store.ErrUnavailable) || s.flusher.Durable().Drain != before {
		s.t.Fatal(err, s.flusher.Durable())
	}
}

func (s *session) flushStoresAll() {
	s.t.Helper()
	check(s.t, s.flusher.Flush())
	if !s.isStored() {
		s.t.Fatalf("the database has\n%s", s.stored())
	}
}

func TestAnUnacknowledgedCommitDoesNotDuplicateItemsThatAreMovedBack(t *testing.T) {
	s := newSession(t)
	s.do("store", someWood)
	s.do("place", aChest)
	deliver := s.relay.cutAtCommit()
	s.flushFails()
	deliver()
	if !s.isStored() {
		t.Fatal("the commit did not land, so the test proves nothing")
	}
	s.do("take", someWood)
	s.do("demolish", `"instanceId":"11"`)
	s.flushStoresAll()
}

func TestALateCommitDoesNotOverwriteTheNext(t *testing.T) {
	s := newSession(t)
	s.do("store", someWood)
	deliver := s.relay.cutAtCommit()
	s.flushFails()
	s.do("take", someWood)
	var late sync.WaitGroup
	late.Go(func() {
		time.Sleep(300 * time.Millisecond)
		deliver()
	})
	check(t, s.flusher.Flush())
	late.Wait()
	if !s.isStored() {
		t.Fatalf("the database has\n%s", s.stored())
	}

	before, w := s.stored(), s.Store.(*World)
	w.sent--
	if w.Overwrite(parse(golden())) == nil || !bytes.Equal(s.stored(), before) {
		t.Error("a commit with an outdated number was accepted")
	}
}

func TestAFlushToASilentDatabaseTimesOutAndTheNextCatchesUp(t *testing.T) {
	s := newSession(t)
	s.do("place", aChest)
	s.relay.silent.Store(true)
	s.flushFails()
	w := s.Store.(*World)
	sent := w.sent
	if err := w.Access().Write(nil); !errors.Is(err, store.ErrUnavailable) || w.sent != sent {
		t.Error("a joining player would wait for the silent database again:", err)
	}
	s.relay.silent.Store(false)
	s.do("store", someWood)
	s.flushStoresAll()
	if s.Store.Problem() != nil {
		t.Error(s.Store.Problem())
	}
}

// This simulates a failover to a replica that missed the Lock. The next lock holder then gets the same fence.
func TestAFenceThatIsIssuedTwiceServesOnlyItsLaterHolder(t *testing.T) {
	s := newSession(t)
	s.server.SQL("UPDATE worlds SET (fence, holder, commit_number, lease_until) = (0, '', 0, NULL)")
	next := theWorld(connect(t, s.server.URL()))
	check(t, next.Lock())
	s.do("store", someWood)
	if err := s.flusher.Flush(); !errors.Is(err, persist.ErrLost) {
		t.Error(err)
	}
	check(t, errors.Join(s.Store.Unlock(), next.Overwrite(parse(golden())), next.Unlock()))
}

func TestAStandbyWaitsOneMoreLeaseAfterAnOutageThatWasNoRestart(t *testing.T) {
	s := newSession(t)
	db := connect(t, strings.Replace(s.server.URL(), s.server.Address, s.relay.address, 1))
	standby := theWorld(db)
	s.relay.silent.Store(true)
	for began := time.Now(); time.Since(began) <= leaseTime; {
		if err := standby.Lock(); !errors.Is(err, store.ErrUnavailable) {
			t.Fatal(err)
		}
	}
	s.relay.silent.Store(false)
	for range 2 {
		if !errors.Is(standby.Lock(), persist.ErrInUse) {
			t.Fatal("the standby did not wait")
		}
	}
	db.outageEndedAt = db.outageEndedAt.Add(-leaseTime)
	check(t, errors.Join(standby.Lock(), standby.Unlock()))
}

func TestAProcessThatHasLostTheWorldWritesNothing(t *testing.T) {
	s := newSession(t)
	h := must(s.Store.History(t.Context(), history.LockHolder))
	s.server.SQL("UPDATE worlds SET lease_until = NULL")
	next := theWorld(connect(t, s.server.URL())).(*World)
	check(t, next.Lock())
	next.stopRenewing()
	dumpTables := func() string {
		return s.server.SQL("SELECT w::text FROM worlds w UNION ALL SELECT r::text FROM world_rows r " +
			"UNION ALL SELECT f::text FROM files f UNION ALL SELECT s::text FROM all_snapshots s")
	}
	before := dumpTables()
	s.do("store", someWood)
	_, snapshotErr := h.Add(t.Context(), history.Snapshot{Kind: history.Manual}, parse(golden()), history.Retention{})
	for i, err := range []error{
		snapshotErr,
		s.flusher.FlushWithRetry(t.Context()),
		s.Store.Overwrite(parse(golden())),
		s.Store.Access().Write([]byte("{}")),
		s.Store.PublishEndpoint([]byte("{}")),
		s.Store.Problem(),
	} {
		if !errors.Is(err, persist.ErrLost) {
			t.Errorf("write %d: %v", i, err)
		}
	}
	check(t, s.Store.Unlock())
	if dumpTables() != before {
		t.Error("the database has changed")
	}
}

func TestARowThatHasNoPlaceInTheSaveIsDamage(t *testing.T) {
	s := newSession(t)
	s.server.SQL("INSERT INTO world_rows SELECT id, 'pets', 'cat', '{}' FROM worlds")
	if _, err := loader().Load(s.Store); !errors.Is(err, persist.ErrNoValidSave) {
		t.Error(err)
	}
}

func TestTheSchemaIsMadeOnceAndANewerOneIsRefused(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	var starts sync.WaitGroup
	for range 16 {
		starts.Go(func() {
			_, err := worlds.Create(t.Context(), connect(t, server.URL()), worlds.CreateOptions{IfMissing: true}, loader())
			if err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
	if server.SQL("SELECT version, (SELECT count(*) FROM worlds) FROM schema_version") != "2 1" {
		t.Error("there must be version 2, and one world")
	}
	server.SQL("UPDATE schema_version SET version = 99")
	if _, err := connect(t, server.URL()).List(); !errors.Is(err, persist.ErrVersion) {
		t.Error(err)
	}
}

func TestADatabaseOfSchemaOneOpensWithAllItsData(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	server.SQL(string(must(os.ReadFile("testdata/schema-1.sql"))))
	w := theWorld(connect(t, server.URL()))
	h := must(w.History(context.Background(), history.Reader))
	for i, pair := range [][2][]byte{
		{storedText(w), golden()},
		{must(h.Read(t.Context(), must(h.Find(t.Context(), "first")).ID)).Text(), golden()},
		{must(w.Access().Read()), must(os.ReadFile("../access/testdata/format-1.json"))},
	} {
		if !bytes.Equal(pair[0], pair[1]) {
			t.Errorf("part %d is\n%s", i, pair[0])
		}
	}
	entries := []drain.Entry{{Action: drain.Joined}}
	err := w.Activity().Add(t.Context(), entries, nil)
	if !errors.Is(err, persist.ErrVersion) || server.SQL("SELECT version FROM schema_version") != "1" {
		t.Errorf("the schema was upgraded unasked, or the error is %v", err)
	}

	db := connect(t, server.URL())
	db.AllowUpgrade()
	check(t, theWorld(db).Activity().Add(t.Context(), entries, nil))
	if got := server.SQL("SELECT version, (SELECT count(*) FROM all_activity) FROM schema_version"); got != "2 1" {
		t.Errorf("the version and the number of log entries are %s", got)
	}
}

func TestEveryFormOfPasswordIsRedacted(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://ada:secret@host/db?sslmode=require":          "postgres://ada@host/db?sslmode=require",
		"postgresql://ada:se:cr%40et@[::1]:5432":                 "postgresql://ada@[::1]:5432",
		"postgres://host:5432/db?password=secret&user=ada":       "postgres://host:5432/db?user=ada",
		"postgres:///db?sslpassword=secret&password=secret":      "postgres:///db",
		"postgres://ada:secret%zz@host":                          "postgres://ada@host",
		"postgres://ada:secret@host:port":                        "postgres://ada@host:port",
		"postgres://host/db?password=secret&sslmode=maybe":       "postgres://host/db?sslmode=maybe",
		"postgres://host/db?connect_timeout=x&password=a%secret": "postgres://host/db?connect_timeout=x",
	} {
		db, err := Open(url)
		if got := Redact(url); got != want || strings.Contains(fmt.Sprint(db, err), "secret") {
			t.Errorf("%s: %s, %v, %v", url, got, db, err)
		}
	}
}

func parse(text []byte) *persist.Document { return persist.Parse("save.json", text) }

// storedText returns the stored save as text. It uses the loader, which puts rows from a database in order.
func storedText(s store.Store) []byte {
	return must(loader().Decode(must(s.Read(s.Live())))).Document.Text()
}
