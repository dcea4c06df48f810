package worlds

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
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
