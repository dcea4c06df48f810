package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/persist"
)

var keepAll = Retention{Newest: 1000}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openHistory(t *testing.T, dir string, role Role) *History {
	t.Helper()
	h, err := Open(t.Context(), dir, role)
	check(t, err)
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func parse(text []byte) *persist.Document { return persist.Parse("save.json", text) }

func saveWith(clock, bag int) []byte {
	return fmt.Appendf(nil,
		`{"saveFormatVersion": 1, "configVersion": 2, "tide": {"lastKnownGoodT":%d}, `+
			`"tables": {"walls": {"1": {}}, "bags": {"a": %d}}}`,
		clock, bag)
}

func (h *History) count(t *testing.T, table string) (n int) {
	check(t, h.db.(*file).db.QueryRow("SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func add(t *testing.T, h *History, kind Kind, text []byte) int64 {
	t.Helper()
	s, err := h.Add(t.Context(), Snapshot{Kind: kind}, parse(text), keepAll)
	check(t, err)
	return s.ID
}

func TestATableThatDidNotChangeIsStoredOnceAndAClockAloneIsNoChange(t *testing.T) {
	h := openHistory(t, t.TempDir(), LockHolder)
	add(t, h, Auto, saveWith(1, 1))
	blobs := h.count(t, "blobs")
	_, err := h.Add(t.Context(), Snapshot{Kind: Auto}, parse(saveWith(2, 1)), keepAll)
	if !errors.Is(err, ErrUnchanged) {
		t.Error(err)
	}
	second := add(t, h, Auto, saveWith(1, 2))
	if got := h.count(t, "blobs"); got != blobs+1 {
		t.Errorf("%d blobs became %d", blobs, got)
	}
	check(t, h.Delete(t.Context(), 1))
	save, err := h.Read(t.Context(), second)
	if err != nil || !bytes.Equal(save.Text(), saveWith(1, 2)) || h.count(t, "blobs") != blobs {
		t.Errorf("%v, %v, with %d blobs", save, err, h.count(t, "blobs"))
	}
	for _, malformed := range []string{"x", `{"tables": 7}`, `{"tables": {"a": {`, `[]`} {
		id := add(t, h, Manual, []byte(malformed))
		if save, err := h.Read(t.Context(), id); err != nil || string(save.Text()) != malformed {
			t.Errorf("%s came back as %v, %v", malformed, save, err)
		}
	}
}

func TestEveryKindOfDamageIsFoundAndANewSnapshotSharesNone(t *testing.T) {
	for _, damage := range []string{
		"UPDATE blobs SET data = x'00' WHERE id = 2",
		"UPDATE blobs SET (data, stored_sha256) = (SELECT data, stored_sha256 FROM blobs WHERE id = 1) WHERE id = 2",
		"DELETE FROM parts WHERE position = 1",
	} {
		h := openHistory(t, t.TempDir(), LockHolder)
		id := add(t, h, Manual, saveWith(1, 1))
		_, err := h.db.(*file).db.Exec(damage)
		check(t, err)
		if _, err := h.Read(t.Context(), id); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", damage, err)
		}
		if _, err := h.Read(t.Context(), add(t, h, Auto, saveWith(1, 1))); err != nil {
			t.Errorf("%s, and then: %v", damage, err)
		}
	}
}

func TestACancelledJobLeavesNothingAndAFullDiskPausesOnlyAutomaticOnes(t *testing.T) {
	h := openHistory(t, t.TempDir(), LockHolder)
	ctx, cancel := context.WithCancel(t.Context())
	h.Progress = func(stage string) {
		if strings.HasPrefix(stage, "storing part 3") {
			cancel()
		}
	}
	_, err := h.Add(ctx, Snapshot{Kind: Manual}, parse(saveWith(1, 1)), keepAll)
	if err == nil || h.count(t, "snapshots")+h.count(t, "blobs") > 0 {
		t.Errorf("it ended with %v, or left rows", err)
	}
	h.db.(*file).freeBytes = func(string) (uint64, error) { return 60 << 20, nil }
	_, err = h.Add(t.Context(), Snapshot{Kind: Auto}, parse(saveWith(1, 1)), keepAll)
	if err == nil || !strings.Contains(err.Error(), "paused") {
		t.Error(err)
	}
	add(t, h, BeforeRestore, saveWith(1, 1))
}

func TestRetentionCountsPeriodsThatHoldASnapshotNotTimeThatPassed(t *testing.T) {
	const hour, day = 3600, 86400
	var all []Snapshot
	for i, s := range []Snapshot{
		{Kind: Manual}, {Pinned: true}, {WorldID: "other"}, {CreatedT: 1}, // 1 to 4
		{CreatedT: 30 * day}, {CreatedT: 30*day + 1}, // 5 and 6
		{CreatedT: 31 * day}, {CreatedT: 31*day + hour}, {CreatedT: 31*day + hour + 1}, // 7 to 9
		{CreatedT: 9000 * day},                                       // 10, made under a wrong clock
		{CreatedT: 31*day + 2*hour}, {CreatedT: 31*day + 2*hour + 1}, // 11 and 12, the newest
	} {
		s.ID = int64(i + 1)
		all = slices.Insert(all, 0, s)
	}
	for keep, want := range map[Retention][]int64{
		{Newest: 2}:                     {10, 9, 8, 7, 6, 5, 4},
		{Newest: 2, Hours: 3}:           {8, 7, 6, 5, 4},
		{Newest: 1, Days: 3}:            {11, 9, 8, 7, 5, 4},
		{Newest: 1, Hours: 1, Weeks: 3}: {11, 9, 8, 7, 6, 5},
	} {
		if got := keep.expired(all, ""); !slices.Equal(got, want) {
			t.Errorf("%+v prunes %v, want %v", keep, got, want)
		}
	}
}

func TestOnlyTheHolderReplacesACorruptOrNewerFileAndKeepsIt(t *testing.T) {
	for _, damage := range []string{
		"PRAGMA user_version = 99", "DROP INDEX parts_by_blob", "PRAGMA foreign_keys = 0; DELETE FROM blobs",
		"zeros", "a page", "emptied", // these are not SQL, and name damage to the file's bytes
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, FileName)
		h := openHistory(t, dir, LockHolder)
		add(t, h, Manual, saveWith(1, 1))
		_, sqlErr := h.db.(*file).db.Exec(damage)
		check(t, h.Close())
		file, _ := os.ReadFile(path)
		if sqlErr != nil {
			clear(file[map[string]int{"a page": 4096}[damage]:8192])
			if damage == "emptied" {
				file = nil
			}
			check(t, os.WriteFile(path, file, 0o644))
		}
		if _, err := Open(t.Context(), dir, Writer); !errors.Is(err, ErrUnusable) {
			t.Errorf("%s: opening as a Writer gave %v", damage, err)
		}
		h = openHistory(t, dir, LockHolder)
		aside, _ := filepath.Glob(path + ".unreadable-*Z")
		if len(aside) != 1 || h.SetAside == nil || add(t, h, Auto, saveWith(1, 1)) != 1 {
			t.Fatalf("%s: %v, %v", damage, aside, h.SetAside)
		}
		if kept, _ := os.ReadFile(aside[0]); !bytes.Equal(kept, file) {
			t.Errorf("%s: the old file has changed", damage)
		}
	}
}

func TestAFileThatIsBusyOrCannotBeReadIsNeverReplaced(t *testing.T) {
	busy, unreadable := t.TempDir(), t.TempDir()
	_, err := openHistory(t, busy, LockHolder).db.(*file).db.Exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
	check(t, errors.Join(err, os.Mkdir(filepath.Join(unreadable, FileName), 0o755)))
	for _, dir := range []string{busy, unreadable} {
		_, err := Open(t.Context(), dir, LockHolder)
		aside, _ := filepath.Glob(filepath.Join(dir, "*.unreadable-*"))
		if err == nil || errors.Is(err, ErrUnusable) || aside != nil {
			t.Errorf("%v, %v", err, aside)
		}
	}
}

func TestSchemaOneOpens(t *testing.T) {
	dir := t.TempDir()
	fixture, err := os.ReadFile("testdata/schema-1.sqlite")
	check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, FileName), fixture, 0o644)))
	readsBack := func(role Role) {
		h := openHistory(t, dir, role)
		s, err := h.Find(t.Context(), "golden")
		check(t, err)
		save, err := h.Read(t.Context(), s.ID)
		if err != nil || !bytes.Contains(save.Text(), []byte(`"Mira"`)) || s.Summary != (Summary{2, 2, 5400}) {
			t.Errorf("%+v: %v", s, err)
		}
		check(t, h.Close())
	}
	readsBack(Reader)
	readsBack(LockHolder)
}

func TestAnAutomaticPinLapsesAfter30DaysAndTheOperatorsPinStays(t *testing.T) {
	h := openHistory(t, t.TempDir(), LockHolder)
	addAt := func(days int, s Snapshot) {
		s.CreatedT = int64(days) * 86400
		_, err := h.Add(t.Context(), s, parse(saveWith(1, days)), Retention{Newest: 1})
		check(t, err)
	}
	wantIDs := func(want string) {
		t.Helper()
		all, err := h.List(t.Context())
		check(t, err)
		var ids []int64
		for _, s := range all {
			ids = append(ids, s.ID)
		}
		if fmt.Sprint(ids) != want {
			t.Errorf("the snapshots are %d, want %s", ids, want)
		}
	}
	for _, kind := range []Kind{BeforeUndo, BeforeRestore, BeforeMigrate, BeforeUndo} {
		addAt(1, Snapshot{Kind: kind, Pinned: true})
	}
	check(t, h.Pin(t.Context(), 4, true))
	addAt(30, Snapshot{Kind: Auto})
	wantIDs("[5 4 3 2 1]")
	addAt(32, Snapshot{Kind: Auto})
	wantIDs("[6 4]")
}
