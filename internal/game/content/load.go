package content

import (
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

// Files are the JSON files of the content folder by base name, and the config folder's patch.json and
// pack-settings.json if it has them.
type Files = map[string]jsonfile.File

// Load decodes the content, adds the packs, applies the patches, and validates the result.
// The error has a line for each mistake, with its file and its place.
func Load(files Files, packs ...pack.Pack) (*Content, error) {
	c := newChecker(files)
	c.Items = map[ID]Item{}
	c.Nodes = map[ID]Node{}
	c.Recipes = map[ID]Recipe{}
	c.Structures = map[ID]Structure{}
	c.Enemies = map[ID]Enemy{}
	c.Lands = map[ID]Land{}
	c.addDefinitions(origin{files: files})
	c.decode("home", files["home.json"], &c.Home)
	c.decode("rules", files["rules.json"], &c.Rules)
	c.addPacks(packs)
	c.applyPatch(origin{files: files})
	c.applyHostSettings()

	c.defined = c.ids()
	c.checkItems()
	c.checkNodes()
	c.checkRecipes()
	c.checkStructures()
	c.checkEnemies()
	c.checkLands()
	c.checkHome()
	c.checkRules()
	c.eachLook(c.resolveImage)
	if err := c.err(); err != nil {
		return nil, err
	}
	c.warnOfUnreachable()
	c.warnOfUnusedLetters()
	c.warnOfUnknownTools()
	c.eachLook(c.warnOfUnknownShape)
	return c.Content, nil
}

// An origin is a pack, or else the operator's config folder over the built-in content.
type origin struct {
	files    Files
	pack     *pack.Pack // nil for the config folder
	prefix   ID         // "" for the config folder, and for a pack whose manifest is broken
	requires map[ID]Version
}

func (c *checker) addDefinitions(o origin) {
	addSection(c, o, "items", c.Items)
	addSection(c, o, "nodes", c.Nodes)
	addSection(c, o, "recipes", c.Recipes)
	addSection(c, o, "structures", c.Structures)
	addSection(c, o, "enemies", c.Enemies)
	addSection(c, o, "lands", c.Lands)
}

// addSection adds the definitions in one file to into.
func addSection[V any](c *checker, o origin, section string, into map[ID]V) {
	file, ok := o.files[section+".json"]
	if !ok {
		return
	}
	var added map[ID]V
	problems := file.DecodeValidParts(&added)
	if added == nil && o.pack != nil {
		c.unreadInPacks[section] = true
		c.addProblems(jsonPath(file.Name), problems)
		return
	}
	c.addProblems(jsonPath(section), problems)
	for id, value := range Sorted(added) {
		path := jsonPath(section, id)
		if other, taken := c.definedBy[keyOf(path)]; taken {
			c.fail(file, path[1:], "is also defined in %s", other.files[section+".json"].Name)
			continue
		}
		c.checkPrefix(o, file, path[1:], id)
		into[id] = value
		c.definedBy[keyOf(path)] = o
	}
}

// checkPrefix checks the id of a new definition.
func (c *checker) checkPrefix(o origin, file jsonfile.File, path []string, id ID) {
	if o.prefix != "" && id.Pack() != o.prefix {
		c.fail(file, path, "this pack's ids must start with %q", o.prefix+".")
	}
}
