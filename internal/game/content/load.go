package content

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"driftlands/internal/jsonfile"
)

// Files are those of a content folder or a pack, by base name.
type Files = map[string]jsonfile.File

// Load reads the content and adds the packs to it, and checks that it all holds
// together. Its error says where it does not.
func Load(files Files, packs ...Files) (*Content, error) {
	c := &checker{Content: &Content{Renamed: map[ID]ID{}}, base: files, origins: map[origin]jsonfile.File{}}
	parts := []struct {
		name  string
		into  any
		check func()
	}{
		{"items.json", &c.Items, c.items},
		{"nodes.json", &c.Nodes, c.nodes},
		{"recipes.json", &c.Recipes, c.recipes},
		{"structures.json", &c.Structures, c.structures},
		{"enemies.json", &c.Enemies, c.enemies},
		{"lands.json", &c.Lands, c.lands},
		{"home.json", &c.Home, c.home},
		{"rules.json", &c.Rules, c.rules},
	}
	for _, part := range parts {
		if err := files[part.name].Decode(part.into); err != nil {
			return nil, err
		}
	}
	if err := c.addPacks(packs); err != nil {
		return nil, err
	}
	for _, part := range parts {
		c.part = part.name
		if part.check(); c.err != nil {
			return nil, c.err
		}
	}
	return c.Content, nil
}

// A checker keeps the first error, so that checks read as a plain list.
type checker struct {
	*Content
	base    Files
	origins map[origin]jsonfile.File // of what packs define
	part    string                   // the base name of the files being checked
	err     error
}

func at(steps ...any) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		path[i] = fmt.Sprint(step)
	}
	return path
}

func (c *checker) require(ok bool, path []string, format string, args ...any) {
	if ok || c.err != nil {
		return
	}
	c.err = c.fileAt(path).Errorf(path, format, args...)
}

// fileAt returns the file that holds a path of the part that is being checked.
func (c *checker) fileAt(path []string) jsonfile.File {
	if len(path) == 0 {
		return c.base[c.part]
	}
	return c.fileOf(origin{c.part, ID(path[0])})
}

// definedIn is the file that defines each kind of thing.
var definedIn = map[string]string{
	"item": "items.json", "node": "nodes.json", "recipe": "recipes.json",
	"structure": "structures.json", "enemy": "enemies.json", "land": "lands.json",
}

// exists checks a reference. If a built-in file makes it, the mistake is in the file that dropped the id.
func exists[V any](c *checker, path []string, id ID, in map[ID]V, kind string) {
	if has(in, id) || c.err != nil {
		return
	}
	definer := c.base[definedIn[kind]]
	switch {
	case definer.BuiltIn:
		c.require(false, path, "there is no %s %q", kind, id)
	case c.fileAt(path).BuiltIn:
		c.err = fmt.Errorf("%s: the %s %q is missing, and the built-in %s needs it for %s. "+
			"This file replaces the whole built-in one: start from the copy that `driftlandsd config init` writes, "+
			"or put additions in a content pack", definer.Name, kind, id, c.part, strings.Join(path, "."))
	default:
		c.require(false, path, "there is no %s %q in %s or in a pack", kind, id, definer.Name)
	}
}

// material checks an item that is counted. Gear cannot be, as each piece has an id.
func (c *checker) material(path []string, id ID) {
	exists(c, path, id, c.Items, "item")
	if c.Items[id].Gear == nil {
		return
	}
	c.refuseGear(path, id, fmt.Sprintf("%q is gear, which can only be crafted", id))
}

// refuseGear reports a use of an item that gear does not allow. If a built-in
// file uses the item so, the mistake is in the file that made it gear.
func (c *checker) refuseGear(path []string, id ID, problem string) {
	definer := c.fileOf(origin{"items.json", id})
	if c.err == nil && c.fileAt(path).BuiltIn && !definer.BuiltIn {
		c.err = definer.Errorf(at(id, "gear"), "this item cannot be gear, because the built-in %s counts it in %s", c.part, strings.Join(path, "."))
	}
	c.require(false, path, "%s", problem)
}

func (c *checker) materials(path []string, amounts Amounts) {
	for id := range Sorted(amounts) {
		c.material(append(path, string(id)), id)
	}
}

func (c *checker) items() {
	for id, item := range Sorted(c.Items) {
		c.require(id != MysteryGear, at(id), "this id is reserved")
		if item.Gear != nil {
			c.require(item.MaxStack == 1, at(id, "maxStack"), "must be 1 for gear")
			c.materials(at(id, "gear", "repair"), item.Gear.Repair)
		}
	}
}

func (c *checker) nodes() {
	for id, node := range Sorted(c.Nodes) {
		c.material(at(id, "item"), node.Item)
	}
}

func (c *checker) recipes() {
	for id, recipe := range Sorted(c.Recipes) {
		c.materials(at(id, "cost"), recipe.Cost)
		exists(c, at(id, "item"), recipe.Item, c.Items, "item")
		if c.Items[recipe.Item].Gear != nil && recipe.Count != 1 {
			c.refuseGear(at(id, "count"), recipe.Item, "must be 1 for gear")
		}
		if recipe.Station != "" {
			exists(c, at(id, "station"), recipe.Station, c.Structures, "structure")
		}
	}
}

func (c *checker) structures() {
	for id, structure := range Sorted(c.Structures) {
		c.materials(at(id, "cost"), structure.Cost)
	}
}

func (c *checker) enemies() {
	for id, enemy := range Sorted(c.Enemies) {
		c.materials(at(id, "loot"), enemy.Loot)
	}
}

func (c *checker) rules() {
	for i, id := range c.Rules.StartingLands {
		exists(c, at("startingLands", i), id, c.Lands, "land")
	}
	for i, id := range c.Rules.StartingRecipes {
		exists(c, at("startingRecipes", i), id, c.Recipes, "recipe")
	}
}

func (c *checker) lands() {
	c.require(len(c.Lands) > 0, nil, "there must be at least one land")
	for id, land := range Sorted(c.Lands) {
		for i, recipe := range land.Unlocks {
			exists(c, at(id, "unlocks", i), recipe, c.Recipes, "recipe")
		}
		legend := string(Ground)
		for letter, node := range Sorted(land.Nodes) {
			legend = c.letter(at(id, "nodes", letter), legend, letter)
			exists(c, at(id, "nodes", letter), node, c.Nodes, "node")
		}
		for letter, enemy := range Sorted(land.Enemies) {
			legend = c.letter(at(id, "enemies", letter), legend, letter)
			exists(c, at(id, "enemies", letter), enemy, c.Enemies, "enemy")
		}
		c.tiles(at(id, "tiles"), land.Map(), legend, "the landing, in the middle of the left edge")
	}
}

func (c *checker) letter(path []string, legend, letter string) string {
	c.require(letterForm.MatchString(letter), path, "must be one letter")
	c.require(!strings.Contains(legend, letter), path, "this letter has a meaning already")
	return legend + letter
}

var letterForm = regexp.MustCompile(`^[A-Za-z]$`)

const maxMapTiles = 256

func (c *checker) tiles(path []string, m Map, legend, origin string) {
	c.require(1 <= len(m.Tiles) && len(m.Tiles) <= maxMapTiles, path, "must have 1 to %d rows", maxMapTiles)
	for y, row := range m.Tiles {
		rowPath := append(path, strconv.Itoa(y))
		c.require(strings.Trim(row, legend+string(Water)) == "", rowPath, "may hold only the characters %c%s", Water, legend)
		c.require(len(row) == len(m.Tiles[0]) && len(row) <= maxMapTiles, rowPath, "all rows must be of one length, at most %d", maxMapTiles)
	}
	if c.err != nil {
		return
	}
	c.require(m.At(Tile{}) != Water, path, "%s, is in the water", origin)
	t, found := m.cutOff()
	c.require(!found, append(path, fmt.Sprint(t.Y-m.Y)), "column %d cannot be walked to from %s", t.X-m.X+1, origin)
}

// home also checks that every land fits at every pier, whatever lies at the others.
func (c *checker) home() {
	c.tiles(at("tiles"), c.Home.Map, string(Ground)+string(Planks), "the deposit point, tile 0,0")
	c.require(len(c.Home.Piers) == 8, at("piers"), "there must be 8 piers")
	if c.err != nil {
		return
	}
	for i, pier := range c.Home.Piers {
		c.require(c.Home.At(pier.Place(Tile{X: -1})) == Planks, at("piers", i), "the tile behind the landing must be a pier (%c)", Planks)
	}
	if c.err == nil {
		c.err = c.checkFit()
	}
}
