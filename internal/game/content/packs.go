package content

import (
	"cmp"
	"slices"
	"strings"

	"driftlands/internal/jsonfile"
)

// A manifest is a pack's pack.json.
type manifest struct {
	Prefix          ID        `json:"prefix"`
	StartingRecipes []ID      `json:"startingRecipes,omitzero"`
	Renamed         map[ID]ID `json:"renamed,omitzero"`
}

// A definitionKey identifies one definition by the base name of its file and its id.
type definitionKey struct {
	part string
	id   ID
}

// Pack returns the pack prefix of an id, which is the part before the first dot. It is "" if the id has no dot.
func (id ID) Pack() ID {
	if prefix, _, ok := strings.Cut(string(id), "."); ok {
		return ID(prefix)
	}
	return ""
}

// Resolve returns the current id for an id that a pack has renamed, and any other id unchanged.
func (c *Content) Resolve(id ID) ID { return cmp.Or(c.Renamed[id], id) }

func (c *checker) fileOf(o definitionKey) jsonfile.File {
	if file, ok := c.packFileOf[o]; ok {
		return file
	}
	return c.base[o.part]
}

func (c *checker) addPacks(packs []Files) error {
	manifests := make([]manifest, len(packs))
	for i, files := range packs {
		if err := c.addPack(files, &manifests[i]); err != nil {
			return err
		}
	}
	// A manifest can refer to other packs, so the manifests are applied after all the definitions.
	for i, files := range packs {
		if err := c.addManifest(files["pack.json"], manifests[i]); err != nil {
			return err
		}
	}
	slices.Sort(c.Packs)
	c.Packs = slices.Compact(c.Packs)
	return nil
}

func (c *checker) addPack(files Files, m *manifest) error {
	if err := files["pack.json"].Decode(m); err != nil {
		return err
	}
	if m.Prefix.Pack() != "" {
		return files["pack.json"].Errorf(jsonPath("prefix"), "must not have a dot")
	}
	c.Packs = append(c.Packs, m.Prefix)
	return cmp.Or(
		merge(c, files, m.Prefix, "items.json", c.Items),
		merge(c, files, m.Prefix, "nodes.json", c.Nodes),
		merge(c, files, m.Prefix, "recipes.json", c.Recipes),
		merge(c, files, m.Prefix, "structures.json", c.Structures),
		merge(c, files, m.Prefix, "enemies.json", c.Enemies),
		merge(c, files, m.Prefix, "lands.json", c.Lands),
	)
}

// merge adds the definitions in one file of a pack to into.
func merge[V any](c *checker, files Files, prefix ID, part string, into map[ID]V) error {
	file, ok := files[part]
	if !ok {
		return nil
	}
	var added map[ID]V
	if err := file.Decode(&added); err != nil {
		return err
	}
	for id, value := range Sorted(added) {
		if _, taken := into[id]; taken {
			return file.Errorf(jsonPath(id), "is also defined in %s", c.fileOf(definitionKey{part, id}).Name)
		}
		if id.Pack() != prefix {
			return file.Errorf(jsonPath(id), "this pack's ids must start with %q", prefix+".")
		}
		into[id] = value
		c.packFileOf[definitionKey{part, id}] = file
	}
	return nil
}

func (c *checker) addManifest(file jsonfile.File, m manifest) error {
	for i, id := range m.StartingRecipes {
		if !has(c.Recipes, id) {
			return file.Errorf(jsonPath("startingRecipes", i), "there is no recipe %q", id)
		}
		c.Rules.StartingRecipes = append(c.Rules.StartingRecipes, id)
	}
	for old, id := range Sorted(m.Renamed) {
		other, taken := c.packFileOf[definitionKey{"pack.json", old}]
		switch {
		case taken:
			return file.Errorf(jsonPath("renamed", old), "is also an old name in %s", other.Name)
		case c.Defines(old):
			return file.Errorf(jsonPath("renamed", old), "is still in use, so it cannot be an old name")
		case id.Pack() != m.Prefix || !c.Defines(id):
			return file.Errorf(jsonPath("renamed", old), "this pack has no item, recipe, structure or land %q", id)
		}
		c.Renamed[old] = id
		c.packFileOf[definitionKey{"pack.json", old}] = file
	}
	return nil
}

// Defines reports whether id is an item, recipe, structure or land. Those are the kinds whose ids appear in saves.
func (c *Content) Defines(id ID) bool {
	return has(c.Items, id) || has(c.Recipes, id) || has(c.Structures, id) || has(c.Lands, id)
}

func has[V any](in map[ID]V, id ID) bool {
	_, ok := in[id]
	return ok
}
