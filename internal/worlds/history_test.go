package worlds

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
)

// playEvenings simulates three hours of play a day in a world of 1,000 structures. Before every snapshot it changes
// a structure, a bag and a chest. It returns the snapshots that remain, and the history's largest size.
func playEvenings(
	t testing.TB, days, snapshotsPerDay int, keep history.Retention,
) (all []history.Snapshot, peakBytes int64) {
	folder := newFolder(disk.OS{}, t.TempDir())
	check(t, folder.Overwrite(persist.Parse("", []byte(golden(t)))))
	world, err := Load(folder, loaderAt(t, goldenT), "", zerolog.Nop())
	check(t, err)
	rng := rand.New(rand.NewPCG(1, 1))
	saved := world.World.Saved()
	structures, carries, storage := saved[3].Table, saved[5].Table, saved[6].Table
	put := func(into table.Loader, key string, row []byte) {
		_, err := into.Load(slices.Values([]table.Row{{Key: key, JSON: row}}))
		check(t, err)
	}
	build := func(id int) {
		row := fmt.Appendf(nil, `{"structureId":"wall","x":%d,"y":%d,"rotation":%d,"w":1,"h":1,"builtBy":%q}`,
			rng.IntN(49)-24, rng.IntN(49)-24, rng.IntN(4), mira)
		put(structures, fmt.Sprint(id), row)
	}
	for id := range 1000 {
		build(id + 1)
	}
	var log strings.Builder
	snapshotter := NewSnapshotter(world, keep, "test", zerolog.New(&log).Level(zerolog.InfoLevel))
	defer snapshotter.Close()
	for day := range days {
		for minute := range snapshotsPerDay {
			build(1 + rng.IntN(1000))
			put(carries, mira,
				fmt.Appendf(nil, `{"stacks":[{"itemId":"wood","count":%d}],"equipment":["",""]}`, 1+rng.IntN(99)))
			put(storage, fmt.Sprint("s", 1+rng.IntN(30)),
				fmt.Appendf(nil, `{"stacks":[{"itemId":"stone","count":%d}]}`, 1+rng.IntN(99)))
			elapsed := time.Duration(minute) * 3 * time.Hour / time.Duration(snapshotsPerDay)
			now := time.Unix(goldenT, 0).AddDate(0, 0, day).Add(elapsed)
			snapshotter.Snapshot(world.World.Tables().Commit().View, now)
		}
		var size int64
		paths, _ := filepath.Glob(folder.Path(history.FileName + "*"))
		for _, path := range paths {
			info, err := os.Stat(path)
			check(t, err)
			size += info.Size()
		}
		peakBytes = max(peakBytes, size)
	}
	if all, err = snapshotter.history.List(t.Context()); err != nil || log.Len() > 0 {
		t.Fatal(err, &log)
	}
	return all, peakBytes
}

func TestAutomaticSnapshotsArePrunedAndSummarized(t *testing.T) {
	all, _ := playEvenings(t, 4, 3, history.Retention{Newest: 2, Days: 3})
	var ids []int64
	for _, s := range all {
		ids = append(ids, s.ID)
	}
	wantSummary := history.Summary{Players: 2, Structures: 1000, PlayedSecs: 5400}
	if fmt.Sprint(ids) != "[12 11 9 6]" || all[0].Summary != wantSummary {
		t.Errorf("%v: %+v", ids, all[0])
	}
}

// BenchmarkAYearOfEvenings plays three hours every evening, with a snapshot each minute.
func BenchmarkAYearOfEvenings(b *testing.B) {
	days := 365
	if testing.Short() {
		days = 1
	}
	for b.Loop() {
		all, peak := playEvenings(b, days, 180, history.Retention{Newest: 120, Hours: 48, Days: 30, Weeks: 52})
		b.ReportMetric(float64(len(all)), "snapshots")
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		if peak > 50e6 {
			b.Error("the history outgrew 50 MB")
		}
	}
}

func TestStatsThatAreOffOrUnreadableAreKeptUnchanged(t *testing.T) {
	off := loaderAt(t, goldenT)
	off.Empty = func() *game.Game {
		return game.New(game.Options{Content: builtInContent(t), Tide: off.Tide, MaxPlayers: 8, CheckpointSecs: 10})
	}
	loaded, err := off.Decode(persist.Parse("save.json", []byte(golden(t))))
	check(t, err)
	o := &openedWorld{World: &World{Loaded: loaded}, t: t}
	loaded.World.Tables().Commit()
	o.play("craft", `"recipeId":"plank"`)
	o = openText(t, o.text(), goldenT)
	o.play("craft", `"recipeId":"plank"`)
	o.wantRow("stats", mira, `{"playedSecs":5400,"harvested":212,"crafted":10,"built":1,"revives":2}`)

	o = openText(t, golden(t, `"revives":2`, `"revives":"two"`), goldenT)
	o.play("craft", `"recipeId":"plank"`)
	o.wantFindings(table.Unreadable, "extensions stats")
	if !strings.Contains(o.text(), `"crafted":9,"built":1,"revives":"two"}`) ||
		!strings.Contains(o.log.String(), "cannot be read") {
		t.Error(o.text(), &o.log)
	}
}

func TestTheClockAndTheTimePlayedAreNoReasonForASnapshot(t *testing.T) {
	fingerprint := func(edits ...string) string {
		loaded, err := loaderAt(t, goldenT).Decode(persist.Parse("save.json", []byte(golden(t, edits...))))
		check(t, err)
		read := loaded.Document.Fingerprint()
		if len(edits) == 0 && !bytes.Equal(read, encode(loaded).Fingerprint()) {
			t.Error("a save has another fingerprint when it is read than when it is written")
		}
		return string(read)
	}
	if fingerprint() != fingerprint(`"playedSecs":5400`, `"playedSecs":5460`, `:1800000000`, `:1800000060`) {
		t.Error("time alone has changed the fingerprint")
	}
	for _, edit := range [][]string{
		{`"built":1`, `"built":2`}, {`"count":30`, `"count":31`},
		{`"epochIndex":1`, `"epochIndex":2`}, {`"rain":true`, `"rain":false`},
	} {
		if fingerprint() == fingerprint(edit...) {
			t.Errorf("%s has not changed the fingerprint", edit[1])
		}
	}
}
