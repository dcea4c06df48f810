package content

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/config"
	"driftlands/internal/pack"
)

func patchPack(prefix, patch string) pack.Pack {
	return packOf(prefix, "pack.json", `{"prefix": "`+prefix+`"}`, "patch.json", patch)
}

func loadPatched(hostsPatch string, packs ...pack.Pack) (*Content, error) {
	files := config.Defaults().Content
	files["patch.json"] = fileOf("config/patch.json", hostsPatch)
	return Load(files, packs...)
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	got, err := loadPatched(`{
		"$schema": "patch.schema.json",
		"recipes": {"plank": {"cost": {"wood": 1}}, "brick": {"station": null, "cost": {"wood": null, "stone": "2"}}},
		"rules": {"bagStacks": 48, "startingLands": []},
		"items": {"gem": ` + gem + `},
		"enemies": {"crab": {"loot": {"gem": 1}}},
	}`)
	if err != nil {
		t.Fatal(err)
	}
	want := builtInContent(t)
	want.Recipes["plank"].Cost["wood"] = 1
	want.Recipes["brick"] = Recipe{Tier: 2, Cost: Amounts{"clay": 2, "stone": 2}, Item: "brick", Count: 2}
	want.Rules.BagStacks = 48
	want.Rules.StartingLands = []ID{}
	want.Items["gem"] = Item{Name: "Gem", Look: Look{Shape: "crystal", Color: "#ffffff"}, MaxStack: 9}
	want.Enemies["crab"].Loot["gem"] = 1
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPatchesApplyInTheOrderOfPrefixesAndTheHostsLast(t *testing.T) {
	a := patchPack("a", `{"rules": {"bagStacks": 1, "maxHp": 1, "fistDamage": 1}, "enemies": {"crab": {"loot": {"hide": 1}}}}`)
	b := patchPack("b", `{"rules": {"bagStacks": 2,
		"maxHp": 2}, "enemies": {"crab": {"loot": {"coal": 1}}}}`)
	for _, packs := range [][]pack.Pack{{a, b}, {b, a}} {
		c, err := loadPatched(`{"rules": {"bagStacks": 3}}`, packs...)
		if err != nil {
			t.Fatal(err)
		}
		if r := c.Rules; r.FistDamage != 1 || r.MaxHP != 2 || r.BagStacks != 3 || len(c.Enemies["crab"].Loot) != 4 {
			t.Errorf("got %+v and the loot %v", r, c.Enemies["crab"].Loot)
		}
		wantLines(t, strings.Join(c.Warnings, "\n"),
			"b/patch.json, line 1: rules.bagStacks: the packs a and b both set this, and b wins over a/patch.json",
			"b/patch.json, line 2: rules.maxHp: the packs a and b both set this")
	}
}

func TestDeletingWhatAnotherPackChangesIsAConflictToo(t *testing.T) {
	c, err := loadPatched(`{"recipes": {"rop": null, "rope": {"cost": {"fibre": null}}}}`,
		patchPack("a", `{"structures": {"wall": {"name": "Fence"}}}`),
		patchPack("b", `{"structures": {"wall": null}}`))
	if err != nil || has(c.Structures, "wall") {
		t.Fatal(err)
	}
	wantLines(t, strings.Join(c.Warnings, "\n"),
		"b/patch.json, line 1: structures.wall: the packs a and b both set this",
		`config/patch.json, line 1: recipes.rop: there is nothing here to delete`,
		`config/patch.json, line 1: recipes.rope.cost.fibre: there is nothing here to delete`)
}

func TestAClashNamesBothPacks(t *testing.T) {
	const noBeacon = `{"structures": {"beacon": null}}`
	const noRope = `{"recipes": {"rope": null}, "rules": {"startingRecipes": []}}`
	for _, clash := range []struct {
		first  string
		second pack.Pack
	}{
		{noBeacon, patchPack("zzz", `{"structures": {"beacon": {"cost": {"wood": 1}}}}`)},
		{noBeacon, patchPack("zzz", `{"recipes": {"plank": {"station": "beacon"}}}`)},
		{`{"items": {"stone_axe": {"gear": null}}}`, patchPack("zzz", `{"items": {"stone_axe": {"gear": {"damage": 9}}}}`)},
		{noRope, packOf("zzz", "pack.json", `{"prefix": "zzz", "startingRecipes": ["rope"]}`)},
	} {
		_, err := loadPatched(`{}`, patchPack("aaa", clash.first), clash.second)
		first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		if !strings.Contains(first, "aaa/patch.json") || !strings.Contains(first, "zzz/") {
			t.Errorf("%s: %v", clash.first, err)
		}
	}
}

func TestAShapeThatTheBrowserDoesNotDrawIsAWarning(t *testing.T) {
	c, err := loadPatched(`{"structures": {"chest": {"look": {"shape": "chets"}}},
		"enemies": {"crab": {"look": {"shape": "dragon"}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, strings.Join(c.Warnings, "\n"),
		`config/patch.json, line 1: structures.chest.look.shape: the browser draws a plain shape in place of "chets"; it knows wall floor chest`,
		`config/patch.json, line 2: enemies.crab.look.shape: the browser draws a plain shape in place of "dragon"; it knows crab boar wisp`)
}

func TestOnlyTheHostsPatchCanTakeAwayAPacksStartingRecipes(t *testing.T) {
	a := packOf("a", "pack.json", `{"prefix": "a", "startingRecipes": ["brick"]}`)
	const none = `{"rules": {"startingRecipes": []}}`
	byPack, _ := loadPatched(`{}`, a, patchPack("b", none))
	byHost, _ := loadPatched(none, a)
	if !slices.Equal(byPack.Rules.StartingRecipes, []ID{"brick"}) || len(byHost.Rules.StartingRecipes) != 0 {
		t.Error(byPack.Rules.StartingRecipes, byHost.Rules.StartingRecipes)
	}
}

func TestAMistakeInAPatchNamesThePatch(t *testing.T) {
	for patch, want := range map[string]string{
		`{"rules": {"configVersion": 2}}`:    `rules.configVersion: a patch may not set this`,
		`{"rules": {"configVersion": 1}}`:    `rules.configVersion: a patch may not set this`,
		`{"rules": {"configVersion": null}}`: `rules.configVersion: a patch may not set this`,
		`{"rules": null}`:                    `rules: this key is needed`,
		`{"rules": 5}`:                       `rules: must be an object, not 5`,
		`{"rules": {"bagStacks": 101}}`:      `rules.bagStacks: must be a whole number from 1 to 100, not 101`,
		`{"rules": {"bagStacks": null}}`:     `rules.bagStacks: this key is needed, so null cannot delete it`,
		`{"rules": {"bagStack": 48}}`:        `rules.bagStack: unknown key; did you mean "bagStacks"?`,
		`{"rules": {}, "rules": {}}`:         `rules: duplicate key`,
		`{"recipe": {"plank": {}}}`:          `recipe: unknown key; did you mean "recipes"?`,
		`{"tide": {"cycleSecs": 5}}`:         `tide: unknown key; allowed here: rules, home, items`,
		`[{"op": "add"}]`:                    `must be an object, not a list`,
		`null`:                               `must be an object, not null`,
		`{"recipes": {"plnak": {"count": 2}}}`: `recipes.plnak: there is no recipe "plnak" to change, ` +
			`and a new one would also need tier, cost, item; did you mean "plank"?`,
		`{"recipes": {"plank": {"cost": {"wod": 1}}}}`:    `recipes.plank.cost.wod: there is no item "wod"; did you mean "wood"?`,
		`{"items": {"gem": ` + gem + `}}`:                 `items.gem: this pack's ids must start with "a."`,
		`{"enemies": {"wisp": null}}`:                     `enemies.wisp: this enemy cannot be deleted while lands.`,
		`{"items": {"stone_axe": {"maxStack": 2}}}`:       `items.stone_axe.maxStack: must be 1 for gear`,
		`{"lands": {"meadow": {"nodes": {"T": null}}}}`:   `lands.meadow.tiles.`,
		`{"lands": {"meadow": {"unlocks": ["nothing"]}}}`: `lands.meadow.unlocks.0: there is no recipe "nothing"`,
		`{"home": {"piers": []}}`:                         `home.piers: there must be 8 piers`,
	} {
		_, err := loadPatched(`{"rules": {"maxHp": 5}}`, patchPack("a", patch))
		first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		if !strings.HasPrefix(first, "a/patch.json, line 1: "+want) {
			t.Errorf("%s\n got %v\nwant %s", patch, err, want)
		}
		if strings.Contains(fmt.Sprint(err), "config/patch.json") && patch != `{"rules": null}` && patch != `{"rules": 5}` {
			t.Errorf("%s is also blamed on a later patch: %v", patch, err)
		}
	}
}

func TestALetterOnNoMapAndAToolThatNoGearIsAreWarnings(t *testing.T) {
	c, err := loadPatched(`{"lands": {"meadow": {"nodes": {"O": "pine"}}},
		"nodes": {"pine": {"tool": "ax"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, strings.Join(c.Warnings, "\n"),
		"config/patch.json, line 1: lands.meadow.nodes.O: this letter is not in the land's tiles",
		`config/patch.json, line 2: nodes.pine.tool: no gear is a tool of the kind "ax"; did you mean "axe"?`)
}

func TestAnImageIsFoundInThePackThatNamesIt(t *testing.T) {
	const naming = `{"items": {"wood": {"look": {"image": "Art\\Log.png"}}}}`
	a := patchPack("a", naming)
	a.Images = map[pack.ImageName]pack.Image{"art/log.png": {PNG: []byte("a's log")}}
	b := patchPack("b", `{"items": {"wood": {"look": {"color": "#000000"}}}}`)
	b.Images = map[pack.ImageName]pack.Image{"art/log.png": {PNG: []byte("b's log")}}
	c, err := loadPatched(`{}`, a, b)
	if err != nil {
		t.Fatal(err)
	}
	if look := c.Items["wood"].Look; string(c.Art[string(look.Image)]) != "a's log" || look.Shape != "log" {
		t.Errorf("got %+v and %q", look, c.Art)
	}
	_, err = loadPatched(naming, a)
	wantLines(t, fmt.Sprint(err), "config/patch.json, line 1: items.wood.look.image: only a pack can have images")
}
