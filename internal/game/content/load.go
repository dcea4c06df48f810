package content

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"driftlands/internal/jsonfile"
)

// Files are the JSON files of a content folder or a pack, by base name.
type Files = map[string]jsonfile.File

// Load decodes the content, merges the packs into it, and validates the result.
// An error names the file and the place of the first mistake.
func Load(files Files, packs ...Files) (*Content, error) {
	c := &checker{Content: &Content{Renamed: map[ID]ID{}}, base: files, packFileOf: map[definitionKey]jsonfile.File{}}
	parts := []struct {
		name  string
		into  any
		check func()
	}{
		{"items.json", &c.Items, c.checkItems},
		{"nodes.json", &c.Nodes, c.checkNodes},
		{"recipes.json", &c.Recipes, c.checkRecipes},
		{"structures.json", &c.Structures, c.checkStructures},
		{"enemies.json", &c.Enemies, c.checkEnemies},
		{"lands.json", &c.Lands, c.checkLands},
		{"home.json", &c.Home, c.checkHome},
		{"rules.json", &c.Rules, c.checkRules},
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
		part.check()
		if c.err != nil {
			return nil, c.err
		}
	}
	return c.Content, nil
}

// A checker merges the packs into the content and validates it. It remembers which file each definition came from,
// so that an error names a file that the operator can fix. It keeps only the first error, so that the checks read
// as a plain list.
type checker struct {
	*Content
	base       Files                           // the content folder, without the packs
	packFileOf map[definitionKey]jsonfile.File // the file of each definition that a pack added
	part       string                          // the base name of the files being checked
	err        error
}

// jsonPath builds a path into a file from keys and indexes.
func jsonPath(steps ...any) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		path[i] = fmt.Sprint(step)
	}
	return path
}

// require records an error at path if ok is false, unless there is an error already.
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
	return c.fileOf(definitionKey{c.part, ID(path[0])})
}

// definedIn is the file that defines each kind of thing.
var definedIn = map[string]string{
	"item": "items.json", "node": "nodes.json", "recipe": "recipes.json",
	"structure": "structures.json", "enemy": "enemies.json", "land": "lands.json",
}

// checkReference requires that id is defined. If the reference is in a built-in file,
// the error names the operator's file that left the id out.
func checkReference[V any](c *checker, path []string, id ID, in map[ID]V, kind string) {
	if has(in, id) || c.err != nil {
		return
	}
	definingFile := c.base[definedIn[kind]]
	switch {
	case definingFile.BuiltIn:
		c.require(false, path, "there is no %s %q", kind, id)
	case c.fileAt(path).BuiltIn:
		c.err = fmt.Errorf("%s: the %s %q is missing, and the built-in %s needs it for %s. "+
			"This file replaces the whole built-in one: start from the copy that `driftlandsd config init` writes, "+
			"or put additions in a content pack", definingFile.Name, kind, id, c.part, strings.Join(path, "."))
	default:
		c.require(false, path, "there is no %s %q in %s or in a pack", kind, id, definingFile.Name)
	}
}

// checkMaterial checks an item that is used by amount, as in a cost or loot.
// Gear is not allowed there, because each piece of gear has its own id.
func (c *checker) checkMaterial(path []string, id ID) {
	checkReference(c, path, id, c.Items, "item")
	if c.Items[id].Gear == nil {
		return
	}
	c.refuseGear(path, id, fmt.Sprintf("%q is gear, which can only be crafted", id))
}

// refuseGear records that the item at path must not be gear. If path is in a built-in
// file, the error names the operator's file that made the item gear.
func (c *checker) refuseGear(path []string, id ID, problem string) {
	definingFile := c.fileOf(definitionKey{"items.json", id})
	if c.err == nil && c.fileAt(path).BuiltIn && !definingFile.BuiltIn {
		c.err = definingFile.Errorf(jsonPath(id, "gear"),
			"this item cannot be gear, because the built-in %s counts it in %s", c.part, strings.Join(path, "."))
	}
	c.require(false, path, "%s", problem)
}

func (c *checker) checkMaterials(path []string, amounts Amounts) {
	for id := range Sorted(amounts) {
		c.checkMaterial(append(path, string(id)), id)
	}
}

func (c *checker) checkItems() {
	for id, item := range Sorted(c.Items) {
		c.require(id != MysteryGear, jsonPath(id), "this id is reserved")
		if item.Gear != nil {
			c.require(item.MaxStack == 1, jsonPath(id, "maxStack"), "must be 1 for gear")
			c.checkMaterials(jsonPath(id, "gear", "repair"), item.Gear.Repair)
		}
	}
}

func (c *checker) checkNodes() {
	for id, node := range Sorted(c.Nodes) {
		c.checkMaterial(jsonPath(id, "item"), node.Item)
	}
}

func (c *checker) checkRecipes() {
	for id, recipe := range Sorted(c.Recipes) {
		c.checkMaterials(jsonPath(id, "cost"), recipe.Cost)
		checkReference(c, jsonPath(id, "item"), recipe.Item, c.Items, "item")
		if c.Items[recipe.Item].Gear != nil && recipe.Count != 1 {
			c.refuseGear(jsonPath(id, "count"), recipe.Item, "must be 1 for gear")
		}
		if recipe.Station != "" {
			checkReference(c, jsonPath(id, "station"), recipe.Station, c.Structures, "structure")
		}
	}
}

func (c *checker) checkStructures() {
	for id, structure := range Sorted(c.Structures) {
		c.checkMaterials(jsonPath(id, "cost"), structure.Cost)
	}
}

func (c *checker) checkEnemies() {
	for id, enemy := range Sorted(c.Enemies) {
		c.checkMaterials(jsonPath(id, "loot"), enemy.Loot)
	}
}

func (c *checker) checkRules() {
	for i, id := range c.Rules.StartingLands {
		checkReference(c, jsonPath("startingLands", i), id, c.Lands, "land")
	}
	for i, id := range c.Rules.StartingRecipes {
		checkReference(c, jsonPath("startingRecipes", i), id, c.Recipes, "recipe")
	}
}

func (c *checker) checkLands() {
	c.require(len(c.Lands) > 0, nil, "there must be at least one land")
	for id, land := range Sorted(c.Lands) {
		for i, recipe := range land.Unlocks {
			checkReference(c, jsonPath(id, "unlocks", i), recipe, c.Recipes, "recipe")
		}
		legend := string(Ground)
		for letter, node := range Sorted(land.Nodes) {
			legend = c.addLetter(jsonPath(id, "nodes", letter), legend, letter)
			checkReference(c, jsonPath(id, "nodes", letter), node, c.Nodes, "node")
		}
		for letter, enemy := range Sorted(land.Enemies) {
			legend = c.addLetter(jsonPath(id, "enemies", letter), legend, letter)
			checkReference(c, jsonPath(id, "enemies", letter), enemy, c.Enemies, "enemy")
		}
		c.checkTiles(jsonPath(id, "tiles"), land.Map(), legend, "the landing, in the middle of the left edge")
	}
}

// addLetter checks a letter of a land's map, and returns the legend with the letter added.
func (c *checker) addLetter(path []string, legend, letter string) string {
	c.require(letterPattern.MatchString(letter), path, "must be one letter")
	c.require(!strings.Contains(legend, letter), path, "this letter has a meaning already")
	return legend + letter
}

var letterPattern = regexp.MustCompile(`^[A-Za-z]$`)

const maxMapTiles = 256

// checkTiles requires a rectangular map of water and the characters in legend, in which
// every dry tile can be reached from tile 0,0. Errors call that tile originName.
func (c *checker) checkTiles(path []string, m Map, legend, originName string) {
	c.require(1 <= len(m.Tiles) && len(m.Tiles) <= maxMapTiles, path, "must have 1 to %d rows", maxMapTiles)
	for y, row := range m.Tiles {
		rowPath := append(path, strconv.Itoa(y))
		c.require(strings.Trim(row, legend+string(Water)) == "", rowPath,
			"may hold only the characters %c%s", Water, legend)
		c.require(len(row) == len(m.Tiles[0]) && len(row) <= maxMapTiles, rowPath,
			"all rows must be of one length, at most %d", maxMapTiles)
	}
	if c.err != nil {
		return
	}
	c.require(m.At(Tile{}) != Water, path, "%s, is in the water", originName)
	t, found := m.firstUnreachable()
	c.require(!found, append(path, fmt.Sprint(t.Y-m.Y)), "column %d cannot be walked to from %s", t.X-m.X+1, originName)
}

// checkHome also checks that every land fits at every pier, whichever lands are at the other piers.
func (c *checker) checkHome() {
	c.checkTiles(jsonPath("tiles"), c.Home.Map, string(Ground)+string(Planks), "the deposit point, tile 0,0")
	c.require(len(c.Home.Piers) == 8, jsonPath("piers"), "there must be 8 piers")
	if c.err != nil {
		return
	}
	for i, pier := range c.Home.Piers {
		c.require(c.Home.At(pier.Place(Tile{X: -1})) == Planks, jsonPath("piers", i),
			"the tile behind the landing must be a pier (%c)", Planks)
	}
	if c.err == nil {
		c.err = c.checkFit()
	}
}
