package content

import (
	"strings"
	"testing"

	"driftlands/internal/config"
	"driftlands/internal/jsonfile"
)

func pack(dir string, namesAndTexts ...string) Files {
	files := Files{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = jsonfile.File{Name: dir + "/" + namesAndTexts[i], Text: []byte(namesAndTexts[i+1])}
	}
	return files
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
		t.Error(err)
	}
}

func TestAMistakeInAPackIsAnErrorThatSaysWhere(t *testing.T) {
	const gem = `{"name":"Gem","look":{"shape":"crystal","color":"#ffffff"},"maxStack":9}`
	gems := pack("gems", "pack.json", `{"prefix":"a","renamed":{"a.old":"a.gem"}}`, "items.json", `{"a.gem":`+gem+`}`)
	for want, other := range map[string]Files{
		`b/items.json, line 1: a.gem: is also defined in gems/items.json`: pack("b",
			"pack.json", `{"prefix":"a"}`, "items.json", `{"a.gem":`+gem+`}`),
		`b/items.json, line 1: wood: is also defined in (built in)`: pack("b",
			"pack.json", `{"prefix":"b"}`, "items.json", `{"wood":`+gem+`}`),
		`b/items.json, line 1: gem: this pack's ids must start with "b."`: pack("b",
			"pack.json", `{"prefix":"b"}`, "items.json", `{"gem":`+gem+`}`),
		`b/recipes.json, line 1: b.r.cost.c.gem: there is no item "c.gem"`: pack("b",
			"pack.json", `{"prefix":"b"}`,
			"recipes.json", `{"b.r":{"tier":1,"cost":{"c.gem":1},"item":"a.gem","count":1}}`),
		`b/pack.json, line 1: renamed.wood: is still in use`: pack("b",
			"pack.json", `{"prefix":"b","renamed":{"wood":"b.log"}}`),
		`b/pack.json, line 1: renamed.b.x: this pack has no`: pack("b",
			"pack.json", `{"prefix":"b","renamed":{"b.x":"a.gem"}}`),
		`b/pack.json, line 1: renamed.a.old: is also an old name in gems/pa`: pack("b",
			"pack.json", `{"prefix":"b","renamed":{"a.old":"b.y"}}`),
		`b/pack.json, line 1: startingRecipes.0: there is no recipe`: pack("b",
			"pack.json", `{"prefix":"b","startingRecipes":["b.r"]}`),
	} {
		_, err := Load(config.Defaults().Content, gems, other)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}
