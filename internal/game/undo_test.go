package game

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

// TestUndoScenarios runs the cases in testdata/undo, whose README gives the language.
func TestUndoScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/undo/*.txt")
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == "scene.txt" })
	playCases(t, paths, newUndoScene)
}

func newUndoScene(t *testing.T) *testWorld { return playScenario(t, "testdata/undo/scene.txt") }

func (s *testWorld) performUndoLine(w []string, rest string) {
	var words []string
	switch w[0] {
	case "undo":
		span := []int64{0, math.MaxInt64}
		for i, secs := range w[2:] {
			span[i] = firstT + s.number(secs)
		}
		s.undo(w[1], span[0], span[1])
		return
	case "lose":
		s.activity = s.activity[:len(s.activity)-int(s.number(w[1]))]
		return
	case "changes":
		words = []string{strings.Join(s.report.Changes, "; ")}
	case "skipped":
		words = []string{strings.Join(s.report.Skipped, "; ")}
	case "created":
		for item, count := range content.Sorted(s.report.Created) {
			words = append(words, fmt.Sprint(item, ":", count))
		}
	case "logged":
		for _, e := range s.activity[len(s.activity)-len(w[1:]):] {
			words = append(words, string(e.Action))
		}
	}
	s.expect(strings.Join(words, " "), rest)
}

// runUndo also checks that the world is changed if, and only if, a real run reports changes.
func (s *testWorld) runUndo(undo Undo) protocol.Refusal {
	outcome, commit := s.step(Input{Seq: 1, Action: undo})
	hasChanges := !undo.DryRun && len(undo.Report.Changes) > 0
	s.expect(fmt.Sprint(commit.Unsaved, len(outcome.Activity) > 0), fmt.Sprint(hasChanges, hasChanges))
	return outcome.Results[0].Message.Error
}

func (s *testWorld) undo(who string, sinceT, untilT int64) {
	preview, undo := s.planUndo(who, sinceT, untilT), s.planUndo(who, sinceT, untilT)
	preview.DryRun = true
	s.expect(s.runUndo(preview), "")
	s.expect(s.runUndo(undo), "")
	s.expect(*undo.Report, *preview.Report)
	s.report = *undo.Report

	restarted := *s
	loaded, err := restarted.loader().Decode(persist.Parse("save.json", s.loaded.Encoder.Encode(s.view).Text()))
	s.expect(err, nil)
	restarted.adopt(loaded)
	for _, world := range []*testWorld{s, &restarted} {
		again := world.planUndo(who, sinceT, untilT)
		s.expect(world.runUndo(again), "")
		s.expect(again.Report.Changes, "[]")
	}
}

func TestAnUndoIsRefusedIfItsPlanIsOutOfDate(t *testing.T) {
	for line, want := range map[string]protocol.Refusal{
		`eve take "container":"s1","itemId":"wood","count":1`: protocol.CoolingDown,
		`undo eve`: protocol.CoolingDown,
		`ada take "container":"s1","itemId":"wood","count":1`: "",
	} {
		s := newUndoScene(t)
		s.perform(`eve demolish "instanceId":"3"`)
		undo := s.planUndo("eve", 0, math.MaxInt64)
		s.perform(line)
		s.where = line
		s.expect(s.runUndo(undo), want)
	}
}

func TestAnUndoIsRefusedWhenACrateHasNoIDOrThePlayerIsUnknown(t *testing.T) {
	s := newUndoScene(t)
	s.expect(s.runUndo(s.planUndo("nobody", 0, math.MaxInt64)), protocol.NotFound)
	s.perform("give mal wood:4")
	s.perform(`mal place "structureId":"wall","x":0,"y":2,"rotation":0`)
	s.perform(`eve demolish "instanceId":"4"`)
	s.perform(`mal place "structureId":"wall","x":0,"y":2,"rotation":0`)
	counters := s.game.counters.Get()
	counters.StructureInstanceID = jsonfile.MaxInteger
	s.game.counters.Put(counters)
	s.step()
	s.expect(s.runUndo(s.planUndo("eve", 0, math.MaxInt64)), protocol.WorldFull)
}

func TestALogThatTellsOfEndlessGoodsIsRefused(t *testing.T) {
	s := newUndoScene(t)
	s.perform("give eve wood:2")
	s.perform(`eve place "structureId":"wall","x":0,"y":2,"rotation":0`)
	s.activity[len(s.activity)-1].Cost = map[string]int64{"wood": 1 << 30}
	s.expect(s.runUndo(s.planUndo("eve", 0, math.MaxInt64)), protocol.NotUsable)
}

// oldUndo does what an undo of 0.2.0 did, which kept its record in the save.
func (s *testWorld) oldUndo(row undoRow, entries ...drain.Entry) {
	g := s.game
	g.outcome = drain.Outcome{}
	for _, e := range append(entries, drain.Entry{Action: drain.Undid}) {
		e.By = "operator"
		g.record(keyOf("eve"), e)
	}
	s.activity = append(s.activity, g.outcome.Activity...)
	g.undos.Put(serialOf(s.lastPosition()), row)
	s.step()
}

func (s *testWorld) lastPosition() int64 { return s.activity[len(s.activity)-1].Position }

func TestWhatAnUndoOfTheLastReleaseCreatedIsNotCreatedAgain(t *testing.T) {
	s := newUndoScene(t)
	s.perform(`eve take "container":"s1","itemId":"wood","count":5`)
	s.perform(`eve take "container":"s1","itemId":"wood","count":5`)
	second := s.lastPosition()
	s.perform(`eve discard "itemId":"wood","count":5`)
	s.perform(`edit sharedStorage s1 {"stacks":[{"itemId":"wood","count":15}]}`)
	s.oldUndo(undoRow{Player: string(keyOf("eve")), From: second, To: second, Created: map[savedID]int64{"wood": 5}})
	s.play("", 1, "undo eve\ncreated\nbox s1 wood:20\nbag eve")
}

func TestWhatAnUndoOfTheLastReleaseReclaimedBeyondItsSpanIsNotReclaimedAgain(t *testing.T) {
	s := newUndoScene(t)
	s.perform(`eve take "container":"s1","itemId":"wood","count":5`)
	theft := s.lastPosition()
	s.perform(`edit sharedStorage s2 {"stacks":[{"itemId":"wood","count":9}]}`)
	s.perform(`eve store "container":"s2","itemId":"wood","count":5`)
	s.perform(`edit sharedStorage s2 {"stacks":[{"itemId":"wood","count":9}]}`)
	s.oldUndo(undoRow{Player: string(keyOf("eve")), From: theft, To: theft},
		drain.Entry{Action: drain.Reclaimed, InstanceID: "2", ItemID: "wood", Count: 5, Left: 9, StoredLater: true})
	s.play("", 1, "undo eve\nchanges\nbox s2 wood:9")
}

func TestWhatAForgottenUndoOfTheLastReleaseMayHaveReversedStands(t *testing.T) {
	s := newUndoScene(t)
	s.perform(`mal demolish "instanceId":"3"`)
	s.oldUndo(undoRow{To: s.lastPosition()})
	s.play("", 1, "undo mal\nchanges\nskipped the oldest actions (1) stand, because they may have been undone already")
}

// BenchmarkUndo times the one drain in which 2,000 of a world's 50,000 structures are rebuilt.
func BenchmarkUndo(b *testing.B) {
	const side, structures, demolished = 250, 50_000, 2000
	s := newTestWorld(b)
	s.options.Content.Home.Map = content.Map{X: -1, Y: -1, Tiles: slices.Repeat([]string{strings.Repeat(".", side)}, side)}
	s.options.Content.Home.Piers = []content.Pier{{X: -2, Rotation: 2}, {X: side}, {Y: side, Rotation: 1}}
	s.perform("restart")
	s.perform("join eve")
	g := s.game
	for i := range int64(structures) {
		row := structureRow{"wall", 1 + i%240, i / 240, 0, 1, 1, ""}
		g.structures.Put(serialOf(i+1), row)
		g.markOccupancy(row, 1)
	}
	counters := g.counters.Get()
	counters.StructureInstanceID = structures
	g.counters.Put(counters)
	g.rules.FarReach = 100 * side * 2

	for b.Loop() {
		b.StopTimer()
		s.activity = nil
		for id := range int64(demolished) {
			s.perform(fmt.Sprintf(`eve demolish "instanceId":"%d"`, 1+id))
			s.perform(`eve discard "itemId":"wood","count":2`)
		}
		undo := s.planUndo("eve", 0, math.MaxInt64)
		b.StartTimer()
		s.runUndo(undo)
		s.expect(len(undo.Report.Rebuilt), demolished)
	}
}
