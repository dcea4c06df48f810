package worlds

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

func TestASaveWithTheLogsExtensionsOpensAndIsWrittenBackAsItWas(t *testing.T) {
	o := openText(t, fixture(t, "with-undos"), goldenT+10)
	if diff := cmp.Diff(fixture(t, "with-undos"), o.text()); diff != "" || o.findings(table.Edited) != nil {
		t.Error(diff, o.Report)
	}
	const want = "map[FIXTURERUN22:{ 0 10} FIXTURERUN33:{FIXTURERUN22 10 16}]"
	if got := fmt.Sprint(game.LogBranchesIn(o.view)); got != want {
		t.Error(got)
	}
	for position, want := range map[int64]bool{3: false, 4: true, 10: true, 11: false} {
		if game.OldUndosIn(o.view).HaveReversed(drain.Entry{Action: drain.Took, Player: mira, Position: position}) != want {
			t.Errorf("entry %d counts as undone: %v", position, !want)
		}
	}
}

func TestWithANewerExtensionPlayGoesOnButNothingIsUndone(t *testing.T) {
	for _, name := range []string{"activity", "undos"} {
		newer := fmt.Sprintf(`%q: {"version": 2`, name)
		o := openText(t, strings.Replace(fixture(t, "with-undos"), fmt.Sprintf(`%q: {"version": 1`, name), newer, 1), goldenT)
		played := o.play("discard", `"itemId":"wood","count":1`)
		undo := game.Undo{Plan: game.NewUndoPlan(o.view, mira, math.MaxInt64), Report: new(game.UndoReport)}
		undone := o.World.World.Step(0, []game.Input{{Seq: 1, Action: undo}}).Results[0].Message
		if !played.OK || undone.Error != protocol.NotUsable || !strings.Contains(o.text(), newer) {
			t.Error(name, played, undone, o.text())
		}
	}
}
