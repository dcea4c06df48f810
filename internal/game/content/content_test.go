package content

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
)

func builtInContent(t *testing.T) *Content {
	c, err := Load(config.Defaults().Content)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAMistakeInTheContentIsAnErrorThatSaysWhere(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"recipes.json", `{"wood": 3,`, `{"wod": 3,`, `line 2: stone_axe.cost.wod: there is no item "wod"`},
		{"recipes.json", `"item": "rope"`, `"item": "cord"`, `line 4: rope.item: there is no item "cord"`},
		{"recipes.json", `{"wood": 3,`, `{"stone_pick": 3,`, `"stone_pick" is gear`},
		{"recipes.json", `{"wood": 3,`, `{"wood": 0,`,
			`line 2: stone_axe.cost.wood: must be a whole number from 1 to 9999, not 0`},
		{"recipes.json", `"campfire"`, `"oven"`, `station: there is no structure "oven"`},
		{"nodes.json", `"item": "wood"`, `"item": "log"`, `line 2: tree.item: there is no item "log"`},
		{"items.json", `"wood":`, `"Wood":`, `line 2: Wood: an id is`},
		{"structures.json", `#a9744a`, `brown`, `line 2: wall.look.color: a color is`},
		{"structures.json", `"solid": true,`, `"solid": true, "floor": true,`, `line 2: wall.floor: a floor cannot be solid`},
		{"rules.json", `["meadow"]`, `["moor"]`, `startingLands.0: there is no land "moor"`},
		{"enemies.json", `"hide"`, `"pelt"`, `line 3: boar.loot.pelt: there is no item "pelt"`},
		{"lands.json", `"c": "crab"`, `"T": "crab"`, `meadow.enemies.T: this letter has a meaning already`},
		{"lands.json", `"T": "tree"`, `"T": "oak"`, `meadow.nodes.T: there is no node "oak"`},
		{"lands.json", `"~~~~~......~~~~~~~~~~"`, `"~~~~~......~~~~~~~~~T"`,
			`meadow.tiles.0: column 21 cannot be walked to`},
		{"lands.json", `"~~~~~......~~~~~~~~~~"`, `"~~~~~...?..~~~~~~~~~~"`,
			`meadow.tiles.0: may hold only the characters`},
		{"lands.json", `"~~~~~......~~~~~~~~~~"`, `"~~~~~......"`, `meadow.tiles.0: all rows must be of one length`},
		{"home.json", `{"x": 31, "y": 0,`, `{"x": 30, "y": 0,`,
			`line 5: piers.0: the land "cinder_isle" does not fit here`},
		{"home.json", `{"x": 31, "y": 0,`, `{"x": 40, "y": 0,`,
			`line 5: piers.0: the tile behind the landing must be a pier`},
	} {
		files := config.Defaults().Content
		file := files[c.file]
		file.Text = bytes.Replace(file.Text, []byte(c.old), []byte(c.new), 1)
		files[c.file] = file
		_, err := Load(files)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.file) {
			t.Errorf("%s with %s\n got %v\nwant %s", c.file, c.new, err, c.want)
		}
	}
}

func TestTheFloorFieldOverridesWhatTheShapeImplies(t *testing.T) {
	for fields, want := range map[string]bool{
		`"look": {"shape": "floor", "color": "#000000"}, "solid": false`:                 true,
		`"look": {"shape": "floor", "color": "#000000"}, "solid": true`:                  false,
		`"look": {"shape": "floor", "color": "#000000"}, "solid": false, "stacks": 1`:    false,
		`"look": {"shape": "floor", "color": "#000000"}, "solid": false, "floor": false`: false,
		`"look": {"shape": "fire", "color": "#000000"}, "solid": false`:                  false,
		`"look": {"shape": "fire", "color": "#000000"}, "solid": false, "floor": true`:   true,
	} {
		files := config.Defaults().Content
		files["patch.json"] = jsonfile.File{
			Name: "patch.json",
			Text: []byte(`{"structures": {"rug": {"name": "Rug", "w": 1, "h": 1, "cost": {"wood": 1}, ` + fields + `}}}`),
		}
		c, err := Load(files)
		if err != nil {
			t.Fatal(err)
		}
		rug := c.Structures["rug"]
		if rug.IsFloor() != want {
			t.Errorf("%s: IsFloor is %v", fields, rug.IsFloor())
		}
		// Content without the field keeps its bytes on the wire, and so its hash.
		if sent := string(jsonfile.Encode(rug)); strings.Contains(sent, `"floor":`) != strings.Contains(fields, `"floor":`) {
			t.Errorf("%s: clients get %s", fields, sent)
		}
	}
}

func TestHomeIsOpenGroundAroundTheOrigin(t *testing.T) {
	home := builtInContent(t).Home
	for y := int64(-24); y <= 24; y++ {
		for x := int64(-24); x <= 24; x++ {
			if home.At(Tile{x, y}) != Ground {
				t.Fatalf("tile %d,%d is not ground", x, y)
			}
		}
	}
}

func TestEveryLandGivesWoodAndStone(t *testing.T) {
	c := builtInContent(t)
	for id, land := range c.Lands {
		gives := map[ID]bool{}
		for _, letter := range land.Map().DryTiles() {
			gives[c.Nodes[land.Nodes[string(letter)]].Item] = true
		}
		if !gives["wood"] || !gives["stone"] {
			t.Errorf("%s gives only %v", id, gives)
		}
	}
}

func TestALandTurnsAboutItsLanding(t *testing.T) {
	land := Land{Tiles: []string{"~.~", "..T", "~~~"}}
	for rotation, want := range []string{"~.~ ... ~~~", "~.~ ~.. ~.~", "~~~ ... ~.~", "~.~ ..~ ~.~"} {
		pier := Pier{10, 20, int64(rotation)}
		docked := pier.Dock(land)
		got := strings.Join(docked.Tiles, " ")
		if got != want || docked.At(Tile{10, 20}) != Ground || docked.At(pier.Place(Tile{1, -1})) != Ground {
			t.Errorf("turned %d times: %s at %d,%d", rotation, got, docked.X, docked.Y)
		}
	}
}

func TestEveryLandHasAnEnemyThatCannotSeeThePier(t *testing.T) {
	c := builtInContent(t)
	for id, land := range c.Lands {
		enemies := 0
		for tile, letter := range land.Map().DryTiles() {
			if enemy, ok := c.Enemies[land.Enemies[string(letter)]]; ok {
				enemies++
				if tile.X*100 < 2*enemy.Sight {
					t.Errorf("%s has a %s at %v", id, enemy.Name, tile)
				}
			}
		}
		if enemies == 0 {
			t.Errorf("%s has no enemy", id)
		}
	}
}

// unreachable lists the items, recipes and structures that a player who starts with an empty bag can never get.
// Every land comes again and again, and bare hands can harvest and fight, so amounts do not matter.
func unreachable(c *Content) (missing []string) {
	items := map[ID]bool{}
	known := map[ID]bool{}
	made := map[ID]bool{}
	built := map[ID]bool{"": true} // "" is the station of a recipe that needs none
	for _, id := range c.Rules.StartingRecipes {
		known[id] = true
	}
	for _, land := range c.Lands {
		for _, id := range land.Unlocks {
			known[id] = true
		}
		for _, letter := range land.Map().DryTiles() {
			items[c.Nodes[land.Nodes[string(letter)]].Item] = true
			for id := range c.Enemies[land.Enemies[string(letter)]].Loot {
				items[id] = true
			}
		}
	}
	affordable := func(cost Amounts) bool {
		stacks := int64(0)
		for id, count := range cost {
			stacks += (count-1)/c.Items[id].MaxStack + 1
			if !items[id] {
				return false
			}
		}
		return stacks <= c.Rules.BagStacks
	}
	for range len(c.Recipes) + len(c.Structures) {
		for id, recipe := range c.Recipes {
			if known[id] && built[recipe.Station] && affordable(recipe.Cost) {
				made[id] = true
				items[recipe.Item] = true
			}
		}
		for id, structure := range c.Structures {
			built[id] = affordable(structure.Cost)
		}
	}
	return slices.Concat(
		lacking("item", c.Items, items),
		lacking("recipe", c.Recipes, made),
		lacking("structure", c.Structures, built),
	)
}

func lacking[V any](kind string, all map[ID]V, reached map[ID]bool) (missing []string) {
	for id := range Sorted(all) {
		if !reached[id] {
			missing = append(missing, kind+" "+string(id))
		}
	}
	return missing
}

func TestEverythingIsReachableFromAnEmptyBag(t *testing.T) {
	c := builtInContent(t)
	if missing := unreachable(c); missing != nil {
		t.Error(missing)
	}
	tiers := map[int64]bool{}
	for _, recipe := range c.Recipes {
		tiers[recipe.Tier] = true
	}
	if len(c.Lands) < 6 || len(c.Items) < 20 || len(c.Recipes) < 15 || len(tiers) != 3 ||
		len(c.Structures) < 8 || len(c.Enemies) < 3 {
		t.Error("there is not enough for an evening")
	}

	c.Structures["anvil"].Cost["tide_blade"] = 1 // which needs the anvil
	if !slices.Contains(unreachable(c), "structure anvil") {
		t.Error("a circular dependency went unnoticed")
	}
}
