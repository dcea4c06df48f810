package game

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
)

func TestMovementMatchesThePublishedVectors(t *testing.T) {
	var vectors struct {
		Speed      int64
		Velocities []struct{ Direction, Velocity [2]int64 }
		Walks      []struct {
			From, Velocity, To [2]int64
			Closed             [][2]int64
			Drains             int
		}
	}
	text, _ := os.ReadFile("../../docs/movement-vectors.json")
	if err := json.Unmarshal(text, &vectors); err != nil || len(vectors.Walks) == 0 {
		t.Fatal("no vectors: ", err)
	}
	of := func(pair [2]int64) point { return point{pair[0], pair[1]} }
	for _, v := range vectors.Velocities {
		if got := velocityOf(of(v.Direction), vectors.Speed); got != of(v.Velocity) {
			t.Errorf("%+v: got %v", v, got)
		}
	}
	for _, w := range vectors.Walks {
		at := of(w.From)
		walkable := func(t content.Tile) bool { return !slices.Contains(w.Closed, [2]int64{t.X, t.Y}) }
		for range w.Drains {
			at = slide(at, of(w.Velocity), walkable)
		}
		if at != of(w.To) {
			t.Errorf("%+v: got %v", w, at)
		}
	}
}

func TestAStraightWalkIsOneRowAndNothingToSave(t *testing.T) {
	s := newTestWorld(t)
	s.perform("join ada")
	s.perform(`ada move "dx":0,"dy":100`)
	for range 90 {
		_, commit := s.step(Input{Connection: s.connections["ada"], Action: playerCommand{&move{DY: 100}}})
		if commit.Unsaved || len(commit.Changes) > 0 {
			t.Fatalf("drain %d changed %v", commit.Drain, commit.Changes)
		}
	}
}

func TestAnEmptyServerSavesOnlyWhenALandComesOrGoes(t *testing.T) {
	s := newTestWorld(t)
	var saves []int64
	for second := range int64(1200) {
		s.now++
		if _, commit := s.step(); commit.Unsaved {
			saves = append(saves, second+1)
		}
	}
	s.expect(saves, []int64{100, 400, 500, 800, 900, 1200})
}

func TestAReplacedConnectionHasNoEffect(t *testing.T) {
	s := newTestWorld(t)
	s.perform("join ada")
	old, ada := s.connections["ada"], string(keyOf("ada"))
	outcome, _ := s.step(
		Input{Connection: "laptop", Action: Join{Player: ada, Resume: old}},
		Input{Connection: old, Seq: 1, Action: playerCommand{&move{DX: 100}}},
		Input{Connection: old, Action: Leave{}},
		Input{Connection: "phone", Action: Join{Player: ada, Resume: old}})
	s.expect(outcome.Welcomed, "[laptop]")
	s.expect(
		outcome.Closed,
		[]drain.To[protocol.Close]{
			{Connection: old, Message: protocol.Replaced},
			{Connection: "phone", Message: protocol.Replaced},
		},
	)
	s.expect(len(outcome.Results)+len(outcome.Events), 0)
	s.perform("at ada 50 50")
	s.perform("row sessionActors " + ada + ` "connected":true`)
}

func TestAWorldHasAtMost4096Players(t *testing.T) {
	s := newTestWorld(t)
	for i := range 4096 {
		name := fmt.Sprint("p", i)
		s.expect(s.Join(name, name), "")
		s.perform("leave " + name)
	}
	s.perform("join ada ! Full")
	s.perform("join p7")
}

func TestEveryCommandRefusesWhatIsMalformed(t *testing.T) {
	for kind, newCommand := range commands {
		bad := []string{`"extra":1`, `"seq":0`, `"seq":"1"`, `"type":"again"`}
		for _, field := range reflect.VisibleFields(reflect.TypeOf(newCommand()).Elem()) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "type" {
				bad = append(bad, fmt.Sprintf(`%q:null`, name), fmt.Sprintf(`%q:[]`, name), fmt.Sprintf(`%q:0.5`, name),
					fmt.Sprintf(`%q:"\ud800"`, name))
			}
		}
		for _, field := range bad {
			refused, _ := Decode(kind, fmt.Appendf(nil, `{"type":%q,%s}`, kind, field)).(Answered)
			result := refused.Result
			name, _, _ := strings.Cut(field[1:], `"`)
			if result.Error != protocol.BadCommand || !strings.HasPrefix(result.Message, name+": ") {
				t.Errorf("%s with %s: got %+v", kind, field, result)
			}
		}
	}
}

func TestChatIsCountedInCodePoints(t *testing.T) {
	s := newTestWorld(t)
	s.perform("join ada")
	s.perform(`ada say "text":"` + strings.Repeat("🌊", 500) + `"`)
	s.perform(`ada say "text":"` + strings.Repeat("a", 501) + `" ! badCommand`)
}

func TestTheClockIsSavedWithEveryOtherChange(t *testing.T) {
	s := newTestWorld(t)
	s.perform("clock 7")
	s.perform("join ada")
	s.expect(strings.Contains(string(s.view.Cell("tide")), `"lastKnownGoodT":1000007`), true)
}

func TestAGiftThatDoesNotFitLeavesNoGearAndUsesNoTags(t *testing.T) {
	s := newTestWorld(t)
	s.perform("join ada")
	gift := Give{Player: string(keyOf("ada")), Item: "stone_axe", Count: s.game.rules.BagStacks + 1, By: "operator"}
	outcome, commit := s.step(Input{Seq: 1, Action: gift})
	s.expect(outcome.Results[0].Message.Error, protocol.BagFull)
	s.expect(fmt.Sprint(commit.Unsaved, commit.Changes, outcome.Activity), "false [] []")
	gift.Count = 1
	s.step(Input{Seq: 2, Action: gift})
	s.perform("bag ada stone_axe#1")
}
