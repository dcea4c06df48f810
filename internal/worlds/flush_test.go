package worlds

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/folder"
	"driftlands/internal/table"
)

// BenchmarkFlush adds one structure to a world in a real folder, and flushes it.
func BenchmarkFlush(b *testing.B) {
	for _, size := range []int{1000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			loaded, err := loaderAt(b, goldenT).Decode(persist.Parse("save.json", []byte(golden(b))))
			check(b, err)
			flusher := persist.NewFlusher(folder.New(disk.OS{}, b.TempDir()), loaded.Encoder,
				persist.FlushOptions{Deadline: time.Minute, PreviousSaves: 3}, zerolog.Nop())
			lastID := 100
			build := func(count int) {
				wall := fmt.Appendf(nil,
					`{"structureId":"wall","x":123,"y":-45,"rotation":0,"w":1,"h":1,"builtBy":%q}`, mira)
				var rows []table.Row
				for range count {
					lastID++
					rows = append(rows, table.Row{Key: fmt.Sprint(lastID), JSON: wall})
				}
				_, err := loaded.World.Saved()[3].Table.Load(slices.Values(rows))
				check(b, err)
				flusher.EndOfDrain(loaded.World.Tables().Commit(), time.Now())
				check(b, flusher.Flush())
			}
			build(size)
			for b.Loop() {
				build(1)
			}
		})
	}
}

// BenchmarkFlushOfAPacksWrite changes one of a pack's rows, and encodes the save or flushes it to a real folder.
func BenchmarkFlushOfAPacksWrite(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		var rows strings.Builder
		for i := range size {
			fmt.Fprintf(&rows, `"world:storage:key%d": {"value":{"n":%d,"at":[1,2]}},`, i, i)
		}
		text := strings.Replace(fixture(b, "with-pack-state"), `"world:meta"`, rows.String()+`"world:meta"`, 1)
		loader := scriptedLoader(b, `
migrate(2, lambda e: None)
command("count", lambda e: storage.set("n", storage.get("n", 0) + 1), operator=True)`)
		loaded, err := loader.Decode(persist.Parse("save.json", []byte(text)))
		check(b, err)
		_, err = loaded.World.StartScripts()
		check(b, err)
		write := func() table.Commit {
			input := game.Input{Seq: 1, Action: game.RunCommand{Name: "count", Output: new([]string)}}
			if result := loaded.World.Step(0, []game.Input{input}).Results[0].Message; !result.OK {
				b.Fatal(result)
			}
			return loaded.World.Tables().Commit()
		}
		b.Run(fmt.Sprint("encode/", size), func(b *testing.B) {
			b.ReportAllocs()
			loaded.Encoder.Encode(write().View)
			for b.Loop() {
				loaded.Encoder.Encode(write().View)
			}
		})
		b.Run(fmt.Sprint("flush/", size), func(b *testing.B) {
			flusher := persist.NewFlusher(folder.New(disk.OS{}, b.TempDir()), loaded.Encoder,
				persist.FlushOptions{Deadline: time.Minute, PreviousSaves: 3}, zerolog.Nop())
			for b.Loop() {
				flusher.EndOfDrain(write(), time.Now())
				check(b, flusher.Flush())
			}
		})
	}
}
