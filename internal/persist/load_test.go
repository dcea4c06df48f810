package persist_test

import (
	"fmt"
	"strings"
	"testing"

	"driftlands/internal/persist"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

type key string

func (key) Check() error { return nil }

// A fakeWorld has tables whose Reconcile functions keep every row. It records the calls that the loader makes.
type fakeWorld struct {
	set   table.Set
	saved []table.SavedTable
	rows  []*table.Table[key, int64]
	calls []string

	extensions []table.Extension
}

func newFakeWorld() *fakeWorld {
	w := &fakeWorld{}
	for i, id := range []string{"placed", "bags", "built", "harvestDiffs", "known"} {
		rows := table.New[key, int64](&w.set, table.Spec{ID: id, Saved: true})
		w.rows = append(w.rows, rows)
		w.saved = append(w.saved, table.SavedTable{
			Table: rows,
			Stage: table.PlacementStage - table.Stage(i),
			Reconcile: func(*table.Report) {
				w.calls = append(w.calls, fmt.Sprint(id, " sees ", w.rows[0].Len()))
			},
		})
	}
	return w
}

func (w *fakeWorld) Tables() *table.Set            { return &w.set }
func (w *fakeWorld) Extensions() []table.Extension { return w.extensions }
func (w *fakeWorld) Saved() []table.SavedTable     { return w.saved }
func (w *fakeWorld) RaiseCounters(*table.Report)   { w.calls = append(w.calls, "counters") }

func (w *fakeWorld) Begin(_ uint64, clock tide.Clock, counters table.Counters) {
	table.NewCell[tide.Clock](&w.set, table.TideCell).Put(clock)
	table.NewCell[table.Counters](&w.set, table.CountersCell).Put(counters)
	w.calls = append(w.calls, fmt.Sprint("epoch ", clock.EpochIndex, " at ", clock.EpochActivationT))
}

var (
	fakeLoader = persist.Loader[*fakeWorld]{
		Empty:         newFakeWorld,
		ConfigVersion: 1,
		Tide:          tide.Settings{SocketCount: 1, CycleSecs: 10},
		Now:           500,
	}
	fakeHeader = persist.Header{ConfigVersion: 1, WorldID: "00000000-0000-4000-8000-000000000000"}
)

func TestReconcileCallsEachOwnerInStageOrderAndDecidesNothingItself(t *testing.T) {
	first := fakeLoader.New(fakeHeader)
	for _, rows := range first.World.rows {
		rows.Put("stale", -1)
	}
	loader := fakeLoader
	loader.Now, loader.Tide.SocketCount = 100, 2
	text := first.Encoder.Encode(first.World.set.Commit().View).Text()
	loaded, err := loader.Decode(persist.Parse("save.json", text))
	if err != nil {
		t.Fatal(err)
	}
	const want = "epoch 1 at 500, known sees 1, harvestDiffs sees 1, built sees 1, bags sees 1, placed sees 1, counters"
	if got := strings.Join(loaded.World.calls, ", "); got != want {
		t.Error(got)
	}
	for _, rows := range loaded.World.rows {
		if !rows.Has("stale") {
			t.Errorf("%s lost a row that its owner kept", rows.ID())
		}
	}
}
