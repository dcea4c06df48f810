package game

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/pack"
	"driftlands/internal/protocol"
)

// TestScriptScenarios runs the cases in testdata/scripts, whose README gives the language.
func TestScriptScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/scripts/*.txt")
	playCases(t, paths, func(t *testing.T) *testWorld { return newTestWorld(t) })
}

const kitStructures = `{
  "kit.door": {"name": "Door", "look": {"shape": "wall", "color": "#a9744a"}, "w": 1, "h": 1, "solid": true, "cost": {"wood": 1}},
  "kit.open": {"name": "Open door", "look": {"shape": "wall", "color": "#a9744a"}, "w": 1, "h": 1, "solid": false, "cost": {"wood": 1}, "hidden": true},
  "kit.wide": {"name": "Gate", "look": {"shape": "wall", "color": "#a9744a"}, "w": 2, "h": 1, "solid": true, "cost": {"wood": 1}},
  "kit.box": {"name": "Box", "look": {"shape": "chest", "color": "#a9744a"}, "w": 1, "h": 1, "solid": true, "cost": {"wood": 1}, "stacks": 2}
}`

// packOf returns a pack with one script. The pack "kit" has some structures too.
func packOf(prefix, source string) pack.Pack {
	manifest := fmt.Sprintf(`{"prefix": %q, "settings": {"price": {"type": "integer", "default": 3}}}`, prefix)
	p := pack.Pack{
		Files:   map[string]jsonfile.File{pack.ManifestFile: jsonfile.New(pack.ManifestFile, []byte(manifest))},
		Scripts: map[string]jsonfile.File{pack.MainScript: {Name: pack.MainScript, Text: []byte(source)}},
	}
	if prefix == "kit" {
		p.Files["structures.json"] = jsonfile.New("structures.json", []byte(kitStructures))
	}
	return p
}

func contentWith(t testing.TB, packs ...pack.Pack) *content.Content {
	c, err := content.Load(config.Defaults().Content, packs...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// usePacks takes effect at the next restart.
func (s *testWorld) usePacks() {
	var packs []pack.Pack
	for prefix, source := range content.Sorted(s.sources) {
		packs = append(packs, packOf(prefix, source))
	}
	s.options.Content = contentWith(s.t, packs...)
	s.expect(s.OnlyLand("meadow"), nil)
	var err error
	s.options.Scripts, err = LoadScripts(s.options.Content)
	s.expect(err, nil)
}

func (s *testWorld) takeMessages(failures bool) string {
	defer s.ForgetMessages(failures)
	return strings.Join(s.Messages(failures), " | ")
}

// newScriptedWorld has the pack "kit" with this script, and Ada and Bo online.
func newScriptedWorld(t testing.TB, source string) *testWorld {
	s := newTestWorld(t)
	s.source = source
	s.play("", 1, "pack kit\nrestart\njoin ada\njoin bo")
	return s
}

func TestAMistakeIsFoundBeforeAnyonePlays(t *testing.T) {
	for source, want := range map[string]string{
		`on("plaecd", f)`:                              `line 2: on: there is no event "plaecd"; there are interact, `,
		`on("interact", f, structure="kit.dor")`:       `there is no structure "kit.dor"; did you mean "kit.door"?`,
		`on("joined", f, structure="wall")`:            "the event joined has no structure",
		`on("joined", f())`:                            "missing 1 argument",
		`on("joined", lambda: 1)`:                      "handler must be a function that takes one event",
		`guard("build", f)`:                            `there is no command "build"`,
		`command("/home", f)`:                          "without its slash",
		`command("help", f)`:                           "/help is the server's own",
		`command("a", f); command("a", f)`:             `the pack kit has a command "a" already`,
		`timer("a", f); timer("a", f)`:                 "has a handler already",
		`migrate(0, f)`:                                "each version is 1 or more",
		`say("hello")`:                                 "only in a handler",
		`x = world.now`:                                "only in a handler",
		`x = settings["prize"]`:                        `key "prize" not in dict`,
		`def g(e): settings["prize"]`:                  `line 2: pack.json declares no setting "prize"; did you mean "price"?`,
		`def g(e): e.player.give("woood")`:             `line 2: there is no item "woood"; did you mean "wood"?`,
		`def g(e): e.player.take(n=1, item="x")`:       `there is no item "x"`,
		`def g(e): e.structure.become("open")`:         `did you mean "kit.open"?`,
		`def g(e): world.teach("cake")`:                `there is no recipe "cake"`,
		`def g(e): world.spawn("yeti", "")`:            `there is no enemy "yeti"`,
		`def g(e): after(1, "ring")`:                   `the timer "ring" has no handler`,
		`def g(e): e.player.show("ask", "Well?")`:      `the dialog "ask" has no handler`,
		`def g(e): e.player.teleprot(0, 0)`:            "nothing in a script has a .teleprot",
		`def g(e): world.get("a")`:                     "World has no .get",
		`def g(e): tell("a")`:                          "undefined: tell",
		`def g(e): e.player.hp = 3`:                    "cannot be assigned to",
		`import random`:                                "there is no import",
		`x = f is None`:                                "write == None",
		`x = str(f"{f}")`:                              "no f-strings",
		`x = any(a for a in [])`:                       "square brackets",
		`x = "Wait " + 1`:                              "with str",
		`x = settings.items[0]`:                        "a method needs parentheses",
		`storage["a"] = 1`:                             "(use set)",
		`x = storage["a"]`:                             "(use get)",
		`def g(e): e.item`:                             "did you mean .item_id or .item_name or .items?",
		`guard("move", f, structure="wall")`:           "the command move has no structure",
		`load("util.star", "x")`:                       "the pack has no such script",
		`load("main.star", "x")`:                       "these files load each other",
		"for i in range(501): on(\"joined\", f)":       "the limit of 500 handlers",
		"def g(e):\n\tpass\n        pass\n   return 1": "line 5",
	} {
		_, err := LoadScripts(contentWith(t, packOf("kit", "def f(e): pass\n"+source)))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "main.star, line ") {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestAHandlerPastALimitFailsAndNamesIt(t *testing.T) {
	for body, want := range map[string]string{
		`storage.set("k" * 201, 1)`:                                    "limit of 200 characters",
		`storage.set("a\x00", 1)`:                                      "no control characters",
		`storage.set("a", "x" * 9000)`:                                 "limit of 8 KiB",
		`storage.set("a", e.player)`:                                   "a Player cannot be saved",
		`storage.set("a", {1: 2})`:                                     "keys must be strings",
		`[e.player.storage.set(str(i), 1) for i in range(257)]`:        "limit of 256",
		`[e.player.storage.set(str(i), "x" * 8000) for i in range(5)]`: "32 KiB",
		`say("x" * 1001)`:                                              "limit of 1000 characters",
		`e.player.show(None, "x" * 201)`:                               "limit of 200 characters",
		`e.player.show(None, "", buttons=["x"] * 13)`:                  "limit of 12 buttons",
		`e.player.show(None, "", buttons=[1])`:                         "buttons must be list[str]",
		`e.player.give("wood", -1)`:                                    "outside the limits of 0 to",
		`e.player.give("wo" + "ods")`:                                  `there is no item "woods"`,
		`world.structures(near=e.player, radius=201)`:                  "outside the limits of 0 to 200",
		`random(0)`:                      "outside the limits of 1 to",
		`command("b", f)`:                "only at the top level",
		`SEEN.append(1)`:                 "frozen",
		`settings["price"] = 1`:          "frozen",
		`[0 for i in range(1000000)]`:    "limit of 50000 fuel",
		`[world.structure(e.text).kind]`: "NoneType has no .kind",
	} {
		s := newScriptedWorld(t, "SEEN = []\ndef f(e):\n  storage.set(\"before\", 1)\n  "+body+"\ncommand(\"a\", f)")
		s.where = body
		s.perform(`ada say "text":"/a" ! scriptFailed`)
		s.perform("failed " + want)
	}
}

func TestThePacksStateAndTimersAreBounded(t *testing.T) {
	for body, want := range map[string]string{
		`[after(9, "t") for i in range(200)]`:                               "limit of 20000 timers",
		`[storage.set(str(random(1 << 50)), "x" * 8000) for i in range(5)]`: "8 MiB",
	} {
		s := newScriptedWorld(t, "def f(e): "+body+"\ntimer(\"t\", f)\ncommand(\"a\", f)")
		for i := 0; len(s.messages) == 0 && i < 300; i++ {
			s.step(Input{Connection: s.connections["ada"], Action: Decode("say", []byte(`{"type":"say","text":"/a"}`))})
			s.perform("wait 50")
		}
		s.perform("failed " + want)
	}
}

func TestOnePlayerCannotUseUpEveryonesFuel(t *testing.T) {
	s := newScriptedWorld(t, `
command("slow", lambda e: [0 for i in range(4000)])
command("fast", lambda e: None)`)
	say := func(who, text string) Input {
		return Input{Connection: s.connections[who], Seq: 1, Action: Decode("say", fmt.Appendf(nil, `{"type":"say","text":%q}`, text))}
	}
	ran := 0
	for range 200 {
		outcome, _ := s.step(append(slices.Repeat([]Input{say("ada", "/slow")}, 50), say("bo", "/fast"))...)
		s.expect(outcome.Results[50].Message.Error, "")
		s.expect(s.game.scripts.usedFuel <= drainFuel, true)
		ran += outcome.Succeeded - 1
	}
	if ran < 5 || ran > 50 || len(s.messages) > 0 {
		t.Errorf("%d slow commands ran, with %v", ran, s.messages)
	}
}

func TestTimersWaitForLaterDrainsAndKeepTheirOrder(t *testing.T) {
	s := newScriptedWorld(t, `
def tick(e):
    if storage.get("n", 0) != e.data: fail("out of order")
    storage.set("n", e.data + 1)
timer("tick", tick)
command("add", lambda e: [after(60, "tick", int(e.text) + i) for i in range(200)])`)
	for i := range 10 {
		s.perform(fmt.Sprintf(`ada say "text":"/add %d"`, i*200))
		s.perform("wait 50")
	}
	s.perform("clock 60")
	row, _ := s.view.Table("pack:kit").Get("world:storage:n")
	s.expect(row.JSON != nil && !strings.Contains(string(row.JSON), "2000"), true)
	s.play("", 1, "wait 200\nrow pack:kit world:storage:n 2000\nfailed")
}

func TestAScriptCanReadEveryFieldOfAnEventOrACommand(t *testing.T) {
	types := []reflect.Type{reflect.TypeFor[protocol.Event]()}
	for _, newCommand := range commands {
		types = append(types, reflect.TypeOf(newCommand()))
	}
	for _, of := range types {
		for _, name := range fieldsOf(of) {
			isNamed := func(f *script.Field) bool { return strings.ReplaceAll(f.Name, "_", "") == strings.ToLower(name) }
			if name != "seq" && !slices.ContainsFunc(eventClass.Fields, isNamed) {
				t.Errorf("an event lacks %s of %s", name, of)
			}
		}
	}
	events := slices.DeleteFunc(slices.Collect(maps.Keys(documented(t, "clients/protocol.md", "Events"))), func(e string) bool { return e == "told" })
	expectSameSet(t, "events", append(events, "interact", "stored", "took"), ScriptEvents())
}

func TestAllPacksShareTheFuelForLoading(t *testing.T) {
	var packs []pack.Pack
	for i := range 16 {
		packs = append(packs, packOf(fmt.Sprint("p", i), "x = [[{}, {}, {}, {}] for i in range(2500)]"))
	}
	_, err := LoadScripts(contentWith(t, packs...))
	if err == nil || strings.Count(err.Error(), "limit of 500000 fuel") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestABurstOfCommandsThatCostBecauseOfScriptsIsCutShort(t *testing.T) {
	for _, message := range []string{`{"type":"say","text":"/help"}`, `{"type":"demolish","instanceId":"1"}`} {
		s := newScriptedWorld(t, `
on("placed", lambda e: [e.structure.storage.set(str(i), 1) for i in range(250)])
on("demolished", lambda e: refuse("No."))
[command("c%d" % i, lambda e: None, help="x" * 200) for i in range(100)]`)
		s.play("", 1, "give ada wood:2\nada place \"structureId\":\"wall\",\"x\":1,\"y\":0,\"rotation\":0\nwait 50")
		kind, _, _ := strings.Cut(message[9:], `"`)
		input := Input{Connection: s.connections["ada"], Seq: 1, Action: Decode(kind, []byte(message))}
		outcome, _ := s.step(slices.Repeat([]Input{input}, 240)...)
		s.expect(outcome.Results[0].Message.Error != protocol.RateLimited, true)
		s.expect(outcome.Results[2].Message.Error, protocol.RateLimited)
		s.expect(s.game.scripts.usedFuel < callFuel, true)
	}
}

func TestAPackSaysOnlySoManyLinesInAMinute(t *testing.T) {
	s := newScriptedWorld(t, `
timer("t", lambda e: [say("spam"), after(0, "t")])
command("a", lambda e: after(0, "t"))`)
	s.perform(`ada say "text":"/a"`)
	for range 2 {
		s.activity = nil
		s.perform("clock 60")
		s.perform("wait 200")
		s.expect(len(s.activity), maxSaysPerMinute)
	}
}

func TestAMainPyGetsAWarning(t *testing.T) {
	p := packOf("kit", "")
	p.Scripts, p.HasMainPy = nil, true
	c := contentWith(t, p)
	if _, err := LoadScripts(c); err != nil || !strings.Contains(strings.Join(c.Warnings, ""), "a script is called main.star") {
		t.Errorf("got %v and %q", err, c.Warnings)
	}
}
