package packtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"driftlands/internal/base/disk"
	"driftlands/internal/game/scenario"
	"driftlands/internal/pack"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir string, files map[string]string) string {
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func expectToPass(t *testing.T, dir string, installed pack.Source, cases int) {
	t.Helper()
	results, err := Run(dir, installed)
	check(t, err)
	for _, r := range results {
		if r.Failure != nil {
			t.Errorf("%s: %+v", r.Title, *r.Failure)
		}
	}
	if len(results) != cases {
		t.Errorf("%d cases ran, and not %d", len(results), cases)
	}
}

func TestHomestead(t *testing.T) { expectToPass(t, "../../../configs/homestead", pack.Source{}, 86) }

func TestTheTutorialWorks(t *testing.T) {
	page, err := os.ReadFile("../../../docs/mod/scripts.md")
	check(t, err)
	blocks := map[string][]string{}
	for _, match := range regexp.MustCompile("(?s)( *)```(\\w+)(\n.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[match[2]] = append(blocks[match[2]], strings.ReplaceAll(match[3], "\n"+match[1], "\n"))
	}
	dir := filepath.Join(t.TempDir(), "doors")
	check(t, pack.WriteNew(disk.OS{}, dir, "doors", nil))
	main, err := os.ReadFile(filepath.Join(dir, "main.star"))
	check(t, err)
	write(t, dir, map[string]string{
		"structures.json": blocks["json"][0], "main.star": string(main) + blocks["python"][0], "tests/door.txt": blocks["text"][0],
	})
	expectToPass(t, dir, pack.Source{}, 3)

	examples, err := os.ReadFile("testdata/manual.txt")
	check(t, err)
	write(t, dir, map[string]string{
		"pack.json":        `{"prefix": "doors", "settings": {"kit": {"default": ["rope"]}}}`,
		"main.star":        strings.Join(blocks["python"], ""),
		"tests/charm.txt":  "",
		"tests/manual.txt": string(examples),
	})
	expectToPass(t, dir, pack.Source{}, 8)
}

const kitScript = `
def tick(e):
    storage.set("ticks", storage.get("ticks", 0) + 1)
    after(7, "tick")
timer("tick", tick)
timer("spin", lambda e: [0 for i in range(4000)] and after(0, "spin"))
timer("slow", lambda e: [0 for i in range(4000)] and print("slow"))
command("tick", tick)
command("spin", lambda e: after(0, "spin"))
command("slow", lambda e: [0 for i in range(4000)] and after(0, "slow"))
command("ask", lambda e: e.player.show(None, "Well?"))
on("placed", lambda e: 1 // 0, structure="campfire")
on("landDeparted", lambda e: storage.set("left", storage.get("left", 0) + 1))
on("enemyDefeated", lambda e: say(e.enemy_type))
`

func kitWith(t *testing.T, tests string) string {
	return write(t, t.TempDir(), map[string]string{"pack.json": `{"prefix": "kit"}`, "main.star": kitScript, "tests/a.txt": tests})
}

func TestAScenarioRunsAsOnAServer(t *testing.T) {
	tests := `join ada
		--- timers set timers, and no tide is skipped
		ada say /tick
		wait 2h
		storage world ticks 1029
		--- every land leaves
		wait 2h
		storage world left 18
		--- fuel is no matter
		` + strings.Repeat("ada say /slow\nprinted slow\n", 10) + `
		--- on a land
		land meadow
		ada harvest tree
		ada harvest tree ! coolingDown
		wait 1s
		ada harvest tree
		give ada tide_blade
		ada equip "instanceTag":"1"
		ada attack crab
		said crab`
	expectToPass(t, kitWith(t, "\uFEFF"+strings.ReplaceAll(tests, "\n", "\r\n")), pack.Source{}, 4)
}

func TestALineThatDoesNotHoldSaysWhy(t *testing.T) {
	const scene = "join ada\ngive ada wood:20 stone:4\nada place chest 1 0\n"
	for lines, want := range map[string]string{
		"has ada wood:1":                     `4 expected "wood:1", but got "wood:12"`,
		"bag ada":                            `4 expected "", but got "wood:12 stone:4"`,
		"box 1 wood:1":                       `4 expected "wood:1", but got ""`,
		"at ada 1 1":                         `4 expected "1 1", but got "0 0"`,
		"kind 2,0 chest":                     `4 expected "chest", but got "none"`,
		"label 1 ...":                        `4 expected "...", but got ""`,
		"label 2":                            "4 there is no structure 2",
		"note ada Hi":                        `4 expected "Hi"`,
		"told ada Hi":                        `4 expected "Hi"`,
		"said Hi":                            `4 expected "Hi"`,
		"skipped all":                        `4 expected "all"`,
		"storage 1,0 a 1":                    `4 expected "1", but got "none"`,
		"row bags 1 none":                    `4 there is no table "bags"`,
		"ada say /ask\ndialog ada":           `5 expected "", but got "Well? | OK"`,
		"ada say /ask\nada answer No":        `5 the dialog has no button "No"`,
		"ada answer OK":                      "4 ada has no dialog open",
		"ada place wall 1 0":                 `4 expected "success", but got "occupied: Something is built there already."`,
		"ada place wall 1 0 ! occupied: No.": `4 expected "occupied: No."`,
		"ada place wall 2 0 ! denied":        `4 expected "denied", but got "success"`,
		"ada place campfire 2 0\nwait 1":     "4 a script has failed: main.star, line 12",
		"ada say /spin":                      "4 the timers never come to rest",
		"leave ada\nada say Hi":              "not online",
		"telport ada 1 1":                    `did you mean "teleport"?`,
		"ada plac wall 1 1":                  `did you mean "place"?`,
		"teleport ada 1":                     "4 Y is missing; write: teleport WHO X Y",
		"teleport ada 999 0":                 "4 nobody can stand at 999,0",
		"give bo wood":                       `4 no player "bo" has joined`,
		"has ada wod:0":                      `did you mean "wood"?`,
		"ada say /hoem":                      "4 no pack has that command",
		"ada say /ask ! Not now":             `4 after "!" comes`,
		"give ada wod":                       `did you mean "wood"?`,
		"wait 5 minutes":                     `4 "minutes" is too much`,
		"setting price 1":                    "the pack has no such setting",
		"land medow":                         `did you mean "meadow"?`,
	} {
		results, err := Run(kitWith(t, scene+lines), pack.Source{})
		check(t, err)
		if f := results[0].Failure; f == nil || !strings.Contains(fmt.Sprint(f.Line, " ", f.Message), want) {
			t.Errorf("%s\n got %+v\nwant %s", lines, f, want)
		}
	}
}

func TestNoLinePanics(t *testing.T) {
	read, err := pack.Source{Named: []string{kitWith(t, "")}}.Read()
	check(t, err)
	w := &world{packs: read.Packs}
	check(t, w.loadContent())
	check(t, w.create())
	runner := scenario.New(w, "kit")
	check(t, runner.Perform("join ada"))
	actions, commands, expectations := scenario.Forms()
	for _, form := range append(append(commands, expectations...), actions...) {
		words := strings.Fields(strings.Replace(form.Usage, "WHO", "ada", 1))
		for n := range len(words) + 1 {
			for _, last := range []string{"", "0", "-1 -1", "1,0 \xff", "ada", `"a":`, "! x", "wood:0", "99999999999999999999"} {
				_ = runner.Perform(strings.Join(words[:n], " ") + " " + last)
			}
		}
	}
}

func TestRequiredPacksAreFoundBesideThePackOrInstalled(t *testing.T) {
	workshop := write(t, t.TempDir(), map[string]string{
		"a/pack.json":      `{"prefix": "a", "requires": {"b": "1"}}`,
		"a/tests/a.txt":    "printed c is here",
		"bee/pack.json":    `{"prefix": "b", "version": "1", "requires": {"c": "0"}}`,
		"broken/pack.json": "{",
	})
	dir := filepath.Join(workshop, "a")
	if _, err := Run(dir, pack.Source{}); err == nil || !strings.Contains(err.Error(), "needs the pack c, which is missing") {
		t.Errorf("got %v", err)
	}
	installed := write(t, t.TempDir(), map[string]string{"c/pack.json": `{"prefix": "c"}`, "c/main.star": `print("c is here")`})
	expectToPass(t, dir, pack.Source{Dir: installed}, 1)
}
