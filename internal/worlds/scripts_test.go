package worlds

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/table"
)

// scriptedLoader has the pack "bell" with this script.
func scriptedLoader(t testing.TB, source string) Loader {
	c := builtInContent(t)
	files := map[string]jsonfile.File{pack.MainScript: {Name: pack.MainScript, Text: []byte(source)}}
	c.Loaded = []content.LoadedPack{{Manifest: content.Manifest{Prefix: "bell"}, Source: pack.Pack{Scripts: files}}}
	scripts, err := game.LoadScripts(c)
	check(t, err)
	options := game.Options{Content: c, Scripts: scripts, Tide: config.Defaults().Tide, MaxPlayers: 8, CheckpointSecs: 10, Stats: true}
	return NewLoader(options, time.Unix(goldenT, 0))
}

func openScripted(t *testing.T, text, source string) *openedWorld {
	world, err := Load(folderWith(t, files{"save.json": text}), scriptedLoader(t, source), "", zerolog.Nop())
	check(t, err)
	_, err = world.World.StartScripts()
	check(t, err)
	return &openedWorld{World: world, t: t, view: world.World.Tables().Commit().View}
}

func TestASaveWithAPacksStateOpensWithThePackAndWithout(t *testing.T) {
	text := fixture(t, "with-pack-state")
	with := openScripted(t, text, `
migrate(2, lambda e: fail("ran again"))
timer("ring", lambda e: print("ring", e.structure, e.data))
dialog("ask", lambda e: e.player.note(str([e.data, e.structure.storage.get("rings"), e.player.storage.get("home"), storage.get("odd")])))`)
	for _, o := range []*openedWorld{with, openText(t, text, goldenT)} {
		if diff := cmp.Diff(text, o.text()); diff != "" || o.findings(table.Edited) != nil {
			t.Error(diff, o.Report)
		}
	}
	with.wantRow("labels", "10", "Rung 3 times")
	with.wantRow("notes", mira, "Ring the bell")
	with.wantRow("dialogs", mira, `{"id":"bell.3","title":"Again?","text":"It is loud.","buttons":["Yes","No"],"field":"Why"}`)
	with.play("answer", `"dialog":"bell.3","button":0`)
	with.wantRow("notes", mira, `[7, 3, [1, -2], {\"z\": None, \"a\": [True, \"\\x00\"]}]`)
	var printed []string
	for _, m := range with.World.World.Step(goldenT+60, nil).Scripts {
		printed = append(printed, m.Text)
	}
	if got := strings.Join(printed, "; "); got != "ring None world; ring <Structure 10> None" {
		t.Error(got)
	}
}
