package content

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/pack"
)

const gem = `{"name":"Gem","look":{"shape":"crystal","color":"#ffffff"},"maxStack":9}`

func fileOf(name, text string) jsonfile.File {
	file, err := new(jsonfile.Budget).NewCommented(name, []byte(text))
	file.Err = err
	return file
}

func packOf(dir string, namesAndTexts ...string) pack.Pack {
	files := Files{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = fileOf(dir+"/"+namesAndTexts[i], namesAndTexts[i+1])
	}
	return pack.Pack{Path: dir, Files: files}
}

// wantLines requires one line for each start, in that order.
func wantLines(t *testing.T, text string, starts ...string) {
	t.Helper()
	lines := slices.Collect(strings.Lines(text))
	if !slices.EqualFunc(lines, starts, strings.HasPrefix) {
		t.Errorf("got\n%s\nwant\n%s", text, strings.Join(starts, "\n"))
	}
}

func TestTheExamplePackLoadsAndIsReachable(t *testing.T) {
	settings, err := config.Load("", []config.Override{
		{Key: "dataDir", Value: t.TempDir()},
		{Key: "pack", Value: "../../../examples/packs/orchard"},
	})
	if err == nil {
		err = settings.ReadPacks()
	}
	if err != nil {
		t.Fatal(err)
	}
	c, err := Load(settings.Content, settings.Packs...)
	if err != nil || c.Items[c.Resolve("orchard.juice")].Name != "Cider" || unreachable(c) != nil {
		t.Fatal(err)
	}
	if c.Warnings != nil || len(c.Art) != 6 || c.Art[string(c.Items["orchard.apple"].Look.Image)] == nil {
		t.Errorf("got %d images, and the warnings %q", len(c.Art), c.Warnings)
	}
}

func TestAMistakeInAPackIsAnErrorThatSaysWhere(t *testing.T) {
	gems := packOf("gems", "pack.json", `{"prefix":"a","renamed":{"a.old":"a.gem"}}`, "items.json", `{"a.gem":`+gem+`}`)
	for want, other := range map[string]pack.Pack{
		`b/items.json, line 1: a.gem: is also defined in gems/items.json`: packOf("b",
			"pack.json", `{"prefix":"a"}`, "items.json", `{"a.gem":`+gem+`}`),
		`b/items.json, line 1: wood: is also defined in (built in)`: packOf("b",
			"pack.json", `{"prefix":"b"}`, "items.json", `{"wood":`+gem+`}`),
		`b/items.json, line 1: gem: this pack's ids must start with "b."`: packOf("b",
			"pack.json", `{"prefix":"b"}`, "items.json", `{"gem":`+gem+`}`),
		`b/recipes.json, line 1: b.r.cost.c.gem: there is no item "c.gem"`: packOf("b",
			"pack.json", `{"prefix":"b"}`,
			"recipes.json", `{"b.r":{"tier":1,"cost":{"c.gem":1},"item":"a.gem","count":1}}`),
		`b/pack.json, line 1: renamed.wood: is still in use`: packOf("b",
			"pack.json", `{"prefix":"b","renamed":{"wood":"b.log"}}`),
		`b/pack.json, line 1: renamed.b.x: this pack has no`: packOf("b",
			"pack.json", `{"prefix":"b","renamed":{"b.x":"a.gem"}}`),
		`b/pack.json, line 1: renamed.a.old: is also an old name in gems/pa`: packOf("b",
			"pack.json", `{"prefix":"b","renamed":{"a.old":"b.y"}}`),
		`b/pack.json, line 1: startingRecipes.0: there is no recipe`: packOf("b",
			"pack.json", `{"prefix":"b","startingRecipes":["b.r"]}`),
	} {
		_, err := Load(config.Defaults().Content, gems, other)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestEveryMistakeIsReportedAtOnceAndNoneTwice(t *testing.T) {
	_, err := Load(config.Defaults().Content,
		packOf("a", "pack.json", `{"prefix": "a", "startingRecipes": ["a.rign"]}`,
			"items.json", `{
				"a.gem": {"name": "Gem", "look": {"shape": "crystal", "colour": "#ffffff"}, "maxStack": 0},
				"a.ring": {"name": "Ring", "look": {"shape": "crystal", "color": "gold"}}
			}`,
			"recipes.json", `{
				"a.ring": {"tier": 1, "cost": {"wod": 1, "gem": 1, "Copper Ingot": 2, "b.pearl": 1},
					"item": "a.ring", "count": [1], "station": "zeppelin"}
			}`,
			"lands.json", `{"a.isle": {"name": "Isle", "look": {"shape": "sand", "color": "#ffffff"}, "weight": null,
				"unlocks": [], "nodes": {"T": "trea"}, "enemies": {},
				"tiles": ["..",
					"T..",
					"..?"]}}`),
		packOf("b", "pack.json", `{"prefix": "b"}`, "items.json", `{"b.pearl": {"name": "Pearl" "look": {}}}`))
	wantLines(t, fmt.Sprint(err),
		`a/items.json, line 2: a.gem.look.colour: unknown key; did you mean "color"?`,
		`a/items.json, line 2: a.gem.maxStack: must be a whole number from 1 to 9999, not 0`,
		`a/items.json, line 3: a.ring.look.color: a color is`,
		`a/items.json, line 3: a.ring: the key "maxStack" is missing`,
		`a/recipes.json, line 2: a.ring.cost.Copper Ingot: an id is up to 64 of a-z`,
		`a/recipes.json, line 3: a.ring.count: must be a whole number from 1 to 9999, not a list`,
		`a/lands.json, line 1: a.isle.weight: must be a whole number from 1 to 1000000, not null`,
		`b/items.json, line 1, column 30: invalid character`,
		`a/pack.json, line 1: startingRecipes.0: there is no recipe "a.rign"; did you mean "a.ring"?`,
		`a/recipes.json, line 2: a.ring.cost.gem: there is no item "gem"; did you mean "a.gem"?`,
		`a/recipes.json, line 2: a.ring.cost.wod: there is no item "wod"; did you mean "wood"?`,
		"a/recipes.json, line 3: a.ring.station: there is no structure \"zeppelin\"\n",
		`a/lands.json, line 2: a.isle.nodes.T: there is no node "trea"; did you mean "tree"?`,
		`a/lands.json, line 3: a.isle.tiles.0: all rows must be of one length`,
		`a/lands.json, line 5: a.isle.tiles.2: may hold only the characters`,
	)
}

func TestAFloodOfMistakesIsCutShort(t *testing.T) {
	var recipes []string
	for i := range 5000 {
		recipes = append(recipes, fmt.Sprintf(`"a.r%d": {"tier": 1, "cost": {"wod": 1}, "item": "wood", "count": 1}`, i))
	}
	valid := "{" + strings.Join(recipes, ",\n") + "}"
	for _, text := range []string{valid, strings.ReplaceAll(valid, `"tier": 1`, `"tier": 0`)} {
		_, err := Load(config.Defaults().Content, packOf("a", "pack.json", `{"prefix": "a"}`, "recipes.json", text))
		lines := strings.Split(fmt.Sprint(err), "\n")
		if len(lines) != jsonfile.MaxProblems+1 || !strings.HasPrefix(lines[len(lines)-1], "there are more than 100") {
			t.Errorf("got %d lines, and the last is %s", len(lines), lines[len(lines)-1])
		}
	}
}

func TestWhatPlayersCannotGetIsAWarning(t *testing.T) {
	if c := builtInContent(t); c.Warnings != nil {
		t.Error(c.Warnings)
	}
	c, err := Load(config.Defaults().Content, packOf("a", "pack.json", `{"prefix": "a"}`,
		"items.json", `{"a.made": `+gem+`,
"a.mined": `+gem+`}`,
		"nodes.json", `{"a.on_no_land": {"name": "Vein", "look": {"shape": "rock", "color": "#ffffff"},
			"item": "a.mined", "yield": 1, "hits": 1}}`,
		"recipes.json", `{"a.made": {"tier": 1, "cost": {"wood": 1}, "item": "a.made", "count": 1}}`))
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, strings.Join(c.Warnings, "\n"),
		"a/items.json, line 2: a.mined: nothing yields this item",
		"a/recipes.json, line 1: a.made: nothing teaches this recipe")
}
