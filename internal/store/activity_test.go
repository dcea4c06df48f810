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
			"KeepsItsLastDaysOfPlay":       logTest.keepsItsLastDaysOfPlay,
			"LosesItsOldestEntriesFirst":   logTest.losesItsOldestEntriesFirstUnlessTheyAreRecent,
			"KeepsATheftWhoeverSpams":      logTest.keepsATheftWhoeverSpams,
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
		gaps := l.replay(saved, sinceT, "", func(e drain.Entry) { seen = append(seen, e.Position) })
		l.want(fmt.Sprint(seen, gaps), want)
	}
}

func (l logTest) replay(saved activity.Branches, sinceT int64, player string, visit func(drain.Entry)) (gaps []activity.Gap) {
	check(l.T, l.timeline(saved).Replay(l.Context(), sinceT, player, visit, func(gap activity.Gap) { gaps = append(gaps, gap) }))
	return gaps
}

const day = 86400

func (l logTest) prune(days, entries int64) {
	check(l.T, l.log.Prune(l.Context(), activity.Limits{Days: days, Entries: entries}))
}

func (l logTest) keepsItsLastDaysOfPlay() {
	const many = 2100 // more than is read or deleted at a time
	saved, entries := activity.Branches{"a": {To: many + 3}}, joins("a", 1, many+3)
	entries[many].T = 2 * day
	entries[many+1].T = 37 * day // after a pause, or a jump of the clock
	l.add(saved, entries[:many+2]...)
	l.prune(2, 5000)
	l.want(len(strings.Fields(l.listAll(saved))), "2102")

	entries[many+2].T = 38 * day
	l.add(saved, entries[many+2])
	l.prune(1, 5000)
	l.want(l.listAll(saved), "a2101 a2102 a2103")
	l.want(l.replay(saved, 30*day, "", func(drain.Entry) {}), "[]")
}

func (l logTest) losesItsOldestEntriesFirstUnlessTheyAreRecent() {
	saved, entries := activity.Branches{"a": {To: 12}}, joins("a", 1, 12)
	for i := range entries {
		entries[i].T = int64(i) * day
	}
	l.add(saved, entries...)
	l.prune(30, 9)
	l.want(l.listAll(saved), "a4 a5 a6 a7 a8 a9 a10 a11 a12")
	l.want(l.replay(saved, 0, "", func(drain.Entry) {}), "[{3 0 259200}]")
}

// A story is a log that is written bit by bit.
type story struct {
	logTest
	saved   activity.Branches
	waiting []drain.Entry
	last    int64
}

func (s *story) move(player string, action drain.Action, chest, count int64) {
	s.last++
	s.waiting = append(s.waiting, drain.Entry{
		T: 1000 + s.last/100, Action: action, Player: player, Branch: "a", Position: s.last, Tile: &drain.Tile{X: chest},
		InstanceID: fmt.Sprint(chest), StructureID: "chest", ItemID: "iron", Count: count,
	})
}

// thin writes what waits, prunes, and checks the bound.
func (s *story) thin() {
	const limit = 200
	s.saved = activity.Branches{"a": {To: s.last}}
	s.add(s.saved, s.waiting...)
	s.waiting = nil
	s.prune(30, limit)
	s.want(len(strings.Fields(s.listAll(s.saved))) <= limit+2, "true") // with a mark on each side of a gap
}

// taken returns what an undo of a player would see them take, in all, and the number of gaps.
func (s *story) taken(player string) string {
	var sum int64
	gaps := s.replay(s.saved, 0, player, func(e drain.Entry) {
		if e.Player == player {
			sum += map[drain.Action]int64{drain.Took: e.Count, drain.Stored: -e.Count}[e.Action]
		}
	})
	return fmt.Sprint(sum, " with gaps: ", min(len(gaps), 1))
}

func (l logTest) keepsATheftWhoeverSpams() {
	s := &story{logTest: l}
	s.move("eve", drain.Took, 1, 50)
	for range 250 {
		s.move("jo", drain.Stored, 2, 1)
	}
	s.thin()
	s.want(s.taken("eve"), "50 with gaps: 0")
	for round := range 3 {
		for range 400 {
			s.move("eve", drain.Stored, 1, 2)
			s.move("eve", drain.Took, 1, 1)
			s.move("eve", drain.Took, 1, 1)
			// These two pass an item round, so neither one's entries cancel each other out.
			s.move("jo", drain.Stored, 2, 1)
			s.move("kim", drain.Took, 2, 1)
			s.waiting = append(s.waiting, drain.Entry{T: 1000, Action: drain.Said, Player: "eve", Detail: "spam"})
		}
		s.thin()
		s.want(s.taken("eve"), "50 with gaps: 0")
		s.want(s.taken("kim"), fmt.Sprint(400*(round+1), " with gaps: 0"))
	}

	// Spam in ever new places is neither. Only its own player loses by it.
	for chest := range int64(300) {
		s.move("lee", drain.Took, 100+chest, 1)
	}
	s.thin()
	s.want(s.taken("eve"), "50 with gaps: 0")
	s.want(strings.HasSuffix(s.taken("lee"), "gaps: 1"), "true")

	// A real gap stays one, and so does a loop that a restore has cut in two.
	beforeGap := s.last
	s.last++
	for range 200 {
		s.move("jo", drain.Stored, 3, 1)
		s.move("jo", drain.Took, 3, 1)
	}
	s.move("eve", drain.Took, 1, 5)
	s.thin()
	s.want(s.taken("eve"), "55 with gaps: 1")
	s.saved = activity.Branches{"a": {To: beforeGap - 100}}
	s.want(s.taken("eve"), "50 with gaps: 1")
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
