package host

import (
	_ "embed"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/client"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/protocol"
)

// This file has the pack that the odd seeds run, and its part of the ledger.

//go:embed testdata/sim.star
var simScript string

const (
	openWall = "sim.open"
	// Each migration adds migrationBonus to the number under worldCounter.
	worldCounter, migrationBonus = "world:storage:n", 1001
)

// withScript returns the content with a pack "sim" that has this script.
func withScript(t testing.TB, base testContent, source string) testContent {
	c := *base.Content
	c.Structures = maps.Clone(c.Structures)
	open := smallContent().Structures["wall"]
	open.Solid = false
	c.Structures[openWall] = open
	files := map[string]jsonfile.File{pack.MainScript: {Name: pack.MainScript, Text: []byte(source)}}
	c.Loaded = []content.LoadedPack{{Manifest: content.Manifest{Prefix: "sim"}, Source: pack.Pack{Scripts: files}}}
	scripts, err := game.LoadScripts(&c)
	check(t, err)
	return testContent{Content: &c, scripts: scripts}
}

// withPack adds the pack to the content of an odd seed. Sometimes the pack is missing, newer, or older than its state.
func (s *sim) withPack(base testContent) testContent {
	if s.seed%2 == 0 || s.oneIn(6) {
		return base
	}
	version := max(s.state.packVersion()+pick(s.rng, []int64{-1, 0, 0, 0, 0, 1, 1, 2}), 0)
	source := simScript
	for v := range version {
		source += fmt.Sprintf("migrate(%d, lambda e: storage.set('n', storage.get('n', 0) + %d))\n", v+1, migrationBonus)
	}
	c := withScript(s.t, base, source)
	c.packVersion = version
	return c
}

type packRow struct {
	Version int64 `json:"version"`
	Value   int64 `json:"value"`
}

func (st state) packVersion() int64 { return st.Extensions.Pack.Rows["world:meta"].Version }

func (s *sim) runsScripts() bool {
	return s.content.scripts != nil && s.state.packVersion() <= s.content.packVersion
}

// addPackState counts each stored number, each owner's timers, and the walls that are open.
func (l ledger) addPackState(st state) {
	for key, row := range st.Extensions.Pack.Rows {
		if owner, _, isTimer := strings.Cut(key, ":timer:"); isTimer {
			l.add(owner+":timer", 1)
		} else if strings.Contains(key, ":storage:") {
			l.add(key, row.Value)
		}
	}
	for id, row := range st.Tables.Structures {
		if row.StructureID == openWall {
			l.add("structure:"+id+":open", 1)
		}
	}
}

// recordMigrations is the only change that a load may make to a ledger.
func (s *sim) recordMigrations(l ledger) {
	switch steps := s.content.packVersion - s.state.packVersion(); {
	case len(s.state.Extensions.Pack.Rows) == 0:
	case s.content.scripts == nil:
		s.tally["loads without the pack"]++
	case steps < 0:
		s.tally["loads with an older pack"]++
	case steps > 0:
		s.tally["migrations"]++
		l.add(worldCounter, steps*migrationBonus)
	}
}

// recordScripts adds what the script says that it has done. The log's entries must tell of the same items.
func (s *sim) recordScripts(l ledger) {
	unlogged := ledger{}
	for _, e := range s.entriesOfDrain() {
		switch {
		case e.Action == drain.Said && e.By == "pack sim":
			number, what, _ := strings.Cut(e.Detail, " ")
			n, err := strconv.ParseInt(number, 10, 64)
			check(s.t, err)
			l.add(what, n)
			if id, isRemoved := strings.CutPrefix(what, "structure "); isRemoved {
				s.tally["structures removed by a script"]++
				s.moveStructureState(id, l, ledger{})
			} else if strings.HasPrefix(what, "item ") {
				unlogged.add(what, n)
			} else {
				s.tally[fmt.Sprint("booked: ", what[strings.LastIndex(what, ":")+1:], " ", min(n, 1))]++
			}
		case e.Action == drain.Scripted:
			for _, m := range e.Moves {
				unlogged.add("item "+m.ItemID, -m.Count)
				if m.Tag != "" { // which a script does not know
					l.add("item "+m.ItemID, -m.Count)
					l.addGear(m.Tag, m.Count)
				}
			}
		case e.Action == drain.Demolished, e.Action == drain.Removed:
			s.past.demolished = maps.Clone(s.past.demolished)
			s.moveStructureState(e.InstanceID, l, s.past.demolished)
		case e.Action == drain.Rebuilt:
			s.past.demolished = maps.Clone(s.past.demolished)
			s.tally["rows rebuilt with a structure"] += s.moveStructureState(e.InstanceID, s.past.demolished, l)
		}
	}
	if len(unlogged) > 0 {
		s.failf("the script and the log differ by %v", unlogged)
	}
	for _, cmd := range s.sent {
		s.checkGuard(cmd)
	}
	fuel := reflect.ValueOf(s.host.game).Elem().FieldByName("scripts").FieldByName("usedFuel").Int()
	s.tally["fuel"] += int(fuel)
	s.addToTrace(fmt.Append(nil, fuel))
}

// moveStructureState returns how many counts it has moved. The rows of a pack whose scripts are off stay where they are.
func (s *sim) moveStructureState(id string, from, to ledger) (moved int) {
	for _, part := range []string{"open", "storage:n", "timer"} {
		if what := "structure:" + id + ":" + part; from[what] != 0 && (part == "open" || s.runsScripts()) {
			to.add(what, from[what])
			delete(from, what)
			moved++
		}
	}
	return moved
}

func (s *sim) checkGuard(cmd sentCommand) {
	count := fmt.Sprint(cmd.fields["count"])
	switch {
	case cmd.result == nil:
	case cmd.result.Error == protocol.Denied, cmd.result.Error == protocol.ScriptFailed:
		s.tally[fmt.Sprint(cmd.result.Error, ": ", cmd.kind)]++
	case cmd.result.OK && cmd.kind == "store" && (count == "2" || count == "3") && s.runsScripts():
		s.failf("the guard let %v through", cmd.fields)
	}
}

// recordWithdrawal checks that all undos together have destroyed no more than the script made for the player.
func (s *sim) recordWithdrawal(l ledger, player string, e drain.Entry) {
	if e.Tag != "" {
		l.addGear(e.Tag, -1)
	} else {
		l.add("item "+e.ItemID, -e.Count)
	}
	s.past.withdrawn = maps.Clone(s.past.withdrawn)
	s.past.withdrawn.add(player+e.ItemID, e.Count)
	var made int64
	for _, run := range s.past.entries {
		var sum int64
		for _, m := range run.Moves {
			if run.Player == player && m.ItemID == e.ItemID {
				sum += m.Count
			}
		}
		made += max(sum, 0)
	}
	if s.past.withdrawn[player+e.ItemID] > made {
		s.failf("an undo destroyed more %s than the %d that the script made", e.ItemID, made)
	}
}

func (s *sim) randomAnswer(player string) client.Fields {
	var dialog struct {
		ID string `json:"id"`
	}
	if row, ok := s.view.Table("dialogs").Get(player); ok {
		check(s.t, json.Unmarshal(row.JSON, &dialog))
	}
	return client.Fields{"dialog": dialog.ID, "button": s.rng.IntN(4) - 1}
}
