package host

import (
	"bytes"
	"fmt"
	"maps"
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

// An audit is what the simulator knows to be true.
type audit struct {
	dir        string
	drain      int64
	promised   int64 // the highest drain of this run that was called durable
	tideT      int64
	view       table.View
	state      state
	loadedText string
	issued     highestIDs
	encoder    *persist.Encoder // one that keeps its cache from drain to drain

	// possible is what a crash may leave as the save, oldest first. The first is durable.
	possible []version
	written  map[string]bool // every text that the world has had
}

type highestIDs struct{ gear, structures int64 }

type version struct {
	drain  int64 // -1 for an earlier run's
	text   string
	issued highestIDs
}

func (s *sim) saves() map[string]string {
	return savesOf(s.t, s.disk.Kill(), s.dir)
}

func (s *sim) remember(text string) {
	if s.written == nil {
		s.written = map[string]bool{}
	}
	s.written[text] = true
	s.possible = append(s.possible, version{s.drain, text, s.issued})
}

// promise notes that a drain was called durable: no crash may go back behind it now.
func (s *sim) promise(drain int64) { s.promised = max(s.promised, drain) }

func (s *sim) settlePromise() {
	for i, v := range slices.Backward(s.possible) {
		if 0 <= v.drain && v.drain <= s.promised {
			s.possible = s.possible[i:]
			return
		}
	}
}

// checkRecovery looks at the disk before a start.
func (s *sim) checkRecovery() {
	s.settlePromise()
	saves := s.saves()
	for name, text := range saves {
		if !s.written[text] {
			s.failf("%s is not whole:\n%q", name, text)
		}
	}
	i := slices.IndexFunc(s.possible, func(v version) bool { return v.text == saves["save.json"] })
	if i < 0 {
		s.failf("drain %d was durable, but the save is older:\n%s",
			s.promised, cmp.Diff(s.possible[0].text, saves["save.json"]))
	}
	// After a kill the save may not be synced yet, so a later power cut can still go back.
	s.issued, s.loadedText, s.state = s.possible[i].issued, s.possible[i].text, s.parse(s.possible[i].text)
	for i := range s.possible {
		s.possible[i].drain = -1
	}
	s.drain, s.promised = 0, -1
}

func (s *sim) checkLoad(flushed bool) {
	for _, f := range s.host.world.Report {
		s.tally["finding: "+string(f.Kind)]++
	}
	s.checkQuietStart()
	s.encoder, s.tideT = s.host.world.Encoder, 0
	s.checkSave(s.state.ledger(), true)
	s.checkRowsKept()
	if flushed {
		s.promise(0)
	}
}

// A load may change a footprint, and a player's place.
var mayChange = regexp.MustCompile(`"w":\d+,"h":\d+|"x":-?\d+,"y":-?\d+,"docking":"[^"]*"`)

// checkRowsKept compares each permanent row after a load with the file's.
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

// Walking goes on, whatever is refused.
var walking = regexp.MustCompile(`"onLand":"[^"]*"|"x":-?\d+,"y":-?\d+,"docking":"[^"]*"`)

func apartFromWalking(rows table.Rows) (text string) {
	for row := range rows.All() {
		text += row.Key + string(walking.ReplaceAll(row.JSON, nil))
	}
	return text
}

func (s *sim) checkDrain(events []protocol.Event) {
	s.drain++
	before, books := s.state, s.state.ledger()
	s.book(books, events)
	old := s.view
	s.checkSave(books, false)
	s.checkMirrors()
	if s.fresh.T < max(s.tideT, before.Tide.T) {
		s.failf("the tide ran backwards, from %d to %d", s.tideT, s.fresh.T)
	}
	s.tideT = s.fresh.T

	allRefused := !slices.ContainsFunc(s.sent, func(o order) bool { return o.result == nil || o.result.OK })
	if allRefused && len(events) == 0 && !s.comings {
		s.tally["drains with refusals alone"]++
		for i, rows := range s.view.Tables {
			runsAnyway := slices.Contains([]string{"motion", "upcoming", "stats"}, rows.ID)
			if rows != old.Tables[i] && !runsAnyway && apartFromWalking(rows) != apartFromWalking(old.Tables[i]) ||
				!maps.Equal(before.Counters, s.state.Counters) {
				s.failf("a refused command changed %s or the counters: %v", rows.ID, s.sent)
			}
		}
	}
}

// checkSave looks at the world that a drain or a load has left.
func (s *sim) checkSave(books ledger, isLoad bool) {
	s.view = s.host.latest.Load().view
	for i, rows := range s.host.tables.Audit().Tables {
		if !slices.EqualFunc(slices.Collect(rows.All()), slices.Collect(s.view.Tables[i].All()), func(a, b table.Row) bool {
			return a.Key == b.Key && bytes.Equal(a.JSON, b.JSON)
		}) {
			s.failf("the cached rows of %s differ from a full encoding", rows.ID)
		}
	}
	text, before := string(s.encoder.Encode(s.view).Text()), s.state
	if isLoad || text != s.possible[len(s.possible)-1].text {
		s.state = s.parse(text)
		s.remember(text)
		s.checkRoundTrip(text)
	}
	s.balance(books, before, s.state)
}

func (s *sim) checkRoundTrip(text string) {
	loaded, err := loaderOf(s.settings, s.content, time.Unix(s.state.Tide.T, 0)).Decode(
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
	if s.encoder == s.host.world.Encoder { // which the flusher may be using when the next drain comes
		s.encoder = loaded.Encoder
	}
}

// checkQuietStart loads the same save again, as nobody is connected to hear a run's first drain.
func (s *sim) checkQuietStart() {
	loaded, err := loaderOf(s.settings, s.content, s.now).Decode(persist.Parse("save.json", []byte(s.loadedText)))
	check(s.t, err)
	loaded.World.Tables().Commit()
	if outcome := loaded.World.Step(s.now.Unix(), nil); len(outcome.Events) > 0 {
		s.failf("loading raised events: %v", outcome.Events)
	}
}

func (s *sim) checkMirrors() {
	s.shown = s.fresh.Tables()
	for _, p := range s.peers {
		if p.mirror == nil {
			s.failf("a join got no answer")
		}
		p.mirror.Drain = s.drain // a drain without a tick has changed nothing for it
		own, _ := s.view.Table("carries").Get(p.Player)
		for id, rows := range p.mirror.Tables() {
			want := s.shown[id]
			if id == "carries" {
				want = map[string]jsontext.Value{p.Player: own.JSON}
			}
			if !maps.EqualFunc(rows, want, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) }) {
				s.failf("a mirror's %s is not that of a fresh welcome:\n%s\n%s", id, rows, want)
			}
		}
	}
}

// checkBackups follows a flush. One that failed moved no backup, and one that went smoothly moved each by one.
func (s *sim) checkBackups(before map[string]string, err error, smooth bool) {
	after, newer := s.saves(), "save.json"
	for n := 1; n <= s.settings.Save.BackupCopies; n++ {
		name := fmt.Sprintf("save.%d.json", n)
		if err != nil && after[name] != before[name] || smooth && after[name] != before[newer] {
			s.failf("%s is wrong after a flush that ended with %v", name, err)
		}
		newer, smooth = name, smooth && before[name] != "" // a gap ends the shifting
	}
}
