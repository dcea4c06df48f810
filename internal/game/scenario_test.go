package game

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/game/scenario"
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
	s.noteEvents()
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
			s.perform(mention.ReplaceAllStringFunc(line, func(name string) string { return s.Key(name[1:]) }))
		}
	}
}

// playCases plays each case of some files in a world of its own.
func playCases(t *testing.T, paths []string, newWorld func(*testing.T) *testWorld) {
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		for _, c := range scenario.Parse([]byte(readScript(t, path))) {
			t.Run(c.Title, func(t *testing.T) {
				s := newWorld(t)
				for _, line := range c.Lines {
					s.play(path, line.Number, line.Text)
				}
				s.expect(s.takeMessages(true), "") // no failure was overlooked
			})
		}
	}
}

var mention = regexp.MustCompile(`\$[a-z]+`)

func shippedContent(t testing.TB) *content.Content {
	c, err := content.Load(config.Defaults().Content)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A testWorld is a scenario.World that checks more than a Stage does, and has some lines of its own.
type testWorld struct {
	Stage
	runner  *scenario.Runner
	t       testing.TB
	where   string
	options Options
	loaded  *persist.Loaded[*Game]
	seen    map[string]bool // each refusal of a command, and each field of an event, that came up
	runs    int
	report  UndoReport        // of the last undo
	source  string            // of a script that is still being written
	sources map[string]string // by prefix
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
	s := &testWorld{t: t, seen: map[string]bool{}, sources: map[string]string{}}
	s.now, s.runner = firstT, scenario.New(s, "kit")
	s.options = Options{Content: c, Scripts: scripts, Tide: defaultTide, MaxPlayers: 3, CheckpointSecs: 10, Stats: true}
	s.adopt(s.loader().New(persist.Header{ConfigVersion: 1, WorldID: "00000000-0000-4000-8000-000000000000"}))
	return s
}

func (s *testWorld) OnlyLand(id content.ID) error {
	s.options.Content.Lands = map[content.ID]content.Land{id: shippedContent(s.t).Lands[id]}
	return nil
}

func (*testWorld) Set(string, []byte) error { return errors.ErrUnsupported }

// Settle does nothing, so that a line takes exactly one drain.
func (*testWorld) Settle() error { return nil }

func (s *testWorld) Restart(secs int64) error {
	s.now = s.Stop() + secs
	s.load(s.saveText())
	return nil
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
	s.expect(s.Start(loaded.World, s.now), nil)
}

func (s *testWorld) expect(got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Fatalf("%s\n got %v\nwant %v", s.where, got, want)
	}
}

func (s *testWorld) noteEvents() {
	for _, event := range s.events {
		if event.Type == protocol.Told {
			event.Player = "" // which only the Stage has set
		}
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

// perform plays the lines that only these tests have, and leaves the others to the runner.
func (s *testWorld) perform(line string) {
	w := strings.Fields(line)
	rest := func(n int) string { return strings.Join(w[min(n, len(w)):], " ") }
	switch w[0] {
	case "tell":
		s.step(Input{Action: Tell{Player: s.Key(w[1]), Text: rest(2)}})
	case "wait":
		for range s.number(w[1]) {
			s.step()
		}
	case "clock":
		s.now += s.number(w[1])
		s.step()
	case "until":
		isAwaited := func(e protocol.Event) bool { return string(e.Type) == w[1] }
		for limit := 5000; !slices.ContainsFunc(s.runner.Unread("events"), isAwaited); limit-- {
			s.expect(limit > 0, true)
			s.step()
		}
		s.runner.ForgetEvents()
	case "teleport":
		s.putAt(w[1], point{s.number(w[2]), s.number(w[3])})
	case "at":
		at := s.game.roster.byKey[keyOf(w[1])].at
		s.expect(fmt.Sprint(at.x, at.y), rest(2))
	case "edit":
		saved := s.game.Saved()
		i := slices.IndexFunc(saved, func(o table.SavedTable) bool { return o.Table.ID() == w[1] })
		_, err := saved[i].Table.Load(slices.Values([]table.Row{{Key: w[2], JSON: []byte(rest(3))}}))
		s.expect(err, nil)
		s.step()
	case "content":
		s.patchContent(w[1], content.ID(w[len(w)-1]))
		s.step()
	case "undo", "changes", "skipped", "created", "logged", "lose":
		s.performUndoLine(w, rest(1))
	case "pack":
		s.sources[w[1]], s.source = s.source, ""
		if len(w) > 2 {
			delete(s.sources, w[1])
		}
		s.usePacks()
	case "findings":
		s.expect(len(s.loaded.Report), w[1])
	case "finding":
		found := slices.ContainsFunc(s.loaded.Report, func(f table.Finding) bool {
			return fmt.Sprint(f.Kind, " ", f.Table, " ", f.Key) == rest(1)
		})
		s.expect(found, true)
	default:
		s.expect(s.runner.Perform(line), nil)
	}
}

// Command also checks that a refusal changes nothing.
func (s *testWorld) Command(who, kind string, message []byte) protocol.Result {
	// The command is applied ahead of its drain, to tell its changes from those of the drain.
	s.game.outcome = drain.Outcome{}
	s.game.apply(Input{Connection: s.connections[who], Seq: 1, Action: Decode(kind, message)})
	outcome := s.game.outcome
	s.expect(len(outcome.Results), 1)
	result := outcome.Results[0].Message
	if !result.OK {
		unchanged := slices.Equal(s.game.tables.Peek().Tables, s.view.Tables)
		s.expect(fmt.Sprint(unchanged, s.game.tables.Unsaved(), outcome.Events, outcome.Activity), "true false [] []")
		s.expect(result.Message != "", true)
	}
	s.seen["refusal "+kind+" "+string(result.Error)] = true
	s.keep(outcome)
	s.step()
	return result
}

// patchContent takes effect at the next restart.
func (s *testWorld) patchContent(how string, id content.ID) {
	c := shippedContent(s.t)
	c.Lands = maps.Clone(s.options.Content.Lands)
	s.options.Content = c
	switch how {
	case "only":
		s.expect(s.OnlyLand(id), nil)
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

func rename[V any](in map[content.ID]V, id content.ID) {
	if value, ok := in[id]; ok {
		in["new."+id] = value
		delete(in, id)
	}
}
