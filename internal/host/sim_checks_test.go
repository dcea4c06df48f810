package host

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A model is the simulator's own record of the world, which the checks compare the server against.
type model struct {
	dir          string
	drain        int64
	durableDrain int64 // the highest drain of this run that the server has reported as durable
	tideT        int64
	view         table.View
	state        state
	loadedText   string
	issued       highestIDs
	past         past
	encoder      *persist.Encoder // reused, so that it keeps its cache from drain to drain

	// possible lists the versions of the save that a crash may leave, oldest first. The first is durable.
	possible []version
	written  map[string]bool // the text of every version of the save so far
}

type highestIDs struct{ gear, structures int64 }

type version struct {
	drain  int64 // -1 if the version is from an earlier run
	text   string
	issued highestIDs
	past   past
}

func (s *sim) saves() map[string]string {
	return readSaves(s.t, s.disk.Kill(), s.dir)
}

func (s *sim) recordVersion(text string) {
	if s.written == nil {
		s.written = map[string]bool{}
	}
	s.written[text] = true
	s.possible = append(s.possible, version{s.drain, text, s.issued, s.past})
}

// markDurable records that the server has reported a drain as durable. No crash may lose that drain now.
func (s *sim) markDurable(drain int64) { s.durableDrain = max(s.durableDrain, drain) }

// dropSupersededVersions removes from s.possible the versions before the newest durable version.
func (s *sim) dropSupersededVersions() {
	for i, v := range slices.Backward(s.possible) {
		if 0 <= v.drain && v.drain <= s.durableDrain {
			s.possible = s.possible[i:]
			return
		}
	}
}

// checkRecovery checks, before a start, that every save file is complete and that nothing durable was lost.
func (s *sim) checkRecovery() {
	s.dropSupersededVersions()
	saves := s.saves()
	for name, text := range saves {
		if !s.written[text] {
			s.failf("%s is not whole:\n%q", name, text)
		}
	}
	i := slices.IndexFunc(s.possible, func(v version) bool { return v.text == saves["save.json"] })
	if i < 0 {
		s.failf("drain %d was durable, but the save is older:\n%s",
			s.durableDrain, cmp.Diff(s.possible[0].text, saves["save.json"]))
	}
	// After a kill the save may not be synced yet, so a later power cut can still go back.
	s.adopt(s.possible[i])
	s.keep()
	for i := range s.possible {
		s.possible[i].drain = -1
	}
	s.drain, s.durableDrain = 0, -1
}

// adopt makes a version the one that the next run is expected to load.
func (s *sim) adopt(v version) {
	s.issued = v.issued
	s.past = v.past
	s.loadedText = v.text
	s.state = s.parse(v.text)
}

func (s *sim) checkLoad(flushed bool) {
	for _, f := range s.host.world.Report {
		s.tally["finding: "+string(f.Kind)]++
	}
	s.checkLoadRaisesNoEvents()
	s.encoder, s.tideT = s.host.world.Encoder, 0
	expected := s.state.ledger()
	s.recordMigrations(expected)
	s.checkSave(expected, true)
	s.checkRowsKept()
	s.checkLog()
	if flushed {
		s.markDurable(0)
	}
}

// A load may change a structure's footprint and a player's position.
var mayChange = regexp.MustCompile(`"w":\d+,"h":\d+|"x":-?\d+,"y":-?\d+,"docking":"[^"]*"`)

// checkRowsKept checks that a load has kept each permanent row as it is in the save file.
func (s *sim) checkRowsKept() {
	var file struct {
		Tables protocol.Tables `json:"tables"`
	}
	check(s.t, json.Unmarshal([]byte(s.loadedText), &file))
	delete(file.Tables, "harvestDiffs")
	for id, rows := range file.Tables {
		for key, saved := range rows {
			row, _ := s.view.Table(id).Get(key)
			if !bytes.Equal(row.JSON, saved) &&
				!bytes.Equal(mayChange.ReplaceAll(row.JSON, nil), mayChange.ReplaceAll(saved, nil)) {
				s.failf("the load changed %s %s from %s to %s", id, key, saved, row.JSON)
			}
		}
	}
}

// Players keep walking even when all commands are refused, so these fields may change in any drain.
var walking = regexp.MustCompile(`"onLand":"[^"]*"|"x":-?\d+,"y":-?\d+,"docking":"[^"]*"`)

func apartFromWalking(rows table.Rows) (text string) {
	for row := range rows.All() {
		text += row.Key + string(walking.ReplaceAll(row.JSON, nil))
	}
	return text
}

var onLand = regexp.MustCompile(`"docking":"[^"]+"`)

func hasWalkedOntoALand(before, after table.View) bool {
	for row := range after.Table("players").All() {
		old, _ := before.Table("players").Get(row.Key)
		if docking := onLand.Find(row.JSON); docking != nil && !bytes.Contains(old.JSON, docking) {
			return true
		}
	}
	return false
}

func (s *sim) checkDrain(events []protocol.Event) {
	s.drain++
	before, expected := s.state, s.state.ledger()
	s.recordDrain(expected, events)
	s.recordScripts(expected)
	entries := s.noteEntries()
	hasUndo := s.sentUndo != nil
	if hasUndo {
		s.recordUndo(expected, entries)
	}
	old := s.view
	s.checkSave(expected, false)
	s.checkMirrors()
	if s.witness.T < max(s.tideT, before.Tide.T) {
		s.failf("the tide ran backwards, from %d to %d", s.tideT, s.witness.T)
	}
	s.tideT = s.witness.T

	allRefused := !slices.ContainsFunc(s.sent, func(o sentCommand) bool { return o.result == nil || o.result.OK })
	if allRefused && len(events) == 0 && !s.joinedOrLeft && !hasUndo {
		s.tally["drains with refusals alone"]++
		for i, rows := range s.view.Tables {
			runsAnyway := slices.Contains([]string{"motion", "upcoming", "stats"}, rows.ID) ||
				rows.ID == "visitedLands" && hasWalkedOntoALand(old, s.view)
			if rows != old.Tables[i] && !runsAnyway && apartFromWalking(rows) != apartFromWalking(old.Tables[i]) ||
				!maps.Equal(before.Counters, s.state.Counters) {
				s.failf("a refused command changed %s or the counters: %v", rows.ID, s.sent)
			}
		}
	}
}

// checkSave checks the world after a drain or a load: its cached rows, its save and its ledger.
func (s *sim) checkSave(expected ledger, isLoad bool) {
	s.view = s.host.latest.Load().view
	for i, rows := range s.host.tables.EncodeAll().Tables {
		encoded, cached := slices.Collect(rows.All()), slices.Collect(s.view.Tables[i].All())
		if !slices.EqualFunc(encoded, cached, func(a, b table.Row) bool {
			return a.Key == b.Key && bytes.Equal(a.JSON, b.JSON)
		}) {
			s.failf("the cached rows of %s differ from a full encoding", rows.ID)
		}
	}
	text, before := string(s.encoder.Encode(s.view).Text()), s.state
	if isLoad || text != s.possible[len(s.possible)-1].text {
		s.state = s.parse(text)
		s.recordVersion(text)
		s.checkRoundTrip(text)
	}
	s.checkConserved(expected, before, s.state)
}

func (s *sim) checkRoundTrip(text string) {
	loaded, err := newLoader(s.settings, s.content, time.Unix(s.state.Tide.T, 0)).Decode(
		persist.Parse("save.json", []byte(text)),
	)
	if err != nil {
		s.failf("the save does not load: %v", err)
	}
	relocated := false
	for _, f := range loaded.Report {
		if f.Kind == table.Edited {
			s.failf("the checksum of %s is wrong", f.Table)
		}
		// Someone may have built on the spot where a player was last saved.
		relocated = relocated || f.Kind == table.Relocated && strings.Contains(f.Detail, "could not stand")
	}
	again := string(loaded.Encoder.Encode(loaded.World.Tables().Commit().View).Text())
	if relocated {
		text, _, _ = strings.Cut(text, `"players": {`)
		again, _, _ = strings.Cut(again, `"players": {`)
	}
	if again != text {
		s.failf("the save does not load back to the same bytes:\n%s", cmp.Diff(text, again))
	}
	// Stop sharing the host's encoder, because the flusher may be using it during the next drain.
	if s.encoder == s.host.world.Encoder {
		s.encoder = loaded.Encoder
	}
}

// checkLoadRaisesNoEvents loads the same save a second time, because no client is connected to receive
// the events of a run's first drain.
func (s *sim) checkLoadRaisesNoEvents() {
	loaded, err := newLoader(s.settings, s.content, s.now).Decode(persist.Parse("save.json", []byte(s.loadedText)))
	check(s.t, err)
	loaded.World.Tables().Commit()
	if outcome := loaded.World.Step(s.now.Unix(), nil); len(outcome.Events) > 0 {
		s.failf("loading raised events: %v", outcome.Events)
	}
}

func (s *sim) checkMirrors() {
	s.witnessTables = s.witness.Tables()
	if s.motionByDrain == nil {
		s.motionByDrain = map[int64]map[string]jsontext.Value{}
	}
	s.motionByDrain[s.drain] = s.witnessTables["motion"]
	for _, p := range s.peers {
		if p.mirror == nil {
			s.failf("a join got no answer")
		}
		// If the client got no tick, the drain changed nothing that it can see, or only motion that may wait.
		mirror := *p.mirror
		mirror.Drain = s.drain
		var own struct {
			ActorID int64 `json:"actorId"`
		}
		mirror.Row("sessionActors", p.Player, &own)
		if id := fmt.Sprint(own.ActorID); !bytes.Equal(mirror.Tables()["motion"][id], s.witnessTables["motion"][id]) {
			s.failf("a client's own motion has waited")
		}
		if p.isCompact {
			mirror.Drain = max(p.mirror.Drain, s.drain-protocol.MaxMotionDelay)
		}
		for id, rows := range mirror.Tables() {
			want := s.witnessTables[id]
			if id == "motion" {
				var hadWitness bool // the drains of a pause have none
				if want, hadWitness = s.motionByDrain[mirror.Drain]; !hadWitness {
					continue
				}
			}
			if id == "carries" || id == "notes" || id == "dialogs" {
				want = nil
				if own, ok := s.view.Table(id).Get(p.Player); ok {
					want = map[string]jsontext.Value{p.Player: own.JSON}
				}
			}
			if !maps.EqualFunc(rows, want, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) }) {
				s.failf("a mirror's %s is not that of a fresh welcome:\n%s\n%s", id, rows, want)
			}
		}
	}
}

// checkBackups checks the previous saves after a flush. A failed flush must leave them unchanged.
// A flush without disk faults must shift each file to the next number.
func (s *sim) checkBackups(before map[string]string, err error, faultless bool) {
	after, newer := s.saves(), "save.json"
	for n := 1; n <= s.settings.Save.BackupCopies; n++ {
		name := fmt.Sprintf("save.%d.json", n)
		if err != nil && after[name] != before[name] || faultless && after[name] != before[newer] {
			s.failf("%s is wrong after a flush that ended with %v", name, err)
		}
		newer, faultless = name, faultless && before[name] != "" // a gap ends the shifting
	}
}

// checkLastTables compares the two forms after a clean stop, when no motion may be left waiting.
func (s *sim) checkLastTables(peers []*peer) {
	for _, p := range peers {
		for id, rows := range p.mirror.Tables() {
			isPublic := id != "carries" && id != "notes" && id != "dialogs"
			if isPublic && !reflect.DeepEqual(rows, s.witness.Tables()[id]) {
				s.failf("a client has ended with another %s than the witness", id)
			}
		}
	}
}
