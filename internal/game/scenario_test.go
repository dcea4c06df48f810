package game

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// TestScenarios runs the scripts in testdata/scenarios, whose README gives the language.
func TestScenarios(t *testing.T) {
	for _, path := range scenarioFiles(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { playScenario(t, path) })
	}
}

func scenarioFiles(t *testing.T) []string {
	paths, _ := filepath.Glob("testdata/scenarios/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	return paths
}

func playScenario(t *testing.T, path string) *testWorld {
	s := newTestWorld(t)
	s.play(path, 1, readScript(t, path))
	return s
}

func readScript(t testing.TB, path string) string {
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(script)
}

// play performs a script that begins at the given line of a file.
func (s *testWorld) play(path string, firstLine int, script string) {
	for i, line := range strings.Split(script, "\n") {
		s.where = fmt.Sprintf("%s:%d: %s", path, firstLine+i, line)
		if source, ok := strings.CutPrefix(line, "| "); ok {
			s.source += source + "\n"
		} else if line != "" && line[0] != '#' {
			s.perform(mention.ReplaceAllStringFunc(line, func(name string) string { return string(keyOf(name[1:])) }))
		}
	}
}

var mention = regexp.MustCompile(`\$[a-z]+`)

func keyOf(name string) playerKey { return playerKey(fmt.Sprintf("%032x", name)) }

func shippedContent(t testing.TB) *content.Content {
	c, err := content.Load(config.Defaults().Content)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A testWorld is a game, driven in the same way as the host drives it.
type testWorld struct {
	t           testing.TB
	where       string
	options     Options
	now         int64
	loaded      *persist.Loaded[*Game]
	game        *Game
	view        table.View
	events      []protocol.Event
	joins       int
	connections map[string]protocol.ConnectionID
	seen        map[string]bool // each refusal of a command, and each field of an event, that came up
	runs        int
	activity    []drain.Entry
	report      UndoReport        // of the last undo
	refusalText string            // of the last command
	source      string            // of a script that is still being written
	sources     map[string]string // by prefix
	messages    []drain.ScriptMessage
}

// firstT is the time at which a test world begins.
const firstT = 1_000_000

func newTestWorld(t testing.TB) *testWorld {
	c := shippedContent(t)
	c.Lands = map[content.ID]content.Land{"meadow": c.Lands["meadow"]}
	return newTestWorldOf(t, c, nil)
}

var defaultTide = config.Defaults().Tide

func newTestWorldOf(t testing.TB, c *content.Content, scripts *Scripts) *testWorld {
	s := &testWorld{t: t, now: firstT, seen: map[string]bool{}, sources: map[string]string{}}
	s.options = Options{Content: c, Scripts: scripts, Tide: defaultTide, MaxPlayers: 3, CheckpointSecs: 10, Stats: true}
	s.adopt(s.loader().New(persist.Header{ConfigVersion: 1, WorldID: "00000000-0000-4000-8000-000000000000"}))
	return s
}

func (s *testWorld) onlyLand(id content.ID) {
	s.options.Content.Lands = map[content.ID]content.Land{id: shippedContent(s.t).Lands[id]}
}

func (s *testWorld) loader() persist.Loader[*Game] {
	s.runs++
	s.options.LogBranch = fmt.Sprint("run", s.runs)
	return persist.Loader[*Game]{
		Empty:         func() *Game { return New(s.options) },
		ConfigVersion: 1,
		Tide:          s.options.Tide,
		Now:           s.now,
	}
}

func (s *testWorld) adopt(loaded *persist.Loaded[*Game]) {
	s.loaded = loaded
	s.game = loaded.World
	s.connections = map[string]protocol.ConnectionID{}
	s.events = nil
	_, err := s.game.StartScripts()
	s.expect(err, nil)
	s.view = s.game.tables.Commit().View
}

func (s *testWorld) expect(got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Fatalf("%s\n got %v\nwant %v", s.where, got, want)
	}
}

func (s *testWorld) step(batch ...Input) (drain.Outcome, table.Commit) {
	outcome := s.game.Step(s.now, batch)
	commit := s.game.tables.Commit()
	s.view = commit.View
	s.noteEvents(outcome.Events)
	for _, told := range outcome.Told {
		s.noteEvents([]protocol.Event{told.Message})
	}
	s.activity = append(s.activity, outcome.Activity...)
	s.messages = append(s.messages, outcome.Scripts...)
	return outcome, commit
}

func (s *testWorld) noteEvents(events []protocol.Event) {
	s.events = append(s.events, events...)
	for _, event := range events {
		for _, field := range jsonKeys.FindAllSubmatch(jsonfile.Encode(event), -1) {
			s.seen["event "+string(event.Type)+" "+string(field[1])] = true
		}
	}
}

var jsonKeys = regexp.MustCompile(`,"(\w+)":`)

func (s *testWorld) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	s.expect(err, nil)
	return n
}

func (s *testWorld) perform(line string) {
	line, failure, _ := strings.Cut(line, " ! ")
	w := strings.Fields(line)
	rest := func(n int) string { return strings.Join(w[min(n, len(w)):], " ") }
	switch w[0] {
	case "join":
		s.expect(s.join(w[1], strings.Trim(cmp.Or(rest(2), w[1]), `"`)), failure)
	case "leave":
		s.step(Input{Connection: s.connections[w[1]], Action: Leave{}})
	case "tell":
		s.step(Input{Action: Tell{Player: string(keyOf(w[1])), Text: rest(2)}})
	case "wait":
		for range s.number(w[1]) {
			s.step()
		}
	case "clock":
		s.now += s.number(w[1])
		s.step()
	case "until":
		isAwaited := func(e protocol.Event) bool { return string(e.Type) == w[1] }
		for limit := 5000; !slices.ContainsFunc(s.events, isAwaited); limit-- {
			s.expect(limit > 0, true)
			s.step()
		}
		s.events = nil
	case "restart":
		s.step(Input{Action: Stop{}})
		s.now += s.number(cmp.Or(rest(1), "0"))
		loaded, err := s.loader().Decode(persist.Parse("save.json", s.loaded.Encoder.Encode(s.view).Text()))
		s.expect(err, nil)
		s.adopt(loaded)
	case "give", "teleport", "edit", "content":
		s.arrange(w, rest(3))
		s.step()
	case "bag":
		s.expect(s.contents("carries", string(keyOf(w[1]))), rest(2))
	case "box":
		s.expect(s.contents("sharedStorage", w[1]), rest(2))
	case "undo", "changes", "skipped", "created", "built", "logged", "lose":
		s.performUndoLine(w, rest(1))
	case "pack", "run", "printed", "failed", "told", "because":
		s.performScriptLine(w, rest(1), failure)
	case "at":
		at := s.game.roster.byKey[keyOf(w[1])].at
		s.expect(fmt.Sprint(at.x, at.y), rest(2))
	case "row":
		row, _ := s.view.Table(w[1]).Get(w[2])
		if got := cmp.Or(string(row.JSON), "none"); !strings.Contains(got, rest(3)) {
			s.expect(got, rest(3))
		}
	case "events":
		var types []string
		for _, event := range s.events {
			types = append(types, string(event.Type))
		}
		s.expect(strings.Join(types, " "), rest(1))
		s.events = nil
	case "forget":
		s.events = nil
	case "findings":
		s.expect(len(s.loaded.Report), w[1])
	case "finding":
		found := slices.ContainsFunc(s.loaded.Report, func(f table.Finding) bool {
			return fmt.Sprint(f.Kind, " ", f.Table, " ", f.Key) == rest(1)
		})
		s.expect(found, true)
	default:
		s.expect(s.command(w[0], w[1], rest(2)), failure)
	}
}

func (s *testWorld) join(who, name string) (refusal string) {
	s.joins++
	id := protocol.ConnectionID(strconv.Itoa(s.joins))
	outcome, _ := s.step(Input{Connection: id, Action: Join{Player: string(keyOf(who)), Name: name}})
	if len(outcome.Welcomed) == 0 {
		return outcome.Closed[0].Message.Reason
	}
	s.connections[who] = id
	return ""
}

func (s *testWorld) command(who, kind, fields string) protocol.Refusal {
	message := fmt.Sprintf(`{"type":%q,"seq":1%s}`, kind, strings.TrimSuffix(","+fields, ","))
	// The command is applied ahead of its drain, to tell its changes from those of the drain.
	s.game.outcome = drain.Outcome{}
	s.game.apply(Input{Connection: s.connections[who], Seq: 1, Action: Decode(kind, []byte(message))})
	outcome := s.game.outcome
	s.expect(len(outcome.Results), 1)
	result := outcome.Results[0].Message
	if !result.OK {
		unchanged := slices.Equal(s.game.tables.Peek().Tables, s.view.Tables)
		s.expect(fmt.Sprint(unchanged, s.game.tables.Unsaved(), outcome.Events, outcome.Activity), "true false [] []")
		s.expect(result.Message != "", true)
	}
	s.seen["refusal "+kind+" "+string(result.Error)] = true
	s.refusalText = result.Message
	s.noteEvents(outcome.Events)
	for _, told := range outcome.Told {
		s.noteEvents([]protocol.Event{told.Message})
	}
	s.activity = append(s.activity, outcome.Activity...)
	s.step()
	return result.Error
}

// arrange sets up state directly, in ways that players cannot.
func (s *testWorld) arrange(w []string, rowText string) {
	g := s.game
	p := g.roster.byKey[keyOf(w[1])]
	switch w[0] {
	case "give":
		carry, _ := g.carries.Get(p.key)
		for _, gift := range w[2:] {
			id, count, _ := strings.Cut(gift, ":")
			s.expect(g.add(&carry.Stacks, g.rules.BagStacks, stack{ItemID: savedID(id), Count: s.number(count)}), true)
		}
		g.carries.Put(p.key, carry)
	case "teleport":
		p.at = point{s.number(w[2]), s.number(w[3])}
		g.setLand(p, g.landAt(p.at.tile()))
	case "edit":
		saved := g.Saved()
		i := slices.IndexFunc(saved, func(o table.SavedTable) bool { return o.Table.ID() == w[1] })
		_, err := saved[i].Table.Load(slices.Values([]table.Row{{Key: w[2], JSON: []byte(rowText)}}))
		s.expect(err, nil)
	case "content":
		s.patchContent(w[1], content.ID(w[len(w)-1]))
	}
}

// patchContent takes effect at the next restart.
func (s *testWorld) patchContent(how string, id content.ID) {
	c := shippedContent(s.t)
	c.Lands = maps.Clone(s.options.Content.Lands)
	s.options.Content = c
	switch how {
	case "only":
		s.onlyLand(id)
	case "without":
		delete(c.Items, id)
		delete(c.Recipes, id)
		delete(c.Structures, id)
	case "renames":
		rename(c.Items, id)
		rename(c.Recipes, id)
		rename(c.Structures, id)
		rename(c.Structures["wall"].Cost, id)
		c.Renamed[id] = "new." + id
	default:
		s.expect(how, "restored")
	}
}

// contents describes a bag or a container.
func (s *testWorld) contents(tableID, key string) string {
	row, _ := s.view.Table(tableID).Get(key)
	var carry carryRow
	s.expect(json.Unmarshal(row.JSON, &carry), nil)
	var words []string
	for _, held := range carry.Stacks {
		if held.Tag != "" {
			words = append(words, fmt.Sprintf("%s#%s", held.ItemID, held.Tag))
		} else {
			words = append(words, fmt.Sprintf("%s:%d", held.ItemID, held.Count))
		}
	}
	for slot, tag := range carry.Equipment {
		if tag != "" {
			words = append(words, fmt.Sprintf("%s=%s", content.Slots[slot], tag))
		}
	}
	return strings.Join(words, " ")
}

func rename[V any](in map[content.ID]V, id content.ID) {
	if value, ok := in[id]; ok {
		in["new."+id] = value
		delete(in, id)
	}
}
