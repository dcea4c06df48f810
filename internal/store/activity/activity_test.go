package activity

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"driftlands/internal/drain"
)

// What the two stores share is tested in the package store.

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

func want(t *testing.T, got any, want string) {
	t.Helper()
	if diff := cmp.Diff(want, fmt.Sprint(got)); diff != "" {
		t.Error(diff)
	}
}

func list(t *testing.T, log Log, saved Branches) []drain.Entry {
	return must(must(log.Timeline(t.Context(), saved)).List(t.Context(), Filter{}, 100))
}

func note(detail string) []drain.Entry {
	return []drain.Entry{{T: time.Now().Unix(), Action: "ran", Detail: detail}}
}

func details(t *testing.T, log Log) (all []string) {
	for _, e := range list(t, log, nil) {
		all = append(all, e.Detail)
	}
	return all
}

func TestSchemaOneOpensWithEveryFieldOfItsEntries(t *testing.T) {
	file := File{Dir: t.TempDir()}
	check(t, os.WriteFile(file.path(), must(os.ReadFile("testdata/schema-1.sqlite")), 0o644))
	log := Log{file}
	var stored, text string
	var encoded, described []string
	check(t, log.query(t.Context(), []any{&text}, func() { stored += text }, "SELECT entry FROM activity ORDER BY id"))
	for _, e := range list(t, log, Branches{"FIXTURERUN33": {Parent: "FIXTURERUN22", From: 10, To: 16}}) {
		encoded = append(encoded, string(rowOf(e).entry))
		described = append(described, Describe(e))
	}
	want(t, strings.Join(encoded, ""), stored)
	want(t, strings.Join(described, "; "), "changed their name from Mira; joined; gave 3 fiber to Mirja; "+
		"took 5 stone from the chest; discarded 5 stone; took 1 stone pick from the chest; discarded 1 stone pick; "+
		"stored 4 wood in the chest; placed the wall; demolished the workbench; took 4 wood back out of the chest; "+
		"removed the wall; rebuilt the workbench; put 5 stone back in the chest; put 1 stone pick back in the chest; "+
		"undid what Mirja had done; banned Mirja")
	check(t, log.Add(t.Context(), note("later"), nil))
}

func TestADamagedFileIsKeptAsideAndANewerOneIsLeftAlone(t *testing.T) {
	file := File{Dir: t.TempDir()}
	log := Log{file}
	check(t, os.WriteFile(file.path(), []byte(strings.Repeat("damage", 200)), 0o644))
	var warning error
	source := Source{log, func(err error) { warning = err }}
	check(t, source.CopyTo(t.Context(), Log{File{Dir: t.TempDir()}}))
	want(t, warning != nil, "true")

	want(t, strings.Contains(fmt.Sprint(log.Add(t.Context(), note("a"), nil)), "it is kept as"), "true")
	check(t, log.Add(t.Context(), note("b"), nil))
	want(t, details(t, log), "[b]")

	check(t, log.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec("PRAGMA user_version = 2")
		return err
	}))
	want(t, strings.Contains(fmt.Sprint(log.Add(t.Context(), note("c"), nil)), "run the newer"), "true")
	want(t, len(must(os.ReadDir(file.Dir))), "2")
}

func TestTheWriterRetriesInOrderAndPrunes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var isFixed atomic.Bool
		w := NewWriter(Log{File{Dir: t.TempDir(), IsTemporary: true, Check: func() error {
			if isFixed.Load() {
				return nil
			}
			return errors.New("full")
		}}}, zerolog.Nop())
		w.SetLimits(Limits{Days: 1, Entries: 2})
		go w.Run(t.Context())
		add := func(detail string) {
			w.Add(note(detail), nil)
			time.Sleep(2 * writeInterval)
			synctest.Wait()
		}
		add("a")
		want(t, w.Health(), "{full  0 0}")
		isFixed.Store(true)
		add("b")
		want(t, fmt.Sprint(w.Health(), details(t, w.Log)), "{  2 0} [a b]")
		add("c")
		want(t, details(t, w.Log), "[b c]")
		w.SetLimits(Limits{Days: 1, Entries: 100})
		for _, detail := range []string{"d", "e"} {
			time.Sleep(25 * time.Hour)
			add(detail)
		}
		want(t, details(t, w.Log), "[d e]")
	})
}

func TestOnlySoManyEntriesWaitForTheDisk(t *testing.T) {
	w := NewWriter(Log{}, zerolog.Nop())
	w.Add(slices.Repeat([]drain.Entry{{Action: drain.Said}}, maxWaiting), nil)
	want(t, len(w.waiting) == maxWaiting/4, "true")
	w.Add(make([]drain.Entry, maxWaiting), nil)
	want(t, []any{len(w.waiting) == maxWaiting, w.Health().Dropped == maxWaiting}, "[true true]")
}

func TestOnlyDiscardedGearMayHaveTheStateOfGear(t *testing.T) {
	e := drain.Entry{Tile: &drain.Tile{}, InstanceID: "1", StructureID: "chest", ItemID: "axe", Count: 1, Tag: "2", Gear: &drain.Gear{}}
	for _, e.Action = range []drain.Action{drain.Took, drain.Repaired, drain.Crafted, drain.Discarded} {
		want(t, isValid(e), fmt.Sprint(e.Action == drain.Discarded))
	}
	for _, e.Tag = range []string{"", "x y"} {
		want(t, isValid(e), "false")
	}
}
