package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/drain"
	"driftlands/internal/store"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/postgres"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

func inBothCatalogs[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(T, store.Catalog)) {
	t.Run("Folder", func(t T) { test(t, folder.DataDir{FS: disk.OS{}, Path: t.TempDir()}) })
	t.Run("PostgreSQL", func(t T) {
		server := pgtest.Start(t)
		server.SQL("CREATE PUBLICATION everything FOR ALL TABLES")
		db := must(postgres.Open(server.URL()))
		defer db.Close()
		test(t, db)
	})
}

// All the worlds of a catalog share its database, so these also show that each world has a log of its own.
func TestTheActivityLog(t *testing.T) {
	inBothCatalogs(t, func(t *testing.T, catalog store.Catalog) {
		for name, test := range map[string]func(logTest){
			"ShowsOnlyWhatLedToASave":      logTest.showsOnlyWhatLedToASave,
			"IsFilteredByPlayerTimeAndMap": logTest.isFiltered,
			"ReportsItsGaps":               logTest.reportsItsGaps,
			"IsBoundedByAgeAndSize":        logTest.isBounded,
			"KnowsFormerNames":             logTest.knowsFormerNames,
			"IsCopiedWithItsWorld":         logTest.isCopied,
		} {
			t.Run(name, func(t *testing.T) {
				s := catalog.Open(add(catalog, otherWorld()))
				test(logTest{T: t, log: s.Activity(), store: s, catalog: catalog})
			})
		}
	})
}

type logTest struct {
	*testing.T
	log     activity.Log
	store   store.Store
	catalog store.Catalog
}

// joins returns entries with the positions from first to last. Each one's time is its position.
func joins(branch string, first, last int64) (entries []drain.Entry) {
	for n := first; n <= last; n++ {
		entries = append(entries, drain.Entry{T: n, Action: drain.Joined, Player: "ada", Branch: branch, Position: n})
	}
	return entries
}

func (l logTest) add(branches activity.Branches, entries ...drain.Entry) {
	check(l.T, l.log.Add(l.Context(), entries, branches))
}

func (l logTest) timeline(saved activity.Branches) activity.Timeline {
	return must(l.log.Timeline(l.Context(), saved))
}

func (l logTest) want(got any, want string) {
	l.Helper()
	if fmt.Sprint(got) != want {
		l.Errorf("got %.300s, want %s", fmt.Sprint(got), want)
	}
}

// list returns the branch and the position of each entry, or its detail.
func (l logTest) list(saved activity.Branches, f activity.Filter, limit int) string {
	var words []string
	for _, e := range must(l.timeline(saved).List(l.Context(), f, limit)) {
		words = append(words, strings.TrimPrefix(fmt.Sprint(e.Branch, e.Position, e.Detail), "0"))
	}
	return strings.Join(words, " ")
}

func (l logTest) listAll(saved activity.Branches) string {
	return l.list(saved, activity.Filter{}, 10_000)
}

// addRestoredWorld adds the run a, then b, and then c after a restore to the middle of a.
func (l logTest) addRestoredWorld() (b, c activity.Branches) {
	b, c = activity.Branches{"b": {Parent: "a", From: 3, To: 4}}, activity.Branches{"c": {Parent: "a", From: 2, To: 3}}
	l.add(activity.Branches{"a": {To: 3}}, joins("a", 1, 3)...)
	l.add(b, joins("b", 4, 4)...)
	l.add(c, joins("c", 3, 3)...)
	l.add(nil, drain.Entry{T: 9, Action: "banned", Detail: "ban"})
	return b, c
}

func (l logTest) showsOnlyWhatLedToASave() {
	l.want(l.listAll(nil), "")
	b, c := l.addRestoredWorld()
	l.add(c, joins("c", 3, 3)...) // a write may be repeated after its answer was lost
	l.want(l.listAll(c), "a1 a2 c3 ban")
	l.want(l.listAll(b), "a1 a2 a3 b4 ban")
	l.want(l.listAll(nil), "ban")
}

func (l logTest) isFiltered() {
	saved, entries := activity.Branches{"a": {To: 5}}, joins("a", 1, 5)
	for i, tile := range []drain.Tile{{X: -5, Y: 5}, {X: 6}, {Y: -6}, {}} {
		entries[i].Tile = &tile
	}
	entries[1].Player, entries[3].Player = "bo", "cy"
	l.add(saved, entries...)
	l.want(l.list(saved, activity.Filter{Near: &drain.Tile{}}, 9), "a1 a4")
	l.want(l.list(saved, activity.Filter{Near: &drain.Tile{X: 1}, Players: []string{"ada", "bo"}}, 9), "a2")
	l.want(l.list(saved, activity.Filter{SinceT: 2, UntilT: 4}, 9), "a2 a3 a4")
	l.want(l.list(saved, activity.Filter{Players: []string{"ada"}}, 2), "a3 a5")
}

func (l logTest) reportsItsGaps() {
	saved, entries := activity.Branches{"a": {To: 12}}, append(joins("a", 2, 3), joins("a", 7, 10)...)
	entries[4].Action = drain.Took // an entry that the rules cannot have written counts as missing
	l.add(saved, entries...)
	for sinceT, want := range map[int64]string{
		0:  "[2 3 7 8 10] [{1 0 2} {3 3 7} {1 8 10} {2 10 0}]",
		5:  "[7 8 10] [{3 3 7} {1 8 10} {2 10 0}]",
		8:  "[8 10] [{1 8 10} {2 10 0}]",
		11: "[] [{2 10 0}]",
	} {
		var seen []int64
		gaps := must(l.timeline(saved).Replay(l.Context(), sinceT, func(e drain.Entry) { seen = append(seen, e.Position) }))
		l.want(fmt.Sprint(seen, gaps), want)
	}
}

func (l logTest) isBounded() {
	const day, many = 86400, 2100 // more than is read or deleted at a time
	saved, entries := activity.Branches{"b": {Parent: "a", From: 3, To: many}}, joins("b", 4, many)
	for i := range entries[:many-5] {
		entries[i].T = 4
	}
	l.add(activity.Branches{"a": {To: 3}}, joins("a", 1, 3)...)
	l.add(saved, entries...)
	prune := func(entries, now int64) string {
		check(l.T, l.log.Prune(l.Context(), activity.Limits{Days: 1, Entries: entries}, time.Unix(now, 0)))
		return l.listAll(saved)
	}
	l.want(len(strings.Fields(prune(many, day))), "2100")
	l.want(prune(many, day+3)[:8], "a3 b4 b5")
	l.want(prune(3, day), "b2098 b2099 b2100")
	l.want(prune(3, day+many), "b2100")
}

func (l logTest) knowsFormerNames() {
	entries := joins("a", 1, 3)
	entries[0].FormerName, entries[1].FormerName = "純\x00'", "純\x00'"
	l.add(nil, entries...)
	l.want(must(l.log.FormerNames(l.Context())), "[{ada 純\x00'}]")
}

func (l logTest) isCopied() {
	b, c := l.addRestoredWorld()
	warn := func(err error) { l.Error(err) }
	m := &worlds.Maintenance{Store: l.store, Loader: loader(), Progress: func(string) {}, Warn: warn}
	defer m.Close()
	elsewhere := folder.DataDir{FS: disk.OS{}, Path: l.TempDir()}
	copied := elsewhere.Open(must(m.CopyTo(l.Context(), elsewhere, "", nil)).Entry)
	check(l.T, l.store.Lock())
	check(l.T, l.store.Delete())
	_ = l.store.Unlock()

	back := &worlds.Maintenance{Store: copied, Loader: m.Loader, Progress: m.Progress, Warn: warn}
	defer back.Close()
	l.log = l.catalog.Open(must(back.CopyTo(l.Context(), l.catalog, "", func(int) error {
		back.Warn = func(error) {} // of the other worlds in the catalog
		return nil
	})).Entry).Activity()
	l.want(l.listAll(c), "a1 a2 c3 ban")
	l.want(l.listAll(b), "a1 a2 a3 b4 ban")
	l.add(nil, drain.Entry{T: 9, Action: "said", Detail: "later"})
	l.want(l.listAll(nil), "ban later")
}

// BenchmarkAPlayersLastHour does the reads of `activity --player NAME --since 1h` in a log of a million entries.
// Eight players have made one entry a second between them.
func BenchmarkAPlayersLastHour(b *testing.B) {
	const batch = 20_000
	total := int64(1_000_000)
	if testing.Short() {
		total = batch
	}
	inBothCatalogs(b, func(b *testing.B, catalog store.Catalog) {
		log, saved := catalog.Open(add(catalog, golden())).Activity(), activity.Branches{"a": {To: total}}
		for first := int64(1); first < total; first += batch {
			entries := joins("a", first, first+batch-1)
			for i := range entries {
				e := &entries[i]
				e.Action, e.Player, e.Name = drain.Took, fmt.Sprintf("%032d", i%8), "Ada"
				e.Tile, e.InstanceID, e.StructureID, e.StructureName = &drain.Tile{X: e.T % 30}, "10", "chest", "chest"
				e.ItemID, e.ItemName, e.Count = "wood", "wood", 5
			}
			if err := log.Add(b.Context(), entries, saved); err != nil {
				b.Fatal(err)
			}
		}
		filter := activity.Filter{Players: []string{fmt.Sprintf("%032d", 3)}, SinceT: total - 3599}
		for b.Loop() {
			must(log.FormerNames(b.Context()))
			if n := len(must(must(log.Timeline(b.Context(), saved)).List(b.Context(), filter, 10_000))); n != 450 {
				b.Fatal(n)
			}
		}
		if took := b.Elapsed() / time.Duration(b.N); took > 100*time.Millisecond && !testing.Short() {
			b.Errorf("it took %v", took)
		}
	})
}
