package content

import (
	"bytes"
	"slices"
	"strings"
)

// warnOfUnreachable warns of the items and the recipes that players cannot get by playing.
func (c *checker) warnOfUnreachable() {
	yielded := map[ID]bool{}
	taught := map[ID]bool{}
	for _, recipe := range c.Recipes {
		yielded[recipe.Item] = true
	}
	for _, id := range c.Rules.StartingRecipes {
		taught[id] = true
	}
	for _, land := range c.Lands {
		for _, id := range land.Unlocks {
			taught[id] = true
		}
		for _, letter := range land.Map().DryTiles() {
			yielded[c.Nodes[land.Nodes[string(letter)]].Item] = true
			for id := range c.Enemies[land.Enemies[string(letter)]].Loot {
				yielded[id] = true
			}
		}
	}
	for id := range Sorted(c.Items) {
		if !yielded[id] && !c.isNamedInScript(id) {
			c.warnAt(jsonPath("items", id), "nothing yields this item: no recipe, and no node or enemy that is on a land's map")
		}
	}
	for id := range Sorted(c.Recipes) {
		if !taught[id] && !c.isNamedInScript(id) {
			c.warnAt(jsonPath("recipes", id), "nothing teaches this recipe: add it to a land's unlocks, or to startingRecipes")
		}
	}
}

func (c *checker) isNamedInScript(id ID) bool {
	for _, p := range c.Loaded {
		for _, script := range p.Source.Scripts {
			if bytes.Contains(script.Text, []byte(id)) {
				return true
			}
		}
	}
	return false
}

func (c *checker) warnOfUnusedLetters() {
	for id, land := range Sorted(c.Lands) {
		tiles := strings.Join(land.Tiles, "")
		for section, letters := range Sorted(map[string]map[string]ID{"nodes": land.Nodes, "enemies": land.Enemies}) {
			for letter := range Sorted(letters) {
				if !strings.Contains(tiles, letter) {
					c.warnAt(jsonPath("lands", id, section, letter), "this letter is not in the land's tiles")
				}
			}
		}
	}
}

func (c *checker) warnOfUnknownTools() {
	tools := map[ID]bool{"": true}
	for _, item := range c.Items {
		if item.Gear != nil {
			tools[item.Gear.Tool] = true
		}
	}
	for id, node := range Sorted(c.Nodes) {
		if !tools[node.Tool] {
			c.warnAt(jsonPath("nodes", id, "tool"), "no gear is a tool of the kind %q%s", node.Tool, suggest(node.Tool, tools))
		}
	}
}

// drawnShapes are the shapes that the browser client draws, by section. Another client may know others.
var drawnShapes = map[string]string{
	"items":      "log lump ore strands berries drop shell crystal meat hide coil bar bowl axe pick spear sword vest mystery",
	"nodes":      "tree pine log rock ore mound grass bush shell crystal",
	"structures": "wall floor chest bench fire furnace anvil beacon relic",
	"enemies":    "crab boar wisp",
	"lands":      "grass sand rock",
}

func (c *checker) warnOfUnknownShape(section string, id ID, look *Look) {
	if !slices.Contains(strings.Fields(drawnShapes[section]), string(look.Shape)) {
		c.warnAt(jsonPath(section, id, "look", "shape"),
			"the browser draws a plain shape in place of %q; it knows %s", look.Shape, drawnShapes[section])
	}
}

// warnAt adds a warning about the value at path.
func (c *checker) warnAt(path []string, format string, args ...any) {
	file, pathInFile := c.sourceOf(path)
	c.warn(file, pathInFile, format, args...)
}
