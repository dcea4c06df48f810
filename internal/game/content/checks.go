package content

import (
	"regexp"
	"strconv"
	"strings"
)

// The checks of the finished content, one for each section.

func (c *checker) checkItems() {
	for id, item := range Sorted(c.Items) {
		c.require(id != MysteryGear, jsonPath("items", id), "this id is reserved")
		if item.Gear != nil {
			c.checkMaterials(jsonPath("items", id, "gear", "repair"), item.Gear.Repair)
			c.require(item.MaxStack == 1, jsonPath("items", id, "maxStack"), "must be 1 for gear")
		}
	}
}

func (c *checker) checkNodes() {
	for id, node := range Sorted(c.Nodes) {
		c.checkMaterial(jsonPath("nodes", id, "item"), node.Item)
	}
}

func (c *checker) checkRecipes() {
	for id, recipe := range Sorted(c.Recipes) {
		c.checkMaterials(jsonPath("recipes", id, "cost"), recipe.Cost)
		c.checkReference(jsonPath("recipes", id, "item"), "items", recipe.Item)
		if c.Items[recipe.Item].Gear != nil && recipe.Count != 1 {
			c.refuseGear(jsonPath("recipes", id, "count"), recipe.Item, "must be 1 for gear")
		}
		c.checkReference(jsonPath("recipes", id, "station"), "structures", recipe.Station)
	}
}

func (c *checker) checkStructures() {
	for id, structure := range Sorted(c.Structures) {
		c.checkMaterials(jsonPath("structures", id, "cost"), structure.Cost)
		if structure.CostOf != "" {
			path := jsonPath("structures", id, "costOf")
			c.checkReference(path, "structures", structure.CostOf)
			c.require(c.Structures[structure.CostOf].CostOf == "", path, "that kind has a costOf too; name the one that has the cost")
			structure.Cost = c.Structures[structure.CostOf].Cost
			c.Structures[id] = structure
		}
		c.require(!structure.IsFloor() || structure.canBeFloor(), jsonPath("structures", id, "floor"),
			"a floor cannot be solid or have stacks")
	}
}

func (c *checker) checkEnemies() {
	for id, enemy := range Sorted(c.Enemies) {
		c.checkMaterials(jsonPath("enemies", id, "loot"), enemy.Loot)
	}
}

func (c *checker) checkRules() {
	for i, id := range c.Rules.StartingLands {
		c.checkReference(jsonPath("rules", "startingLands", i), "lands", id)
	}
	for i, id := range c.Rules.StartingRecipes {
		c.checkReference(jsonPath("rules", "startingRecipes", i), "recipes", id)
	}
}

func (c *checker) checkLands() {
	c.require(len(c.Lands) > 0, jsonPath("lands"), "there must be at least one land")
	for id, land := range Sorted(c.Lands) {
		for i, recipe := range land.Unlocks {
			c.checkReference(jsonPath("lands", id, "unlocks", i), "recipes", recipe)
		}
		legend := string(Ground)
		legend = c.addLetters(id, "nodes", land.Nodes, legend)
		legend = c.addLetters(id, "enemies", land.Enemies, legend)
		c.checkTiles(jsonPath("lands", id, "tiles"), land.Map(), legend, "the landing, in the middle of the left edge")
	}
}

var letterPattern = regexp.MustCompile(`^[A-Za-z]$`)

// addLetters checks the letters for a land's nodes or enemies, and returns the legend with those letters added.
func (c *checker) addLetters(land ID, section string, letters map[string]ID, legend string) string {
	for letter, id := range Sorted(letters) {
		path := jsonPath("lands", land, section, letter)
		c.require(letterPattern.MatchString(letter), path, "must be one letter")
		c.require(!strings.Contains(legend, letter), path, "this letter has a meaning already")
		c.checkReference(path, section, id)
		legend += letter
	}
	return legend
}

const maxMapTiles = 256

// checkTiles requires a rectangular map of water and the characters in legend, in which
// every dry tile can be reached from tile 0,0. Errors call that tile originName.
func (c *checker) checkTiles(path []string, m Map, legend, originName string) {
	c.require(1 <= len(m.Tiles) && len(m.Tiles) <= maxMapTiles, path, "must have 1 to %d rows", maxMapTiles)
	width := usualLength(m.Tiles)
	for y, row := range m.Tiles {
		rowPath := append(path, strconv.Itoa(y))
		fromUnknown := strings.TrimLeft(row, legend+string(Water))
		c.require(fromUnknown == "", rowPath, "may hold only the characters %c%s, and has %.1q in column %d",
			Water, legend, fromUnknown, len(row)-len(fromUnknown)+1)
		c.require(len(row) == width, rowPath,
			"all rows must be of one length; this one has %d characters, and others have %d", len(row), width)
		c.require(len(row) <= maxMapTiles, rowPath, "a row may have at most %d characters", maxMapTiles)
	}
	if c.isBroken(path) {
		return
	}
	c.require(m.At(Tile{}) != Water, path, "%s, is in the water", originName)
	t, found := m.firstUnreachable()
	rowPath := append(path, strconv.FormatInt(t.Y-m.Y, 10))
	c.require(!found, rowPath, "column %d cannot be walked to from %s", t.X-m.X+1, originName)
}

// usualLength returns the length that most rows have, so that errors name the odd rows.
func usualLength(rows []string) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row)]++
		if counts[len(row)] > counts[usual] {
			usual = len(row)
		}
	}
	return usual
}

func (c *checker) checkHome() {
	if c.isBroken(jsonPath("home")) {
		return
	}
	c.checkTiles(jsonPath("home", "tiles"), c.Home.Map, string(Ground)+string(Planks), "the deposit point, tile 0,0")
	c.require(len(c.Home.Piers) == 8, jsonPath("home", "piers"), "there must be 8 piers")
	if c.isBroken(jsonPath("home")) {
		return
	}
	for i, pier := range c.Home.Piers {
		c.require(c.Home.At(pier.Place(Tile{X: -1})) == Planks, jsonPath("home", "piers", i),
			"the tile behind the landing must be a pier (%c)", Planks)
	}
	if !c.isBroken(jsonPath("home")) {
		c.checkFit()
	}
}
