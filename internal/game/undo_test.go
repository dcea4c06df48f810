package game

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

// TestUndoScenarios runs the cases in testdata/undo, whose README gives the language.
func TestUndoScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/undo/*.txt")
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == "scene.txt" })
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		line := 1
		for _, text := range strings.Split(readScript(t, path), "--- ")[1:] {
			title, script, _ := strings.Cut(text, "\n")
			t.Run(title, func(t *testing.T) { newUndoScene(t).play(path, line+1, script) })
			line += strings.Count(text, "\n")
		}
	}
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
	case "built":
		for id, row := range s.game.structures.All() {
			words = append(words, fmt.Sprintf("%s:%s@%d,%d", id, row.StructureID, row.X, row.Y))
		}
	case "logged":
		for _, e := range s.activity[len(s.activity)-len(w[1:]):] {
			words = append(words, string(e.Action))
		}
	}
	s.expect(strings.Join(words, " "), rest)
}

// planUndo does what the admin command does, with the log in memory.
func (s *testWorld) planUndo(who string, sinceT, untilT int64) Undo {
	undo := Undo{Plan: NewUndoPlan(s.view, string(keyOf(who)), untilT), By: "operator", Report: new(UndoReport)}
	for _, e := range s.activity {
		if e.T >= sinceT {
			undo.Plan.Add(e)
		}
	}
	for _, branch := range LogBranchesIn(s.view) {
		undo.Position = max(undo.Position, branch.To)
	}
	return undo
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

func TestAnUndoIsRefusedWhenIDsHaveRunOutOrThePlayerIsUnknown(t *testing.T) {
	s := newUndoScene(t)
	s.expect(s.runUndo(s.planUndo("nobody", 0, math.MaxInt64)), protocol.NotFound)
	s.perform(`eve demolish "instanceId":"3"`)
	counters := s.game.counters.Get()
	counters.StructureInstanceID = jsonfile.MaxInteger
	s.game.counters.Put(counters)
	s.step()
	s.expect(s.runUndo(s.planUndo("eve", 0, math.MaxInt64)), protocol.WorldFull)
}

func TestAfterManyUndosTheSaveStaysSmallAndNothingIsUndoneTwice(t *testing.T) {
	s := newUndoScene(t)
	s.perform(`mal demolish "instanceId":"3"`)
	neverUndone := s.activity[len(s.activity)-1]
	s.perform("give eve wood:50")
	for range maxUndoRecords + 5 {
		s.perform(`eve take "container":"s1","itemId":"wood","count":2`)
		s.perform(`eve discard "itemId":"wood","count":1`)
		s.perform("undo eve")
		s.perform("created wood:1")
	}
	s.perform("box s1 wood:20 berries:5 stone_axe#1")
	s.perform("bag eve wood:50")
	records := UndoRecordsIn(s.view)
	s.expect(len(records), maxUndoRecords)

	s.expect(records.Covers(neverUndone), false)
	s.perform("undo mal")
	s.perform("changes")
	s.perform("skipped the oldest actions (1) stand, because a world remembers only its last 100 undos")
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

	for first := int64(1); b.Loop(); first = g.counters.Get().StructureInstanceID - demolished + 1 {
		b.StopTimer()
		s.activity = nil
		for id := range int64(demolished) {
			s.perform(fmt.Sprintf(`eve demolish "instanceId":"%d"`, first+id))
			s.perform(`eve discard "itemId":"wood","count":2`)
		}
		undo := s.planUndo("eve", 0, math.MaxInt64)
		b.StartTimer()
		s.runUndo(undo)
		s.expect(len(undo.Report.Rebuilt), demolished)
	}
}
