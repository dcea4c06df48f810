package worlds

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"driftlands/internal/table"
)

func TestARoundTripIsByteIdenticalForEveryTable(t *testing.T) {
	o := openText(t, golden(t), goldenT)
	for _, owned := range o.World.World.Saved() {
		if o.view.Table(owned.Table.ID()).Len() == 0 {
			t.Errorf("the golden file has no row in %s", owned.Table.ID())
		}
	}
	if diff := cmp.Diff(golden(t), o.text()); diff != "" || o.findings(table.Edited) != nil {
		t.Error(diff, o.Report)
	}
	for _, name := range []string{"minimal", "older-content"} {
		first := openText(t, fixture(t, name), goldenT).text()
		if diff := cmp.Diff(first, openText(t, first, goldenT).text()); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestASaveFromAnyEditorLoadsLikeACleanOne(t *testing.T) {
	var tree any
	decoder := json.NewDecoder(strings.NewReader(golden(t)))
	decoder.UseNumber()
	check(t, decoder.Decode(&tree))
	sorted, _ := json.MarshalIndent(tree, "", "\t")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(golden(t))
	for name, text := range map[string]string{
		"a byte order mark": "\ufeff" + golden(t), "UTF-16": wide, "sorted keys and tabs": string(sorted),
		"CRLF": strings.ReplaceAll(golden(t), "\n", "\r\n"), "escapes": golden(t, "Skär", `Sk\u00e4r`),
	} {
		o := openText(t, text, goldenT)
		if o.text() != golden(t) || o.findings(table.Edited) != nil {
			t.Errorf("%s: %v\n%s", name, o.Report, cmp.Diff(golden(t), o.text()))
		}
	}
}

func TestAHandEditLoadsWithAWarningThatNamesItsTables(t *testing.T) {
	o := openText(t, golden(t, `"count":30`, `"count":31`, "20261225", "5"), goldenT)
	o.wantRow("sharedStorage", "s10", `"count":31`)
	if !strings.Contains(o.log.String(), `"tables":["header","sharedStorage"]`) {
		t.Error(&o.log)
	}
}

func TestAMinimalSaveLearnsWhatEveryWorldKnows(t *testing.T) {
	o := openText(t, fixture(t, "minimal"), goldenT)
	const want = `{"lastKnownGoodT":1800000000,"epochIndex":5,"epochActivationT":1800000000,` +
		`"socketCount":3,"cycleSecs":1200}`
	if got := string(o.view.Cell(table.TideCell)); got != want {
		t.Error(got)
	}
	o.wantRow("knownLandTemplates", "meadow", "{}")
	o.wantRow("knownRecipes", "stone_axe", "{}")
}

func TestAFutureClockWinsAndTheTideDoesNotRollBack(t *testing.T) {
	o := openText(t, golden(t), goldenT-86400)
	o.wantFindings(table.ClockBehind, "tide")
	if o.text() != golden(t) || !strings.Contains(o.log.String(), "86400 s behind") {
		t.Error(cmp.Diff(golden(t), o.text()), &o.log)
	}
	if got := o.World.World.Step(goldenT-86399, nil).T; got != goldenT {
		t.Errorf("the tide's clock is %d", got)
	}
}

func TestTwoClassRuleDropsAStaleHarvestDiffAndNoPermanentRow(t *testing.T) {
	o := openText(t, fixture(t, "older-content"), goldenT)
	o.wantFindings(table.Dropped, "harvestDiffs 0:2:17:n3", "instanceMetadata 30")
	o.wantRow("harvestDiffs", "0:2:17:n3", "")
	o.wantRow("instanceMetadata", "30", "")
	o.wantFindings(table.KeptOrphan, "knownLandTemplates salt_marsh", "knownRecipes bone_flute",
		"structures 1", "structures 2", "instanceMetadata 6", "carries "+mira, "sharedStorage s21", "sharedStorage s4")
	for _, row := range [][3]string{
		{"knownLandTemplates", "salt_marsh", "{}"},
		{"knownRecipes", "bone_flute", "{}"}, {"knownRecipes", "brick", "{}"},
		{"structures", "1", `"w":1,"h":1`}, {"structures", "2", `"w":4,"h":2`},
		{"structures", "3", `"w":1,"h":2`}, {"structures", "5", `"x":900`},
		{"instanceMetadata", "6", "bone_flute"}, {"instanceMetadata", "7", `:44`}, {"instanceMetadata", "8", `:0`},
		{"sharedStorage", "s21", `"instanceTag":"8"`}, {"sharedStorage", "s4", `{"stacks":[]}`},
	} {
		o.wantRow(row[0], row[1], row[2])
	}
	openText(t, golden(t, "1:0:8:n2", "1:0:8:n999"), goldenT).wantFindings(table.Dropped, "harvestDiffs 1:0:8:n999")
}

func TestTheSeedAndUnknownExtensionsAreKeptExactly(t *testing.T) {
	o := openText(t, fixture(t, "older-content"), goldenT)
	for _, want := range []string{
		`"worldSeed": 18446744073709551614,`,
		`{"version": 2, "rows": {`,
		`"today": {"drops":18014398509481985,"cloud":null,"wind":1.50}`,
	} {
		if !strings.Contains(o.text(), want) {
			t.Errorf("no %s in %s", want, o.text())
		}
	}
	o.wantFindings(table.Unrecognised, "carries "+mira, "extensions example.weather")
}

func TestAPlayerOnAnAbsentLandIsDepositedWithABitIdenticalCarry(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		now  int64
	}{
		"long gone":             {fixture(t, "older-content"), goldenT},
		"just gone":             {golden(t), goldenT + 900},
		"another land is there": {golden(t), goldenT + 1200},
		"in its water":          {golden(t, `"x":3150,"y":50`, `"x":3150,"y":5000`), goldenT},
		"in a chest":            {golden(t, `"x":3150,"y":50,"docking":"1:0:8"`, `"x":250,"y":50,"docking":""`), goldenT},
	} {
		o := openText(t, c.text, c.now)
		o.wantFindings(table.Relocated, "players "+mira)
		o.wantRow("players", mira, `"x":50,"y":50,"docking":""`)
		o.wantRow("sessionActors", mira, `"connected":false,"hp":100,"maxHp":100,"state":"alive"`)
		if carry := o.row("carries", mira); carry == "" || !strings.Contains(c.text, carry) {
			t.Errorf("%s: the carry is now %s", name, carry)
		}
	}
}

func TestBothCountersSurviveMonotonicallyAndNoIDIsReused(t *testing.T) {
	o := openText(t, golden(t, `"x":3150,"y":50,"docking":"1:0:8"`, `"x":50,"y":50,"docking":""`), goldenT)
	o.play("take", `"container":"s10","itemId":"stone","count":30`)
	for _, want := range [][2]string{{"13", "11"}, {"14", "12"}} {
		tag := o.play("craft", `"recipeId":"stone_axe"`).InstanceTag
		id := o.play("place", `"structureId":"wall","x":0,"y":1,"rotation":0`).InstanceID
		if [2]string{tag, id} != want {
			t.Fatalf("got gear %q and structure %q, want %q", tag, id, want)
		}
		o.play("discard", `"itemId":"stone_axe","count":1,"instanceTag":"`+tag+`"`)
		o.play("demolish", `"instanceId":"`+id+`"`)
		o = openText(t, o.text(), goldenT)
	}
	older := openText(t, fixture(t, "older-content"), goldenT)
	if got := string(older.view.Cell(table.CountersCell)); got != `{"gearInstanceId":30,"structureInstanceId":21}` {
		t.Errorf("orphans raised the counters to %s", got)
	}
}

func TestLoadingNeverTriggersGameplayEvents(t *testing.T) {
	for _, name := range []string{"minimal", "older-content", "format-1"} {
		g := openText(t, fixture(t, name), goldenT+5000).World.World
		if outcome := g.Step(goldenT+5000, nil); len(outcome.Events) > 0 || g.Tables().Commit().Unsaved {
			t.Errorf("%s: the first drain had %+v", name, outcome)
		}
	}
}

func TestExactlyOneTableIsDroppable(t *testing.T) {
	for _, owned := range loaderAt(t, 0).Empty().Saved() {
		if id := owned.Table.ID(); (owned.Class == table.Droppable) != (id == "harvestDiffs") {
			t.Errorf("%s is of class %v", id, owned.Class)
		}
	}
}

func TestOwnersAreReconciledInTheDocumentedOrder(t *testing.T) {
	var order []string
	for _, f := range openText(t, fixture(t, "older-content"), 1).Report {
		if len(order) == 0 || order[len(order)-1] != f.Table {
			order = append(order, f.Table)
		}
	}
	const want = "tide knownLandTemplates knownRecipes harvestDiffs structures " +
		"instanceMetadata carries sharedStorage players counters extensions"
	if got := strings.Join(order, " "); got != want {
		t.Error(got)
	}
}
