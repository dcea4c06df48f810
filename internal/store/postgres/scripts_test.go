package postgres

import (
	"bytes"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/persist"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

const oddScript = `
ODD = {'"\\': "a\x00b", "🐚": {"z": 1, "～": [None, True], "a": -9007199254740991}, "～": "\u2028<é>", "": None}

def fill(e):
    for key in ODD:
        storage.set(key, ODD[key])
    for n in range(200):
        storage.set("n%d" % n, n)

command("fill", fill, operator=True)
command("edit", lambda e: [storage.set("n1", -1), storage.delete("n2")], operator=True)
command("check", lambda e: [fail(key) for key in ODD if repr(storage.get(key, 0)) != repr(ODD[key])], operator=True)`

// restart loads the world from the database, with a pack "odd" that has this script, or without the pack.
func (s *session) restart(source string) {
	settings := config.Defaults()
	var packs []pack.Pack
	if source != "" {
		packs = append(packs, pack.Pack{
			Files:   map[string]jsonfile.File{pack.ManifestFile: jsonfile.New(pack.ManifestFile, []byte(`{"prefix":"odd"}`))},
			Scripts: map[string]jsonfile.File{pack.MainScript: {Name: pack.MainScript, Text: []byte(source)}},
		})
	}
	c := must(content.Load(settings.Content, packs...))
	options := game.Options{Content: c, Scripts: must(game.LoadScripts(c)), Tide: settings.Tide, MaxPlayers: 8, CheckpointSecs: 10}
	s.World = must(worlds.Load(s.Store, worlds.NewLoader(options, time.Unix(1_800_000_000, 0)), "", zerolog.Nop()))
	if edited := s.Report.Tables(table.Edited); edited != nil {
		s.t.Error("these count as edited:", edited)
	}
	must(s.World.World.StartScripts())
	s.flusher = persist.NewFlusher(s.Store, s.Encoder.Fork(), persist.FlushOptions{Deadline: time.Minute}, zerolog.Nop())
	s.flusher.EndOfDrain(s.World.World.Tables().Commit(), time.Now())
	check(s.t, s.flusher.Flush())
}

func (s *session) run(command string) {
	s.t.Helper()
	var output []string
	if result := s.step(game.Input{Seq: 1, Action: game.RunCommand{Name: command, Output: &output}}).Results[0].Message; !result.OK {
		s.t.Fatal(result, output)
	}
	check(s.t, s.flusher.Flush())
}

func TestAPacksWriteStoresOnlyItsRowsAndTheyOutlastThePack(t *testing.T) {
	s := newSession(t)
	s.restart(oddScript)
	s.run("fill")
	s.server.SQL("CREATE TABLE earlier AS SELECT xmin::text AS written, * FROM world_rows")
	wantOnlyTheEditIn := func(tables string) {
		t.Helper()
		const query = `SELECT string_agg(convert_from(key, 'UTF8'), ' ' ORDER BY key) FROM earlier FULL JOIN
			(SELECT xmin::text AS written, * FROM world_rows) later USING (table_id, key)
			WHERE earlier.written IS DISTINCT FROM later.written AND table_id LIKE `
		if got := s.server.SQL(query + tables); got != "world:storage:n1 world:storage:n2" {
			t.Errorf("the rows that were written or deleted are %s", got)
		}
	}
	s.run("edit")
	wantOnlyTheEditIn("'%'")

	s.restart("")
	s.step(game.Input{Connection: "c", Action: game.Join{Player: mira, Name: "Mira"}})
	s.do("store", someWood)
	s.flushStoresAll()
	if !bytes.Contains(s.stored(), []byte(`"world:storage:n199": {"value":199}`)) {
		t.Errorf("the database has\n%s", s.stored())
	}
	s.restart(oddScript)
	s.run("check")
	wantOnlyTheEditIn("'%pack:odd'")
}
